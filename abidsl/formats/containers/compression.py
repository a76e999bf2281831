"""Decompressing one module's range of bytes, and no more than is needed to reach it."""

import sys
import zlib
from collections.abc import Callable, Iterator

import lz4.block
import zstandard

from ..elf.tables import corrupt
from ..span import Span
from .parts import Allowance, Packed

_CHUNK = 1 << 17
_LONGEST_ZSTD_HEADER = 18
_WHOLE = 16 << 20
"""zstd is fastest in one step, so a module up to this size that stands alone gets one."""

Method = Callable[[Span, int], Iterator[bytes]]
"""From compressed data and the size that its container promises, to chunks of plain bytes."""


class _Reader:
    """A span as a file."""

    def __init__(self, data: Span) -> None:
        self._rest = data

    def read(self, size: int = _CHUNK) -> bytes:
        piece, self._rest = self._rest.narrowed(0, size), self._rest.narrowed(size)
        return bytes(piece)


def zstd(data: Span, size: int) -> Iterator[bytes]:
    return zstandard.ZstdDecompressor().read_to_iter(_Reader(data), write_size=_CHUNK)


def zstd_whole(data: Span, size: int) -> Iterator[bytes]:
    step = min(max(size, 1), _WHOLE)
    return zstandard.ZstdDecompressor().read_to_iter(_Reader(data), read_size=step, write_size=step)


def deflate(data: Span, size: int) -> Iterator[bytes]:
    stream = zlib.decompressobj()
    for at in range(0, len(data), _CHUNK):
        waiting: bytes | memoryview = data[at : at + _CHUNK]
        while chunk := stream.decompress(waiting, _CHUNK):
            yield chunk
            waiting = stream.unconsumed_tail


def lz4_block(data: Span, size: int) -> Iterator[bytes]:
    if size > min(255 * len(data), 2**31 - 1):  # One byte of LZ4 adds at most 255.
        raise corrupt(f"{len(data)} bytes of LZ4 cannot hold {size}")
    yield lz4.block.decompress(data[:], uncompressed_size=size)


def zstd_frame(data: Span, allowance: Allowance) -> Packed | None:
    """What the frame at the start holds, if one is there."""
    if data[:4] != zstandard.FRAME_HEADER:
        return None
    try:
        size = zstandard.frame_content_size(data[:_LONGEST_ZSTD_HEADER])
    except zstandard.ZstdError:
        size = -1
    if size < 0:
        raise corrupt("a zstd frame does not give its size")
    return Stream(zstd_whole, data, size, allowance).packed(0, size)


class Stream:
    """Reading it in order takes one pass."""

    def __init__(self, method: Method, data: Span, size: int, allowance: Allowance) -> None:
        self._method, self._data, self._size, self._allowance = method, data, size, allowance
        self._chunks: Iterator[bytes] = iter(())
        self._at, self._chunk = 0, memoryview(b"")
        """The chunk that was decompressed last, and where it starts."""

    def packed(self, start: int, size: int) -> Packed:
        if start + size > min(self._size, sys.maxsize):
            raise corrupt(f"a module ends at byte {start + size}, of {self._size} decompressed")
        return Packed(Span(self.read, start, size))

    def read(self, start: int, size: int) -> memoryview:
        self._allowance.check_module(size)
        if self._allowance.stream is not self or start < self._at:
            if self._allowance.stream:
                self._allowance.stream._close()
            self._allowance.stream, self._chunks = self, self._method(self._data, self._size)
        try:
            self._advance(start, size)
        except BaseException:
            self._allowance.stream = None
            self._close()
            raise
        return self._chunk[start - self._at :][:size]

    def _advance(self, start: int, size: int) -> None:
        """Until the chunk holds that range. It can then be read again at no cost."""
        while (end := self._at + len(self._chunk)) < start + size:
            if end > start:
                plain = bytearray(self._chunk[start - self._at :])
                while len(plain) < size:
                    plain += self._next(start + len(plain))
                self._at, self._chunk = start, memoryview(plain)
            else:
                self._at, self._chunk = end, memoryview(self._next(end))

    def _next(self, at: int) -> bytes:
        try:
            chunk = next(self._chunks, None)
        except (zstandard.ZstdError, zlib.error, lz4.block.LZ4BlockError) as error:
            raise corrupt(f"it does not decompress: {error}") from None
        if chunk is None or at + len(chunk) > self._size:
            raise corrupt(f"it does not decompress to the {self._size} bytes that its header gives")
        self._allowance.spend(len(chunk))
        return chunk

    def _close(self) -> None:
        self._chunks, self._at, self._chunk = iter(()), 0, memoryview(b"")
