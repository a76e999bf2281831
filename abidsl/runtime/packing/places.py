"""A caller's value as the bytes of its slot, which may be wider, narrower or of unknown type."""

import sys

from ..model.errors import Unfit
from ..model.shapes import Array, Encoding, Scalar
from .encoding import encode, exact, laid_out
from .host_types import EXTENDED, is_extended
from .host_values import (
    allocation_address,
    as_sequence,
    describe,
    is_device_array,
    is_host_memory,
    raw_bytes,
    typed_bytes,
)
from .members import stored_size
from .plan import PIECE_GRANULE, WORD_SIZES, ByteOrder, Place
from .scalars import address, fit, integer, scalar_bits
from .unsized import encode_unsized


def encode_place(place: Place, value: object, order: ByteOrder) -> bytes:
    """It returns `place.size` bytes, unless the place is unsized."""
    shape, size = place.shape, place.size
    if place.pieces is None:
        return b""
    if place.is_unsized and isinstance(shape, Array):
        return encode_unsized(shape, value, order)
    if isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN:
        data = _untyped(place, value, order)
        if place.raw_sizes:
            exact(data, place.raw_sizes)
        elif -(-len(data) // PIECE_GRANULE) * PIECE_GRANULE < size:
            raise Unfit(f"the kernel reads {size} bytes of it, but it has {len(data)}")
    else:
        raw = laid_out(shape, value, place.raw_sizes, order)
        if place.extension and isinstance(shape, Scalar) and (raw is None or len(raw) != size):
            value = value if raw is None else int.from_bytes(raw[: stored_size(shape)], order)
            bits = scalar_bits(shape, value) if raw is None else fit(integer(value), shape.width)
            sign = bits >> (shape.width - 1) if place.extension == "sign" else 0
            return (bits - (sign << shape.width)).to_bytes(size, order, signed=True)
        data = encode(shape, value, order) if raw is None else raw
    return data[:size].ljust(size, b"\0")


def _untyped(place: Place, value: object, order: ByteOrder) -> bytes:
    width = place.shape.size
    if type(value) is int and width in WORD_SIZES:
        return fit(value, 8 * width).to_bytes(width, order)
    if place.may_point and place.kind == "unknown" and is_host_memory(value):
        raise Unfit(
            f"{describe(value)} is host memory, and this may be a pointer; "
            "pass a device array, or memoryview(value) to pass it by value"
        )
    if (raw := raw_bytes(value)) is not None:
        return raw
    if (raw := typed_bytes(value)) is not None:
        if len(raw) > 8 and is_extended(value):
            raise Unfit(f"a long double is {EXTENDED} here, which no GPU reads; pass raw bytes")
        if order != sys.byteorder:
            raise Unfit(f"its type is not known and it is {order}-endian; pass raw bytes")
        return raw
    if isinstance(value, float):
        raise Unfit(
            f"its type is not known, so the format of a float is open; give its {width} bytes "
            "as a NumPy or ctypes value (numpy.float32, ctypes.c_float) or from struct.pack"
        )
    items = as_sequence(value)
    if width in WORD_SIZES and not items:
        points = is_device_array(value) or allocation_address(value) is not None
        if points and not place.may_point:
            raise Unfit(f"its {width} bytes are not a pointer, but it is given a device array")
        return fit(address(value) if points else integer(value), 8 * width).to_bytes(width, order)
    if not place.size and items is not None and not items:
        return b""
    raise Unfit(
        f"its type is not known, so it takes {width} raw bytes or a NumPy or ctypes value "
        f"of that size, not {describe(value)}"
    )
