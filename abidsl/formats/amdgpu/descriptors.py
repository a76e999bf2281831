"""Kernel descriptors: what the loader and the hardware read, whatever the note says."""

import struct
from collections import defaultdict, deque
from typing import NamedTuple

from ...runtime.model.dispatch import Dispatch
from ..elf.tables import Elf, ElfSymbol
from ..entry import Entry

SUFFIX = ".kd"

_FIELDS = struct.Struct("<III44xHH4x")
_WAVE32, _DYNAMIC_STACK = 1 << 10, 1 << 11


class Description(NamedTuple):
    size: int
    static_local_size: int | None
    dispatch: Dispatch
    warnings: tuple[str, ...]


class Descriptors:
    def __init__(self, elf: Elf) -> None:
        self._symbols: defaultdict[str, deque[ElfSymbol]] = defaultdict(deque)
        for symbol in elf.symbols() if elf.has_symbols else ():
            if symbol.section and symbol.name.endswith(SUFFIX):
                self._symbols[symbol.name].append(symbol)

    def take(self, entry: Entry) -> ElfSymbol | None:
        """A linker keeps local symbols of one name in the same order as their notes."""
        symbols = self._symbols[entry.optional_text(".symbol") or entry.text(".name") + SUFFIX]
        return symbols.popleft() if len(symbols) > 1 else next(iter(symbols), None)


def describe(elf: Elf, symbol: ElfSymbol | None, entry: Entry) -> Description:
    kernel = f"kernel '{entry.text('.name')}'"
    if symbol is None:
        warning = f"{kernel}: the file lacks its descriptor, so the note's sizes are unconfirmed"
        local = entry.optional_number(".group_segment_fixed_size")
        return Description(entry.number(".kernarg_segment_size"), local, Dispatch(), (warning,))
    local, private, size, properties, preload = _FIELDS.unpack(
        elf.symbol_data(symbol, _FIELDS.size)
    )
    # The assembler leaves the size at 0 unless it is told one, and that means unspecified.
    size = size or entry.number(".kernarg_segment_size")
    wavefront = 32 if properties & _WAVE32 else 64
    stated = {
        ".kernarg_segment_size": size,
        ".group_segment_fixed_size": local,
        ".private_segment_fixed_size": private,
        ".wavefront_size": wavefront,
    }
    warnings = []
    for key, value in stated.items():
        noted = entry.optional_number(key)
        if noted not in (None, value):
            warnings.append(
                f"{kernel}: the note's {key} is {noted}, but the descriptor's is {value},"
                " which is used"
            )
    dispatch = Dispatch(
        descriptor_symbol=symbol.name,
        private_segment_size=private,
        dynamic_stack=bool(properties & _DYNAMIC_STACK),
        wavefront_size=wavefront,
        preloaded_dwords=preload & 0x7F,
        first_preloaded_dword=preload >> 7 if preload else None,
    )
    return Description(size, local, dispatch, tuple(warnings))
