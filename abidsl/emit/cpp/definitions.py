"""Runtime values as C++ constants.

C++17 has no designated initialisers, so a struct is given in order, with comments that name its
members, and without the zeros at its end. An array inside a value needs a name of its own.
"""

from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

from ... import runtime as rt
from ...lower import launches, tree
from ...runtime.model import types
from ..naming import Naming
from ..rows import Named, Row, members
from ..text import WIDTH, Group, Item
from . import names
from .literals import comment, literal, string, words
from .printer import CppPrinter

# How the runtime's C++ structs differ from its Python classes, which have the same order.
_LEFT_OUT: dict[type, tuple[str, ...]] = {
    rt.Field: ("runtime_only",),
    rt.Record: ("indices", "shape", "inner_bits"),
    rt.Target: (
        "doc",
        "evidence",
        "detection",
        "min_buffer_align",
        "size_multiple",
        "implicit_since_llvm",
        "block_layouts",
        "device_limits",
        "place",
        "has_block",
        "add_block",
    ),
}
_RENAMED = {"signed": "is_signed", "inline": "inline_attributes", "default": "otherwise"}
# The elements of arrays that hold no runtime class. Any other tuple of strings is a `Words`.
_ELEMENTS = {
    "calling_conventions": "CallingConvention",
    "constant_spaces": "std::uint32_t",
    "legal_integers": "std::uint32_t",
    "members": "Type",
    "operands": "std::int64_t",
    "patterns": "std::string_view",
    "pointers": "PointerShape",
    "reserved_on": "std::string_view",
    "specialized": "PipeSpecialization",
    "unset": "std::uint32_t",
    "takes": "std::string_view",
    **dict.fromkeys(("integers", "floats", "vectors"), "WidthAlignment"),
}
_SORTED = ("pointers", "integers", "floats", "vectors")


def cpp_members(value: Any) -> list[tuple[str, Any, Any]]:
    """As `members`, for the value's C++ struct."""
    if isinstance(value, rt.DataLayout):
        listed = [(name, each, ...) for name, each in vars(value).items() if name[0] != "_"]
    else:
        listed = members(value)
    adapted: list[tuple[str, Any, Any]] = []
    for name, each, default in listed:
        if name in ("null", "constant"):
            adapted.append((name, each % (1 << 64), default))
        elif name == "byte_order":
            adapted.append(("big_endian", each == "big", ...))
        elif name == "route":
            adapted.append(("routes", each and {"implicit": each}, None))
        elif isinstance(value, rt.Route) and name == "base":
            is_link = isinstance(each, rt.Link)
            adapted += [
                (name, None if is_link else each, ...),
                ("link", each if is_link else None, None),
            ]
        elif name not in _LEFT_OUT.get(type(value), ()):
            adapted.append((_RENAMED.get(name, name), each, default))
    return adapted


