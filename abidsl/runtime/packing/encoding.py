"""Which encoder a shape gets."""

import re
from typing import NamedTuple

from ..model.shapes import Array, Encoding, Member, Scalar, Shape, Struct, Vector, target_of
from .encoders.addresses import Address
from .encoders.aggregates import BitVector, Items, Named, Union
from .encoders.base import Encoder
from .encoders.integers import Enumeration, Extended, Integer, Multiple, Stored
from .encoders.pieces import Cut
from .encoders.reals import BFloat, Quad, Quarter, Real
from .encoders.records import RecordAddress
from .encoders.strided import AnyStrides, Strided
from .encoders.unsized import Unsized
from .encoders.untyped import Opaque, Untyped, UntypedBytes
from .floats import FLOAT8, float8_form
from .leaves import OPAQUE
from .members import is_bit_vector, is_named, parts, stored_size
from .plan import ByteOrder, Place, Plan
from .pointees import describes_array, element_names, is_complex, record_members

WORD_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}
_REAL_CODES = {Encoding.HALF: "e", Encoding.FLOAT: "f", Encoding.DOUBLE: "d"}
_TYPESTR_KINDS = {Encoding.SIGNED: "i", Encoding.UNSIGNED: "u"} | dict.fromkeys(_REAL_CODES, "f")


class Slot(NamedTuple):
    """One write of a value."""

    position: int
    """Of its place in the plan."""
    offset: int
    encoder: Encoder


def encode(shape: Shape, value: object, order: ByteOrder) -> bytes:
    return _Choice(order).encoder(shape).encode(value)


def slots_of(plan: Plan) -> list[Slot]:
    """An empty value has a slot too, so that it is checked. A dropped one has none."""
    choice, slots = _Choice(plan.byte_order), []
    for position, place in enumerate(plan.places):
        if place.pieces is None:
            continue
        whole = choice.of_place(place)
        if not place.pieces:
            slots.append(Slot(position, 0, choice.cut(place, whole, 0, 0)))
        for piece in place.pieces:
            encoder = choice.cut(place, whole, piece.source_offset, piece.size)
            slots.append(Slot(position, piece.offset, encoder))
    return slots


def value_range(bits: int, encoding: Encoding) -> tuple[int, int]:
    if encoding is Encoding.BOOL or (bits == 1 and encoding is not Encoding.SIGNED):
        return 0, 1
    low = 0 if encoding is Encoding.UNSIGNED else -1 << (bits - 1)
    return low, (1 << (bits - 1 if encoding is Encoding.SIGNED else bits)) - 1


