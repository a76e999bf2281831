"""An ELF file's tables, with every offset and count checked before it is used.

pyelftools decodes each entry. Its section classes are left out: they trust sizes and links,
inflate compressed data, and rescan a table for each name that is looked up.
"""

import io
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS, SHN_INDICES
from elftools.elf.elffile import ELFFile

from ...runtime import Error
from ...runtime.model.data_layout import round_up

MAX_ENTRIES = 2_000_000
"""In one table of sections, symbols or relocations."""
MAX_OVERLAP = 8
"""Names, sections and symbols can share bytes. In all they may be this many times the file."""

_Entry = TypeVar("_Entry")
_SECTION_FIELDS = attrgetter(
    "sh_name", "sh_type", "sh_flags", "sh_addr", "sh_offset", "sh_size", "sh_link", "sh_info"
)


class Section(NamedTuple):
    number: int
    name: str
    type: str | int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int


class ElfSymbol(NamedTuple):
    name: str
    type: int
    other: int
    section: Section | None
    value: int
    size: int


class ElfRelocation(NamedTuple):
    offset: int
    type: int
    symbol: ElfSymbol
    addend: int | None
    """None where the relocated bytes hold it."""


def corrupt(detail: str) -> Error:
    return Error(f"truncated or corrupt: {detail}")


class Elf:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._allowance = MAX_OVERLAP * len(data)
        self._symbol_tables: dict[int, list[ElfSymbol]] = {}
        try:
            self._file: Any = ELFFile(io.BytesIO(data))
        except (ELFError, OverflowError, ValueError):
            raise corrupt("the ELF header or the section table cannot be read") from None
        self.bits: int = self._file.elfclass
        self.flags: int = self._file["e_flags"]
        self.os_abi, self.abi_version = data[7:9]
        self.linked: bool = self._file["e_type"] != "ET_REL"

    @cached_property
    def sections(self) -> list[Section]:
        shape, start = self._file.structs.Elf_Shdr, self._file["e_shoff"]
        if not start:
            raise Error("this ELF file has no section table; give it as it was before stripping")
        # Counts that overflow the file header are kept in the first section's.
        first = shape.parse(self._slice(start, shape.sizeof(), "the section table"))
        count, names_at = self._file["e_shnum"] or first.sh_size, self._file["e_shstrndx"]
        if names_at == SHN_INDICES.SHN_XINDEX:
            names_at = first.sh_link
        table = self._slice(start, count * shape.sizeof(), "the section table")
        headers = list(map(_SECTION_FIELDS, _entries(shape, table, "the section table")))
        unnamed = [Section(number, "", *header[1:]) for number, header in enumerate(headers)]
        names = self.data(_item(unnamed, names_at, "section"))
        return [s._replace(name=self._string(names, headers[s.number][0])) for s in unnamed]

    def section(self, number: int) -> Section:
        return _item(self.sections, number, "section")

    def of_type(self, *types: str | int) -> list[Section]:
        return [section for section in self.sections if section.type in types]

    def data(self, section: Section, start: int = 0, size: int | None = None) -> bytes:
        """A section's bytes, or `size` of them from `start`."""
        what = f"section {section.name or section.number!r}"
        if section.flags & SH_FLAGS.SHF_COMPRESSED:
            raise Error(f"{what} is compressed, which no GPU runtime loads")
        return self._slice(section.offset + start, section.size if size is None else size, what)

    def notes(self, owner: bytes) -> Iterator[tuple[int, bytes]]:
        """The type and contents of each of the owner's notes."""
        for section in self.of_type("SHT_NOTE"):
            data, at = self.data(section), 0
            while at + 12 <= len(data):
                owner_size, size, type = (_word(data, at + 4 * word) for word in range(3))
                start = at + 12 + round_up(owner_size, 4)
                if data[at + 12 : at + 12 + owner_size] == owner + b"\0":
                    if start + size > len(data):
                        raise corrupt(f"a note runs past the end of section {section.name!r}")
                    yield type, data[start : start + size]
                at = start + round_up(size, 4)

    def symbols(self) -> list[ElfSymbol]:
        tables = self.of_type("SHT_SYMTAB") or self.of_type("SHT_DYNSYM")
        if not tables:
            raise Error("this ELF file has no symbol table; give it as it was before stripping")
        return self._symbols(tables[0])

    def relocations(self, section: Section) -> Iterator[ElfRelocation]:
        structs = self._file.structs
        shape = structs.Elf_Rela if section.type == "SHT_RELA" else structs.Elf_Rel
        symbols = self._symbols(self.section(section.link))
        for entry in _entries(shape, self.data(section), f"section {section.name!r}"):
            symbol = _item(symbols, entry.r_info_sym, "symbol")
            yield ElfRelocation(entry.r_offset, entry.r_info_type, symbol, entry.get("r_addend"))

    def _symbols(self, table: Section) -> list[ElfSymbol]:
        if table.number not in self._symbol_tables:
            self._symbol_tables[table.number] = list(self._read_symbols(table))
        return self._symbol_tables[table.number]

    @cached_property
    def _wide_indices(self) -> dict[int, Section]:
        return {section.link: section for section in self.of_type("SHT_SYMTAB_SHNDX")}

    def _read_symbols(self, table: Section) -> Iterator[ElfSymbol]:
        shape = self._file.structs.Elf_Sym
        data, names = self.data(table), self.data(self.section(table.link))
        wide = self._wide_indices.get(table.number)
        wide_indices = self.data(wide) if wide else b""
        for number, entry in enumerate(_entries(shape, data, "the symbol table")):
            # pyelftools drops the bits of st_other that mark a cubin's kernels.
            at = number * shape.sizeof() + (4 if self.bits == 64 else 12)
            info, other, index = data[at], data[at + 1], data[at + 2] | data[at + 3] << 8
            if index == SHN_INDICES.SHN_XINDEX:
                index = _word(wide_indices, 4 * number)
            elif index >= SHN_INDICES.SHN_LORESERVE:
                index = 0
            name = self._string(names, entry.st_name)
            section = self.section(index) if index else None
            yield ElfSymbol(name, info & 15, other, section, entry.st_value, entry.st_size)

    def _slice(self, start: int, size: int, what: str) -> bytes:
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


def _entries(shape: Any, table: bytes, what: str) -> Iterator[Any]:
    count, rest = divmod(len(table), shape.sizeof())
    if rest:
        raise corrupt(f"{what} ends in the middle of an entry")
    if count > MAX_ENTRIES:
        raise Error(f"{what} has more entries than the limit of {MAX_ENTRIES}")
    stream = io.BytesIO(table)
    return (shape.parse_stream(stream) for _ in range(count))


def _item(table: list[_Entry], number: int, what: str) -> _Entry:
    if number >= len(table):
        raise corrupt(f"there is no {what} {number}")
    return table[number]


def _word(data: bytes, at: int) -> int:
    return int.from_bytes(data[at : at + 4], "little")
