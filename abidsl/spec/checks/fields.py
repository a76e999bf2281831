"""Fields fit their block, their types and each other."""

from collections.abc import Mapping, Sequence

from ...runtime.model.sources import Source
from ..diagnostics import Code
from ..model import BitField, Field, Header, ImplicitArguments, Record, Ruling, TrailingField
from .findings import Findings
from .logic import Solver

_DIMENSIONS = 3
_ONE_PER_LAUNCH = (
    Source.DIMENSIONS,
    Source.DYNAMIC_LOCAL_SIZE,
    Source.SUPPLIED,
    Source.LOCAL_BLOCKS_SIZE,
)


def check(found: Findings) -> None:
    spec = found.spec
    in_records = {id(field) for record in spec.records for field in record.fields}
    for field in (
        *found.built.every(Field),
        *found.built.every(TrailingField),
        *spec.leading_arguments,
    ):
        if id(field) not in in_records and not field.record:
            check_offset(found, field, field.element_size)
        _value(found, field)
        _pointer(found, field)
        _bits(found, field)
    for ruling in found.built.every(Ruling):
        _implicit_parameter(found, ruling)
    header, implicit = spec.placement.header, spec.implicit_arguments
    for fields in (header.fields, implicit.fields):
        # A misaligned field's offset is already known to be wrong.
        check_overlaps(found, [field for field in fields if not field.offset % field.element_size])
    if found.knows("placement", "header", "size"):
        check_bounds(found, header, "the header")
    if found.knows("implicit_arguments", "size"):
        check_bounds(found, implicit, "the implicit block")
    if found.knows("implicit_arguments", "align"):
        needs = {field.name: field.element_size for field in implicit.fields}
        check_alignment(found, implicit, "the implicit block", needs)


def other_than_integer(field: Field) -> str | None:
    """What it is, unless it is one whole integer."""
    if field.dimensions:
        return "an array"
    if field.record:
        return "a record"
    if field.is_float:
        return "a float"
    if field.width:
        return "a bit field"
    return None if field.is_integer else f"a {field.type}"


def _span(field: Field) -> str:
    bits = field.bit_range
    if field.width:
        return f"'{field.name}' (bits {bits[0]} to {bits[-1]})"
    return f"'{field.name}' (bytes {field.offset} to {field.end - 1})"


def check_offset(found: Findings, field: Field, align: int) -> None:
    if field.offset % align:
        message = (
            f"'{field.name}' is at offset {field.offset}, "
            f"but a {field.record or field.type} must be at a multiple of {align}"
        )
        found.add(Code.MISALIGNED, message, found.node(field, "offset"))


def _value(found: Findings, field: Field) -> None:
    value, bits, what = field.value, 8 * field.element_size, other_than_integer(field)
    if what and field.bits:
        found.add(Code.CONFLICTING_KEYS, f"{what} has no `bits`", found.node(field, "bits").key)
    if field.pointer:
        what = "a pointer"
    if what and value != Source.SUPPLIED:
        what = "a field with a `length`" if field.length else what
        message = f"{what} can only be `supplied`"
        found.add(Code.CONFLICTING_KEYS, message, found.node(field, "value"))
    elif isinstance(value, int):
        least = -(1 << bits - 1) if field.type.startswith("i") else 0
        if not least <= value < least + (1 << bits):
            message = f"{value} does not fit in {field.type}"
            found.add(Code.OUT_OF_RANGE, message, found.node(field, "value"))
    elif value not in _ONE_PER_LAUNCH and len(field.lanes) > _DIMENSIONS:
        message = (
            f"{value} has {_DIMENSIONS} dimensions, so it cannot fill {len(field.lanes)} lanes"
        )
        found.add(Code.BAD_LANES, message, found.node(field, "lanes"))


def _pointer(found: Findings, field: Field) -> None:
    for space in (space for space in found.spec.address_spaces if space.name == field.points_to):
        bits = found.data_layout and found.data_layout.pointer(space.number).bits
        if bits and field.type != f"u{bits}":
            message = f"a pointer to {space.name} is a u{bits}, not a {field.type}"
            found.add(Code.CONFLICTING_KEYS, message, found.node(field, "type"))


def _implicit_parameter(found: Findings, ruling: Ruling) -> None:
    written = found.built.node(ruling).entries
    is_single = isinstance(ruling.value, int) or ruling.value in _ONE_PER_LAUNCH
    for key in (key for key in ("name", "value", "dimension") if key in written):
        if key == "value" and ruling.value == Source.BLOCK_SIZE:
            continue
        if ruling.kind != "implicit":
            found.add(Code.CONFLICTING_KEYS, f"`{key}` needs `kind: implicit`", written[key].key)
        elif key == "dimension" and is_single:
            found.add(Code.BAD_LANES, f"{ruling.value} has no dimensions", written[key])


def _bits(found: Findings, field: Field) -> None:
    owners: dict[int, list[BitField]] = {}
    for run in field.bits if field.type else ():
        taken = range(run.shift, run.shift + run.width)
        shared = [
            (bit, other) for bit in taken for other in owners.get(bit, ()) if _coexist(run, other)
        ]
        if taken.stop > 8 * field.element_size:
            message = f"'{run.name}' reaches bit {taken[-1]}, which a {field.type} does not have"
            found.add(Code.OUTSIDE_BLOCK, message, found.name(run))
        elif shared:
            bit, other = shared[0]
            message = f"'{run.name}' overlaps '{other.name}' at bit {bit}"
            found.add(Code.OVERLAP, message, found.name(run))
        else:
            for bit in taken:
                owners.setdefault(bit, []).append(run)


def _coexist(one: BitField, other: BitField) -> bool:
    return not one.variant or not other.variant or one.variant == other.variant


def check_overlaps(found: Findings, fields: Sequence[Field]) -> None:
    solver = Solver(field.when for field in fields)

    def coexist(one: Field, other: Field) -> bool:
        return solver.can_hold([when for when in (one.when, other.when) if when])

    reaching: list[Field] = []
    for field in sorted(fields, key=lambda field: field.bit_range.start):
        reaching = [each for each in reaching if each.bit_range.stop > field.bit_range.start]
        if other := next((earlier for earlier in reaching if coexist(earlier, field)), None):
            message = f"{_span(field)} overlaps {_span(other)}"
            if field.when or other.when:
                message += ", and their conditions can both hold"
            found.add(Code.OVERLAP, message, *(found.node(f, "offset") for f in (field, other)))
        else:
            reaching.append(field)


def check_bounds(found: Findings, block: Header | ImplicitArguments | Record, name: str) -> None:
    for field in block.fields:
        if field.bit_range.stop > 8 * block.size:
            message = f"{_span(field)} lies outside {name}, whose `size` is {block.size}"
            culprits = [found.node(field, "offset")] if block.size else []
            found.add(Code.OUTSIDE_BLOCK, message, *culprits, found.node(block, "size"))


def check_alignment(
    found: Findings, block: ImplicitArguments | Record, name: str, needs: Mapping[str, int]
) -> None:
    """`needs` has each field's alignment."""
    widest = max(block.fields, key=lambda field: needs[field.name], default=None)
    if widest and needs[widest.name] > block.align:
        message = (
            f"{name} has an `align` of {block.align}, "
            f"but its field '{widest.name}' needs {needs[widest.name]}"
        )
        found.add(Code.MISALIGNED, message, found.node(block, "align"), found.node(widest, "type"))
