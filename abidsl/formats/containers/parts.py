"""What every container's reader yields, and the checks that they share."""

import struct
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...runtime import Error
from ..elf.tables import Section, corrupt
from ..span import Span

MAX_MODULE_BYTES = 2 << 30
"""What one module may decompress to."""
MAX_GROWTH = (512 << 20, 1000)
"""What one pass over a file may decompress: a base, and a multiple of the file's size."""
MAX_OVERLAP = 8
"""Parts can share bytes. At each level of nesting they may add up to this many times the file."""

_PADDING_STEP = 4096


class Packed(NamedTuple):
    """Bytes that are decompressed only when they are needed."""

    span: Span


class Part(NamedTuple):
    content: Span | Packed
    cpu: str | None = None
    """As the container labels it, with any features: `gfx90a:xnack+`."""
    kind: str | None = None
    """Given where the content's first bytes would not tell, or would be slow to get."""
    origin: str | None = None
    """The name of an archive's member."""
    abi_version: int | None = None
    """A cubin's, which tells the CUDA release that wrote it."""
    target: str | None = None
    """The name of its ABI, where only the container tells that."""


Groups = Iterator[list[Part]]
"""The parts of a group are one piece of code, built for different processors."""


class Allowance:
    """How much may be visited in one file, and decompressed from it."""

    def __init__(self, file_size: int) -> None:
        self.file_size, self._spent, self._visited = file_size, 0, Counter[int]()
        self.stream: Any = None
        """The stream that was read last. Only one is kept open, since each can hold 128 MiB."""

    def visit(self, depth: int, size: int) -> None:
        self._visited[depth] += size
        if self._visited[depth] > MAX_OVERLAP * self.file_size:
            raise Error(f"its parts overlap past the limit of {MAX_OVERLAP} times its size")

    def spend(self, size: int) -> None:
        self._spent += size
        limit = MAX_GROWTH[0] + MAX_GROWTH[1] * self.file_size
        if self._spent > limit:
            raise TooLarge(f"it decompresses to more than the limit of {limit >> 20} MiB")

    def check_module(self, size: int) -> None:
        if size > MAX_MODULE_BYTES:
            raise TooLarge(f"a module is larger than the limit of {MAX_MODULE_BYTES >> 20} MiB")


class TooLarge(Error):
    pass


def cut(data: Span, start: int, size: int, what: str) -> Span:
    if start + size > len(data):
        raise corrupt(f"{what} ends at byte {start + size}, of {len(data)}")
    return data.narrowed(start, size)


def contents(data: Span, section: Section) -> Span:
    return cut(data, section.offset, section.size, f"section {section.name!r}")


def fields(shape: str, data: Span, start: int, what: str) -> tuple[Any, ...]:
    return struct.unpack(shape, cut(data, start, struct.calcsize(shape), what)[:])


def after_padding(data: Span, start: int) -> int:
    """A linker joins containers with zeros between them."""
    while window := bytes(data[start : start + _PADDING_STEP]):
        rest = window.lstrip(b"\0")
        start += len(window) - len(rest)
        if rest:
            break
    return start


def text(data: Span | memoryview) -> str:
    return bytes(data).decode(errors="backslashreplace")
