"""A record's bytes from named values, and back."""

from collections.abc import Mapping
from typing import Any

from ..model.errors import Error, Unfit, did_you_mean
from ..model.fields import BitField, Field
from ..model.launch import Launch
from ..model.records import RecordLayout
from ..model.shapes import Encoding, Scalar
from ..model.sources import Source
from .encoders.base import exact
from .encoding import encode
from .floats import FORMATS, float_value
from .host_values import as_sequence
from .supplied import by_lane, check_launch, from_launch, lane_groups


def bit_fields(field: Field) -> dict[str, BitField]:
    """By the name that pack and unpack know each by."""
    return {f"{field.name}_{bits.name}": bits for bits in field.bits}


def pack(record: RecordLayout, launch: Launch | None, values: Mapping[str, object]) -> bytes:
    check_launch(launch)
    groups = lane_groups((field.name, field.lane) for field in record.fields)
    known = {name for field in record.fields for name in (field.name, *bit_fields(field))}
    groups = tuple(group for group in groups if group[0] not in known)
    try:
        given = by_lane(values, groups)
        supplied = by_lane(launch.supplied, groups) if launch else {}
    except Unfit as error:
        raise Error(f"record '{record.name}': {error}") from None
    if unknown := [name for name in given if name not in known]:
        hint = did_you_mean(unknown[0], sorted([*known, *(group[0] for group in groups)]))
        raise Error(f"record '{record.name}' has no field '{unknown[0]}'{hint}")

    data = bytearray(record.size)
    for field in record.fields:
        try:
            if field.name in given:
                value = given[field.name]
            else:
                value = _default(field, launch, supplied, given)
            data[field.offset : field.end] = _encode(record, field, value, given)
        except Unfit as error:
            raise Error(f"record '{record.name}', field '{field.name}': {error}") from None
    return bytes(data)


def _default(
    field: Field, launch: Launch | None, supplied: Mapping[str, object], given: Mapping[str, object]
) -> object:
    if field.source is Source.SUPPLIED:
        return supplied.get(field.name)
    if field.source is Source.CONSTANT:
        return field.constant if field.length is None else [field.constant] * field.length
    if not launch and field.bits and all(name in given for name in bit_fields(field)):
        return 0
    return from_launch(launch, field.source, field.lane)


def _encode(
    record: RecordLayout, field: Field, value: object, given: Mapping[str, object]
) -> bytes:
    size = field.end - field.offset
    if value is None:
        data = bytes(size)
    elif isinstance(value, bytes | bytearray | memoryview):
        data = exact(bytes(value), size)
    else:
        elements = [value] if field.length is None else as_sequence(value)
        if elements is None or len(elements) != (field.length or 1):
            noun = "numbers" if field.is_float else "integers"
            raise Unfit(f"takes a sequence of {field.length} {noun}, or {size} bytes")
        numbers = [_element_bits(field, item) for item in elements]
        data = b"".join(number.to_bytes(field.size, record.byte_order) for number in numbers)

    whole = int.from_bytes(data, record.byte_order)
    for name, bits in bit_fields(field).items():
        if name in given:
            try:
                part = _bits(
                    Scalar(f"a {bits.width}-bit field", 8, Encoding.UNSIGNED, bits.width),
                    given[name],
                )
            except Unfit as error:
                raise Unfit(f"'{name}': {error}") from None
            change = part ^ _extract(whole, bits)
            if change and field.name in given:
                raise Unfit(f"its value and that of '{name}' disagree; give one of them")
            whole ^= change << bits.shift
    return whole.to_bytes(size, record.byte_order)


def _element_bits(field: Field, value: object) -> int:
    name = str(field.element)
    if field.is_float:
        return _bits(Scalar(name, field.size, Encoding(name)), value)
    if field.size == 8 and not isinstance(value, int):
        return _bits(Scalar(name, field.size, Encoding.ADDRESS), value)
    encoding = Encoding.SIGNED if field.signed else Encoding.UNSIGNED
    return _bits(Scalar(name, field.size, encoding), value)


def _bits(shape: Scalar, value: object) -> int:
    return int.from_bytes(encode(shape, value, "little"), "little")


def _extract(whole: int, bits: BitField) -> int:
    return whole >> bits.shift & ((1 << bits.width) - 1)


def unpack(record: RecordLayout, data: bytes) -> dict[str, Any]:
    """A runtime may copy less than the record's size, so the data need only cover its fields."""
    needed = max((field.end for field in record.fields), default=0)
    if len(data) < needed:
        raise Error(f"record '{record.name}' needs {needed} bytes, but {len(data)} are given")
    values: dict[str, Any] = {}
    for field in record.fields:
        numbers = tuple(
            int.from_bytes(data[at : at + field.size], record.byte_order, signed=field.signed)
            for at in range(field.offset, field.end, field.size)
        )
        elements: tuple[object, ...] = numbers
        if field.is_float:
            elements = tuple(
                float_value(n, *FORMATS[Encoding(str(field.element))]) for n in numbers
            )
        values[field.name] = elements[0] if field.length is None else elements
        values |= {name: _extract(numbers[0], bits) for name, bits in bit_fields(field).items()}
    return values
