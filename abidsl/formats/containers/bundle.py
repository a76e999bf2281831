"""Clang's offload bundles, as its manual's page ClangOffloadBundler describes them."""

import re
import struct
from collections.abc import Iterator

from ...runtime import Error
from ..elf.tables import corrupt
from ..span import Span
from .compression import Stream, deflate, zstd
from .parts import Allowance, Groups, Part, after_padding, cut, fields, text
from .processors import of_bundle_id

MAX_COMPRESSED_TABLE = 1 << 16
"""The bytes of a compressed bundle in which its list of entries must lie: about 900 entries."""

_PLAIN, _COMPRESSED = b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB"
_HEADERS = {1: "<8xI8x", 2: "<8xII8x", 3: "<8xQQ8x"}
"""By version: the whole size, which the first lacks, and the plain size."""
_METHODS = {0: deflate, 1: zstd}
_NEXT = re.compile(rb"CCOB[\1-\3]\0[\0\1]\0|__CLANG_OFFLOAD_BUNDLE__[^\0]\0{7}")
_WINDOW = 1 << 16


def groups(data: Span, allowance: Allowance) -> Groups:
    at = 0
    while (at := after_padding(data, at)) < len(data):
        rest, what = data.narrowed(at), f"the bundle at byte {at}"
        if rest[:4] == _COMPRESSED:
            stream, size, table = _open(rest, allowance, what)
            found = [(id, stream.packed(*place)) for id, *place in _entries(table, what)]
            yield [Part(content, of_bundle_id(id)) for id, content in found if _is_device(id)]
        else:
            entries = list(_entries(rest, what))
            size = max([32 + sum(24 + len(e[0]) for e in entries), *(e[1] + e[2] for e in entries)])
            yield [
                Part(cut(rest, start, length, what), of_bundle_id(id))
                for id, start, length in entries
                if _is_device(id)
            ]
        at += len(cut(rest, 0, size, what))


def _is_device(id: str) -> bool:
    return not id.startswith("host-")


def _entries(data: Span, what: str) -> Iterator[tuple[str, int, int]]:
    magic, count = fields("<24sQ", data, 0, what)
    if magic != _PLAIN:
        raise corrupt(f"{what} does not start as one")
    at = 32
    for _ in range(count):
        start, size, length = fields("<QQQ", data, at, what)
        if not length:
            raise corrupt(f"{what} has an entry with no target")
        yield text(cut(data, at + 24, length, what)), start, size
        at += 24 + length


def _open(data: Span, allowance: Allowance, what: str) -> tuple[Stream, int, Span]:
    version, method = fields("<4xHH", data, 0, what)
    if version not in _HEADERS or method not in _METHODS:
        raise Error(
            f"{what} is compressed in version {version} by method {method};"
            " versions 1 to 3 are read, with zlib or zstd"
        )
    *whole, plain = fields(_HEADERS[version], data, 0, what)
    start = struct.calcsize(_HEADERS[version])
    size = whole[0] if whole else _next_bundle(data, start)
    if size < start:
        raise corrupt(f"{what} is smaller than its header")
    stream = Stream(_METHODS[method], cut(data, start, size - start, what), plain, allowance)
    return stream, size, Span.of(stream.read(0, min(plain, MAX_COMPRESSED_TABLE)))


def _next_bundle(data: Span, start: int) -> int:
    for at in range(start, len(data), _WINDOW):
        if found := _NEXT.search(data[at : at + _WINDOW + 32]):
            return at + found.start()
    return len(data)
