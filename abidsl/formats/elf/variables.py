"""The bytes and relocations of an ELF file's variables."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import gcd
from operator import attrgetter
from typing import NamedTuple

from ...runtime import Error
from ...runtime.model.relocations import Relocation
from ..facts import VariableFacts
from ..variables import Symbol, check_total_size, joined
from .tables import (
    ALLOCATED,
    FUNCTION,
    NOBITS,
    OBJECT,
    REL,
    RELA,
    SECTION,
    Elf,
    ElfRelocation,
    ElfSymbol,
    Section,
    corrupt,
)

_offset, _value, _address = attrgetter("offset"), attrgetter("value"), attrgetter("address")


class Patch(NamedTuple):
    """What a type of relocation stores."""

    size: int
    first_byte: int = 0


def variable_facts(symbol: ElfSymbol, address_space: str | None) -> VariableFacts:
    """ELF keeps only the section's alignment, so the symbol's is the most that it could be."""
    most = max(symbol.section.align, 1) if symbol.section else 1
    align = gcd(most & -most, symbol.value, symbol.size)
    return VariableFacts(symbol.name, symbol.size, align, address_space)


def contents(
    elf: Elf, variables: Sequence[ElfSymbol], patches: Mapping[int, Patch]
) -> dict[str, Symbol]:
    check_total_size(sum(variable.size for variable in variables))
    addresses = _Addresses(elf)
    by_section = _relocations(elf, addresses, {v.section for v in variables if v.section})
    found = {}
    unread = 8 * sum(map(len, by_section.values()))  # Aliases share relocations, within reason.
    for variable in variables:
        if section := variable.section:
            entries = by_section[section.number]
            first = bisect_left(entries, variable.value, key=_offset)
            last = bisect_left(entries, variable.value + variable.size, key=_offset)
            if (unread := unread - (last - first)) < 0:
                raise corrupt("too many of its variables overlap")
            data = bytearray(
                elf.symbol_data(variable, variable.size) if _is_stored(section) else variable.size
            )
            relocations = joined(_take(data, variable, entries[first:last], patches, addresses))
            found[variable.name] = Symbol(bytes(data), relocations)
    return found


def _is_stored(section: Section) -> bool:
    # A relocatable cubin gives its zeros a section type of its own.
    return section.type != NOBITS and section.name != ".nv.global"


class _Addresses:
    """Finds what lies at an address."""

    def __init__(self, elf: Elf) -> None:
        loaded = (s for s in elf.sections if s.flags & ALLOCATED and s.size)
        self._sections = sorted(loaded, key=_address)
        self._symbols: defaultdict[int, list[ElfSymbol]] = defaultdict(list)
        for symbol in sorted(elf.symbols(), key=attrgetter("value", "size")):
            if symbol.section and symbol.type in (OBJECT, FUNCTION):
                self._symbols[symbol.section.number].append(symbol)

    def section(self, address: int) -> Section:
        before = bisect_right(self._sections, address, key=_address)
        if not before:
            raise corrupt(f"a relocation's address, {address:#x}, is in no section")
        return self._sections[before - 1]

    def name(self, section: Section, address: int) -> tuple[str, int]:
        symbols = self._symbols[section.number]
        if before := bisect_right(symbols, address, key=_value):
            symbol = symbols[before - 1]
            if address < symbol.value + max(symbol.size, 1):
                return symbol.name, address - symbol.value
        return section.name, address - section.address


def _relocations(
    elf: Elf, addresses: _Addresses, wanted: set[Section]
) -> defaultdict[int, list[ElfRelocation]]:
    """Each section's relocations, by offset. A linker's table serves the whole file."""
    found: defaultdict[int, list[ElfRelocation]] = defaultdict(list)
    for table in elf.of_type(REL, RELA):
        if not table.info or elf.section(table.info) in wanted:
            for entry in elf.relocations(table):
                if entry.type:
                    found[table.info or addresses.section(entry.offset).number].append(entry)
    for entries in found.values():
        entries.sort(key=_offset)
    return found


def _take(
    data: bytearray,
    variable: ElfSymbol,
    entries: Sequence[ElfRelocation],
    patches: Mapping[int, Patch],
    addresses: _Addresses,
) -> Iterator[Relocation]:
    """Describe each relocation, and clear its bytes."""
    for entry in entries:
        if entry.type not in patches:
            raise Error(f"variable {variable.name!r} has a relocation of unknown type {entry.type}")
        size, first_byte = patches[entry.type]
        offset, target = entry.offset - variable.value, entry.symbol
        stored = data[offset : offset + size]
        data[offset : offset + size] = bytes(len(stored))
        addend = entry.addend
        if addend is None:
            addend = int.from_bytes(stored, "little", signed=True)
        inferred = target.type == SECTION or not target.name
        name = target.name
        if inferred:
            address = target.value + addend
            name, addend = addresses.name(target.section or addresses.section(address), address)
        yield Relocation(offset, size, name, addend, first_byte=first_byte, inferred=inferred)
