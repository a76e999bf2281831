"""Bytes as values: the inverse of packing."""

from typing import Any

from ..model.errors import Error
from ..model.shapes import Array, Encoding, Member, Scalar, Shape, Struct, Vector
from .floats import FLOAT8, FORMATS, float8_value, float_value
from .host_values import describe
from .members import is_anonymous, is_bit_vector, is_named, parts, span, stored_size
from .plan import WORD_SIZES, ByteOrder, Place, Plan, fault


def captured(data: Any) -> bytes:
    """The bytes of anything that has the buffer protocol."""
    try:
        return bytes(memoryview(data))
    except (TypeError, ValueError):
        raise Error(f"unpack takes bytes, not {describe(data)}") from None


def unpack(plan: Plan, data: bytes) -> dict[str, Any]:
    if len(data) < plan.size:
        raise fault(plan.kernel, f"its buffer has {plan.size} bytes, but {len(data)} are given")
    return {place.key: _place_value(place, data, plan.byte_order) for place in plan.places}


def _place_value(place: Place, buffer: bytes, order: ByteOrder) -> object:
    shape = place.shape
    if place.pieces is None:
        return None
    if isinstance(shape, Array) and shape.count is None:
        start = place.pieces[0].offset
        elements = parts(shape, (len(buffer) - start) // shape.stride)
        return tuple([_member_value(element, buffer, start, order) for _, element in elements])
    data = bytearray(max(place.size, shape.size))
    for piece in place.pieces:
        part = buffer[piece.offset : piece.offset + piece.size]
        data[piece.source_offset : piece.source_offset + piece.size] = part
    if isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN:
        value = bytes(data[: min(shape.size, place.size)])
        is_number = len(value) in WORD_SIZES and not place.is_split
        return int.from_bytes(value, order) if is_number else value
    if place.extension and isinstance(shape, Scalar):
        number = int.from_bytes(data[: place.size], order, signed=place.extension == "sign")
        return number if shape.encoding is Encoding.SIGNLESS else _scalar(shape, number)
    return shape_value(shape, bytes(data), 0, order)


def shape_value(shape: Shape, data: bytes, at: int, order: ByteOrder) -> object:
    """Structs of the source are dicts. Vectors, arrays and IR's structs are tuples."""
    if isinstance(shape, Scalar) or (isinstance(shape, Vector) and is_bit_vector(shape)):
        if isinstance(shape, Scalar) and shape.encoding in (Encoding.BYTES, Encoding.UNKNOWN):
            return data[at : at + stored_size(shape)].ljust(shape.size, b"\0")
        number = int.from_bytes(data[at : at + stored_size(shape)], order)
        if isinstance(shape, Scalar):
            return _scalar(shape, number)
        width, bits = shape.element.width, shape.element.width * shape.count
        digits = f"{number:0{bits}b}"[-bits:]
        lanes = [
            _scalar(shape.element, int(digits[n : n + width], 2)) for n in range(0, bits, width)
        ]
        return tuple(lanes if order == "big" else lanes[::-1])
    pairs = [(member, _member_value(member, data, at, order)) for _, member in parts(shape)]
    if not is_named(shape):
        return tuple([value for _, value in pairs])
    values: dict[str | None, object] = {}
    for member, value in pairs:
        if is_anonymous(member):
            values |= value if isinstance(value, dict) else {}
        else:
            values[member.name] = value
    return values


def _member_value(member: Member, data: bytes, at: int, order: ByteOrder) -> object:
    start = at + member.offset
    if member.width is None or not isinstance(member.shape, Scalar):
        return shape_value(member.shape, data, start, order)
    number = int.from_bytes(data[start : start + span(member)], "little")
    return _scalar(member.shape, number >> member.shift, member.width)


def _scalar(shape: Scalar, number: int, width: int | None = None) -> object:
    width = width or shape.width
    bits = number & ((1 << width) - 1)
    if shape.encoding in FORMATS:
        return float_value(bits, *FORMATS[shape.encoding])
    if shape.encoding in FLOAT8:
        return float8_value(bits, FLOAT8[shape.encoding])
    if shape.encoding is Encoding.SIGNED:
        return bits - (bits >> (width - 1) << width)
    return bool(bits) if shape.encoding is Encoding.BOOL and bits < 2 else bits


def used_bits(plan: Plan, size: int) -> bytes:
    """A mask over a buffer that was captured with this size. Its zero bits are padding."""
    mask = bytearray(plan.size)
    for place in plan.places:
        shape = place.shape
        if place.pieces and isinstance(shape, Array) and shape.count is None:
            start = place.pieces[0].offset
            element = shape_mask(shape.element, plan.byte_order).ljust(shape.stride, b"\0")
            elements = element * ((size - start) // shape.stride)
            mask[start : start + len(elements)] = elements
        elif place.pieces:
            own = b"\xff" * place.size if place.extension else shape_mask(shape, plan.byte_order)
            own = own.ljust(place.size, b"\0")
            for piece in place.pieces:
                part = own[piece.source_offset : piece.source_offset + piece.size]
                mask[piece.offset : piece.offset + piece.size] = part
    return bytes(mask)


def shape_mask(shape: Shape, order: ByteOrder) -> bytes:
    if isinstance(shape, Scalar | Vector):
        bits = shape.width if isinstance(shape, Scalar) else shape.element.width * shape.count
        return ((1 << bits) - 1).to_bytes(stored_size(shape), order)
    mask = bytearray(shape.size)
    element = None if isinstance(shape, Struct) else shape_mask(shape.element, order)
    for _, member in parts(shape):
        if member.width is None:
            own = shape_mask(member.shape, order) if element is None else element
        else:
            own = ((1 << member.width) - 1 << member.shift).to_bytes(span(member), "little")
        for at, byte in enumerate(own[: shape.size - member.offset], member.offset):
            mask[at] |= byte
    return bytes(mask)
