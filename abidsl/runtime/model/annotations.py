"""Marks on a module's functions, parameters and variables, from metadata or from attributes."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple


class Encoding(StrEnum):
    """How the value that follows a key in metadata reads."""

    FLAG = "flag"
    """1 marks a function or a variable. Where the key marks parameters, it is an index from 0."""
    INDEX_LIST = "index_list"
    """A node of parameter indices, from 1."""
    INDEXED_VALUE = "indexed_value"
    """A parameter index from 1 in the upper 16 bits, and its value in the lower 16."""
    COUNT = "count"
    """A launch bound: one number, or one per lane."""


class AnnotationKey(NamedTuple):
    name: str
    keys: tuple[str, ...]
    """Spellings in metadata. Each lane's name is appended to them."""
    marks: tuple[str, ...]
    """Any of function, parameter and variable."""
    encoding: Encoding = Encoding.FLAG
    lanes: tuple[str, ...] = ()
    attribute: str | None = None
    """The attribute that says the same; lanes are separated by commas in its value."""
    calling_convention: str | None = None
    """The calling convention that says the same."""


class Mark(NamedTuple):
    """One key and value from a metadata node."""

    subject: str
    is_function: bool
    key: str
    value: int | tuple[int, ...]


class Attribute(NamedTuple):
    """An attribute of a function or of one of its parameters, or a calling convention."""

    subject: str
    parameter: int | None
    name: str
    value: str = ""


class Annotations:
    """The annotations of one module. It shares no state, and never changes once built."""

    def __init__(
        self,
        keys: Iterable[AnnotationKey],
        marks: Iterable[Mark] = (),
        attributes: Iterable[Attribute] = (),
    ) -> None:
        self._found: dict[tuple[str, int | None], dict[str, tuple[int, ...]]] = {}
        keys = tuple(keys)
        by_key = {
            spelling + lane: (key, position)
            for key in keys
            for spelling in key.keys
            for position, lane in enumerate(key.lanes or ("",))
        }
        for mark in marks:
            if mark.key in by_key:
                key, lane = by_key[mark.key]
                for parameter, value in _decode(key, mark):
                    self._set_lane(mark.subject, parameter, key.name, lane, value)
        by_attribute = {
            name: key for key in keys for name in (key.attribute, key.calling_convention) if name
        }
        for attribute in attributes:
            if attribute.name in by_attribute:
                self._add_attribute(by_attribute[attribute.name], attribute)

    def _set_lane(
        self, subject: str, parameter: int | None, name: str, lane: int, value: int
    ) -> None:
        found = self._found.setdefault((subject, parameter), {})
        lanes = list(found.get(name, ()))
        lanes += [1] * (lane + 1 - len(lanes))
        lanes[lane] = value
        found[name] = tuple(lanes)

    def _add_attribute(self, key: AnnotationKey, attribute: Attribute) -> None:
        if ("function" if attribute.parameter is None else "parameter") not in key.marks:
            return
        words = [word.strip() for word in (attribute.value or "1").split(",")]
        if all(word.isascii() and word.isdigit() and len(word) <= 10 for word in words):
            found = self._found.setdefault((attribute.subject, attribute.parameter), {})
            found[key.name] = tuple(map(int, words))

    def of(self, subject: str, parameter: int | None = None) -> dict[str, tuple[int, ...]]:
        """The annotations of a global, or of a function's parameter. A flag's value is `(1,)`."""
        return dict(self._found.get((subject, parameter), ()))


def _decode(key: AnnotationKey, mark: Mark) -> Iterator[tuple[int | None, int]]:
    """The parameters that a mark speaks of (None for its subject), each with its value."""
    value = mark.value
    if not (mark.is_function and "parameter" in key.marks):
        applies = ("function" if mark.is_function else "variable") in key.marks
        if applies and isinstance(value, int) and (value or key.encoding is Encoding.COUNT):
            yield None, value
    elif key.encoding is Encoding.INDEX_LIST:
        for index in value if isinstance(value, tuple) else (value,):
            yield index - 1, 1
    elif isinstance(value, int) and key.encoding is Encoding.INDEXED_VALUE:
        yield (value >> 16) - 1, value & 0xFFFF
    elif isinstance(value, int):
        yield value, 1
