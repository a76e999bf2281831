"""A caller's value as the bytes of its type. Each type's encoder is built once."""

import struct
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import pairwise

from ..model.data_layout import DataLayout
from ..model.errors import Error
from ..model.types import Array, Float, Pointer, Struct, Type, Vector, i8
from . import host_values as host
from .floats import FORMATS, float_bits

Encoder = Callable[[object], bytes]
Bits = Callable[[object], int]

ADDRESS_SIZE = 8
"""Of the addresses that device arrays give."""

_STRUCTS = {"float": struct.Struct("<f"), "double": struct.Struct("<d")}
"""These round once as well, are quicker, and keep a NaN's payload."""


class Unfit(Error):
    """A value does not suit its type. Whoever knows the argument's name catches this."""

    path = ""
    """The indices that lead to the member at fault."""


def exact(data: bytes, sizes: Collection[int]) -> bytes:
    if len(data) not in sizes:
        wanted = " or ".join(map(str, sorted(sizes)))
        raise Unfit(f"takes {wanted} bytes, not {len(data)}")
    return data


def fit(number: int, bits: int) -> int:
    """IR integers have no sign, so both the signed and the unsigned range are taken."""
    low = 0 if bits == 1 else -1 << (bits - 1)
    if number < low or number >> bits > 0:
        limits = f"{low} to {(1 << bits) - 1}" if bits <= 32 else f"-2^{bits - 1} to 2^{bits} - 1"
        raise Unfit(f"{host.describe(number)} is outside the range of i{bits}, {limits}")
    return number & ((1 << bits) - 1)


def _not_a(wanted: str, value: object) -> Unfit:
    is_single = isinstance(value, tuple | list) and len(value) == 1
    hint = "; if it was a struct of one member, the compiler unwrapped it: give the member"
    return Unfit(f"takes {wanted}, not {host.describe(value)}{hint * is_single}")


def integer(value: object) -> int:
    number = value if type(value) is int else host.integer(value)
    if number is None:
        raise _not_a("an integer", value)
    return number


def _wide_integer(value: object) -> int:
    """Some front ends pass pointers as integers, and a one-element array converts to its item."""
    if type(value) is not int and host.device_address(value) is not None:
        raise Unfit("takes an integer, not a device array; give its address or its item")
    return integer(value)


def address(value: object) -> int:
    if type(value) is int:
        return value
    # A device array comes first: one with a single element may also convert to an integer.
    if (found := host.device_address(value)) is not None:
        return found
    if host.is_host_array(value) or getattr(value, "is_cpu", False) is True:
        raise Unfit(f"{host.describe(value)} is host memory; pass a device array or its address")
    if host.has_address(value):
        raise Unfit(f"{host.describe(value)} gives no integer as its address")
    if isinstance(host.plain(value), bool) or (found := host.integer(value)) is None:
        error = _not_a("an address or a device array", value)
        raise Unfit(f"{error}; a null pointer is 0") if value is None else error
    return found


def _float(value: object, type: Float) -> int:
    if type.name not in FORMATS:
        raise Unfit(f"{type} takes raw bytes only")
    number = value if value.__class__ is float else host.real(value)
    if number is None:
        raise _not_a("a real number", value)
    try:
        if isinstance(number, float) and type.name in _STRUCTS:
            return int.from_bytes(_STRUCTS[type.name].pack(number), "little")
        return float_bits(number, *FORMATS[type.name])
    except OverflowError:
        raise Unfit(f"{host.describe(number)} is too large for {type}") from None


def _scalar_bits(layout: DataLayout, type: Type) -> Bits:
    if isinstance(type, Float):
        return lambda value: _float(value, type)
    bits = layout.bits(type)
    convert = _wide_integer if bits == 8 * ADDRESS_SIZE else integer
    if isinstance(type, Pointer):
        convert = address
    return lambda value: fit(convert(value), bits)


def _members(value: object, count: int, what: str, hint: str = "") -> Sequence[object]:
    members = host.elements(value)
    if members is None:
        raise Unfit(f"takes a sequence of {count} {what} or raw bytes, not {host.describe(value)}")
    if len(members) != count:
        raise Unfit(f"takes {count} {what}, not {len(members)}{hint * (len(members) < count)}")
    return members


def _each(members: Sequence[object], encoders: Sequence[Encoder]) -> list[bytes]:
    parts: list[bytes] = []
    try:
        for encode, member in zip(encoders, members, strict=True):
            parts.append(encode(member))
    except Unfit as error:
        error.path = f"[{len(parts)}]{error.path}"
        raise
    return parts


def _vector(layout: DataLayout, type: Vector) -> Encoder:
    """A vector is stored as one integer, with no gaps between lanes of any width."""
    width, lane_bits = layout.bits(type.element), _scalar_bits(layout, type.element)
    lanes = [lambda value: f"{lane_bits(value):0{width}b}".encode()] * type.count
    size, order = layout.store_size(type), layout.byte_order

    def encode(value: object) -> bytes:
        digits = _each(_members(value, type.count, "lanes"), lanes)
        return int(b"".join(digits if order == "big" else digits[::-1]), 2).to_bytes(size, order)

    return encode


def _padding_hint(type: Struct) -> str:
    """Padding cannot be told from a real array of characters, so it is never filled unasked."""
    arrays = [
        f"bytes({member.count}) for member {position}"
        for position, member in enumerate(type.members)
        if isinstance(member, Array) and member.element == i8
    ]
    listed = ", ".join(arrays[:4]) + ", ..." * (len(arrays) > 4)
    return f"; the compiler's padding counts, and may need {listed}" if arrays else ""


def _struct(layout: DataLayout, type: Struct) -> Encoder:
    members = [encoder(layout, member) for member in type.members]
    starts = layout.offsets(type)
    spans = [end - start for start, end in pairwise(starts)] + [0]
    hint = _padding_hint(type)

    def encode(value: object) -> bytes:
        parts = _each(_members(value, len(members), "members", hint), members)
        return b"".join([part.ljust(span, b"\0") for part, span in zip(parts, spans, strict=False)])

    return encode


def _by_value(layout: DataLayout, type: Type) -> Encoder:
    if isinstance(type, Vector):
        return _vector(layout, type)
    if isinstance(type, Struct):
        return _struct(layout, type)
    if isinstance(type, Array):
        element, count = encoder(layout, type.element), type.count
        return lambda value: b"".join(_each(_members(value, count, "elements"), [element] * count))
    bits, size, order = _scalar_bits(layout, type), layout.store_size(type), layout.byte_order
    return lambda value: bits(value).to_bytes(size, order)


def raw_for(type: Type, value: object) -> bytes | None:
    """The bytes of a value that is to be copied rather than converted."""
    if value.__class__ in (int, float, tuple, list):
        return None
    return (
        None if isinstance(type, Pointer) and host.is_host_array(value) else host.raw_bytes(value)
    )


@lru_cache(maxsize=1024)
def encoder(layout: DataLayout, type: Type) -> Encoder:
    """It returns as many bytes as an array element of the type takes. Padding is zero."""
    by_value, size = _by_value(layout, type), layout.size(type)

    def encode(value: object) -> bytes:
        raw = raw_for(type, value)
        return by_value(value).ljust(size, b"\0") if raw is None else exact(raw, (size,))

    return encode
