"""The DWARF of an ELF file: its functions' parameters, its variables, and their types."""

import os
from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ...kernels.names import demangle
from ...runtime import Error
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Prototype
from ...runtime.model.shapes import Shape
from ...runtime.source_types.pointees import is_same_prototype
from ...system.files import read_input
from ..elf.tables import Bytes, corrupt
from ..span import Span
from .debug_sections import Sections, debug_sections
from .debug_types import MAX_DEPTH, DebugTypes, Entry, Undescribed
from .dwarf_codes import ENCODINGS
from .dwarf_units import DwarfFile, Reference, Signature, Unit, constant_offset
from .omitted import completed

_BIG_ENDIAN = 1
_NO_CALL = 3
"""The calling convention of a function whose parameters an optimiser changed."""
_PARTS = ("member", "inheritance", "enumerator", "subrange_type", "variant_part")
_NAMED = ("structure_type", "class_type", "union_type", "enumeration_type", "typedef")
_NVCC = "lgenfe"
"""Its front end, as DW_AT_producer names it."""
_BASE_PREFIX, _VIRTUAL_PREFIX = "__b_", "__v_"
"""nvcc describes C++ as the C that it becomes, in which a base class is a member."""

_Values = dict[str, Any]


class Dwarf:
    def __init__(self, data: Bytes | Span) -> None:
        self._entries: dict[Hashable, Entry] = {}
        self._functions: dict[str, list[Reference]] = {}
        self._variables: dict[str, list[Reference]] = {}
        self._scopes: dict[Reference, str] = {}
        """Of each variable that a namespace declares or defines, as in `outer::inner::`."""
        self._type_units: dict[int, Reference] = {}
        self.function_names: dict[str, str] = {}
        """By symbol, each function's name in the source, without its scope."""
        with _as_damage():
            self._units = _units(debug_sections(data))
            for unit in self._units:
                self._type_units |= unit.types
                for reference, tag, parents in unit.walk(("subprogram", "variable")):
                    self._add(reference, tag, parents)
        self.types = DebugTypes(self.entry, self._units[0].address_size if self._units else 8)

    def prototype(self, kernel: Layout) -> Prototype | None:
        found = self.function(kernel.name)
        return completed(found, kernel) if found and self._may_omit else found

    def function(self, symbol: str) -> Prototype | None:
        found = None
        # A linker can keep several descriptions, or one of another file's local function.
        for reference in self._functions.get(symbol, ()):
            with _as_damage():
                entries = [self.entry(each) for each in self._parameters(reference)]
                is_altered = self._read(reference)[1].get("calling_convention") == _NO_CALL
            if not entries:
                continue  # Only lines were recorded.
            parameters = [(entry.name, entry.type) for entry in entries]
            prototype = self.types.prototype(parameters)._replace(is_altered=is_altered)
            if found and not is_same_prototype(found, prototype):
                raise Error("its debug information describes different functions of this name")
            found = prototype
        return found

    def parameter_type_names(self, symbol: str) -> list[str]:
        """Of the function that `function` describes, behind any typedefs and a reference."""
        with _as_damage():
            listed = (list(self._parameters(each)) for each in self._functions[symbol])
            parameters = next(filter(None, listed), [])
        names = []
        for parameter in parameters:
            entry = self.entry(self.types.unaliased(self.entry(parameter).type))
            if entry.tag == "reference_type":
                entry = self.entry(self.types.unaliased(entry.type))
            names.append(entry.name)
        return names

    def variable(self, symbol: str) -> Shape | None:
        return self.types.of_variable(self.variable_types(symbol))

    def variable_types(self, symbol: str) -> list[Hashable]:
        """The key of each such variable's type. One without a symbol goes by its scoped name."""
        with _as_damage():
            return [self._defined(each).get("type") for each in self._variables.get(symbol, ())]

    def types_named(self, name: str) -> list[Shape]:
        """Every struct, union, enum or typedef of this name, in any scope, that is laid out."""
        shapes = []
        for key in self.named_types.get(name, ()):
            with suppress(Undescribed):
                shapes.append(self.types.shape(key))
        return shapes

    @cached_property
    def named_types(self) -> dict[str, list[Reference]]:
        found: dict[str, list[Reference]] = {}
        with _as_damage():
            for reference, _, _ in (each for unit in self._units for each in unit.walk(_NAMED)):
                found.setdefault(_text(self._read(reference)[1], "name"), []).append(reference)
        return found

    def entry(self, key: Hashable) -> Entry:
        if key not in self._entries:
            with _as_damage():
                reference = self._definition(key)
                tag, values = self._read(reference)
                children = self._unit(reference).children(reference.offset)
                parts = [child for child, kind in children if kind in _PARTS]
                self._entries[key] = _entry(tag, self._defined(reference, values), parts)
        return self._entries[key]

    @cached_property
    def _may_omit(self) -> bool:
        return any(_text(unit.values, "producer").startswith(_NVCC) for unit in self._units)

    def _add(self, reference: Reference, tag: str, parents: Sequence[tuple[int, str]]) -> None:
        values = self._read(reference)[1]
        if tag == "variable" and "linkage_name" not in values:
            if len(parents) > MAX_DEPTH or any(kind != "namespace" for _, kind in parents[1:]):
                return  # It is local to a function.
            namespaces = (self._read(reference._replace(offset=at))[1] for at, _ in parents[1:])
            self._scopes[reference] = "".join(
                f"{_text(each, 'name') or '(anonymous namespace)'}::" for each in namespaces
            )
        if values.get("declaration"):
            return
        scope = self._scopes.get(values.get("specification", reference), "")
        values = self._defined(reference, values)
        symbol = _text(values, "linkage_name") or scope + _text(values, "name")
        if tag == "variable":
            self._variables.setdefault(symbol, []).append(reference)
        else:
            self._functions.setdefault(symbol, []).append(reference)
            self.function_names[symbol] = _text(values, "name")

    def _defined(self, reference: Reference, values: _Values | None = None) -> _Values:
        """A definition's attributes, with the names and the type that its declaration has."""
        values = self._read(reference)[1] if values is None else values
        if not isinstance(values.get("specification"), Reference):
            return values
        declared = self._read(values["specification"])[1]
        shared = declared.keys() & {"name", "linkage_name", "type"}
        return {name: declared[name] for name in shared} | values

    def _parameters(self, function: Reference) -> Iterator[Reference]:
        unit = self._unit(function)
        for child, tag in unit.children(function.offset):
            if tag == "formal_parameter":
                yield child
            elif tag == "GNU_formal_parameter_pack":
                yield from (each for each, _ in unit.children(child.offset))

    def _definition(self, key: Hashable) -> Reference:
        """A type that lies in a type unit is referred to by its signature, or by a stand-in."""
        if isinstance(key, Reference):
            key = self._read(key)[1].get("signature", key)
        if isinstance(key, Signature) and key in self._type_units:
            return self._type_units[key]
        if not isinstance(key, Reference):
            raise corrupt("its DWARF refers to a type that it does not hold")
        return key

    def _read(self, reference: Reference) -> tuple[str, _Values]:
        return self._unit(reference).read(reference.offset)

    def _unit(self, reference: Reference) -> Unit:
        units = reference.section.units
        return units[bisect_right(units, reference.offset, key=lambda unit: unit.start) - 1]


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (LookupError, ValueError, TypeError):
        raise corrupt("its DWARF cannot be read") from None


