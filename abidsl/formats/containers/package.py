"""LLVM's offload packages. The format is in llvm/Object/OffloadBinary.h."""

from collections.abc import Iterator

from ...runtime import Error
from ..elf.tables import corrupt
from ..span import Span
from .parts import Allowance, Groups, Part, after_padding, cut, fields, text

MAX_STRINGS = 256
"""Of one image. Many images can point at the same strings."""

_MAGIC = b"\x10\xff\x10\xad"
_STRING_SIZES = {1: 16, 2: 24}
"""By version. The second, of LLVM 23, also holds several images in one package."""
_HEADER_SIZE, _ENTRY_SIZE, _LONGEST_PROCESSOR = 32, 40, 128


def groups(data: Span, allowance: Allowance) -> Groups:
    """An object has a package for each of its processors, so they are one group."""
    at, parts = 0, list[Part]()
    while (at := after_padding(data, at)) < len(data):
        what = f"the offload package at byte {at}"
        magic, version, size, table, count = fields("<4sIQQQ", data, at, what)
        if magic != _MAGIC or size < _HEADER_SIZE:
            raise corrupt(f"no offload package starts at byte {at}")
        if version not in _STRING_SIZES:
            raise Error(f"{what} has version {version}, and only 1 and 2 are read")
        package = cut(data, at, size, what)
        for number in range(count if version > 1 else 1):
            entry = fields("<8xQQQQ", package, table + number * _ENTRY_SIZE, what)
            cpu = next(_arch(package, entry[0], entry[1], _STRING_SIZES[version], what), None)
            if entry[3]:
                parts.append(Part(cut(package, entry[2], entry[3], what), cpu))
        at += size
    yield parts


def _arch(package: Span, start: int, count: int, step: int, what: str) -> Iterator[str]:
    for number in range(min(count, MAX_STRINGS)):
        key, value = fields("<QQ", package, start + number * step, what)
        if bytes(package[key : key + 5]) == b"arch\0":
            arch = text(package[value : value + _LONGEST_PROCESSOR]).partition("\0")[0]
            if arch not in ("", "generic"):
                yield arch
