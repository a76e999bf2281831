"""What every container's reader yields, and the checks that they share."""

import re
import struct
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...runtime import Error
from ..elf.tables import corrupt

MAX_MODULE_BYTES = 2 << 30
"""What one module may decompress to."""
MAX_GROWTH = (512 << 20, 1000)
"""What one pass over a file may decompress: a base, and a multiple of the file's size."""

_PADDING = re.compile(rb"\0*+")


class Packed(NamedTuple):
    """Bytes that are decompressed only when they are needed."""

    size: int
    read: Callable[[int], memoryview]
    """It returns that many from the start."""


class Part(NamedTuple):
    content: memoryview | Packed
    cpu: str | None = None
    """As the container labels it, with any features: `gfx90a:xnack+`."""
    kind: str | None = None
    """Given where the content's first bytes would not tell, or would be slow to get."""
    origin: str | None = None
    """The name of an archive's member."""


Groups = Iterator[list[Part]]
"""The parts of a group are one piece of code, built for different processors."""


class Allowance:
    """How much more may be decompressed from one file."""

    def __init__(self, file_size: int) -> None:
        self._limit = self._left = MAX_GROWTH[0] + MAX_GROWTH[1] * file_size
        self.stream: Any = None
        """The stream that was read last. Only one is kept open, since each can hold 128 MiB."""

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise TooLarge(f"it decompresses to more than the limit of {self._limit >> 20} MiB")

    def check_module(self, size: int) -> None:
        if size > MAX_MODULE_BYTES:
            raise TooLarge(f"a module is larger than the limit of {MAX_MODULE_BYTES >> 20} MiB")


class TooLarge(Error):
    pass


def cut(data: memoryview, start: int, size: int, what: str) -> memoryview:
    if start + size > len(data):
        raise corrupt(f"{what} ends at byte {start + size}, of {len(data)}")
    return data[start : start + size]


def fields(shape: str, data: memoryview, start: int, what: str) -> tuple[Any, ...]:
    return struct.unpack(shape, cut(data, start, struct.calcsize(shape), what))


def after_padding(data: memoryview, start: int) -> int:
    """A linker joins containers with zeros between them."""
    padding = _PADDING.match(data, start)
    return max(start, padding.end()) if padding else start


def text(data: memoryview) -> str:
    return bytes(data).decode(errors="backslashreplace")
