"""DWARF's units and their entries, read where they lie.

pyelftools builds an object for every attribute of every entry, which is too slow for a program's
debug information, and does not follow split DWARF. This steps over what is not asked for.
"""

from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

from ...runtime import Error
from ..elf.tables import corrupt
from . import dwarf_codes as codes
from .debug_sections import Sections
from .dwarf_codes import Form

MAX_GROWTH = 64
"""Entries share strings and abbreviations. Read out, they may be this many times the sections."""

_LONG_LENGTH = 0xFFFFFFFF
_TYPE_UNITS, _UNITS_WITH_ID = (2, 6), (4, 5)
_LONGEST_LEB128 = 19


class Signature(int):
    """A reference to a type unit."""


class Reference(NamedTuple):
    """An entry."""

    section: "UnitSection"
    offset: int


class _Abbreviation(NamedTuple):
    tag: str
    has_children: bool
    attributes: list[tuple[str | None, Form, int]]
    """A name if it is read, a form, and the value of an implicit constant."""
    runs: list[tuple[int, Form | None]]
    """To step over an entry: so many bytes, and then a value whose size must be read."""
    is_echo: bool
    """Whether it only declares a function, or is an inlined copy. Most entries are."""


class DwarfFile:
    """The sections that a file's units share. With the suffix `.dwo`, its split ones."""

    def __init__(self, sections: Sections, suffix: str = "") -> None:
        self.is_split = bool(suffix)
        self.tables = {
            name: b"".join(sections.get(name + suffix, ()))
            for name in ("abbrev", "str", "str_offsets", "line_str")
        }
        self._allowance = MAX_GROWTH * sum(len(data) for each in sections.values() for data in each)
        self._abbreviations: dict[tuple[int, ...], dict[int, _Abbreviation]] = {}
        self.sections = [
            UnitSection(self, data, holds_types=name == "types")
            for name in ("info", "types")
            for data in sections.get(name + suffix, ())
        ]
        self.units = [unit for section in self.sections for unit in section.units]

    def spend(self, size: int) -> None:
        self._allowance -= size
        if self._allowance < 0:
            raise corrupt(f"its DWARF grows past the limit of {MAX_GROWTH} times its size")

    def abbreviations(self, start: int, sizes: dict[Form, int]) -> dict[int, _Abbreviation]:
        key = start, *sizes.values()
        if key not in self._abbreviations:
            cursor, table = _Cursor(self.tables["abbrev"], start), {}
            while cursor.at < len(cursor.data) and (code := cursor.unsigned()):
                table[code] = _abbreviation(cursor, sizes)
            self.spend(cursor.at - start)
            self._abbreviations[key] = table
        return self._abbreviations[key]


class UnitSection:
    def __init__(self, file: DwarfFile, data: bytes, holds_types: bool) -> None:
        self.file, self.data, self.holds_types = file, data, holds_types
        self.units: list[Unit] = []
        at = 0
        while at < len(data):
            self.units.append(Unit(self, at))
            at = self.units[-1].end


