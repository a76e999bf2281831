"""A spec's records and enums in Python: shapes for a whole target, and tables for a snippet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...lower import tree
from ...lower.fields import filling
from ...lower.formulas import facts_of, function_of
from ...lower.launches import LEFT_TO_CALLER
from ...runtime.model.formulas import Formula, launch_fact
from ...runtime.model.launch import FORMULAS
from ...runtime.model.shapes import Array, Scalar, Shape
from ...spec import model
from ...spec.records import held_first, in_memory_order, record_shapes
from ..naming import Naming
from ..printer import Rank, Spelled
from ..records import shape_name
from ..render import Templates
from ..rows import Named
from ..structs.model import Enumeration, Printed
from ..structs.types import Types
from . import literals
from .printer import PythonPrinter

_CODES = {"u8": "B", "u16": "H", "u32": "I", "u64": "Q", "f32": "f", "f64": "d", "bool": "?"}
_CODES |= {"i8": "b", "i16": "h", "i32": "i", "i64": "q", "char": "B"}
_OWN_CLASSES = ("Any", "Launch", "Record", "RecordField")


class _Row(NamedTuple):
    """A `Field` of the printed table."""

    operands: str
    doc: str = ""


@dataclass(frozen=True)
class _Table:
    record: model.Record
    name: str
    rows: list[_Row]


class _Formulas(PythonPrinter):
    """The functions for a snippet's formulas, which have no runtime to call."""

    def __init__(self, naming: Naming, spec: model.Spec) -> None:
        super().__init__(naming)
        self.texts: list[str] = []
        self.sources: set[str] = set()
        self._spec = spec

    def source(self, field: model.Field, lane: int) -> str:
        """An expression that takes a function from a source and a dimension to their value."""
        formula: Formula = filling(self._spec, field.value, lane)["formula"]
        function = function_of(f"formula {len(self.texts) + 1}", formula, tree.Failure.REASON)
        self.texts.append(self.functions(function))
        facts = [launch_fact(fact) for fact in facts_of(formula)]
        self.sources |= {source for source, _ in facts}
        operands = ", ".join(f'fact("{source}", {dimension})' for source, dimension in facts)
        return f"lambda fact: {self.name_of(function)}({operands})"

    def _statement(self, statement: tree.Statement, depth: int, margin: str) -> Iterator[str]:
        if isinstance(statement, tree.Refuse):
            yield f"{margin}raise ValueError({self.text(statement.reason)})"
        else:
            yield from super()._statement(statement, depth, margin)

    def _spell(self, value: tree.Expression) -> Spelled:
        if isinstance(value, tree.Builtin) and value.name in ("round_up", "power_of_two"):
            self.builtins.add(value.name)
            return f"_{value.name}({self._texts(value.arguments)})", Rank.ATOM
        return super()._spell(value)


def print_shapes(types: Types, naming: Naming, reference: Callable[[Named], str]) -> str:
    """For a module that has the runtime as `rt`, which packs a record by its shape."""
    scalars: dict[Scalar, str] = {}

    def spell(shape: Shape) -> str:
        if isinstance(shape, Scalar):
            return scalars.setdefault(shape, f"_SCALAR_{len(scalars) + 1}")
        if isinstance(shape, Array):
            parts = [literals.string(shape.name), shape.size, spell(shape.element), shape.count]
            return f"rt.shapes.Array({', '.join(map(str, parts))}, {shape.stride})"
        return reference(shape_name(shape.name))

    shapes = record_shapes(types.spec).values()
    structs = [(shape, [(m, spell(m.shape)) for m in shape.members]) for shape in shapes]
    context = {
        "enums": _enums(types, naming).text,
        "scalars": scalars,
        "structs": structs,
        "spell": spell,
    }
    return _render("python/shapes.j2", context)


def _enums(types: Types, naming: Naming) -> Printed:
    enumerations = [
        Enumeration(
            _class_name(naming.type(enum.name)),
            enum.type,
            [(naming.enumerator(name, of=enum.name), value) for name, value in enum.values],
            enum.doc,
            enum.flags,
        )
        for enum in types.enums
    ]
    text = _render("python/enums.j2", {"enumerations": enumerations})
    return Printed(text, ["import enum"] if enumerations else [])


def _class_name(wanted: str) -> str:
    return f"{wanted}_" if wanted in _OWN_CLASSES else wanted


def print_types(types: Types, naming: Naming) -> Printed:
    """It defines `Record`, `RecordField` and `RECORDS`, and `Launch` if a record needs one."""
    enums = _enums(types, naming)
    records = {record.name: record for record in held_first(types.records)}
    formulas = _Formulas(naming, types.spec)
    tables = [
        _Table(record, naming.constant(record.name), list(_rows(record, 0, types.spec, formulas)))
        for record in records.values()
    ]
    fields = [field for record in records.values() for field in record.fields]
    sources = {field.value for field in fields if isinstance(field.value, str)} - {*LEFT_TO_CALLER}
    sources |= formulas.sources
    context = {
        "has_launch": bool(sources or formulas.texts),
        "functions": formulas.texts,
        "builtins": formulas.builtins,
        "tables": tables,
        "byte_order": types.byte_order,
        "order": ">" if types.byte_order == "big" else "<",
        "sources": sources,
        "formulas": {s: f.replace("/", "//") for s, f in FORMULAS.items() if s in sources},
        "has_bits": any(field.bits or field.width for field in fields),
        "has_nested": any(field.record and not field.anonymous for field in fields),
    }
    text = _render("python/records.j2", context)
    includes = [*enums.includes, "import struct", "from dataclasses import dataclass"]
    includes += ["from math import prod", "from typing import Any"]
    if context["has_bits"]:
        includes.append("from operator import index")
    return Printed(f"{enums.text}\n\n{text}" if enums.text else text, includes)


def _rows(
    record: model.Record, start: int, spec: model.Spec, formulas: _Formulas
) -> Iterator[_Row]:
    """Anonymous members are dissolved, and a run of `bits` is a bit field over its field."""
    naming = formulas.naming

    def key(name: str) -> str:
        return literals.string(naming.member(name, of=record.name) if naming.is_styled else name)

    for field in in_memory_order(record):
        if field.record and field.anonymous:
            held = next(each for each in spec.records if each.name == field.record)
            yield from _rows(held, start + field.offset, spec, formulas)
            continue
        type = naming.constant(field.record) if field.record else f'"{_CODES[field.type]}"'
        for lane, name in enumerate(field.lane_names):
            place = f"{start + field.offset + lane * field.lane_size}, {type}"
            operands = ", ".join([key(name), place, *_options(field, lane, formulas)])
            yield _Row(operands, "" if lane else field.doc)
            for bits in field.bits:
                unsigned = place.upper()
                run = f"shift={bits.shift}, width={bits.width}"
                yield _Row(f"{key(f'{name}_{bits.name}')}, {unsigned}, {run}", bits.doc)


def _options(field: model.Field, lane: int, formulas: _Formulas) -> Iterator[str]:
    if field.dimensions:
        yield f"extents={field.dimensions}"
    if field.width:
        yield f"shift={field.shift}, width={field.width}"
    if isinstance(field.value, int):
        yield f"constant={field.value}"
    elif isinstance(field.value, Formula):
        yield f"source={formulas.source(field, lane)}"
    elif field.value not in LEFT_TO_CALLER:
        yield f'source="{field.value}"'
        if lane:
            yield f"lane={lane}"


_render = Templates(
    {
        "comment": literals.comment,
        "docstring": literals.docstring,
        "string": literals.string,
        "py": literals.literal,
    }
).render
