"""A record's bytes from named values, and back."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..model.errors import Error, Unfit, did_you_mean
from ..model.fields import BitField, Field
from ..model.formulas import evaluate, launch_fact
from ..model.launch import Launch
from ..model.records import RecordLayout
from ..model.shapes import Array, Encoding, Member, Scalar, Shape, Struct
from ..model.sources import Source
from .decoding import shape_mask, shape_value
from .encoding import encode
from .host_values import BYTES, as_sequence
from .members import is_anonymous, span
from .plan import ByteOrder
from .supplied import by_lane, check_launch, from_launch, lane_groups

_UNSIGNED = Scalar("", 8, Encoding.UNSIGNED)


def bit_fields(field: Field) -> dict[str, BitField]:
    """By the name that pack and unpack know each by."""
    return {f"{field.name}_{bits.name}": bits for bits in field.bits}


def named_members(
    record: RecordLayout, struct: Struct, start: int = 0
) -> Iterator[tuple[str, Member, dict[str, BitField]]]:
    """With those of anonymous members, and each with the runs of its bits by name."""
    for member in struct.members:
        name, offset = str(member.name), start + member.offset
        if isinstance(member.shape, Struct) and is_anonymous(member):
            yield from named_members(record, member.shape, offset)
        else:
            runs = {f"{name}_{bits.name}": bits for bits in record.bits_of(struct.name, name)}
            yield name, replace(member, offset=offset), runs


def pack(record: RecordLayout, launch: Launch | None, values: Mapping[str, object]) -> bytes:
    check_launch(launch)
    known = _names(record, record.shape)
    groups = lane_groups((field.name, field.lane) for field in record.fields)
    groups = tuple(group for group in groups if group[0] not in known)
    try:
        given = by_lane(values, groups)
        supplied = by_lane(launch.supplied, groups) if launch else {}
    except Unfit as error:
        raise Error(f"record '{record.name}': {error}") from None
    for name in given:
        if name not in known:
            hint = did_you_mean(name, sorted([*known, *(group[0] for group in groups)]))
            raise Error(f"record '{record.name}' has no field '{name}'{hint}")
    try:
        return _struct_bytes(
            record, record.shape, given, _defaults(record, launch, supplied, given)
        )
    except Unfit as error:
        raise Error(f"record '{record.name}', field '{error.path[1:]}': {error}") from None


def _names(record: RecordLayout, struct: Struct) -> set[str]:
    return {key for name, _, runs in named_members(record, struct) for key in (name, *runs)}


def _defaults(
    record: RecordLayout,
    launch: Launch | None,
    supplied: Mapping[str, object],
    given: Mapping[str, object],
) -> dict[str, object]:
    """For the fields that are not given. Only those of the record itself can have a source."""

    def fact(name: str) -> int:
        return from_launch(launch, *launch_fact(name))

    defaults = dict(supplied)
    for field in record.fields:
        has_all_bits = field.bits and all(name in given for name in bit_fields(field))
        if field.source is Source.SUPPLIED or field.name in given:
            continue
        try:
            if field.source is Source.CONSTANT:
                defaults[field.name] = field.constant
            elif has_all_bits and not launch:
                defaults[field.name] = 0
            elif field.formula:
                defaults[field.name] = evaluate(field.formula, fact)
            else:
                defaults[field.name] = from_launch(launch, field.source, field.lane)
        except Error as error:
            raise Error(f"record '{record.name}', field '{field.name}': {error}") from None
    return defaults


class _Bytes:
    """A struct's. Values can share bits, in a union or in a word, as long as they agree."""

    def __init__(self, size: int) -> None:
        self.data, self._given = bytearray(size), bytearray(size)

    def write(self, offset: int, value: bytes, mask: bytes, is_given: bool) -> None:
        """A value that is given replaces a default."""
        room = slice(offset, offset + len(mask))
        old, new, used, given = (
            int.from_bytes(each, "little")
            for each in (self.data[room], value, mask, self._given[room])
        )
        changed = (old ^ new) & used
        if is_given and changed & given:
            raise Unfit("it shares bits with another value, and they disagree; give one of them")
        if is_given:
            self._given[room] = (given | used).to_bytes(len(mask), "little")
        self.data[room] = (old ^ changed & ~given).to_bytes(len(mask), "little")


