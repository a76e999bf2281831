"""A caller's value as the bytes of its slot, which may be wider, narrower or of unknown type."""

import sys

from ..model.arguments import Extension, Kind
from ..model.data_layout import DataLayout, round_up
from ..model.types import Integer, Pointer, Type
from . import host_values as host
from .encoding import Encoder, Unfit, address, encoder, exact, fit, integer, raw_for
from .slots import PIECE_GRANULE, WORD_SIZES, Place


def slot_encoder(layout: DataLayout, place: Place) -> Encoder:
    """It returns `place.size` bytes."""
    if place.argument.offset is None and not place.pieces:
        return lambda _: b""
    if is_address(place):
        return _address(layout, place)
    return _typed(layout, place, place.type) if place.type else _untyped(layout, place)


def is_address(place: Place) -> bool:
    """Whether the whole slot is one address, handle or offset."""
    if place.argument.kind in (Kind.VALUE, Kind.UNKNOWN) or not place.size:
        return False
    if place.source and isinstance(place.type, Integer):
        return place.type.bits == 8 * place.size
    return place.type is None and (not place.source or place.size in WORD_SIZES)


def _address(layout: DataLayout, place: Place) -> Encoder:
    size, order, pointer = place.size, layout.byte_order, Pointer()

    def encode(value: object) -> bytes:
        if (raw := raw_for(pointer, value)) is not None:
            return exact(raw, (size,))
        return fit(address(value), 8 * size).to_bytes(size, order)

    return encode


def _typed(layout: DataLayout, place: Place, type: Type) -> Encoder:
    whole, size, order = encoder(layout, type), place.size, layout.byte_order
    stored, extension = layout.store_size(type), place.extension
    sizes = {layout.size(type), place.argument.api_size or layout.size(type)}
    if not place.argument.pieces:
        sizes.add(size)

    def encode(value: object) -> bytes:
        raw = raw_for(type, value)
        if extension and (raw is None or len(exact(raw, sizes)) != size):
            bits = layout.bits(type)
            number = integer(value) if raw is None else int.from_bytes(raw[:stored], order)
            number = fit(number, bits)
            if extension is Extension.SIGN and number >> (bits - 1):
                number += (1 << 8 * size) - (1 << bits)
            return number.to_bytes(size, order)
        return (whole(value) if raw is None else exact(raw, sizes))[:size].ljust(size, b"\0")

    return encode


def _untyped(layout: DataLayout, place: Place) -> Encoder:
    size, order, argument = place.size, layout.byte_order, place.argument
    width = place.api_size
    sizes = {width} if argument.pieces else {width, size}
    may_point = 8 * size == layout.pointer(0).bits and not argument.pieces

    def from_bytes(data: bytes) -> bytes:
        if not place.is_open_ended:
            exact(data, sizes)
        elif round_up(len(data), PIECE_GRANULE) < size:
            raise Unfit(f"the kernel reads {size} bytes of it, but it has {len(data)}")
        return data[:size].ljust(size, b"\0")

    def encode(value: object) -> bytes:
        if may_point and argument.kind is Kind.UNKNOWN and host.is_host_array(value):
            raise Unfit(
                f"{host.describe(value)} is host memory, and this may be a pointer; "
                "pass a device array, or memoryview(value) to pass it by value"
            )
        if (raw := host.raw_bytes(value)) is not None:
            return from_bytes(raw)
        if (raw := host.typed_bytes(value)) is not None:
            if order != sys.byteorder:
                raise Unfit(f"its type is not known and it is {order}-endian; pass raw bytes")
            return from_bytes(raw)
        if isinstance(value, float):
            raise Unfit(
                f"its type is not known, so the format of a float is open; give its {width} bytes "
                "as a NumPy or ctypes value (numpy.float32, ctypes.c_float) or from struct.pack"
            )
        if width in WORD_SIZES and not host.elements(value):
            points = host.has_address(value)
            if points and not may_point:
                raise Unfit(f"its {width} bytes are not a pointer, but it is given a device array")
            number = address(value) if points else integer(value)
            return from_bytes(fit(number, 8 * width).to_bytes(width, order))
        if not size and host.elements(value) is not None and not host.elements(value):
            return b""
        raise Unfit(
            f"its type is not known, so it takes {width} raw bytes or a NumPy or ctypes value "
            f"of that size, not {host.describe(value)}"
        )

    return encode
