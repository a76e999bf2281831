"""A cubin kernel's arguments, from its parameter records.

A library's kernels have most of their records in common, so they share the results.
"""

import struct
from functools import lru_cache

from ...runtime import Argument, Binding, InBuffer, Kind, Refusal
from ..arguments import check_slots
from ..elf.tables import corrupt

_PARAMETER, _WIDE_PARAMETER = 0x17, 0x45
PARAMETER_ATTRIBUTES = (_PARAMETER, _WIDE_PARAMETER)
_NO_SLOT = 0xFFFF
_SPACES = {1: "local", 2: "shared", 3: "constant", 4: "global", 5: "generic"}
_LOST_PARAMETER = "a parameter has no size, as ptxas leaves one that is named like a kernel"


@lru_cache(maxsize=1024)
def parameters(records: tuple[tuple[int, bytes], ...], size: int, sm: int) -> tuple[Argument, ...]:
    found = sorted((_argument(*r, sm) for r in records), key=lambda a: a.index or 0)
    if any(a.index != index for index, a in enumerate(found)) or (size and not found):
        raise corrupt("its records do not describe each parameter once")
    check_slots(found, size)
    if any(not argument.size and not argument.bound for argument in found):
        raise Refusal(_LOST_PARAMETER)
    return tuple(found)


@lru_cache(maxsize=4096)
def _argument(attribute: int, record: bytes, sm: int) -> Argument:
    if len(record) != 12:
        raise corrupt(f"it has a parameter record of {len(record)} bytes")
    _, index, offset, word = struct.unpack("<IHHI", record)
    if attribute == _PARAMETER:
        size, log2_align, code = word >> 18, word & 0xFF, word >> 8 & 0xF
    else:
        size, log2_align, code = word & 0xFFFF, word >> 16 & 0xFF, word >> 24 & 0xF
    space = _SPACES.get(code)
    if space == "global" and sm >= 90:
        space = None  # From here on, a pointer to constant memory has the same code.
    return Argument(
        f"arg{index}",
        index,
        Kind.UNKNOWN,
        location=Binding() if offset == _NO_SLOT else InBuffer(offset),
        size=size,
        align=None,
        address_space=space,
        pointee_align=1 << log2_align if space == "shared" else None,
    )
