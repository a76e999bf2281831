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


# Sentences for people, and figures that depend on the installed compiler. Only their type is fixed.
FREE = {"doc", "message", "reason", "warnings", "not_compared", "against", "compilers", "results"}
FREE |= {"reasons", "not_in_output"}


def assert_keeps(new, old, path="$"):
    """Every key of `old` is in `new`, with its value. New keys are allowed."""
    if path.rpartition(".")[2] in FREE:
        assert type(new) is type(old), path
    elif isinstance(old, dict):
        assert isinstance(new, dict) and not old.keys() - new.keys(), path
        for key in old:
            assert_keeps(new[key], old[key], f"{path}.{key}")
    elif isinstance(old, list):
        assert isinstance(new, list) and len(new) == len(old), path
        for index, item in enumerate(old):
            assert_keeps(new[index], item, f"{path}[{index}]")
    else:
        assert new == old, path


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
