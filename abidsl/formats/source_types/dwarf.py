"""The DWARF of an ELF file: its functions' parameters, and their types."""

import io
from collections.abc import Hashable, Iterator
from typing import Any

from elftools.dwarf.dwarf_expr import DWARFExprParser
from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo

from ...kernels.names import demangle
from ...runtime import Error
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Prototype
from ..elf.tables import REL, RELA, Elf, corrupt
from .debug_types import DebugTypes, Entry
from .omitted import completed

MAX_GROWTH = 64
"""Entries share strings and abbreviations. Read out, they may be this many times the file."""

_READ = "info abbrev str str_offsets line_str addr loclists rnglists".split()  # noqa: SIM905
_UNREAD = "aranges frame loc ranges line pubtypes pubnames sup types".split()  # noqa: SIM905
_ENCODINGS = {1: "address", 2: "boolean", 3: "complex_float", 4: "float", 5: "signed"}
_ENCODINGS |= {6: "signed_char", 7: "unsigned", 8: "unsigned_char", 16: "UTF"}
_NO_CALL = 3
"""The calling convention of a function whose parameters an optimiser changed."""
_WITHOUT_TYPES = ("variable", "lexical_block", "inlined_subroutine", "imported_declaration")
_NVCC = "lgenfe"
"""Its front end, as DW_AT_producer names it."""
_BASE_PREFIX, _VIRTUAL_PREFIX = "__b_", "__v_"
"""nvcc describes C++ as the C that it becomes, in which a base class is a member."""


