"""A shape as the host's own type, in ctypes or NumPy, with exact offsets."""

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

from ..model.errors import Error
from ..model.shapes import Array, Encoding, Member, Scalar, Shape, Struct, Vector
from .members import is_anonymous, is_bit_vector, memory_order, parts, span
from .plan import ByteOrder, Plan, in_order

_KINDS = {Encoding.SIGNED: "i", Encoding.SIGNLESS: "i", Encoding.BYTES: "V", Encoding.UNKNOWN: "V"}
_KINDS |= dict.fromkeys((Encoding.HALF, Encoding.FLOAT, Encoding.DOUBLE), "f")
_CTYPES: dict[str, Any] = {"f4": ctypes.c_float, "f8": ctypes.c_double, "b1": ctypes.c_bool}
_CTYPES |= {f"i{size}": getattr(ctypes, f"c_int{8 * size}") for size in (1, 2, 4, 8)}
_CTYPES |= {f"u{size}": getattr(ctypes, f"c_uint{8 * size}") for size in (1, 2, 4, 8)}
_CTYPES["f2"] = ctypes.c_uint16


def buffer_shape(plan: Plan) -> Struct:
    """The whole buffer as one struct. Each piece of a split value is a member of bytes."""
    members = []
    for piece, place in in_order(plan.places):
        name, shape = place.key, place.shape
        if len(place.pieces or ()) > 1 or place.is_split:
            name = f"{name}_at_{piece.offset}"
        if place.is_split or shape.size > piece.size:
            shape = Scalar("bytes", piece.size, Encoding.BYTES)
        elif place.extension:
            encoding = Encoding.SIGNED if place.extension == "sign" else Encoding.UNSIGNED
            shape = Scalar(shape.name, piece.size, encoding)
        members.append(Member(name, piece.offset, shape))
    return Struct(plan.kernel, plan.size, tuple(members))


def element_of_unsized(shape: Shape) -> Shape:
    """An array of run-time length has no type of its own, so its padded element stands for it."""
    plain = _plain(shape) if isinstance(shape, Array) and shape.count is None else None
    return plain.element if isinstance(plain, Array) else shape


def _code(shape: Scalar) -> str:
    """As in NumPy's `i4`. A bfloat or an 8-bit float is its bits, and the rest is bytes."""
    if shape.size == 1 and (shape.encoding is Encoding.BOOL or shape.bits == 1):
        return "b1"
    is_word = shape.size in (1, 2, 4, 8)
    return f"{_KINDS.get(shape.encoding, 'u') if is_word else 'V'}{shape.size}"


