"""Text from a newer LLVM, rewritten where what is new cannot change a layout or a constant.

Each rewrite answers one complaint of LLVM's, and keeps every line where it was. Anything else that
is new, such as a type, an instruction or a parameter's attribute, might matter and stays an error.
"""

import re
from typing import NamedTuple

from . import float_literals
from .diagnosis import PARSER_ERROR

RENAMED = "@llvm.newer."
"""LLVM checks no signature under this prefix, yet still takes the function for an intrinsic."""

_STRING = r'"[^"\n]*+"'
_ATTRIBUTE = re.compile(rf"{_STRING}|(?<= )(\w++)(?:\([^()\n]*+\))?(?= )", re.ASCII)
_ATTRIBUTE_GROUP = re.compile(r"^attributes #.*", re.MULTILINE)
_FLAGGED = re.compile(
    r"[ \t]++%\S++ = ([a-z]++)((?: [a-z]++)+?) (?:i[0-9]|<|half|bfloat|float|double|ptr)"
)
_DEAD_BYTES = re.compile(rf"({_STRING})|( dead_on_return)\([0-9]++\)")
_DEBUG_NODE = re.compile(r"^![0-9]+ = (?:distinct )?!DI.*", re.MULTILINE)
_UNKNOWN_FIELD = re.compile(r"invalid field '(\w+)'", re.ASCII)
_MISTYPED_INTRINSIC = re.compile(r"^Intrinsic [^\n]*+\nptr @llvm\.([\w.]++)$", re.MULTILINE)


class Rewrite(NamedTuple):
    text: str
    what: str
    """What was new, for the warning."""


def rewritten(text: str, complaint: str) -> Rewrite | None:
    if found := PARSER_ERROR.search(complaint):
        # LLVM counts columns in bytes.
        line = text.split("\n", int(found[1]))[int(found[1]) - 1]
        column = len(line.encode()[: int(found[2]) - 1].decode(errors="ignore"))
        rewrite = _for_parser(text, line, column, found[3])
    else:
        rewrite = _intrinsics(text, _MISTYPED_INTRINSIC.findall(complaint))
    return rewrite if rewrite and rewrite.text != text else None


def _for_parser(text: str, line: str, column: int, cause: str) -> Rewrite | None:
    if float_literals.LITERAL.match(line, column):
        return Rewrite(float_literals.respelled(text), "floating-point literals")
    if line.endswith("dead_on_return", 0, column):  # LLVM 23 adds a size to this hint.
        return Rewrite(_DEAD_BYTES.sub(r"\1\2", text), "the size in dead_on_return")
    if _ATTRIBUTE_GROUP.match(line):
        names = (a[1] for a in _ATTRIBUTE.finditer(line) if a.start() <= column < a.end())
        return _function_attribute(text, name) if (name := next(names, None)) else None
    if (flagged := _FLAGGED.match(line)) and flagged.start(2) < column < flagged.end(2):
        return _flag(text, flagged[1], line[column:].partition(" ")[0])
    if _DEBUG_NODE.match(line) and (field := _UNKNOWN_FIELD.match(cause)):
        return _debug_field(text, line.partition("(")[0].rpartition("!")[2], field[1])
    return None


def _function_attribute(text: str, name: str) -> Rewrite:
    """LLVM takes any name in quotes, and a spec's conditions still find it."""

    def quote(group: re.Match[str]) -> str:
        return _ATTRIBUTE.sub(lambda a: f'"{name}"' if a[1] == name else a[0], group[0])

    return Rewrite(_ATTRIBUTE_GROUP.sub(quote, text), f"the function attribute {name}")


def _flag(text: str, opcode: str, name: str) -> Rewrite:
    """A word between an instruction's name and its type, as in `sitofp contract i32`."""
    flag = re.compile(rf"^([ \t]++%\S++ = {opcode}(?: [a-z]++)*?) {name}(?= )", re.MULTILINE)
    return Rewrite(flag.sub(r"\1", text), f"{name} on {opcode}")


def _debug_field(text: str, kind: str, name: str) -> Rewrite:
    field = rf"{name}: (?>{_STRING}|[^,()\n])++"
    pattern = re.compile(rf"({_STRING})|, {field}|(?<=\(){field}(?:, )?")

    def drop(node: re.Match[str]) -> str:
        return pattern.sub(r"\1", node[0]) if f"!{kind}(" in node[0] else node[0]

    return Rewrite(_DEBUG_NODE.sub(drop, text), f"the debug field {name}")


def _intrinsics(text: str, names: list[str]) -> Rewrite | None:
    if not names:
        return None
    renamed = set(names)
    symbols = re.compile(rf"{_STRING}|@llvm\.([\w.]++)")
    text = symbols.sub(lambda s: RENAMED + s[1] if s[1] in renamed else s[0], text)
    return Rewrite(text, f"the signature of llvm.{names[0]}")
