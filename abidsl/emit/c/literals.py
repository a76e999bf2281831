"""How C spells values, and a user's text so that it stays text."""

import re

from ...display.columns import printable
from ..text import WIDTH, c_integer, wrapped

_ENDS_OR_NESTS = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?\?)(?=/)")


def comment(text: str, indent: int = 0) -> str:
    """Whole lines, each with its newline. Empty text gives none."""
    lines = wrapped(_ENDS_OR_NESTS.sub(" ", text), WIDTH - indent - len("/*  */"))
    margin = " " * indent
    if not lines[1:]:
        return "".join(f"{margin}/* {line} */\n" for line in lines)
    return f"{margin}/* " + f"\n{margin} * ".join(lines) + " */\n"


def commented(code: str, doc: str, indent: int = 3) -> str:
    """A line of code, with its doc beside it if there is room, and otherwise above."""
    line = " " * indent + code
    beside = comment(doc, len(line) + 1)
    if beside.count("\n") == 1 and len(beside) <= WIDTH + 1:
        return line + beside[len(line) :]
    return f"{comment(doc, indent)}{line}\n"


number = c_integer


def heading(licence: str, banner: str) -> str:
    """The licence keeps its lines."""
    lines = [_ENDS_OR_NESTS.sub(" ", printable(line)) for line in licence.splitlines()]
    if len(lines) <= 1:
        return comment(licence) + comment(banner)
    return (
        "/*\n" + "".join(f" * {line}".rstrip() + "\n" for line in lines) + " */\n" + comment(banner)
    )