def _plain(shape: Shape) -> Scalar | Array | Struct:
    """Without vectors, and with arrays whose elements lie end to end."""
    if isinstance(shape, Scalar | Struct):
        return shape
    if is_bit_vector(shape) or (isinstance(shape, Array) and shape.stride < shape.element.size):
        return transposed(shape)
    if isinstance(shape, Vector):
        lane = shape.element
        return Array(shape.name, shape.size, lane, shape.size // lane.size, lane.size)
    element = shape.element
    if shape.count and shape.count * shape.stride > shape.size:
        # The next member lies in its last padding, so the last element stands apart.
        end = (shape.count - 1) * shape.stride
        first = Member("first", 0, replace(shape, size=end, count=shape.count - 1))
        return Struct(shape.name, shape.size, (first, Member("last", end, element)))
    if element.size < shape.stride:
        if isinstance(element, Scalar | Array):
            element = Struct(element.name, shape.stride, (Member("value", 0, element),))
        element = replace(element, size=shape.stride)
    return replace(shape, element=element, count=shape.count or 0)


def transposed(shape: Vector | Array) -> Scalar | Array:
    """A row-major matrix is an array of its rows, as in memory."""
    column = shape.element
    if isinstance(column, Array) and isinstance(column.element, Scalar) and column.count:
        row = Vector("row", column.stride, column.element, shape.count or 0)
        if row.size * column.count <= shape.size:
            return Array(shape.name, shape.size, row, column.count, row.size)
    return Scalar(shape.name, shape.size, Encoding.BYTES)


def _fields(shape: Struct) -> Iterator[tuple[str, Sequence[Member]]]:
    """By offset. Bit fields that share bytes come together."""
    run: list[Member] = []
    numbered = enumerate(member for _, member in parts(shape))
    for position, member in sorted(numbered, key=lambda pair: memory_order(pair[1])):
        if run and (member.width is None or member.offset >= run[-1].offset + span(run[-1])):
            yield "_".join(str(field.name) for field in run), run
            run = []
        if member.width is None:
            yield member.name or f"m{position}", [member]
        else:
            run.append(member)
    if run:
        yield "_".join(str(field.name) for field in run), run


def _storage(run: Sequence[Member]) -> Scalar:
    size = max(field.offset + span(field) for field in run) - run[0].offset
    return Scalar("bits", size, Encoding.UNSIGNED)


def as_dtype(shape: Shape, order: ByteOrder) -> Any:
    """NumPy has no bit fields, so those that share bytes are one integer, such as `lo_hi`."""
    try:
        numpy = import_module("numpy")
    except ImportError:
        raise Error("dtype needs NumPy; ctype gives the same struct without it") from None
    shape = _plain(shape)
    if isinstance(shape, Scalar):
        return numpy.dtype(("<" if order == "little" else ">") + _code(shape))
    if isinstance(shape, Array):
        element = as_dtype(shape.element, order)
        return numpy.dtype((element.base, (shape.count, *element.shape)))
    fields: dict[str, tuple[Any, int]] = {}
    for name, (first, *others) in _fields(shape):
        dtype = as_dtype(first.shape if first.width is None else _storage([first, *others]), order)
        if shape.name and is_anonymous(first):
            fields |= {key: (at[0], first.offset + at[1]) for key, at in dtype.fields.items()}
        else:
            fields[name] = dtype, first.offset
    formats, offsets = [entry[0] for entry in fields.values()], [e[1] for e in fields.values()]
    layout = {"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": shape.size}
    return numpy.dtype(layout)


def as_ctype(shape: Shape, order: ByteOrder) -> Any:
    """Structs are packed and spell their padding out, so no host's alignment moves a member."""
    shape = _plain(shape)
    if isinstance(shape, Scalar):
        if shape.encoding is Encoding.ADDRESS and shape.size == ctypes.sizeof(ctypes.c_void_p):
            return ctypes.c_void_p if order == "little" else ctypes.c_uint64
        return _CTYPES.get(_code(shape)) or ctypes.c_uint8 * shape.size
    if isinstance(shape, Array):
        return as_ctype(shape.element, order) * shape.count
    fields: list[tuple[Any, ...]] = []
    anonymous, end = [], 0
    for name, run in _fields(shape):
        first = run[0]
        if first.offset < end:
            continue  # An empty struct can share its byte with a neighbour.
        if first.offset > end:
            fields.append((f"padding_{end}", ctypes.c_uint8 * (first.offset - end)))
        if first.width is None:
            fields.append((name, as_ctype(first.shape, order)))
            if shape.name and is_anonymous(first):
                anonymous.append(name)
        else:
            fields.append((f"{name}_bits", _bit_struct(name, run)))
            anonymous.append(f"{name}_bits")
        end = 0 if shape.is_union else first.offset + ctypes.sizeof(fields[-1][1])
    if end < shape.size:
        fields.append((f"padding_{end}", ctypes.c_uint8 * (shape.size - end)))
    base: type
    if order == "little":
        base = ctypes.LittleEndianUnion if shape.is_union else ctypes.LittleEndianStructure
    else:
        base = ctypes.BigEndianUnion if shape.is_union else ctypes.BigEndianStructure
    return _packed(shape.name or "Struct", base, fields, anonymous)


def _packed(
    name: str, base: type, fields: Sequence[tuple[Any, ...]], anonymous: Sequence[str] = ()
) -> Any:
    body = {
        "_pack_": 1,
        "_layout_": "ms",
        "_anonymous_": [*map(_as_utf8, anonymous)],
        "_fields_": [(_as_utf8(field), *rest) for field, *rest in fields],
    }
    return type(base)(_as_utf8(name), (base,), body)


def _as_utf8(name: str) -> str:
    """ctypes takes no other names, but a binary's can be any bytes."""
    return name.encode(errors="backslashreplace").decode().replace("\0", "")


def _bit_struct(name: str, run: Sequence[Member]) -> Any:
    """ctypes lays bit fields out rightly only within one integer of their own size."""
    size = _storage(run).size
    if size not in (1, 2, 4, 8):
        return _packed(name, ctypes.Structure, [(name, ctypes.c_uint8 * size)])
    fields, end = [], 0
    for field in run:
        start = 8 * (field.offset - run[0].offset) + field.shift
        if start > end:
            fields.append((f"{name}_gap_{end}", _CTYPES[f"u{size}"], start - end))
        is_signed = isinstance(field.shape, Scalar) and field.shape.encoding is Encoding.SIGNED
        unit = _CTYPES[f"i{size}" if is_signed else f"u{size}"]
        fields.append((str(field.name), unit, field.width or 0))
        end = start + (field.width or 0)
    return _packed(name, ctypes.Structure, fields)
