"""Metadata tuples, each read when first asked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .tokens import is_number, number, split, tokenize, unquote

_MAX_BITS = 64


class Node(NamedTuple):
    key: str
    """As in `!3`."""


class Global(NamedTuple):
    symbol: str
    """As in `@f`."""


Operand = str | int | Node | Global | None
"""Integers are unsigned. None stands for `null` and for any other constant."""


class Metadata:
    def __init__(self, nodes: Mapping[str, str], named: Mapping[str, str]) -> None:
        self.nodes = nodes
        """The text of each, by key."""
        self._named = named
        self._read: dict[str, tuple[Operand, ...]] = {}

    def operands(self, node: Operand) -> tuple[Operand, ...]:
        """Nothing, unless it is a plain tuple."""
        if not isinstance(node, Node):
            return ()
        if node.key not in self._read:
            self._read[node.key] = _tuple(self.nodes.get(node.key, ""))
        return self._read[node.key]

    def named(self, name: str | None) -> list[tuple[Operand, ...]]:
        """The operands of each node in a named list. A node that is listed again counts once."""
        nodes = _tuple(self._named.get(name, "")) if name else ()
        return [self.operands(node) for node in dict.fromkeys(nodes)]


def _tuple(text: str) -> tuple[Operand, ...]:
    text = text.removeprefix("distinct ")
    return tuple(map(_operand, split(tokenize(text), 1)[0])) if text.startswith("!{") else ()


def _operand(tokens: Sequence[str]) -> Operand:
    last = tokens[-1]
    if last[0] == "!":
        return unquote(last) if last.endswith('"') else Node(last)
    if last[0] == "@":
        return Global(last)
    if len(tokens) == 2 and tokens[0][0] == "i" and is_number(tokens[0][1:]):
        value = number(last) if is_number(last) else {"true": 1, "false": 0}.get(last)
        bits = max(0, min(number(tokens[0][1:]), _MAX_BITS))
        return None if value is None else value % (1 << bits)
    return None
