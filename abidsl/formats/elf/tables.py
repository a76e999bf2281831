"""An ELF file's tables, checked before they are used. Sections' bytes are never copied.

pyelftools is too slow for a library's worth of modules. It takes 1.6 s to list the sections and
symbols of cuSPARSE's 121 cubins for sm_90, which cuobjdump extracts in 0.8 s and this reads in 0.2.
"""

import mmap
import struct
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from ...runtime import Error
from ...runtime.model.data_layout import round_up
from ..span import Span

Bytes = bytes | bytearray | memoryview | mmap.mmap

MAX_OVERLAP = 8
"""Names, sections and symbols can share bytes. In all they may be this many times the file."""

SYMTAB, RELA, NOTE, NOBITS, REL, DYNSYM, SYMTAB_SHNDX = 2, 4, 7, 8, 9, 11, 18
"""Section types."""
WRITABLE, ALLOCATED, COMPRESSED = 0x1, 0x2, 0x800
"""Section flags."""
OBJECT, FUNCTION, SECTION = 1, 2, 3
"""Symbol types."""
_RESERVED_INDICES, _ESCAPED_INDEX = 0xFF00, 0xFFFF
_RELOCATABLE = 1
_LOCAL = 0
"""A symbol's binding."""

_Entry = TypeVar("_Entry")


class Section(NamedTuple):
    number: int
    name: str
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    align: int


class ElfSymbol(NamedTuple):
    number: int
    name: str
    type: int
    other: int
    section: Section | None
    value: int
    size: int
    is_local: bool


class ElfRelocation(NamedTuple):
    offset: int
    type: int
    symbol: ElfSymbol
    addend: int | None
    """None where the relocated bytes hold it."""


class Corrupt(Error):
    """Damage, as opposed to a version or a feature that is not read."""


def corrupt(detail: str) -> Error:
    return Corrupt(f"truncated or corrupt: {detail}")


