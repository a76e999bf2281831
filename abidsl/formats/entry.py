"""A mapping from a file's metadata, whose values are checked as they are used."""

from __future__ import annotations

import reprlib

from ..runtime import Error
from .elf.tables import corrupt


class Entry:
    """A mapping. A missing key is an error, except to the methods that start with `optional`."""

    def __init__(self, value: object, where: str) -> None:
        if not isinstance(value, dict):
            raise corrupt(f"{where} is not a mapping")
        self._values = value
        self._where = where

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def text(self, key: str) -> str:
        value = self._values.get(key)
        if not isinstance(value, str):
            raise self._wrong(key, "text")
        return value

    def number(self, key: str) -> int:
        return self._number(key, self._values.get(key))

    def offset(self, key: str) -> int:
        """A place or a size in a file, which may need more than 32 bits."""
        value = self._values.get(key)
        if type(value) is not int or value < 0:
            raise self._wrong(key, "a number")
        return value

    def optional_text(self, key: str) -> str:
        return self.text(key) if key in self else ""

    def optional_number(self, key: str) -> int | None:
        return self.number(key) if key in self else None

    def optional_flag(self, key: str) -> bool:
        value = self._values.get(key, False)
        if not isinstance(value, bool):
            raise self._wrong(key, "true or false")
        return value

    def optional_numbers(self, key: str) -> tuple[int, ...]:
        return tuple(self._number(key, value) for value in self._list(key))

    def optional_texts(self, key: str) -> list[str]:
        texts = [value for value in self._list(key) if isinstance(value, str)]
        if len(texts) != len(self._list(key)):
            raise self._wrong(key, "a list of texts")
        return texts

    def named_entries(self) -> list[tuple[str, Entry]]:
        """Of a mapping whose keys are names, and whose values are mappings."""
        return [(str(key), self.optional_entry(key)) for key in self._values]

    def optional_entry(self, key: str) -> Entry:
        return Entry(self._values.get(key, {}), f"{self._where}/{key}")

    def optional_entries(self, key: str) -> list[Entry]:
        items = enumerate(self._list(key))
        return [Entry(item, f"{self._where}/{key}[{number}]") for number, item in items]

    def _list(self, key: str) -> list[object]:
        value = self._values.get(key, [])
        if not isinstance(value, list):
            raise self._wrong(key, "a list")
        return value

    def _number(self, key: str, value: object) -> int:
        if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) <= 10:
            value = int(value)
        if type(value) is not int or not 0 <= value < 1 << 32:
            raise self._wrong(key, "a 32-bit number")
        return value

    def _wrong(self, key: str, expected: str) -> Error:
        found = reprlib.repr(self._values[key]) if key in self else "missing"
        return corrupt(f"{self._where}/{key} should be {expected}, but is {found}")
