"""A caller's value as the bytes of its shape. Padding is zero."""

import dataclasses
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ..model.errors import Unfit, did_you_mean, listed
from ..model.shapes import Array, Encoding, Member, Scalar, Shape, Struct, Vector
from .comparing import compare, leaves
from .host_types import host_shape
from .host_values import as_sequence, describe, is_host_array, is_numpy, raw_bytes, typed_bytes
from .members import is_anonymous, is_bit_vector, is_named, member_names, parts, span, stored_size
from .plan import ByteOrder
from .scalars import scalar_bits

_MAX_REMEMBERED = 1024
_suitable: dict[tuple[object, int, str], Shape] = {}
"""Host types that have passed, by the identity of a shape, which the entry keeps alive."""


def encode(shape: Shape, value: object, order: ByteOrder) -> bytes:
    if isinstance(shape, Scalar) and type(value) in (int, float):
        bits = scalar_bits(shape, value)
        return bits.to_bytes(stored_size(shape), order).ljust(shape.size, b"\0")
    data = bytearray(shape.size)
    _write(data, 0, shape, value, order)
    return bytes(data)


def laid_out(shape: Shape, value: Any, sizes: Collection[int], order: ByteOrder) -> bytes | None:
    """The bytes of a value that is to be copied rather than converted."""
    encoding = shape.encoding if isinstance(shape, Scalar) else None
    if type(value) in (int, float, tuple, list, dict):
        return None
    if encoding is Encoding.ADDRESS and is_host_array(value):
        return None
    raw = raw_bytes(value)
    if encoding in (Encoding.BYTES, Encoding.UNKNOWN):
        raw = typed_bytes(value) if raw is None and order == sys.byteorder else raw
    elif raw is not None and not isinstance(value, bytes | bytearray | memoryview):
        _require_members(shape, value, len(exact(raw, sizes)), order)
    return None if raw is None else exact(raw, sizes)


def exact(data: bytes, sizes: Collection[int]) -> bytes:
    if len(data) not in sizes:
        raise Unfit(f"takes {' or '.join(map(str, sizes))} bytes, not {len(data)}")
    return data


