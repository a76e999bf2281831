"""The blocks of a reference page: the header, the implicit arguments and the records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...display.byte_map import ByteMap, Group, Span, draw
from ...runtime import Source
from ...runtime.model.formulas import Formula
from ...spec import model
from .literals import code, codes, table
from .page import bullets, condition, notes, remark

_VALUES: dict[object, str] = {
    Source.GLOBAL_SIZE: "global size",
    Source.GLOBAL_OFFSET: "global offset",
    Source.LOCAL_SIZE: "local size",
    Source.GROUPS: "global size / local size, rounded up",
    Source.FULL_GROUPS: "global size / local size, rounded down",
    Source.REMAINDER: "global size modulo local size",
    Source.PADDED_GLOBAL_SIZE: "global size, rounded up to whole groups",
    Source.DIMENSIONS: "number of dimensions",
    Source.DYNAMIC_LOCAL_SIZE: "bytes of local memory that the launch adds",
    Source.SUPPLIED: "supplied by the caller",
    Source.LOCAL_BLOCKS_SIZE: "bytes of the caller's local blocks",
}
_COMPUTED = Group("computed from the launch", 2)
_SUPPLIED = Group("supplied by the caller", 0)
_CONSTANT = Group("constant", 1)


@dataclass(frozen=True)
class Block:
    name: str
    file: str
    """Of its picture, beside the page."""
    size: int
    fields: Sequence[model.Field]
    paragraphs: Sequence[str]
    routes: Sequence[model.Route] = ()

    def picture(self, target: str, banner: str) -> str:
        spans = [span for field in self.fields for span in _spans(field)]
        return draw(
            [ByteMap(f"{target}: {self.name}, {self.size} bytes", self.size, spans)], banner
        )

    @property
    def field_table(self) -> str:
        has_conditions = any(field.when for field in self.fields)
        rows = (
            (
                _offsets(field),
                codes(field.lane_names),
                code(_type(field)),
                _value(field),
                condition(field.when) if has_conditions else "",
                _field_notes(field),
            )
            for field in sorted(self.fields, key=lambda field: field.bit_range.start)
        )
        return table(("Offset", "Field", "Type", "Value", "Present when", "Notes"), rows)

    @property
    def route_table(self) -> str:
        rows = ((code(r.name), code(r.address_space), _steps(r), notes(r)) for r in self.routes)
        return table(("Route", "Address space", "How a kernel gets the address", "Notes"), rows)


def _value(field: model.Field) -> object:
    if isinstance(field.value, Formula):
        return code(str(field.value))
    return _VALUES.get(field.value, field.value)


def leading(spec: model.Spec) -> str:
    rows = (
        (
            code(field.name),
            code(_type(field)),
            max(field.align, field.element_size),
            _value(field),
            condition(field.before_first),
            notes(field),
        )
        for field in spec.leading_arguments
    )
    return table(
        ("Field", "Type", "Align", "Value", "Before the first parameter if", "Notes"), rows
    )


def _field_notes(field: model.Field) -> str:
    unlisted = "No compiler lists it." if field.runtime_only else ""
    return " ".join(filter(None, (_bits(field), unlisted, notes(field))))


def trailing(spec: model.Spec) -> str:
    rows = (
        (
            codes(field.lane_names),
            code(_type(field)),
            max(field.align, field.element_size),
            _value(field),
            f"for each parameter, if {condition(field.for_each)}"
            if field.for_each
            else condition(field.when),
            notes(field),
        )
        for field in spec.trailing_arguments
    )
    return table(("Field", "Type", "Align", "Value", "Present", "Notes"), rows)


def header(spec: model.Spec) -> Block | None:
    block = spec.placement.header
    summary = [f"The runtime puts {block.size} bytes before the arguments.", remark(block)]
    file = f"{spec.name}.header.svg"
    return Block("header", file, block.size, block.fields, summary) if block.size else None


def implicit_arguments(spec: model.Spec) -> Block | None:
    block = spec.implicit_arguments
    summary = [bullets(_implicit_facts(block)), remark(block)]
    file = f"{spec.name}.implicit-arguments.svg"
    made = Block("implicit arguments", file, block.size, block.fields, summary)
    return made if block.size or block.fields else None


def _implicit_facts(block: model.ImplicitArguments) -> Iterator[str]:
    when = f"when {condition(block.when)}" if block.when else "of every kernel"
    yield f"A block of {block.size} bytes, aligned to {block.align}, follows the arguments {when}."
    yield "The offsets below count from the block's start."
    if block.size_attribute:
        omitted = " Fields that no longer fit are left out." if block.omit_past_size else ""
        yield f"The function attribute {code(block.size_attribute)} replaces the size.{omitted}"
    if route := block.route:
        space = code(route.address_space)
        yield f"To get its address in {space}, {_steps(route)}. {notes(route)}".strip()
    if block.since_llvm:
        yield f"IR from before clang {block.since_llvm} does not predict the block."


def records(spec: model.Spec) -> list[Block]:
    return [
        Block(
            record.name,
            f"{spec.name}.record.{record.name}.svg",
            record.size,
            record.fields,
            [notes(record), bullets(_record_facts(record))],
            record.routes,
        )
        for record in spec.records
    ]


def _record_facts(record: model.Record) -> Iterator[str]:
    version = "" if record.version is None else f"Version {record.version}: "
    yield f"{version}{record.size} bytes, aligned to {record.align}."
    if record.union:
        yield "It is a union: its fields share their bytes."
    if record.packed:
        yield "It is packed: its fields need no alignment."
    if record.type_name:
        yield f"Its LLVM type is {code('%' + record.type_name)}."
    if record.function_attribute:
        yield f"A kernel that needs it has the attribute {code(record.function_attribute)}."


def enums(spec: model.Spec) -> str:
    rows = (
        (
            code(enum.name),
            code(enum.type) + (" flags" if enum.flags else ""),
            ", ".join(f"{code(name)} {hex(n) if enum.flags else n}" for name, n in enum.values),
            notes(enum),
        )
        for enum in spec.enums
    )
    return table(("Enum", "Type", "Values", "Notes"), rows)


def _offsets(field: model.Field) -> str:
    if field.width:
        bits = "bit" if field.width == 1 else "bits"
        return f"{field.offset}, {bits} {_bit_range(field.shift, field.width)}"
    return ", ".join(str(span.offset) for span in _spans(field))


def _bit_range(shift: int, width: int) -> str:
    return f"{shift}-{shift + width - 1}" if width > 1 else str(shift)


def _type(field: model.Field) -> str:
    element = field.record or field.type
    if field.points_to:
        element = f"{field.points_to} *"
    elif field.pointer:
        element = "const void *" if field.pointer == "const" else "void *"
    elif field.enum:
        element = f"{field.enum} in {field.type}"
    words = [word for word in ("anonymous", "volatile") if getattr(field, word)]
    return " ".join([*words, element]) + "".join(f"[{length}]" for length in field.dimensions)


def _spans(field: model.Field) -> Iterator[Span]:
    group, detail = _SUPPLIED if field.value == Source.SUPPLIED else _COMPUTED, _type(field)
    if isinstance(field.value, int):
        group, detail = _CONSTANT, f"= {field.value}"
    if field.width:
        first, last = field.bit_range[0] // 8, field.bit_range[-1] // 8
        yield Span(field.name, first, last + 1 - first, group, f"{field.type} : {field.width}")
        return
    for lane, name in enumerate(field.lane_names):
        offset = field.offset + lane * field.lane_size
        yield Span(name, offset, field.lane_size, group, detail, field.when is not None)


def _bits(field: model.Field) -> str:
    runs = []
    for bits in sorted(field.bits, key=lambda bits: bits.shift):
        words = [_bit_range(bits.shift, bits.width), code(bits.name)]
        if bits.enum:
            words.append(f"({code(bits.enum)})")
        runs.append(" ".join([*words, notes(bits)]).strip())
    return f"Bits: {', '.join(runs)}." if runs else ""


def _steps(route: model.Route) -> str:
    base = route.base
    if isinstance(base, model.Link):
        steps = [f"load {code(base.field)} from {code(base.record)}"]
    else:
        steps = [f"take {_read(base)}"]
    if route.clear_low_bits:
        steps.append(f"clear the low {route.clear_low_bits} bits")
    if route.index:
        steps.append(f"index it by {_read(route.index)}")
    return ", then ".join(steps)


def _read(read: model.Read) -> str:
    operands = [f"@{read.variable}"] if read.variable else []
    operands += map(str, read.operands)
    call = code(f"{read.call}({', '.join(operands)})")
    viewed = f"{call} viewed as {code(read.view)}" if read.view else call
    return viewed if read.lane is None else f"lane {read.lane} of {viewed}"
