"""A YAML document as a tree that remembers where each value was written."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeAlias

from .position import Position


class _Broken(Enum):
    BROKEN = "broken"


BROKEN = _Broken.BROKEN
"""Stands for a value whose error has been reported, so that later stages keep quiet about it."""
GAP = "?"
"""A key, with a broken value, in a mapping that lacks some keys because of an earlier error."""

Scalar: TypeAlias = str | int | float | bool | None


@dataclass(frozen=True, slots=True)
class Node:
    value: Scalar | _Broken | list[Node] | dict[str, Node]
    at: Position
    key_at: Position
    """Where its key is. Without a key, the same as `at`."""

    @property
    def broken(self) -> bool:
        return self.value is BROKEN

    @property
    def entries(self) -> dict[str, Node]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list[Node]:
        """One value counts as a list of one."""
        return self.value if isinstance(self.value, list) else [self]

    @property
    def key(self) -> Node:
        """For pointing at the key, and not the value."""
        return Node(None, self.key_at, self.key_at)

    def text(self, key: str) -> str | None:
        child = self.entries.get(key)
        return child.value if child and isinstance(child.value, str) else None

    def holding(self, value: Scalar | _Broken | list[Node] | dict[str, Node]) -> Node:
        return Node(value, self.at, self.key_at)

    def with_gap(self) -> Node:
        return self.holding({**self.entries, GAP: self.holding(BROKEN)})

    def find(self, *path: str) -> Node | None:
        """The node under these keys; a broken one where an earlier error hides the answer."""
        node: Node | None = self
        for key in path:
            if node is None or node.broken:
                break
            node = node.entries.get(key) or node.entries.get(GAP)
        return node

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: child.plain() for key, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.plain() for child in self.value]
        return self.value
