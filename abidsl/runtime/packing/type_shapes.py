"""The shape of an argument, from its source type or else from its LLVM type."""

from functools import lru_cache

from ..model import types
from ..model.arguments import Argument, Kind
from ..model.data_layout import DataLayout
from ..model.shapes import Array, Encoding, Member, Scalar, Shape, Struct, Vector
from .floats import FORMATS
from .plan import WORD_SIZES

_TYPED_KINDS = (Kind.VALUE, Kind.UNKNOWN, Kind.IMPLICIT)


def shape_of(argument: Argument, layout: DataLayout) -> Shape:
    """Where a binary gives nothing but a size, it is a scalar whose encoding is UNKNOWN."""
    if argument.shape:
        return argument.shape
    kind, type = argument.kind, None if isinstance(argument.type, types.Opaque) else argument.type
    ends = (piece.source_offset + piece.size for piece in argument.pieces if piece.size)
    size = max(ends, default=argument.size or 0)
    bits = type.bits if isinstance(type, types.Integer) else 0
    if kind is Kind.UNKNOWN and bits == layout.pointer(0).bits:
        return type_shape(layout, types.Pointer())  # It may be one, and a pointer takes integers.
    if kind is Kind.IMPLICIT and size and (bits == 8 * size or (not type and size in WORD_SIZES)):
        return Scalar(f"i{8 * size}", size, Encoding.ADDRESS)  # The caller may supply an array.
    if type and (kind in _TYPED_KINDS or 0 < bits < 8 * size):
        return type_shape(layout, type)
    if size and kind not in _TYPED_KINDS:
        # A handle or an offset fills its slot, whatever size the API takes for it.
        return Scalar(f"a {kind} of {size} bytes", size, Encoding.ADDRESS)
    return Scalar("bytes of unknown type", argument.api_size or size, Encoding.UNKNOWN)


@lru_cache(maxsize=1024)
def type_shape(layout: DataLayout, type: types.Type) -> Shape:
    """IR's structs and arrays have no names."""
    size = layout.size(type)
    if isinstance(type, types.Struct):
        pairs = zip(layout.offsets(type), type.members, strict=True)
        members = [Member(None, at, type_shape(layout, member)) for at, member in pairs]
        return Struct("", size, tuple(members))
    if isinstance(type, types.Array):
        element = type_shape(layout, type.element)
        return Array("", size, element, type.count, element.size)
    if isinstance(type, types.Vector):
        return Vector(str(type), size, _scalar(layout, type.element), type.count)
    return _scalar(layout, type)


def _scalar(layout: DataLayout, type: types.Type) -> Scalar:
    name, size, bits = str(type), layout.size(type), layout.bits(type)
    if isinstance(type, types.Float):
        encoding = Encoding(name) if name in FORMATS else Encoding.BYTES
    else:
        encoding = Encoding.ADDRESS if isinstance(type, types.Pointer) else Encoding.SIGNLESS
    return Scalar(name, size, encoding, None if bits == 8 * size else bits)
