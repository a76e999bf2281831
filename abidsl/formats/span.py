"""A range of bytes that is read only when it is needed, since a library can hold gigabytes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Read = Callable[[int, int], bytes | memoryview]
"""From a start and a size to those bytes."""


@dataclass(frozen=True, slots=True)
class Span:
    """Slicing it reads the bytes, and `narrowed` does not."""

    read: Read
    start: int
    size: int
    path: Path | None = None
    """Of the file that it is the whole of."""

    @classmethod
    def of(cls, data: bytes | memoryview, path: Path | None = None) -> "Span":
        view = memoryview(data)
        return cls(lambda start, size: view[start : start + size], 0, len(view), path)

    def narrowed(self, start: int, size: int | None = None) -> "Span":
        """Like a slice, it stops at the end."""
        start = min(start, self.size)
        left = self.size - start
        return Span(self.read, self.start + start, left if size is None else min(size, left))

    def __getitem__(self, place: slice) -> memoryview:
        start, stop, _ = place.indices(self.size)
        return memoryview(self.read(self.start + start, max(stop - start, 0)))

    def __bytes__(self) -> bytes:
        return bytes(self.read(self.start, self.size))

    def __len__(self) -> int:
        return self.size