class Unit:
    def __init__(self, section: UnitSection, start: int) -> None:
        self._section, self._file, self.start = section, section.file, start
        self.is_split = section.file.is_split
        cursor = _Cursor(section.data, start)
        length, self._offset_size = cursor.fixed(4), 4
        if length == _LONG_LENGTH:
            length, self._offset_size = cursor.fixed(8), 8
        self.end, version = cursor.at + length, cursor.fixed(2)
        if self.end > len(section.data) or not 2 <= version <= 5:
            raise corrupt(f"its DWARF cannot be read: no unit starts at byte {start}")
        if version == 5:
            kind, self.address_size = cursor.fixed(1), cursor.fixed(1)
            table = cursor.fixed(self._offset_size)
        else:
            kind = _TYPE_UNITS[0] if section.holds_types else 0
            table, self.address_size = cursor.fixed(self._offset_size), cursor.fixed(1)
        split_id = cursor.fixed(8) if kind in _UNITS_WITH_ID else None
        self.types: dict[int, Reference] = {}
        """A type unit's one type, by its signature."""
        if kind in _TYPE_UNITS:
            signature = cursor.fixed(8)
            self.types[signature] = Reference(section, start + cursor.fixed(self._offset_size))
        self._first = cursor.at
        self._sizes = codes.form_sizes(version, self._offset_size, self.address_size)
        self._abbreviations = self._file.abbreviations(table, self._sizes)
        self._ends: dict[int, int] = {}
        """Where the children of an entry end. `walk` fills it."""
        # A split unit's string offsets follow their table's header, which DWARF 4 lacks.
        self._strings_start = 2 * self._offset_size if version == 5 else 0
        root = self._raw_values(self._first)[1]
        if "str_offsets_base" in root:
            self._strings_start = root["str_offsets_base"][1]
        self.values = self.read(self._first)[1]
        self.split_id: int | None = self.values.get("dwo_id", split_id)

    def walk(
        self, tags: Container[str]
    ) -> Iterator[tuple[Reference, str, Sequence[tuple[int, str]]]]:
        """Each entry with one of the tags, with that tag and the offsets and tags of what holds it.

        Echoes are left out. Links to siblings are not trusted.
        """
        cursor = _Cursor(self._section.data, self._first)
        parents: list[tuple[int, str]] = []
        while cursor.at < self.end:
            start = cursor.at
            entry = self._step(cursor)
            if entry is None and parents:
                self._ends[parents.pop()[0]] = cursor.at
            if entry is None:
                continue
            if entry.tag in tags and parents and not entry.is_echo:
                yield Reference(self._section, start), entry.tag, parents
            if entry.has_children:
                parents.append((start, entry.tag))

    def children(self, offset: int) -> Iterator[tuple[Reference, str]]:
        cursor = _Cursor(self._section.data, offset)
        parent = self._step(cursor)
        while parent and parent.has_children and cursor.at < self.end:
            start = cursor.at
            if not (child := self._step(cursor)):
                return
            self._file.spend(1)
            yield Reference(self._section, start), child.tag
            if child.has_children:
                cursor.at = self._ends.get(start, self.end)

    def read(self, offset: int) -> tuple[str, dict[str, Any]]:
        """An entry's tag, and those of its attributes that have a name in `ATTRIBUTES`."""
        tag, values = self._raw_values(offset)
        return tag, {name: self._meaning(form, value) for name, (form, value) in values.items()}

    def _step(self, cursor: "_Cursor") -> _Abbreviation | None:
        """Over one entry, but not its children. It is None where a list of children ends."""
        code = cursor.unsigned()
        if not code:
            return None
        entry = self._abbreviations[code]
        for size, form in entry.runs:
            cursor.at += size
            if form:
                self._raw(cursor, form)
        return entry

    def _raw_values(self, offset: int) -> tuple[str, dict[str, tuple[Form, Any]]]:
        cursor = _Cursor(self._section.data, offset)
        entry, values = self._abbreviations[cursor.unsigned()], {}
        for name, form, constant in entry.attributes:
            if form is Form.INDIRECT:
                form = Form(cursor.unsigned())
            value = constant if form is Form.IMPLICIT_CONST else self._raw(cursor, form)
            if name:
                values[name] = form, value
        self._file.spend(len(entry.attributes) + cursor.at - offset)
        return entry.tag, values

    def _raw(self, cursor: "_Cursor", form: Form) -> Any:
        if form is Form.INDIRECT:
            form = Form(cursor.unsigned())
        if form is Form.FLAG_PRESENT:
            return 1
        if form in self._sizes:
            return cursor.fixed(self._sizes[form])
        if form in codes.UNSIGNED_LEB128:
            return cursor.unsigned()
        if form is Form.SDATA:
            return cursor.signed()
        if form is Form.STRING:
            return cursor.text()
        return cursor.take(self._raw(cursor, codes.BLOCK_LENGTHS[form]))

    def _meaning(self, form: Form, value: Any) -> Any:
        if form in codes.UNIT_REFERENCES:
            return Reference(self._section, self.start + value)
        if form is Form.REF_ADDR:
            return Reference(self._file.sections[0], value)
        if form is Form.REF_SIG8:
            return Signature(value)
        if form in codes.STRING_INDICES:
            place = self._strings_start + value * self._offset_size
            offset = _Cursor(self._file.tables["str_offsets"], place).fixed(self._offset_size)
            return self._string("str", offset)
        if form in (Form.STRP, Form.LINE_STRP):
            return self._string("str" if form is Form.STRP else "line_str", value)
        if form in codes.SUPPLEMENTARY:
            raise Error("dwz has moved a part of its DWARF to another file, which is not read")
        return value

    def _string(self, table: str, offset: int) -> str:
        text = _Cursor(self._file.tables[table], offset).text()
        self._file.spend(len(text))
        return text


def constant_offset(expression: bytes) -> int | None:
    """Of a member, which DWARF 2 gives as the one operation DW_OP_plus_uconst."""
    cursor = _Cursor(expression, 1)
    offset = cursor.unsigned() if expression[:1] == b"\x23" else None
    return offset if cursor.at == len(expression) else None


def _abbreviation(cursor: "_Cursor", sizes: dict[Form, int]) -> _Abbreviation:
    tag, has_children = codes.TAGS.get(cursor.unsigned(), ""), bool(cursor.fixed(1))
    entry, run = _Abbreviation(tag, has_children, [], [], False), 0
    while True:
        name, number = cursor.unsigned(), cursor.unsigned()
        if not name and not number:
            entry.runs.append((run, None))
            forms = {name: form for name, form, _ in entry.attributes}
            only_declares = tag == "subprogram" and forms.get("declaration") is Form.FLAG_PRESENT
            return entry._replace(is_echo=only_declares or "abstract_origin" in forms)
        form = Form(number)
        constant = cursor.signed() if form is Form.IMPLICIT_CONST else 0
        entry.attributes.append((codes.ATTRIBUTES.get(name), form, constant))
        if form in sizes:
            run += sizes[form]
        else:
            entry.runs.append((run, form))
            run = 0


class _Cursor:
    """Reading past the end raises IndexError or ValueError."""

    def __init__(self, data: bytes, at: int) -> None:
        self.data, self.at = data, at

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.data):
            raise IndexError
        return self.data[self.at - size : self.at]

    def fixed(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def text(self) -> str:
        ended = self.take(self.data.index(0, self.at) + 1 - self.at)
        return ended[:-1].decode(errors="surrogateescape")

    def unsigned(self) -> int:
        value = shift = 0
        while shift < 7 * _LONGEST_LEB128:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
            shift += 7
        raise ValueError

    def signed(self) -> int:
        start = self.at
        value = self.unsigned()
        bits = 7 * (self.at - start)
        return value - (1 << bits) if value >> (bits - 1) else value