def _require_members(shape: Shape, value: Any, size: int, order: ByteOrder) -> None:
    """A struct of the right size can still have its members in the wrong places."""
    kind = value.dtype if is_numpy(value) else type(value)
    if (key := (kind, id(shape), order)) not in _suitable:
        host = host_shape(kind, order)
        if host.size != size:
            host = Array("", size, host, size // host.size, host.size)
        compare(leaves(shape), leaves(host))
        if len(_suitable) >= _MAX_REMEMBERED:
            _suitable.clear()
        _suitable[key] = shape


def _write(data: bytearray, at: int, shape: Shape, value: object, order: ByteOrder) -> None:
    if (raw := laid_out(shape, value, (shape.size,), order)) is not None:
        data[at : at + shape.size] = raw
    elif isinstance(shape, Scalar):
        size = stored_size(shape)
        data[at : at + size] = scalar_bits(shape, value).to_bytes(size, order)
    elif isinstance(shape, Vector) and is_bit_vector(shape):
        size, digits = stored_size(shape), _lane_digits(shape, value)
        whole = int("".join(digits if order == "big" else digits[::-1]), 2)
        data[at : at + size] = whole.to_bytes(size, order)
    elif isinstance(shape, Struct) and (named := _by_name(shape, value)) is not None:
        known = member_names(shape)
        if unknown := [name for name in named if name not in known]:
            hint = did_you_mean(str(unknown[0]), known) or f"; it has {listed(known)}"
            raise Unfit(f"{shape.name or 'it'} has no member {unknown[0]!r}{hint}")
        _write_named(data, at, shape, named, order)
    else:
        members = list(parts(shape))
        _write_parts(data, at, zip(members, _items(shape, value, len(members)), strict=True), order)


def _write_parts(
    data: bytearray, at: int, pairs: Iterable[tuple[tuple[str, Member], object]], order: ByteOrder
) -> None:
    for (step, member), value in pairs:
        start = at + member.offset
        try:
            if member.width is not None and isinstance(member.shape, Scalar):
                bits, end = scalar_bits(member.shape, value, member.width), start + span(member)
                others = int.from_bytes(data[start:end], "little")
                data[start:end] = (others | bits << member.shift).to_bytes(end - start, "little")
            else:
                _write(data, start, member.shape, value, order)
        except Unfit as error:
            error.path = step + error.path
            raise


def _by_name(shape: Struct, value: Any) -> Mapping[Any, object] | None:
    if not is_named(shape) or isinstance(value, type):
        return None
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(names := getattr(value, "__match_args__", None), tuple):  # A named tuple.
        return {name: getattr(value, name) for name in names}
    return value if isinstance(value, Mapping) else None


def _write_named(
    data: bytearray, at: int, shape: Struct, values: Mapping[str, object], order: ByteOrder
) -> None:
    pairs: list[tuple[tuple[str, Member], object]] = []
    missing = []
    for step, member in parts(shape):
        if isinstance(member.shape, Struct) and is_anonymous(member):
            own = {name: values[name] for name in member_names(member.shape) if name in values}
            pairs += [((step, member), own)] if own or not shape.is_union else []
        elif member.name and member.name in values:
            pairs.append(((step, member), values[member.name]))
        elif member.shape.size:
            missing.append(str(member.name))
    if not shape.is_union:
        if missing:
            raise Unfit(f"nothing is given for {listed(missing)}")
        _write_parts(data, at, pairs, order)
    elif len(pairs) == 1 or not shape.members:
        _write_parts(data, at, pairs, order)
    else:
        _write_union(data, at, shape, pairs, order)


def _write_union(
    data: bytearray,
    at: int,
    shape: Struct,
    pairs: Sequence[tuple[tuple[str, Member], object]],
    order: ByteOrder,
) -> None:
    """unpack gives every member, so several are taken as long as they say the same."""
    _write_parts(data, at, pairs, order)
    whole = data[at : at + shape.size]
    for pair in pairs:
        again = bytearray(whole)
        _write_parts(again, 0, [pair], order)
        if again != whole:
            break
    else:
        if pairs:
            return
    raise Unfit(f"a union takes one of {listed(member_names(shape))}")


def _items(shape: Vector | Array | Struct, value: object, count: int) -> Sequence[object]:
    what = {Vector: "lanes", Array: "elements", Struct: "members"}[type(shape)]
    if isinstance(shape, Struct) and shape.is_union:
        raise Unfit(f"a union takes a dict with one of {listed(member_names(shape))}")
    if (items := as_sequence(value)) is None:
        forms = "a dict, " * is_named(shape) + f"a sequence of {count} {what} or raw bytes"
        raise Unfit(f"takes {forms}, not {describe(value)}")
    if len(items) != count:
        hint = _padding_hint(shape) if isinstance(shape, Struct) and len(items) < count else ""
        raise Unfit(f"takes {count} {what}, not {len(items)}{hint}")
    return items


def _padding_hint(shape: Struct) -> str:
    """In IR, padding cannot be told from a real array of characters, so it is never left out."""
    arrays = [
        f"bytes({member.shape.size}) for member {position}"
        for position, member in enumerate(shape.members)
        if isinstance(member.shape, Array) and member.shape.element.name == "i8"
    ]
    return f"; the compiler's padding counts, and may need {listed(arrays, 4)}" if arrays else ""


def _lane_digits(shape: Vector, value: object) -> list[str]:
    digits: list[str] = []
    for lane in _items(shape, value, shape.count):
        try:
            digits.append(f"{scalar_bits(shape.element, lane):0{shape.element.width}b}")
        except Unfit as error:
            error.path = f"[{len(digits)}]"
            raise
    return digits