def _units(sections: Sections) -> list[Unit]:
    """With the split units that its skeletons stand for, from its own sections or other files."""
    units = DwarfFile(sections).units + DwarfFile(sections, ".dwo").units
    held = {unit.split_id for unit in units if "dwo_name" not in unit.values or unit.is_split}
    for skeleton in [unit for unit in units if "dwo_name" in unit.values]:
        if skeleton.split_id not in held:
            units += _split_units(skeleton)
            held.add(skeleton.split_id)
    return units


def _split_units(skeleton: Unit) -> list[Unit]:
    path = Path(_text(skeleton.values, "comp_dir"), _text(skeleton.values, "dwo_name"))
    what = f"its DWARF is split, and its part {str(path)!r}"
    if not os.path.isfile(path):
        raise Error(f"{what} is missing")
    try:
        units = DwarfFile(debug_sections(read_input(str(path.absolute()))), ".dwo").units
    except Error as error:
        raise Error(f"{what} cannot be read: {error}") from None
    if all(unit.split_id != skeleton.split_id for unit in units):
        raise Error(f"{what} is from another build")
    return units


def _entry(tag: str, values: _Values, children: list[Reference]) -> Entry:
    name, offset, value = _text(values, "name"), None, _number(values, "const_value")
    size, whole = _number(values, "bit_size"), _number(values, "byte_size")
    if tag in ("member", "inheritance"):
        offset = _member_offset(values)
        if name.startswith(_BASE_PREFIX):
            tag = "inheritance"
        if values.get("virtuality") or name.startswith(_VIRTUAL_PREFIX):
            offset = None
    elif whole is not None:
        size = 8 * whole
    if tag == "subrange_type":
        value, last = _number(values, "count"), _number(values, "upper_bound")
        if last is not None:
            value = _signed(last) + 1 - (_number(values, "lower_bound") or 0)
    elif tag == "enumerator":
        name = demangle(name).rpartition("::")[2]
    elif tag.endswith("_type") or tag == "typedef":
        name = demangle(name)
    return Entry(
        tag,
        name,
        size,
        values.get("type"),
        children,
        offset,
        value,
        ENCODINGS.get(_number(values, "encoding") or 0, ""),
        is_vector="GNU_vector" in values,
        is_big_endian=values.get("endianity") == _BIG_ENDIAN,
        is_scoped=bool(values.get("enum_class")),
        is_declaration=bool(values.get("declaration")),
    )


def _member_offset(values: _Values) -> int | None:
    """In bits."""
    if "data_bit_offset" in values:
        return _number(values, "data_bit_offset")
    location = values.get("data_member_location", 0)
    start = constant_offset(location) if isinstance(location, bytes) else location
    if not isinstance(start, int):
        return None
    high, size = _number(values, "bit_offset"), _number(values, "bit_size")
    if high is None or size is None:
        return 8 * start
    # DWARF 2 counts from the top of a unit, which a packed field can overrun.
    return 8 * (start + (_number(values, "byte_size") or 0)) - _signed(high) - size


def _signed(number: int) -> int:
    return number - (1 << 64) if number >> 63 == 1 else number


def _number(values: _Values, name: str) -> int | None:
    value = values.get(name)
    return value if isinstance(value, int) else None


def _text(values: _Values, name: str) -> str:
    value = values.get(name)
    return value if isinstance(value, str) else ""