class _Choice:
    def __init__(self, order: ByteOrder) -> None:
        self._mark = "<" if order == "little" else ">"
        self._made: dict[int, tuple[Shape, Encoder]] = {}

    def _bytes(self, size: int) -> str:
        return f"{self._mark}{size}s"

    def of_place(self, place: Place) -> Encoder:
        shape = place.shape
        if not isinstance(shape, Scalar):
            return self.encoder(shape)
        if shape.encoding is Encoding.UNKNOWN:
            if shape.size not in WORD_CODES:
                return UntypedBytes(shape.name, self._bytes(shape.size))
            low, high = value_range(8 * shape.size, Encoding.SIGNLESS)
            code, is_value = self._mark + WORD_CODES[shape.size], place.kind != "unknown"
            name = f"i{8 * shape.size}"
            return Untyped(name, code, low, high, may_point=place.may_point, may_be_value=is_value)
        if place.extension:
            narrow, is_signed = self.encoder(shape), place.extension == "sign"
            return Extended(shape.name, self._bytes(place.size), narrow, shape.width, is_signed)
        return self.encoder(shape)

    def cut(self, place: Place, whole: Encoder, start: int, size: int) -> Encoder:
        is_whole = (start, size) == (0, whole.struct.size)
        if place.is_unsized or (is_whole and (place.extension or place.raw_sizes == (size,))):
            return whole
        is_opaque = isinstance(place.shape, Scalar) and place.shape.encoding in OPAQUE
        read = 0 if place.raw_sizes else place.size
        return Cut(whole.name, self._bytes(size), whole, start, place.raw_sizes, read, is_opaque)

    def encoder(self, shape: Shape) -> Encoder:
        """Shapes are known by identity, since comparing two equal ones visits every member."""
        if id(shape) not in self._made:
            made = self._scalar(shape) if isinstance(shape, Scalar) else self._aggregate(shape)
            self._made[id(shape)] = shape, made
        return self._made[id(shape)][1]

    def _scalar(self, shape: Scalar) -> Encoder:
        name, size, encoding, mark = shape.name, shape.size, shape.encoding, self._mark
        if encoding in _REAL_CODES:
            return Real(name, mark + _REAL_CODES[encoding])
        if encoding is Encoding.BFLOAT:
            return BFloat(name, f"{mark}H", "bfloat16")
        if encoding is Encoding.FP128:
            return Quad(name, self._bytes(size), "")
        if encoding in FLOAT8:
            return Quarter(name, f"{mark}B", encoding.value, float8_form(shape))
        if encoding in OPAQUE:
            return Opaque(name, self._bytes(size))
        length = stored_size(shape)
        if size not in WORD_CODES or (length < size and mark == ">"):
            return Stored(name, self._bytes(size), _integer(shape, name, "", shape.width), length)
        is_signed = encoding is Encoding.SIGNED and shape.width == 8 * size
        code = mark + (WORD_CODES[size].lower() if is_signed else WORD_CODES[size])
        whole = _integer(shape, name, code, shape.width)
        return Multiple(name, code, whole, shape.multiple_of) if shape.multiple_of else whole

    def _aggregate(self, shape: Vector | Array | Struct) -> Encoder:
        name, code = shape.name, self._bytes(shape.size)
        if isinstance(shape, Struct):
            members = tuple(self._member(member) for _, member in parts(shape))
            if shape.is_union:
                return Union(name, code, shape, members)
            kind = Named if is_named(shape) else Items
            made = kind(name, code, shape, members, is_complex(shape))
            return _strided(shape, made) if describes_array(shape) else made
        if isinstance(shape, Vector) and is_bit_vector(shape):
            lane = shape.element
            return BitVector(name, code, shape, (_integer(lane, lane.name, "", lane.width),))
        if isinstance(shape, Array) and shape.count is None:
            return Unsized(name, code, shape, self.encoder(shape.element), self._typestr(shape))
        return Items(name, code, shape, (self.encoder(shape.element),), is_complex(shape))

    def _member(self, member: Member) -> Encoder:
        if member.width is None or not isinstance(member.shape, Scalar):
            return self.encoder(member.shape)
        return _integer(member.shape, f"a {member.width}-bit field", "", member.width)

    def _typestr(self, shape: Shape) -> str | None:
        while isinstance(shape, Array | Vector):
            shape = shape.element
        if isinstance(shape, Scalar) and shape.encoding in _TYPESTR_KINDS:
            return f"{self._mark}{_TYPESTR_KINDS[shape.encoding]}{shape.size}"
        return None


def _strided(shape: Struct, members: Items) -> Encoder:
    """An array's order stands in its type's name. Without one, the strictest is taken."""
    data, pointer = members.encoders[4], shape.members[4].shape
    rank = (shape.size - 40) // 16
    offsets = [member.offset for member in shape.members]
    if not isinstance(data, Address) or offsets != [0, 8, 16, 24, 32, 40, 40 + 8 * rank]:
        return members
    orders = re.findall(r", ([CFA]), ", shape.name)
    order, element = orders[-1] if orders else "C", target_of(pointer)
    free = AnyStrides(data.name, data.format, data.low, data.high, data.elements, data.is_written)
    item_size = element.size if element else 0
    return Strided(members.name, members.format, members, free, rank, order, item_size)


def _integer(shape: Scalar, name: str, code: str, bits: int) -> Integer:
    """Without a code, it only gives operands."""
    if shape.encoding is Encoding.ADDRESS:
        low, high = value_range(bits, Encoding.SIGNLESS)
        target = target_of(shape)
        checks = element_names(target), shape.is_const is False, shape.reach or 0
        if target is None or isinstance(target, Scalar):
            return Address(name, code, low, high, *checks)
        return RecordAddress(name, code, low, high, *checks, record_members(target))
    low, high = value_range(bits, shape.encoding)
    if shape.enumerators:
        return Enumeration(name, code, low, high, shape.enumerators)
    return Integer(name, code, low, high)
