"""Call instructions, found by skimming a function's body."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..runtime.model.errors import Error
from .globals import PrintedFunction
from .module import PrintedModule
from .tokens import NAME, outermost, split, tokenize, unexpected

_CALL = re.compile(
    rf"\n  (?>%{NAME} = )?+(?>(?:|must|no)tail )?+(?:call|invoke|callbr) [^\n]*+", re.ASCII
)


class Call(NamedTuple):
    result: list[str]
    """The value's name and the `=`, if it has one."""
    lead: list[str]
    """The tokens from there to the callee."""
    callee: str
    """The callee's last token: a symbol when the call is direct."""
    arguments: list[list[str]]
    trailer: list[str]


def call_lines(function: PrintedFunction) -> Iterator[re.Match[str]]:
    """Each line that makes a call, with the line break before it."""
    return _CALL.finditer(function.body)


def read_call(line: str) -> Call:
    tokens = tokenize(line)
    start = 2 if tokens[1:2] == ["="] else 0
    opening = max((at for at in outermost(tokens) if tokens[at] == "("), default=0)
    if not opening:
        raise unexpected("a call's arguments", "")
    arguments, end = split(tokens, opening)
    return Call(
        tokens[:start], tokens[start : opening - 1], tokens[opening - 1], arguments, tokens[end:]
    )


def called_function(module: PrintedModule, call: Call) -> PrintedFunction | None:
    """As for LLVM, a call is not direct if its type differs from the function's."""
    function = module.functions.get(call.callee)
    if function is None or function.is_variadic != (call.lead[-2:] == ["...", ")"]):
        return None
    arguments = call.arguments
    if function.is_variadic:
        arguments = arguments[: len(function.parameters)]
    try:
        passed = [module.types.first_in(tokens) for tokens in (call.lead, *arguments)]
        taken = [module.types.first_in(t) for t in (function.keywords, *function.parameters)]
    except Error:
        return function  # Its types are past the limits, so they cannot be compared.
    return function if passed == taken else None


def is_nobuiltin(module: PrintedModule, call: Call, callee: PrintedFunction) -> bool:
    attributes = {*callee.attributes, *module.attribute_groups.among(call.trailer)}
    return "nobuiltin" in attributes and "builtin" not in attributes
