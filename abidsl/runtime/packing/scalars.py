"""A caller's value as the bits of a number or an address."""

import struct
from typing import Any

from ..model.errors import Unfit, did_you_mean, listed
from ..model.shapes import Encoding, Scalar, Shape, Vector
from .floats import FORMATS, float_bits
from .host_values import (
    allocation_address,
    array_address,
    as_integer,
    as_real,
    describe,
    element_key,
    element_name,
    is_device_array,
    is_host_memory,
    plain,
)

_PACKED_FLOATS = {Encoding.FLOAT: struct.Struct("<f"), Encoding.DOUBLE: struct.Struct("<d")}
"""These round once as well, are quicker, and keep a NaN's payload."""
_ELEMENT_NAMES = {
    Encoding.SIGNED: ("int{}",),
    Encoding.UNSIGNED: ("uint{}",),
    Encoding.SIGNLESS: ("int{}", "uint{}"),
    Encoding.BOOL: ("bool",),
    Encoding.BFLOAT: ("bfloat16",),
} | dict.fromkeys((Encoding.HALF, Encoding.FLOAT, Encoding.DOUBLE), ("float{}",))


def scalar_bits(shape: Scalar, value: object, width: int | None = None) -> int:
    """`width` is a bit field's."""
    if shape.encoding in FORMATS:
        return _float_bits(shape, value)
    if shape.encoding is Encoding.ADDRESS:
        return fit(address(value, shape), shape.width)
    if shape.encoding in (Encoding.BYTES, Encoding.UNKNOWN):
        raise Unfit(f"{shape.name} takes raw bytes only, or a NumPy or ctypes value of its size")
    if isinstance(value, str) and shape.enumerators:
        value = _enumerator(shape, value)
    elif shape.width == 64 and type(value) is not int:
        # Some front ends pass pointers as integers, and a one-element array converts to its item.
        if is_device_array(value) and array_address(value) is not None:
            raise Unfit("takes an integer, not a device array; give its address or its item")
        value = value if (handle := allocation_address(value)) is None else handle
    name = f"a {width}-bit field" if width else shape.name
    return fit(integer(value), width or shape.width, shape.encoding, name)


def value_range(bits: int, encoding: Encoding) -> range:
    if encoding is Encoding.BOOL or (bits == 1 and encoding is not Encoding.SIGNED):
        return range(2)
    low = 0 if encoding is Encoding.UNSIGNED else -1 << (bits - 1)
    return range(low, 1 << (bits - (encoding is Encoding.SIGNED)))


def fit(number: int, bits: int, encoding: Encoding = Encoding.SIGNLESS, name: str = "") -> int:
    allowed = value_range(bits, encoding)
    if not allowed.start <= number < allowed.stop:
        limits = f"{allowed.start} to {allowed.stop - 1}"
        if allowed.stop > 1 << 32:
            low = f"-2^{bits - 1}" if allowed.start else "0"
            limits = f"{low} to 2^{allowed.stop.bit_length() - 1} - 1"
        raise Unfit(f"{describe(number)} is outside the range of {name or f'i{bits}'}, {limits}")
    return number & ((1 << bits) - 1)


def integer(value: object) -> int:
    number = value if type(value) is int else as_integer(value)
    if number is None:
        raise _not_a("an integer", value)
    return int(number)


def address(value: object, shape: Shape | None = None) -> int:
    if type(value) is int:
        return value
    # A device array comes first: one with a single element may also convert to an integer.
    if is_device_array(value) and (found := array_address(value)) is not None:
        wanted = element_names(shape)
        if wanted and (given := element_name(element_key(value))) not in wanted:
            raise Unfit(f"takes an array of {wanted[0]}, not of {given}; or give its address")
        return found
    if is_host_memory(value):
        raise Unfit(f"{describe(value)} is host memory; pass a device array or its address")
    if is_device_array(value):
        raise Unfit(f"{describe(value)} gives no integer as its address")
    if (found := allocation_address(value)) is not None:
        return found
    if isinstance(plain(value), bool) or (found := as_integer(value)) is None:
        error = _not_a("an address or a device array", value)
        raise Unfit(f"{error}; a null pointer is 0") if value is None else error
    return found


def element_names(pointer: Shape | None) -> tuple[str, ...]:
    """The element types of the arrays that it takes. Empty when it takes any."""
    pointee = pointer.pointee if isinstance(pointer, Scalar) else None
    pointee = pointee.element if isinstance(pointee, Vector) else pointee
    if not isinstance(pointee, Scalar) or pointee.encoding not in _ELEMENT_NAMES:
        return ()
    return (*(name.format(pointee.width) for name in _ELEMENT_NAMES[pointee.encoding]), "")


def _not_a(wanted: str, value: object) -> Unfit:
    is_single = isinstance(value, tuple | list) and len(value) == 1
    hint = "; if it was a struct of one member, the compiler unwrapped it: give the member"
    return Unfit(f"takes {wanted}, not {describe(value)}{hint * is_single}")


def _enumerator(shape: Scalar, name: str) -> int:
    values = dict(shape.enumerators)
    if name not in values:
        hint = did_you_mean(name, values) or f"; it has {listed(list(values))}"
        raise Unfit(f"{shape.name} has no enumerator '{name[:80]}'{hint}")
    return values[name]


def _float_bits(shape: Scalar, value: Any) -> int:
    number = value if type(value) is float else as_real(value)
    if number is None:
        raise _not_a("a real number", value)
    if shape.encoding is Encoding.HALF and str(getattr(value, "dtype", "")) == "bfloat16":
        raise Unfit("takes a half, not a bfloat16; convert it first if that is meant")
    try:
        if isinstance(number, float) and shape.encoding in _PACKED_FLOATS:
            return int.from_bytes(_PACKED_FLOATS[shape.encoding].pack(number), "little")
        return float_bits(number, *FORMATS[shape.encoding])
    except OverflowError:
        raise Unfit(f"{describe(number)} is too large for {shape.name}") from None
