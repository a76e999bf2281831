"""Values of an oracle's JSON, checked as they are used."""

from __future__ import annotations

from enum import StrEnum
from typing import TypeVar

from ..runtime import Error

_Value = TypeVar("_Value")
_Word = TypeVar("_Word", bound=StrEnum)

MAX_NUMBER = 1 << 64
_KINDS = {dict: "an object", list: "a list", str: "text", int: "an integer", bool: "true or false"}


class Node:
    """A JSON value that knows where it is, for messages. A missing key is null."""

    def __init__(self, value: object, place: str) -> None:
        self.value, self.place = value, place

    def __getitem__(self, key: str) -> Node:
        return Node(self.of(dict).get(key), f"{self.place}.{key}".lstrip("."))

    def fault(self, cause: object) -> Error:
        return Error(f"{self.place}: {cause}")

    def of(self, kind: type[_Value]) -> _Value:
        if type(self.value) is not kind:
            raise self.fault(
                f"{'missing' if self.value is None else 'wrong'}; expected {_KINDS[kind]}"
            )
        return self.value

    def maybe(self, kind: type[_Value]) -> _Value | None:
        return None if self.value is None else self.of(kind)

    def items(self) -> list[Node]:
        return [Node(item, f"{self.place}[{n}]") for n, item in enumerate(self.maybe(list) or ())]

    def number(self, least: int = 0, most: int = MAX_NUMBER) -> int:
        if not least <= self.of(int) <= most:
            raise self.fault(f"{self.value} is out of range")
        return self.of(int)

    def maybe_number(self, least: int = 0, most: int = MAX_NUMBER) -> int | None:
        return None if self.value is None else self.number(least, most)

    def word(self, words: type[_Word]) -> _Word | None:
        if self.value is not None and self.value not in list(words):
            raise self.fault(f"expected one of {', '.join(words)}")
        return None if self.value is None else words(self.of(str))
