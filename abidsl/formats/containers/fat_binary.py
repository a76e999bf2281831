"""NVIDIA's fat binaries. The format is unpublished: this is what CUDA 11 to 13 write."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from ...runtime.model.data_layout import round_up
from ..elf.tables import corrupt
from ..span import Span
from .compression import Stream, lz4_block, zstd_whole
from .parts import Allowance, Groups, Packed, Part, after_padding, cut, fields

_MAGIC = 0xBA55ED50
_KINDS = {1: "ptx", 2: "cubin", 8: "lto_ir"}
_CONCATENATED = 256
"""`nvcc --concat` compresses several entries together, and keeps their headers in this one's."""
_METHODS = {0x2000: lz4_block, 0x8000: zstd_whole}
_SUFFIXES = {0x100000: "a", 0x200000: "f"}
_ENTRY = "<H2xIQIIH2xIIIQ8xQ"
_ENTRY_SIZE = struct.calcsize(_ENTRY)


class _Entry(NamedTuple):
    kind: int
    start: int
    """Where its content begins: after its header, or within what was concatenated."""
    size: int
    compressed_size: int
    options: int
    abi_version: int
    sm: int
    name: int
    name_size: int
    flags: int
    plain_size: int


def groups(data: Span, allowance: Allowance) -> Groups:
    at = 0
    while (at := after_padding(data, at)) < len(data):
        what = f"the fat binary at byte {at}"
        magic, header, size = fields("<I2xHQ", data, at, what)
        if magic != _MAGIC or header < 16:
            raise corrupt(f"no fat binary starts at byte {at}")
        yield list(_entries(cut(data, at + header, size, what), allowance))
        at += header + size


def _entries(data: Span, allowance: Allowance) -> Iterator[Part]:
    at, what = 0, "an entry of a fat binary"
    while at < len(data):
        entry = _Entry(*fields(_ENTRY, data, at, what))
        if entry.start < _ENTRY_SIZE:
            raise corrupt(f"{what} has a header of {entry.start} bytes")
        content = cut(data, at + entry.start, entry.size, what)
        stream = None
        if method := next((m for flag, m in _METHODS.items() if entry.flags & flag), None):
            compressed = cut(content, 0, entry.compressed_size, what)
            stream = Stream(method, compressed, entry.plain_size, allowance)
        if entry.kind != _CONCATENATED:
            yield _part(entry, stream.packed(0, entry.plain_size) if stream else content)
        else:
            for inner in _inner(data.narrowed(at, entry.start), entry.options):
                place = inner.start, inner.size
                yield _part(inner, stream.packed(*place) if stream else cut(content, *place, what))
        at += entry.start + entry.size


def _inner(header: Span, at: int) -> Iterator[_Entry]:
    what = "the header of concatenated entries"
    (count,) = fields("<I", header, at, what)
    at += 8
    for _ in range(count):
        yield (entry := _Entry(*fields(_ENTRY, header, at, what)))
        # A file's name and the options may follow, each with a NUL.
        options = fields("<II", header, at + entry.options, what) if entry.options else (0, 0)
        at += round_up(max(_ENTRY_SIZE, entry.name + entry.name_size + 1, sum(options) + 1), 8)


def _part(entry: _Entry, content: Span | Packed) -> Part:
    suffix = next((letter for flag, letter in _SUFFIXES.items() if entry.flags & flag), "")
    cpu = f"sm_{entry.sm}{suffix}" if entry.sm else None
    return Part(content, cpu, _KINDS.get(entry.kind, "unknown"), abi_version=entry.abi_version)
