"""A spec's records as shapes."""

from collections.abc import Iterator, Sequence

from ..runtime.model.shapes import Array, Encoding, Member, Scalar, Shape, Struct
from .model import Enumeration, Field, Record, Spec

_ENCODINGS = {
    "f32": Encoding.FLOAT,
    "f64": Encoding.DOUBLE,
    "bool": Encoding.BOOL,
    "char": Encoding.SIGNLESS,  # Each host chooses its sign.
}


def held_first(records: Sequence[Record], roots: Sequence[Record] = ()) -> list[Record]:
    """In the order written, except that each follows those that it holds.

    With `roots`, it has only those and what they hold.
    """
    by_name = {record.name: record for record in records}
    ordered: dict[str, Record] = {}

    def add(record: Record) -> None:
        if record.name not in ordered:
            for field in record.fields:
                if field.record:
                    add(by_name[field.record])
            ordered[record.name] = record

    for record in roots or records:
        add(record)
    return list(ordered.values())


def in_memory_order(record: Record) -> list[Field]:
    """A union keeps the order written, since C initialises its first member."""
    return sorted(record.fields, key=lambda field: field.bit_range.start)


def record_shapes(spec: Spec, roots: Sequence[Record] = ()) -> dict[str, Struct]:
    """In the order of `held_first`."""
    enums = {enum.name: enum for enum in spec.enums}
    shapes: dict[str, Struct] = {}
    for record in held_first(spec.records, roots):
        members: list[Member] = []
        for field in in_memory_order(record):
            if field.record:
                members += _members(field, shapes[field.record])
            else:
                members += _members(field, _scalar(field, enums.get(field.enum or "")))
        shapes[record.name] = Struct(record.name, record.size, tuple(members), record.union)
    return shapes


def _scalar(field: Field, enum: Enumeration | None) -> Scalar:
    if field.pointer or field.points_to:
        encoding = Encoding.ADDRESS
    elif field.is_integer:
        encoding = Encoding.SIGNED if field.type.startswith("i") else Encoding.UNSIGNED
    else:
        encoding = _ENCODINGS[field.type]
    if enum:
        return Scalar(enum.name, field.element_size, encoding, enumerators=enum.values)
    return Scalar(field.type, field.element_size, encoding)


def _members(field: Field, element: Shape) -> Iterator[Member]:
    """One for each lane."""
    if field.width:
        offset, shift = divmod(field.bit_range.start, 8)
        yield Member(field.name, offset, element, field.width, shift)
        return
    shape, extents = element, ""
    for count in reversed(field.dimensions):
        extents = f"[{count}]{extents}"
        shape = Array(element.name + extents, count * shape.size, shape, count, shape.size)
    for lane, name in enumerate(field.lane_names):
        yield Member(None if field.anonymous else name, field.offset + lane * shape.size, shape)
