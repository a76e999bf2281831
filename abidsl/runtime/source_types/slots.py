"""Whether one declared type is what the compiler put in one slot."""

from dataclasses import replace
from itertools import islice

from ..model import types
from ..model.arguments import Argument, Kind
from ..model.data_layout import DataLayout, round_up
from ..model.errors import Error
from ..model.shapes import Encoding, Scalar, Shape, Vector
from ..packing.floats import FLOATS
from ..packing.leaves import INTEGERS, MAX_LEAVES, OPAQUE, Leaf, by_offset, leaves
from ..packing.type_shapes import shape_of, type_shape

_PIECE_GRANULE = 4
LARGEST_NUMBER = 8
HANDLES = (Kind.IMAGE, Kind.SAMPLER, Kind.PIPE, Kind.QUEUE)


def fitted(shape: Shape, slot: Argument, layout: DataLayout, is_laid_out: bool) -> Shape:
    """The shape, with what its source left open taken from the slot. Raises if they differ."""
    if slot.kind in HANDLES:
        # Sources spell a handle in many ways: a pipe goes by the type of its packets.
        return replace(shape_of(slot, layout), name=slot.image or f"{slot.kind}")
    if is_open(shape):
        return _named(shape, slot, layout)
    if slot.location is None and not slot.size and not slot.type:
        return shape  # The compiler saw that the kernel never reads it.
    sizes = _sizes(slot, layout)
    holds_address = slot.kind in (Kind.BUFFER, Kind.LOCAL_BUFFER)
    holds_address |= isinstance(slot.type, types.Pointer)
    if isinstance(shape, Scalar) and _is_address(shape) and slot.address_space == "constant":
        shape = replace(shape, is_const=True)  # Debug information does not call it const.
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


def _named(shape: Shape, slot: Argument, layout: DataLayout) -> Shape:
    """What the slot says of a type that only has a name."""
    own = shape_of(slot, layout)
    if not isinstance(own, Scalar) or not isinstance(shape, Scalar):
        return replace(own, name=shape.name)
    # A compiler passes a small struct as an integer, whatever it holds.
    says_nothing = own.encoding is Encoding.UNKNOWN or isinstance(slot.type, types.Integer)
    if says_nothing and (shape.encoding is Encoding.BYTES or own.size > LARGEST_NUMBER):
        return Scalar(shape.name, own.size, Encoding.BYTES)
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
    if isinstance(type, types.Opaque):
        return
    scalars = islice(leaves(type_shape(layout, type)), MAX_LEAVES)
    compiled = (leaf for leaf in scalars if not leaf.may_be_padding)
    theirs = next(compiled, None)
    for leaf in (leaf for leaf in by_offset(shape) if leaf.is_plain):
        while theirs and _end(theirs) <= leaf.start:
            theirs = next(compiled, None)
        if theirs and theirs.start < leaf.end and not _is_same(leaf, theirs):
            raise Error(
                f"{subject(leaf)} is '{leaf.scalar.name}' at byte {leaf.start // 8},"
                f" but the compiler has {theirs.scalar.name} at byte {theirs.start // 8}"
            )


def subject(leaf: Leaf) -> str:
    return f"member {leaf.path.lstrip('.')}" if leaf.path else "it"


def _end(leaf: Leaf) -> int:
    return leaf.start + 8 * leaf.scalar.size


def _is_same(declared: Leaf, compiled: Leaf) -> bool:
    ours, theirs = declared.scalar.encoding, compiled.scalar.encoding
    if theirs in FLOATS:
        is_alike = ours is theirs
    else:  # Libraries keep a half or a smaller float in an integer.
        is_alike = ours not in FLOATS or declared.scalar.size <= 2
    return is_alike and (compiled.start, _end(compiled)) == (declared.start, declared.end)
