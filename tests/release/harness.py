"""What the tests share with record.py."""

import re
from pathlib import Path

HERE = Path(__file__).parent
SAVED = HERE / "saved"

_LINES = (HERE / "commands.txt").read_text().splitlines()[1:]
COMMANDS = {name: (int(status), words) for name, status, *words in map(str.split, _LINES)}

# The places where a spec that extends another can name one of its entries.
_NAMED = """address_spaces images spellings arguments annotations.keys processors.families
    placement.slots placement.origins placement.limits placement.header.fields companions
    implicit_arguments.fields pipes.builtins records records.*.fields records.*.routes examples"""


def entries(spec):
    return {entry for place in _NAMED.split() for entry in _under(spec, [*place.split("."), "*"])}


def _under(node, path):
    if not path:
        return [""]
    named = {item["name"]: item for item in node} if isinstance(node, list) else node
    keys = [key for key in named if path[0] in ("*", key)]
    return [f"{key}.{rest}".rstrip(".") for key in keys for rest in _under(named[key], path[1:])]


def options(help_text):
    """Each flag, and each choice of a flag's value."""
    choices = ",".join(re.findall(r"\{(\S+?)\}", help_text))
    return {*re.findall(r"(?<![\w-])--?[a-z][a-z-]*", help_text), *choices.split(",")} - {""}