class Definitions:
    """Those of one header. Each call returns whole lines, with the arrays that they need first."""

    def __init__(self, package: str, naming: Naming, printer: CppPrinter) -> None:
        self._package, self._naming, self._printer = package, naming, printer
        self._formulas: dict[rt.Formula, str] = {}
        self._arrays: dict[str, str] = {}
        self._pending: list[str] = []

    def table(self, type: str, name: str, rows: Iterable[Row[Any]]) -> str:
        """A `Span`. Plain arrays compile faster than std::array, but cannot be empty."""
        items = [Item(self._spell(row.value, name, "", in_table=True), doc=row.doc) for row in rows]
        own = self._naming.table(name)
        value = f" = {self._array(type, name, items)}" if items else ""
        return f"{self._details()}inline constexpr Span<const {self._type(type)}> {own}{value};"

    def constant(self, name: str, value: object) -> str:
        definition = self._definition(self._naming.table(name), value)
        return self._details() + definition

    def record(self, record: rt.Record) -> str:
        """In `detail`, since its struct has it as RECORD."""
        self._pending.append(self._definition(names.detail("record", record.name), record))
        return self._details()

    def _definition(self, name: str, value: Any) -> str:
        body = self._struct("{", value, value.name if isinstance(value, rt.Record) else "")
        return f"inline constexpr {type(value).__name__} {name}{body.lines(0, comment, 0)};"

    def _details(self) -> str:
        text, self._pending = "\n".join(self._pending), []
        return text and f"namespace detail {{\n{text}\n}}  // namespace detail\n\n"

    def _type(self, name: str) -> str:
        """A record may have the name of any type that records are not kept from."""
        return name if "::" in name or name in names.TYPES else f"::{self._package}::{name}"

    def _array(self, type: str, wanted: str, items: list[Item]) -> str:
        is_table = all(isinstance(item.value, Group) for item in items)
        start = f"inline constexpr {self._type(type)} "
        room = WIDTH - len(f"{start}{wanted}[] = ;")
        text = Group("{", items, "}", is_table).lines(0, comment, room)
        name, count = wanted, 1
        while self._arrays.get(name, text) != text:
            count += 1
            name = f"{wanted}_{count}"
        if name not in self._arrays:
            self._arrays[name] = text
            self._pending.append(f"{start}{name}[] = {text};")
        return f"detail::{name}"

    def _spell(self, value: Any, label: str, owner: str, in_table: bool = False) -> str | Group:
        match value:
            case Named():
                is_detail = value.name == "block_steps"
                return f"detail::{value.name}" if is_detail else self._naming.table(value.name)
            case tree.Function():
                return f"detail::{self._printer.name_of(value)}"
            case rt.Formula():
                return self._formula(value)
            case types.Struct():
                array = self._spell(value.members, "members", owner)
                packed = ", /*packed=*/true" if value.packed else ""
                return f"types::structure({array}{packed})"
            case _ if isinstance(value, int | str | types.Type | None):
                return literal(value)
            case Mapping() | tuple() if not hasattr(value, "_fields"):
                return self._collection(value, label, owner) if value else "{}"
        opening = "{" if in_table else self._type(type(value).__name__) + "{"
        return self._struct(opening, value, owner)

    def _formula(self, formula: rt.Formula) -> str:
        if formula not in self._formulas:
            name = self._formulas[formula] = f"formula_{len(self._formulas) + 1}"
            self._pending.append(self._printer.functions(launches.computation(name, formula)))
        return f"detail::{self._formulas[formula]}"

    def _collection(self, value: Any, label: str, owner: str) -> str:
        pairs = value.items() if isinstance(value, Mapping) else ((None, each) for each in value)
        items = []
        for key, each in sorted(pairs) if label in _SORTED else pairs:
            row = each if isinstance(each, Row) else Row(each)
            if key is None and isinstance(each, str) and label not in _ELEMENTS:
                return words(value)
            items.append(Item(self._element(key, row.value, label, owner), doc=row.doc))
        element = _ELEMENTS.get(label) or type(row.value).__name__
        return self._array(element, names.detail(label, owner), items)

    def _element(self, key: Any, value: Any, label: str, owner: str) -> str | Group:
        if isinstance(value, rt.Spelling):
            texts = [f"{string(key)}sv", f"{string(value.type_name)}sv"]
            texts += map(literal, value[1:] if value.qualifier else value[1:2])
            return Group("{", [*map(Item, texts)], "}")
        if key is None:
            return self._spell(value, label, owner, in_table=True)
        if isinstance(value, int | str):
            return Group("{", [Item(literal(key)), Item(literal(value))], "}")
        return self._struct("{", value, f"{owner}_{key}", Item(literal(key)))

    def _struct(self, opening: str, value: Any, owner: str, *first: Item) -> Group:
        if isinstance(value, rt.Field):
            return self._field(value)
        if isinstance(value, rt.Family | rt.PipeBuiltin | rt.LaunchBound):
            owner = value.name
        elif isinstance(value, rt.Group):
            owner = value.fields[0].name
        return Group(opening, [*first, *self._items(value, cpp_members(value), owner)], "}")

    def _items(self, value: Any, listed: list[tuple[str, Any, Any]], owner: str) -> list[Item]:
        while listed and not listed[-1][1] and listed[-1][1] in (listed[-1][2], {}):
            listed.pop()
        items: list[Item] = []
        for name, each, _ in listed:
            row = each if isinstance(each, Row) else Row(each)
            if isinstance(value, rt.PipeBuiltin) and name == "operands":
                generic = (*each, "size", "align")
                spelled = self._spell(generic, "takes", "_".join(each))
            elif isinstance(value, rt.Record) and name == "fields":
                fields = [Item(self._field(f, value.indices[f.name])) for f in each]
                spelled = self._array("Field", names.detail(name, owner), fields)
            else:
                spelled = self._spell(row.value, name, owner)
            is_plain = str(spelled).startswith("detail::") or isinstance(each, Named | Enum)
            is_plain |= not items and isinstance(each, str)
            items.append(Item(spelled, "" if is_plain else f"/*{name}=*/", row.doc))
        return items

    def _field(self, field: rt.Field, index: int | None = None) -> Group:
        """Few fields have the members after `lane`, so each of those is set by a call."""
        owner, listed = field.name, cpp_members(field)
        rare = [(name, each) for name, each, default in listed[5:] if each != default]
        if index is not None:
            rare.append(("index", index))
        calls = "".join(
            f".with_{n.removeprefix('is_')}({self._spell(v, n, owner)})" for n, v in rare
        )
        items = self._items(field, listed[:5], owner)
        return Group("Field{" if calls else "{", items, "}" + calls)
