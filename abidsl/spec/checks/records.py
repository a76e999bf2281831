"""Records fit their fields and each other, and enums fit the fields that use them."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from math import prod

from ...runtime.model.sources import Source
from ..diagnostics import Code
from ..model import BitField, Enumeration, Field, Record
from ..names import camel, snake, upper
from .fields import check_alignment, check_bounds, check_offset, check_overlaps
from .findings import Findings, repeats

MAX_DEPTH = 32
MAX_VALUES = 1 << 21
"""Unions can hold far more values than they have bytes."""

# Each key rules out the others in its row.
_CONFLICTS = {
    "record": ("enum", "pointer", "points_to", "width"),
    "anonymous": ("type", "lanes", "length", "extents"),
    "width": ("lanes", "length", "extents", "pointer", "points_to"),
    "pointer": ("enum", "bits"),
    "enum": ("points_to",),
}


def check(found: Findings) -> None:
    records = {record.name: record for record in found.spec.records}
    for record in records.values():
        _layout(found, record, records)
        for field in record.fields:
            _keys(found, field)
            _bit_field(found, field)
            _computed(found, record, field, records)
    _enums(found)
    _nesting(found, records)


def _layout(found: Findings, record: Record, records: Mapping[str, Record]) -> None:
    name = f"the record '{record.name}'"
    needs = {field.name: 1 if record.packed else _align(field, records) for field in record.fields}
    for field in record.fields:
        check_offset(found, field, needs[field.name])
        if record.union and (field.bit_range.start or field.lanes):
            message = f"'{field.name}' is in a union, so it starts at bit 0 and has no `lanes`"
            found.add(Code.CONFLICTING_KEYS, message, found.node(field, "offset"))
    if not record.union:
        # A misaligned field's offset is already known to be wrong.
        check_overlaps(found, [f for f in record.fields if not f.offset % needs[f.name]])
    check_bounds(found, record, name)
    check_alignment(found, record, name, needs)
    if record.size % record.align:
        message = f"the size {record.size} is not a multiple of the alignment {record.align}"
        found.add(Code.MISALIGNED, message, found.node(record, "size"), found.node(record, "align"))


def _align(field: Field, records: Mapping[str, Record]) -> int:
    if not field.record:
        return field.element_size
    return records[field.record].align if field.record in records else 1


def _keys(found: Findings, field: Field) -> None:
    written = found.node(field).entries
    found.refer(written.get("record"), "record", "records")
    for key, others in _CONFLICTS.items():
        for other in others:
            if getattr(field, key) and getattr(field, other):
                message = f"`{key}` and `{other}` cannot be used together"
                found.add(Code.CONFLICTING_KEYS, message, written[other].key)
    if field.pointer and field.type not in ("u32", "u64", ""):
        message = f"a pointer is a u32 or a u64, not a {field.type}"
        found.add(Code.CONFLICTING_KEYS, message, written["type"])
    if field.enum and field.type and not field.is_integer:
        found.add(Code.CONFLICTING_KEYS, "only an integer has an `enum`", written["enum"].key)


def _bit_field(found: Findings, field: Field) -> None:
    if not field.width or field.record:
        return
    width, last = found.node(field, "width"), field.shift + field.width - 1
    if not field.is_integer and (field.type, field.width) != ("bool", 1):
        found.add(Code.CONFLICTING_KEYS, "a bit field is an integer, or a bool of 1 bit", width)
    elif last >= 8 * field.element_size:
        message = f"'{field.name}' reaches bit {last}, which a {field.type} does not have"
        found.add(Code.OUTSIDE_BLOCK, message, width)
    elif found.data_layout and found.data_layout.byte_order == "big":
        message = "C orders the bit fields of a big-endian target otherwise; use `bits`"
        found.add(Code.CONFLICTING_KEYS, message, width)


def _computed(found: Findings, record: Record, field: Field, records: Mapping[str, Record]) -> None:
    """Only a whole struct is filled from a launch, so a value anywhere else would be lost."""
    if record.union and field.value != Source.SUPPLIED:
        message = "a field of a union can only be `supplied`"
        found.add(Code.CONFLICTING_KEYS, message, found.node(field, "value"))
    held = records.get(field.record or "")
    for inner in held.fields if held else ():
        if inner.value != Source.SUPPLIED:
            message = (
                f"the record '{field.record}' lies in '{record.name}', "
                f"so its field '{inner.name}' can only be `supplied`"
            )
            culprits = found.node(field, "record"), found.node(inner, "value")
            found.add(Code.CONFLICTING_KEYS, message, *culprits)


def _enums(found: Findings) -> None:
    enums = {enum.name: enum for enum in found.spec.enums}
    for enum in enums.values():
        for name, value in enum.values:
            if not _fits(value, int(enum.type[1:]), enum.type.startswith("i")):
                message = f"{value} does not fit in {enum.type}"
                found.add(Code.OUT_OF_RANGE, message, found.node(enum, "values", name))
        _distinct(found, [(name, enum) for name, _ in enum.values])
    _distinct(found, [(n, e) for e in enums.values() if not e.scoped for n, _ in e.values])
    types = (*found.spec.records, *enums.values())
    for derived, first, second in repeats((camel(entry.name), entry) for entry in types):
        if isinstance(second, Enumeration):
            message = f"'{first.name}' and '{second.name}' are both {derived} in code"
            found.add(Code.NAME_COLLISION, message, found.name(second), found.name(first))
    users: list[Field | BitField] = [*found.built.every(Field), *found.built.every(BitField)]
    for user in users:
        found.refer(found.node(user).entries.get("enum"), "enum", "enums")


def _fits(value: int, bits: int, is_signed: bool) -> bool:
    least = -(1 << bits - 1) if is_signed else 0
    return least <= value < least + (1 << bits)


def _distinct(found: Findings, values: list[tuple[str, Enumeration]]) -> None:
    for derived, first, second in repeats((upper(pair[0]), pair) for pair in values):
        message = (
            f"'{first[0]}' of '{first[1].name}' and '{second[0]}' of '{second[1].name}' "
            f"are both {derived} in code"
        )
        culprits = (found.node(enum, "values", name).key for name, enum in (second, first))
        found.add(Code.NAME_COLLISION, message, *culprits)


def _nesting(found: Findings, records: Mapping[str, Record]) -> None:
    holds = {
        name: [field.record for field in record.fields if field.record and field.record in records]
        for name, record in records.items()
    }
    try:
        order = list(TopologicalSorter(holds).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"the record '{cycle[0]}' holds itself: {' -> '.join(cycle)}"
        found.add(Code.BAD_VALUE, message, *(found.name(records[name]) for name in cycle))
        return
    depths: dict[str, int] = {}
    values: dict[str, int] = {}
    names: dict[str, list[tuple[str, Field]]] = {}
    for name in order:
        record = records[name]
        depths[name] = 1 + max((depths[held] for held in holds[name]), default=0)
        values[name] = sum(
            values.get(field.record or "", 1) * prod(field.dimensions) * len(field.lane_names)
            for field in record.fields
        )
        if depths[name] > MAX_DEPTH:
            message = f"records are nested deeper than the limit of {MAX_DEPTH}"
            found.add(Code.LIMIT, message, found.name(record))
            return
        if values[name] > MAX_VALUES:
            message = f"the record '{name}' holds more values than the limit of {MAX_VALUES}"
            found.add(Code.LIMIT, message, found.name(record))
            return
        names[name] = _member_names(found, record, names)


def _member_names(
    found: Findings, record: Record, of_held: Mapping[str, list[tuple[str, Field]]]
) -> list[tuple[str, Field]]:
    """Each name that a value can be given by, with the field that brings it."""
    names = []
    for field in record.fields:
        if field.anonymous:
            names += [(name, field) for name, _ in of_held.get(field.record or "", ())]
        else:
            names += [(name, field) for name in field.lane_names]
    for name, first, second in repeats((snake(name), field) for name, field in names):
        if first.anonymous or second.anonymous:
            message = f"'{first.name}' and '{second.name}' both give the name '{name}'"
            found.add(Code.NAME_COLLISION, message, found.name(second), found.name(first))
    return list(dict(names).items())
