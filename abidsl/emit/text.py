"""Breaking comments and bracketed lists into lines, in any language."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..display.columns import printable

WIDTH = 100
# A table is easier to scan with each row on one line, so a row may be wider.
_ROW_WIDTH = 160


def wrapped(text: str, width: int) -> list[str]:
    plain = printable(" ".join(text.split()))
    if len(plain) <= width:
        return [plain] if plain else []
    return textwrap.wrap(plain, max(width, 1), break_long_words=False, break_on_hyphens=False)


class Item(NamedTuple):
    value: "str | Group"
    label: str = ""
    doc: str = ""


class Group:
    """Items between brackets. Its `str` is one line, without the items' docs."""

    def __init__(
        self, opening: str, items: Sequence[Item], closing: str, is_table: bool = False
    ) -> None:
        self._opening, self._items, self._closing = opening, items, closing
        self._is_table = is_table
        self._line = opening + ", ".join(f"{item.label}{item.value}" for item in items) + closing
        self._has_docs: bool = any(
            item.doc or (isinstance(item.value, Group) and item.value._has_docs) for item in items
        )

    def __str__(self) -> str:
        return self._line

    def lines(self, indent: int, comment: Callable[[str, int], str], room: int) -> str:
        """One line if it fits in `room`; otherwise one for each item, under its doc."""
        if not self._items or not (self._is_table or self._has_docs or len(self._line) > room):
            return self._line
        text, inner = f"{self._opening}\n", indent + 4
        for value, label, doc in self._items:
            room = (_ROW_WIDTH if self._is_table else WIDTH) - inner - len(label) - 1
            shown = value.lines(inner, comment, room) if isinstance(value, Group) else value
            text += f"{comment(doc, inner)}{' ' * inner}{label}{shown},\n"
        return f"{text}{' ' * indent}{self._closing.lstrip(',')}"


def filled(items: Iterable[str], indent: int) -> str:
    """As many items to a line as fit. The first line's indent is left to the caller."""
    lines: list[str] = []
    for item in items:
        if lines and indent + len(lines[-1]) + len(item) < WIDTH:
            lines[-1] += f" {item}"
        else:
            lines.append(item)
    return f"\n{' ' * indent}".join(lines)


def c_integer(value: int) -> str:
    """The least `int64_t` has no literal, since a minus is an operator."""
    if value < 0:
        return f"({value + 1} - 1)" if value == -(1 << 63) else str(value)
    return hex(value) if value >> 16 else str(value)
