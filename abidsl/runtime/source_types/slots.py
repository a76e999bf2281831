"""Whether one declared type is what the compiler put in one slot."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ..model import types
from ..model.arguments import Argument, Kind
from ..model.data_layout import DataLayout, round_up
from ..model.errors import Error
from ..model.shapes import Encoding, Scalar, Shape, Vector
from ..packing.type_shapes import shape_of
from .leaves import FLOATS, INTEGERS, MAX_LEAVES, OPAQUE, Leaf, by_offset, leaves

_PIECE_GRANULE = 4
_LARGEST_NUMBER = 8
_HANDLES = (Kind.IMAGE, Kind.SAMPLER, Kind.PIPE, Kind.QUEUE)


def fitted(shape: Shape, slot: Argument, layout: DataLayout, is_laid_out: bool) -> Shape:
    """The shape, with what its source left open taken from the slot. Raises if they differ."""
    if slot.kind in _HANDLES:
        # Sources spell a handle in many ways: a pipe goes by the type of its packets.
        return replace(shape_of(slot, layout), name=slot.image or f"{slot.kind}")
    if is_open(shape):
        return _named(shape, shape_of(slot, layout))
    if slot.location is None and not slot.size and not slot.type:
        return shape  # The compiler saw that the kernel never reads it.
    sizes = _sizes(slot, layout)
    holds_address = slot.kind in (Kind.BUFFER, Kind.LOCAL_BUFFER)
    holds_address |= isinstance(slot.type, types.Pointer)
    if _is_address(shape) and (holds_address or slot.bound) and sizes:
        return replace(shape, size=sizes[0])  # An address space can have narrower pointers.
    if isinstance(shape, Vector) and shape.count == 3 and 4 * shape.element.size in sizes:
        shape = replace(shape, size=4 * shape.element.size)

    if sizes and shape.size not in sizes:
        raise Error(f"'{shape.name}' takes {shape.size} bytes, but its slot holds {sizes[0]}")
    read = max((piece.source_offset + piece.size for piece in slot.pieces), default=0)
    if read > round_up(shape.size, _PIECE_GRANULE):
        raise Error(f"'{shape.name}' takes {shape.size} bytes, but the kernel reads {read}")
    if holds_address and not _may_be_address(shape, is_laid_out):
        raise Error(f"'{shape.name}' is not a pointer, but its slot holds one")
    if _is_address(shape) and slot.kind is Kind.VALUE and not holds_address:
        raise Error(f"'{shape.name}' is a pointer, but its slot holds a value")
    # rustc passes a struct as integers that cover it, whatever its members are.
    if slot.type and (isinstance(slot.type, types.Struct) or isinstance(shape, Scalar | Vector)):
        _compare_scalars(shape, slot.type, layout)
    return shape


def is_open(shape: Shape) -> bool:
    return isinstance(shape, Scalar) and shape.encoding in OPAQUE and not shape.size


def _named(shape: Shape, own: Shape) -> Shape:
    if isinstance(own, Scalar) and isinstance(shape, Scalar) and own.encoding is Encoding.UNKNOWN:
        may_be_number = shape.encoding is Encoding.UNKNOWN and own.size <= _LARGEST_NUMBER
        return Scalar(shape.name, own.size, Encoding.UNKNOWN if may_be_number else Encoding.BYTES)
    return replace(own, name=shape.name)


def _sizes(slot: Argument, layout: DataLayout) -> list[int]:
    """Those that the caller's value can have. A slot itself may be wider or narrower."""
    known = slot.type and not isinstance(slot.type, types.Opaque)
    if slot.type and known:
        sizes = [layout.size(slot.type)]
        return [*sizes, slot.api_size] if slot.api_size and slot.kind is Kind.VALUE else sizes
    size = slot.api_size if slot.api_size and slot.kind is Kind.VALUE else slot.size
    return [] if size is None or slot.bound else [size]


def _is_address(shape: Shape) -> bool:
    return isinstance(shape, Scalar) and shape.encoding is Encoding.ADDRESS


def _may_be_address(shape: Shape, is_laid_out: bool) -> bool:
    """A struct of one pointer is passed as that. rustc can pass a pointer to any other."""
    found = [leaf.scalar for leaf in islice(leaves(shape), 2) if leaf.scalar.size == shape.size]
    allowed = (Encoding.ADDRESS, *(() if is_laid_out else (*INTEGERS, *OPAQUE)))
    return bool(found) and found[0].encoding in allowed


def _compare_scalars(shape: Shape, type: types.Type, layout: DataLayout) -> None:
    theirs = islice(_scalars(type, layout, 0), MAX_LEAVES)
    start, end, scalar = 0, 0, type
    for leaf in (leaf for leaf in by_offset(shape) if leaf.is_plain):
        while end <= leaf.start:
            if not (following := next(theirs, None)):
                return
            start, end, scalar = following
        if start < leaf.end and not _is_same(leaf, start, end, scalar):
            subject = f"member {leaf.path.lstrip('.')}" if leaf.path else "it"
            raise Error(
                f"{subject} is '{leaf.scalar.name}' at byte {leaf.start // 8},"
                f" but the compiler has {scalar} at byte {start // 8}"
            )


def _is_same(leaf: Leaf, start: int, end: int, type: types.Type) -> bool:
    is_float = leaf.scalar.encoding in FLOATS
    if isinstance(type, types.Float):
        is_alike = is_float and type.name == leaf.scalar.encoding
    else:
        is_alike = not is_float or leaf.scalar.size == 2  # Libraries keep a half in an integer.
    return is_alike and (start, end) == (leaf.start, leaf.end)


def _scalars(
    type: types.Type, layout: DataLayout, start: int
) -> Iterator[tuple[int, int, types.Type]]:
    """Their first and last bits. An array of bytes is left out: it can be padding, or anything."""
    if isinstance(type, types.Opaque) or not layout.size(type):
        return
    if isinstance(type, types.Struct):
        for member, offset in zip(type.members, layout.offsets(type), strict=True):
            yield from _scalars(member, layout, start + 8 * offset)
    elif isinstance(type, types.Array | types.Vector):
        if isinstance(type, types.Vector) or type.element != types.i8:
            for index in range(type.count):
                at = start + 8 * index * layout.size(type.element)
                yield from _scalars(type.element, layout, at)
    else:
        yield start, start + 8 * layout.size(type), type