class Dwarf:
    def __init__(self, data: bytes) -> None:
        elf = Elf(data)
        self._entries: dict[Hashable, Entry] = {}
        self._functions: dict[str, list[int]] = {}
        self._altered: set[int] = set()
        self._may_omit = False
        self._allowance = MAX_GROWTH * len(data)
        info = _open(elf)
        self._expressions = DWARFExprParser(info.structs)
        try:
            for unit in info.iter_CUs():
                self._read_unit(unit)
        except Error:
            raise
        except Exception:  # On damaged input pyelftools raises nearly every built-in error.
            raise corrupt("its DWARF cannot be read") from None
        self._types = DebugTypes(self._entry, elf.bits // 8)

    def prototype(self, kernel: Layout) -> Prototype | None:
        found = None
        # A linker can keep several descriptions, or one of another file's local function.
        for key in self._functions.get(kernel.name, ()):
            children = map(self._entry, self._entry(key).children)
            parameters = [(c.name, c.type) for c in children if c.tag == "formal_parameter"]
            if parameters:
                prototype = self._types.prototype(parameters)
                prototype = prototype._replace(is_altered=key in self._altered)
                if found and found != prototype:
                    raise Error("its debug information describes different functions of this name")
                found = prototype
        return completed(found, kernel) if found and self._may_omit else found

    def _entry(self, key: Hashable) -> Entry:
        if key not in self._entries:
            raise corrupt("its DWARF refers to a type that it does not hold")
        return self._entries[key]

    def _read_unit(self, unit: Any) -> None:
        """In one pass, since pyelftools' own walk trusts links to siblings, and recurses."""
        at, end = unit.cu_die_offset, unit.cu_offset + unit.size
        parents: list[list[Hashable]] = [[]]
        while at < end and parents:
            die = unit.get_DIE_from_refaddr(at)
            values = {str(name)[6:]: given.value for name, given in die.attributes.items()}
            self._allowance -= sum(len(v) if type(v) is bytes else 1 for v in values.values())
            if self._allowance < 0:
                raise corrupt(f"its DWARF grows past the limit of {MAX_GROWTH} times the file")
            tag, children = str(die.tag).removeprefix("DW_TAG_"), list[Hashable]()
            self._may_omit |= _text(values.get("producer")).startswith(_NVCC)
            if die.is_null():
                parents.pop()
            elif tag == "GNU_formal_parameter_pack":
                children = parents[-1]
            elif tag not in _WITHOUT_TYPES and "abstract_origin" not in values:
                self._entries[at] = _entry(die, tag, values, children, self._expressions)
                parents[-1].append(at)
                if tag == "subprogram":
                    self._add_function(die, values)
            if die.has_children:
                parents.append(children)
            at += die.size

    def _add_function(self, die: Any, values: dict[str, Any]) -> None:
        entry = self._entries[die.offset]
        symbol = _text(values.get("linkage_name") or values.get("MIPS_linkage_name"))
        declared = self._entries.get(_reference(die, "DW_AT_specification"))
        name = symbol or entry.name or (declared.name if declared else "")
        self._entries[die.offset] = entry._replace(name=name)
        if values.get("calling_convention") == _NO_CALL:
            self._altered.add(die.offset)
        if not entry.is_declaration:
            self._functions.setdefault(name, []).append(die.offset)


def _open(elf: Elf) -> Any:
    contents = {
        name: bytearray(elf.data(elf.named[f".debug_{name}"]))
        for name in _READ
        if f".debug_{name}" in elf.named
    }
    for name, offset, value in _relocations(elf):
        if name in contents and offset + 4 <= len(contents[name]):
            place = slice(offset, offset + 4)
            value += int.from_bytes(contents[name][place], "little")
            contents[name][place] = (value % (1 << 32)).to_bytes(4, "little")
    sections: dict[str, Any] = {f"debug_{name}_sec": None for name in (*_READ, *_UNREAD)}
    for name, data in contents.items():
        sections[f"debug_{name}_sec"] = DebugSectionDescriptor(
            io.BytesIO(data), name, 0, len(data), 0
        )
    config = DwarfConfig(little_endian=True, machine_arch="", default_address_size=elf.bits // 8)
    return DWARFInfo(config, eh_frame_sec=None, gnu_debugaltlink_sec=None, **sections)


def _relocations(elf: Elf) -> Iterator[tuple[str, int, int]]:
    """Until an object is linked, its offsets into the other debug sections are relocations."""
    for table in () if elf.linked else elf.of_type(REL, RELA):
        patched = elf.section(table.info).name
        if patched in (".debug_info", ".debug_str_offsets"):
            for offset, _, symbol, addend in elf.relocations(table):
                if symbol.section and symbol.section.name.startswith(".debug_"):
                    yield patched.removeprefix(".debug_"), offset, symbol.value + (addend or 0)


def _entry(
    die: Any, tag: str, values: dict[str, Any], children: list[Hashable], expressions: Any
) -> Entry:
    def number(name: str) -> int | None:
        return values[name] if type(values.get(name)) is int else None

    name, offset, value = _text(values.get("name")), None, number("const_value")
    size, whole = number("bit_size"), number("byte_size")
    if tag in ("member", "inheritance"):
        offset = number("data_bit_offset")
        if offset is None and (start := _member_start(values, expressions)) is not None:
            offset = 8 * start
            if (high := number("bit_offset")) is not None and size is not None:
                # DWARF 2 counts from the top of a unit, which a packed field can overrun.
                offset += 8 * (whole or 0) - _signed(high) - size
        if name.startswith(_BASE_PREFIX):
            tag = "inheritance"
        if values.get("virtuality") or name.startswith(_VIRTUAL_PREFIX):
            offset = None
    elif whole is not None:
        size = 8 * whole
    if tag == "subrange_type":
        last = number("upper_bound")
        value = number("count") if last is None else last + 1 - (number("lower_bound") or 0)
    elif tag == "enumerator":
        name = demangle(name).rpartition("::")[2]
    elif tag.endswith("_type"):
        name = demangle(name)
    return Entry(
        tag,
        name,
        size,
        _reference(die, "DW_AT_type"),
        children,
        offset,
        value,
        _ENCODINGS.get(number("encoding") or 0, ""),
        is_vector="GNU_vector" in values,
        is_declaration=bool(values.get("declaration")),
    )


def _signed(number: int) -> int:
    return number - (1 << 64) if number >> 63 == 1 else number


def _member_start(values: dict[str, Any], expressions: Any) -> int | None:
    location = values.get("data_member_location", 0)
    if isinstance(location, int):
        return location
    steps = expressions.parse_expr(location)
    is_constant = [step.op_name for step in steps] == ["DW_OP_plus_uconst"]
    return int(steps[0].args[0]) if is_constant else None


def _reference(die: Any, name: str) -> int | None:
    if not (attribute := die.attributes.get(name)):
        return None
    return int(attribute.value + (0 if attribute.form == "DW_FORM_ref_addr" else die.cu.cu_offset))


def _text(value: object) -> str:
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else ""
