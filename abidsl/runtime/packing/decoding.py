"""Bytes as values: the inverse of packing."""

from functools import lru_cache

from ..model.arguments import Extension
from ..model.data_layout import DataLayout
from ..model.layout import Layout
from ..model.types import Array, Float, Struct, Type, Vector
from .floats import FORMATS, float_value
from .slot_encoding import is_address
from .slots import WORD_SIZES, Buffer, Place, buffer_of, fault


def readable_buffer(kernel: Layout, data: bytes) -> Buffer:
    buffer = buffer_of(kernel)
    if len(data) < buffer.size:
        raise fault(kernel, f"its buffer has {buffer.size} bytes, but {len(data)} are given")
    return buffer


def unpack(kernel: Layout, data: bytes) -> dict[str, object]:
    buffer = readable_buffer(kernel, data)
    places = (*buffer.explicit, *buffer.implicit)
    return {place.key: place_value(kernel.data_layout, place, data) for place in places}


def place_value(layout: DataLayout, place: Place, buffer: bytes) -> object:
    if place.argument.offset is None and not place.pieces:
        return None
    data = bytearray(max(place.size, layout.size(place.type) if place.type else 0))
    for piece in place.pieces:
        part = buffer[piece.offset : piece.offset + piece.size]
        data[piece.source_offset : piece.source_offset + piece.size] = part
    if place.extension:
        signed = place.extension is Extension.SIGN
        return int.from_bytes(data[: place.size], layout.byte_order, signed=signed)
    if place.type:
        return decode(layout, place.type, bytes(data), 0)
    value = bytes(data[: _untyped_size(place)])
    is_number = len(value) in WORD_SIZES and not place.is_split
    return int.from_bytes(value, layout.byte_order) if is_number else value


def _untyped_size(place: Place) -> int:
    """A handle fills its slot, whatever size the API takes for it."""
    return place.size if is_address(place) else min(place.api_size, place.size)


def decode(layout: DataLayout, type: Type, data: bytes, start: int) -> object:
    """Integers are unsigned, and vectors, arrays and structs are tuples."""
    if isinstance(type, Struct):
        members = zip(type.members, layout.offsets(type), strict=True)
        return tuple([decode(layout, member, data, start + at) for member, at in members])
    if isinstance(type, Array):
        stride = layout.size(type.element)
        starts = (start + stride * index for index in range(type.count))
        return tuple([decode(layout, type.element, data, at) for at in starts])
    stored = data[start : start + layout.store_size(type)]
    if isinstance(type, Float) and type.name not in FORMATS:
        return stored.ljust(layout.size(type), b"\0")
    bits = layout.bits(type)
    number = int.from_bytes(stored, layout.byte_order) & ((1 << bits) - 1)
    if not isinstance(type, Vector):
        return _scalar(type, number)
    digits, width = f"{number:0{bits}b}", bits // type.count
    lanes = [_scalar(type.element, int(digits[at : at + width], 2)) for at in range(0, bits, width)]
    return tuple(lanes if layout.byte_order == "big" else lanes[::-1])


def _scalar(type: Type, bits: int) -> object:
    known = isinstance(type, Float) and type.name in FORMATS
    return float_value(bits, *FORMATS[str(type)]) if known else bits


def used_bits(layout: DataLayout, buffer: Buffer) -> bytes:
    """A mask over the buffer. Its zero bits are padding."""
    mask = bytearray(buffer.size)
    for place in (*buffer.explicit, *buffer.implicit):
        if place.extension:
            value = b"\xff" * place.size
        elif place.type is None:
            value = (b"\xff" * _untyped_size(place)).ljust(place.size, b"\0")
        else:
            value = _used_bits(layout, place.type).ljust(place.size, b"\0")
        for piece in place.pieces:
            part = value[piece.source_offset : piece.source_offset + piece.size]
            mask[piece.offset : piece.offset + piece.size] = part
    return bytes(mask)


@lru_cache(maxsize=256)
def _used_bits(layout: DataLayout, type: Type) -> bytes:
    if isinstance(type, Array):
        return _used_bits(layout, type.element) * type.count if type.count else b""
    mask = bytearray()
    if isinstance(type, Struct):
        for member, offset in zip(type.members, layout.offsets(type), strict=True):
            mask += bytes(offset - len(mask)) + _used_bits(layout, member)
    else:
        mask += ((1 << layout.bits(type)) - 1).to_bytes(layout.store_size(type), layout.byte_order)
    return bytes(mask.ljust(layout.size(type), b"\0"))