class Elf:
    def __init__(self, data: Bytes | Span) -> None:
        self._data = data if isinstance(data, Span) else memoryview(data)
        self._allowance = MAX_OVERLAP * len(data)
        self._symbol_tables: dict[tuple[int, int | None], list[ElfSymbol]] = {}
        width, order, _, self.os_abi, self.abi_version = self._slice(4, 5, "the ELF header")
        if width not in (1, 2) or order not in (1, 2):
            raise corrupt("the ELF header gives no word size or byte order")
        self.bits, self._order = 32 * width, "<>"[order - 1]
        type, self._table, self.flags, self._count, self._names_at = self._one(
            f"H{6 + 8 * width}xWI8xHH", 16, "the ELF header"
        )
        self.linked = type != _RELOCATABLE

    @cached_property
    def sections(self) -> list[Section]:
        if not self._table:
            raise Error("this ELF file has no section table; give it as it was before stripping")
        shape, what = f"IIWWWWIIW{self.bits // 8}x", "the section table"
        # Counts that overflow the file header are kept in the first section's.
        *_, wide_count, wide_names_at, _, _ = self._one(shape, self._table, what)
        names_at = wide_names_at if self._names_at == _ESCAPED_INDEX else self._names_at
        size = (self._count or wide_count) * self._struct(shape).size
        rows = list(self._rows(shape, self._slice(self._table, size, what), what))
        names = bytes(self.data(Section(names_at, "", *_item(rows, names_at, "section")[1:])))
        return [Section(n, self._string(names, row[0]), *row[1:]) for n, row in enumerate(rows)]

    @cached_property
    def named(self) -> dict[str, Section]:
        return {section.name: section for section in self.sections}

    def section(self, number: int) -> Section:
        return _item(self.sections, number, "section")

    def of_type(self, *types: int) -> list[Section]:
        return [section for section in self.sections if section.type in types]

    def data(self, section: Section) -> memoryview:
        what = f"section {section.name or section.number!r}"
        if section.flags & COMPRESSED:
            raise Error(f"{what} is compressed, which no GPU runtime loads")
        return self._slice(section.offset, section.size, what)

    def symbol_data(self, symbol: ElfSymbol, size: int) -> memoryview:
        section = symbol.section
        if not section or not 0 <= symbol.value - section.address <= section.size - size:
            raise corrupt(f"{symbol.name!r} lies outside its section")
        start = section.offset + symbol.value - section.address
        return self.data(section._replace(offset=start, size=size))

    def notes(self, owner: bytes) -> Iterator[tuple[int, memoryview]]:
        """The type and contents of each of the owner's notes."""
        for section in self.of_type(NOTE):
            data, at = self.data(section), 0
            while at + 12 <= len(data):
                owner_size, size, type = self._struct("III").unpack_from(data, at)
                start = at + 12 + round_up(owner_size, 4)
                if data[at + 12 : at + 12 + owner_size] == owner + b"\0":
                    if start + size > len(data):
                        raise corrupt(f"a note runs past the end of section {section.name!r}")
                    yield type, data[start : start + size]
                at = start + round_up(size, 4)

    @property
    def has_symbols(self) -> bool:
        return bool(self.of_type(SYMTAB, DYNSYM))

    def symbols(self) -> list[ElfSymbol]:
        """All but those that stand for sections, which are three in four of a cubin's."""
        tables = self.of_type(SYMTAB) or self.of_type(DYNSYM)
        if not tables:
            raise Error("this ELF file has no symbol table; give it as it was before stripping")
        return self._symbols(tables[0], SECTION)

    def relocations(self, section: Section) -> Iterator[ElfRelocation]:
        shape = "WWw" if section.type == RELA else "WW"
        symbols = self._symbols(self.section(section.link))
        for offset, info, *addend in self._rows(shape, self.data(section), repr(section.name)):
            number, type = divmod(info, 1 << (32 if self.bits == 64 else 8))
            symbol = _item(symbols, number, "symbol")
            yield ElfRelocation(offset, type, symbol, addend[0] if addend else None)

    def _symbols(self, table: Section, skipped: int | None = None) -> list[ElfSymbol]:
        if (key := (table.number, skipped)) not in self._symbol_tables:
            self._symbol_tables[key] = list(self._read_symbols(table, skipped))
        return self._symbol_tables[key]

    @cached_property
    def _wide_indices(self) -> dict[int, list[tuple[int, ...]]]:
        tables = self.of_type(SYMTAB_SHNDX)
        return {s.link: list(self._rows("I", self.data(s), repr(s.name))) for s in tables}

    def _read_symbols(self, table: Section, skipped: int | None) -> Iterator[ElfSymbol]:
        names, is_wide = bytes(self.data(self.section(table.link))), self.bits == 64
        rows = self._rows("IBBHWW" if is_wide else "IWWBBH", self.data(table), "the symbol table")
        for number, row in enumerate(rows):
            name, info, other, index, value, size = row if is_wide else row[:1] + row[3:] + row[1:3]
            if info & 15 == skipped:
                continue
            if index == _ESCAPED_INDEX:
                (index,) = _item(self._wide_indices.get(table.number, []), number, "wide index")
            elif index >= _RESERVED_INDICES:
                index = 0
            home = self.section(index) if index else None
            text, is_local = self._string(names, name), info >> 4 == _LOCAL
            yield ElfSymbol(number, text, info & 15, other, home, value, size, is_local)

    def _struct(self, shape: str) -> struct.Struct:
        """`W` is a word of the file's width, and `w` a signed one."""
        word = "Q" if self.bits == 64 else "I"
        return struct.Struct(self._order + shape.replace("W", word).replace("w", word.lower()))

    def _one(self, shape: str, start: int, what: str) -> tuple[int, ...]:
        return self._struct(shape).unpack(self._slice(start, self._struct(shape).size, what))

    def _rows(self, shape: str, table: memoryview, what: str) -> Iterator[tuple[int, ...]]:
        if len(table) % self._struct(shape).size:
            raise corrupt(f"{what} ends in the middle of an entry")
        return self._struct(shape).iter_unpack(table)

    def _slice(self, start: int, size: int, what: str) -> memoryview:
        if start + size > len(self._data):
            raise corrupt(f"{what} ends at byte {start + size}, in a file of {len(self._data)}")
        self._spend(size)
        return self._data[start : start + size]

    def _string(self, table: bytes, start: int) -> str:
        end = table.find(b"\0", start)
        if end < 0:
            raise corrupt("a name lies outside its string table")
        self._spend(end - start)
        return table[start:end].decode(errors="surrogateescape")

    def _spend(self, size: int) -> None:
        self._allowance -= size
        if self._allowance < 0:
            raise corrupt(f"its parts overlap past the limit of {MAX_OVERLAP} times its size")


def _item(table: list[_Entry], number: int, what: str) -> _Entry:
    if number >= len(table):
        raise corrupt(f"there is no {what} {number}")
    return table[number]