def _struct_bytes(
    record: RecordLayout,
    struct: Struct,
    given: Mapping[str, object],
    defaults: Mapping[str, object],
) -> bytes:
    made = _Bytes(struct.size)
    for name, member, runs in named_members(record, struct):
        key, value = name, given.get(name, defaults.get(name))
        try:
            if value is not None:
                made.write(member.offset, *_member_bytes(record, member, value), name in given)
            for key, bits in runs.items():
                if key in given:
                    run = _bits(_UNSIGNED, bits, member.shape.size, record.byte_order, given[key])
                    made.write(member.offset, *run, is_given=True)
        except Unfit as error:
            error.path = f".{key}{error.path}"
            raise
    return bytes(made.data)


def _member_bytes(record: RecordLayout, member: Member, value: object) -> tuple[bytes, bytes]:
    """With the mask of the bits that it takes."""
    shape = member.shape
    if member.width is None or not isinstance(shape, Scalar):
        return _encoded(record, shape, value), shape_mask(shape, record.byte_order)
    return _bits(shape, BitField("", member.shift, member.width), span(member), "little", value)


def _bits(
    shape: Scalar, run: BitField, size: int, order: ByteOrder, value: object
) -> tuple[bytes, bytes]:
    """A run of bits in an integer of `size` bytes, with its mask."""
    field = replace(shape, name=f"a {run.width}-bit field", size=8, bits=run.width)
    mask = (1 << run.width) - 1
    bits = int.from_bytes(encode(field, value, "little"), "little") & mask
    return (bits << run.shift).to_bytes(size, order), (mask << run.shift).to_bytes(size, order)


def _encoded(record: RecordLayout, shape: Shape, value: object) -> bytes:
    """A nested record that is given as a dict may leave fields out, which are then zero."""
    if isinstance(shape, Struct) and isinstance(value, Mapping):
        known = _names(record, shape)
        for name in value:
            if name not in known:
                hint = did_you_mean(str(name), sorted(known))
                raise Unfit(f"'{shape.name}' has no field {name!r}{hint}")
        return _struct_bytes(record, shape, value, {})
    if isinstance(shape, Array) and not isinstance(value, BYTES) and _holds_struct(shape):
        items = as_sequence(value)
        if items is not None and len(items) == shape.count:
            return b"".join(_element(record, shape, *pair) for pair in enumerate(items))
    return encode(_as_address(shape, value), value, record.byte_order)


def _element(record: RecordLayout, array: Array, position: int, value: object) -> bytes:
    try:
        return _encoded(record, array.element, value)
    except Unfit as error:
        error.path = f"[{position}]{error.path}"
        raise


def _holds_struct(shape: Shape) -> bool:
    return _holds_struct(shape.element) if isinstance(shape, Array) else isinstance(shape, Struct)


def _as_address(shape: Shape, value: object) -> Shape:
    """A spec need not say which 64-bit fields are addresses, so each takes a device array."""
    if not isinstance(shape, Scalar) or shape.size != 8 or shape.enumerators:
        return shape
    if shape.encoding in (Encoding.UNSIGNED, Encoding.ADDRESS):
        encoding = Encoding.UNSIGNED if isinstance(value, int) else Encoding.ADDRESS
        return replace(shape, encoding=encoding)
    return shape


def unpack(record: RecordLayout, data: bytes) -> dict[str, Any]:
    """A runtime may copy less than the record's size, so the data need only cover its fields."""
    needed = max((member.offset + span(member) for member in record.shape.members), default=0)
    if len(data) < needed:
        raise Error(f"record '{record.name}' needs {needed} bytes, but {len(data)} are given")
    values = shape_value(record.shape, data, 0, record.byte_order)
    return dict(_with_runs(record, record.shape, values))


def _with_runs(record: RecordLayout, shape: Shape, value: Any) -> Any:
    if isinstance(shape, Array) and _holds_struct(shape):
        return tuple(_with_runs(record, shape.element, item) for item in value)
    if not isinstance(shape, Struct):
        return value
    values = {}
    for name, member, runs in named_members(record, shape):
        values[name] = _with_runs(record, member.shape, value[name])
        for key, bits in runs.items():
            values[key] = value[name] >> bits.shift & ((1 << bits.width) - 1)
    return values
