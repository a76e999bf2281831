"""A bound buffer, and the shapes in it, as packed structs with explicit padding."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from ...runtime.model.shapes import Array, Encoding, Member, Scalar, Shape, Struct, Vector
from ...runtime.packing.floats import FLOAT8
from ...runtime.packing.host_structs import transposed
from ...runtime.packing.members import (
    is_anonymous,
    is_bit_vector,
    is_named,
    memory_order,
    parts,
    span,
    stored_size,
)
from ...runtime.packing.plan import Place, in_order
from ..bound import Bound, summary
from ..bound_names import type_name
from ..scope import Scope
from .model import WORD_SIZES, Bits, Definition, Enumeration, Field, byte_array, padding, word

_FLOATS = {Encoding.FLOAT: "f32", Encoding.DOUBLE: "f64"}
_HELD_AS_BITS = (Encoding.HALF, Encoding.BFLOAT, *FLOAT8)


@dataclass(frozen=True)
class Tail:
    """An array of run-time length. It follows the struct's last field."""

    name: str
    offset: int
    element: Field


@dataclass
class Structs:
    """The structs of one buffer."""

    definitions: list[Definition] = field(default_factory=list)
    """Each comes after those that it holds. The buffer's own is last, unless it is empty."""
    enumerations: list[Enumeration] = field(default_factory=list)
    names: dict[str, list[str]] = field(default_factory=dict)
    """By a place's key, the field of each of its pieces."""
    tail: Tail | None = None

    def fields_of(self, place: Place) -> list[Field]:
        own = self.definitions[-1].fields if self.definitions else ()
        return [made for made in own if made.name in self.names[place.key]]


class Builder:
    """The structs of some buffers. A type that two of them hold is defined once."""

    def __init__(
        self, claim_tag: Callable[[str], str], is_reserved: Callable[[str], bool], prefix: str = ""
    ) -> None:
        """`prefix` starts the tag of each type that has a name in the source."""
        self._claim_tag, self._is_reserved, self._prefix = claim_tag, is_reserved, prefix
        self._made: dict[Shape, Definition] = {}
        self._enumerations: dict[Shape, Enumeration] = {}
        self._out = Structs()

    def build(self, bound: Bound, tag: str) -> Structs:
        self._out = Structs()
        scope = Scope(self._is_reserved, [tag])
        keys = [place.key for place in bound.plan.places]
        names = dict(zip(keys, scope.claim_all(keys), strict=True))
        self._out.names = {key: [] for key in keys}
        fields = []
        writes = in_order(bound.plan.places)
        end = min((p.offset for p, place in writes if place.is_unsized), default=bound.plan.size)
        for piece, place in writes:
            name, note = names[place.key], summary(place)
            if place.is_split:
                name = scope.claim(f"{name}_from_{piece.source_offset}")
                note = f"the value's bytes from {piece.source_offset}"
            elif self._out.names[place.key]:
                name, note = scope.claim(name), "a second copy, to set as well"
            self._out.names[place.key].append(name)
            if isinstance(place.shape, Array) and place.is_unsized:
                element = self._element(place.shape, f"{tag}_{name}")
                self._out.tail = Tail(name, piece.offset, replace(element, name=name))
                continue
            made = self._slot(place, f"{tag}_{name}")
            if place.is_split or piece.offset + made.size > end:
                made = byte_array(piece.size)
            made = _within(made, piece.size)
            fields.append(
                replace(made, name=name, offset=piece.offset, note=_noted(place.shape, note))
            )
        if end:
            self._out.definitions.append(Definition(tag, end, _padded(fields, end, scope)))
        return self._out

    def build_value(self, shape: Shape, tag: str) -> tuple[Structs, Field]:
        """With the type that has all of the value's bytes. `tag` is for a struct with no name."""
        self._out = Structs()
        made = self._element(Array(shape.name, shape.size, shape, 1, shape.size), tag)
        return self._out, made

    def _slot(self, place: Place, tag: str) -> Field:
        shape, size = place.shape, place.size
        if place.is_split:
            return byte_array(size)
        if place.block_align or (place.extension and size > 1):
            return word("i" if place.extension == "sign" else "u", size)
        if isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN:
            return Field(f"any{8 * size}", size) if size in (4, 8) else word("u", size)
        return self._field(shape, tag)

    def _field(self, shape: Shape, tag: str) -> Field:
        """It can lack the shape's final padding, or have some that the shape was cut short of."""
        if isinstance(shape, Struct):
            definition = self._struct(shape, tag)
            return Field(definition, definition.size)
        if isinstance(shape, Array) and shape.stride < shape.element.size:
            return self._field(transposed(shape), tag)
        if isinstance(shape, Array):
            element, count = self._element(shape, tag), shape.count or 0
            return replace(element, extents=(count, *element.extents), size=count * shape.stride)
        size = stored_size(shape)
        if isinstance(shape, Vector):
            if is_bit_vector(shape) or shape.element.size not in WORD_SIZES:
                return word("u", size)
            return replace(self._field(shape.element, tag), extents=(shape.count,), size=size)
        if shape.enumerators and size in WORD_SIZES:
            enumeration = self._enumeration(shape, size, tag)
            return Field(enumeration.type, size, enumeration=enumeration)
        if shape.encoding in _FLOATS:
            return Field(_FLOATS[shape.encoding], size)
        if size == 1 and (shape.encoding is Encoding.BOOL or shape.bits == 1):
            return Field("bool", size)
        if shape.encoding in (Encoding.BYTES, Encoding.UNKNOWN):
            return byte_array(size)
        is_signed = (
            shape.encoding in (Encoding.SIGNED, Encoding.SIGNLESS) and shape.width == 8 * size
        )
        return word("i" if is_signed else "u", size)

    def _element(self, array: Array, tag: str) -> Field:
        """With the padding that follows it: a 3-vector gets a fourth lane.

        A number gets spare lanes too if other members lie in the last one's padding, so that
        nobody assigns a whole element there.
        """
        shape, stride = array.element, array.stride
        if isinstance(shape, Scalar) and _is_cut_short(array):
            shape = Vector(shape.name, shape.size, shape, 1)
        if (
            isinstance(shape, Vector)
            and not is_bit_vector(shape)
            and not stride % shape.element.size
        ):
            shape = replace(shape, size=stride, count=stride // shape.element.size)
        elif isinstance(shape, Struct):
            shape = replace(shape, size=stride)
        elif shape.size < stride:
            shape = Struct(f"{shape.name}_padded", stride, (Member("value", 0, shape),))
        element = self._field(shape, tag)
        return element if element.size == stride else byte_array(stride)

    def _tag(self, shape: Shape, wanted: str) -> str:
        name = type_name(shape)
        return self._claim_tag(self._prefix + name if name else wanted)

    def _enumeration(self, shape: Scalar, size: int, wanted: str) -> Enumeration:
        """nvcc leaves out the underlying type, so then only a negative value shows a sign."""
        if shape not in self._enumerations:
            is_signed = shape.encoding is Encoding.SIGNED or (
                shape.encoding is Encoding.SIGNLESS and any(n < 0 for _, n in shape.enumerators)
            )
            least = -(1 << 8 * size - 1) if is_signed else 0
            values = [
                (name, (n - least) % (1 << 8 * size) + least) for name, n in shape.enumerators
            ]
            sign = "i" if is_signed else "u"
            made = Enumeration(self._tag(shape, wanted), f"{sign}{8 * size}", values)
            self._enumerations[shape] = made
            self._out.enumerations.append(made)
        return self._enumerations[shape]

    def _struct(self, shape: Struct, wanted: str) -> Definition:
        if shape in self._made:
            return self._made[shape]
        tag = self._tag(shape, wanted)
        members = sorted(_members(shape, 0), key=lambda pair: memory_order(pair[1]))
        scope = Scope(self._is_reserved, [tag])
        names = scope.claim_all(name for name, _ in members)
        fields: list[Field] = []
        bits: list[Bits] = []
        for name, (_, member) in zip(names, members, strict=True):
            made_field = self._field(member.shape, f"{tag}_{name}")
            if member.width is None:
                if not shape.is_union:
                    made_field = _within(made_field, member.shape.size)
                note = "" if isinstance(member.shape, Struct | Array) else member.shape.name
                inner = made_field.type
                is_open = isinstance(inner, Definition) and inner.is_union and not inner.bits
                fields.append(
                    replace(
                        made_field,
                        name=name,
                        offset=member.offset,
                        note=_noted(member.shape, note),
                        is_anonymous=is_open and is_named(shape) and is_anonymous(member),
                    )
                )
                continue
            if not bits or fields[-1].name != bits[-1].storage:
                storage = scope.claim(f"bits_{member.offset}")
                fields.append(replace(byte_array(0), name=storage, offset=member.offset))
            held = fields[-1]
            size = max(held.size, member.offset + span(member) - held.offset)
            note = f"{held.note}, {name}" if held.note else f"bit fields: {name}"
            fields[-1] = replace(held, size=size, extents=(size,), note=note)
            shift = 8 * (member.offset - held.offset) + member.shift
            value = replace(word("u", 8) if made_field.extents else made_field, name=name)
            bits.append(Bits(value, held.name, shift, member.width))
        reach = max((each.offset + each.size + each.overhang for each in fields), default=0)
        whole = max(shape.size, reach)
        if not shape.is_union:
            fields = _padded(fields, whole, scope)
        elif reach < whole:
            fields.append(padding(0, whole, scope))
        bits = [each for each in bits if each.width <= 64]  # No word holds a wider one.
        self._made[shape] = made = Definition(tag, whole, fields, bits, shape.is_union)
        self._out.definitions.append(made)
        return made


def _is_cut_short(array: Array) -> bool:
    return array.size < (array.count or 0) * array.stride


def _within(made: Field, room: int) -> Field:
    """Under HLSL's rule and the scalar one, a member can start in an array's last padding."""
    return replace(made, size=room, overhang=made.size - room) if made.size > room else made


def _members(shape: Struct, start: int) -> Iterator[tuple[str, Member]]:
    """Those that take room. A struct's anonymous structs are dissolved into it."""
    for position, (_, member) in enumerate(parts(shape)):
        inner = member.shape
        is_open = is_named(shape) and is_anonymous(member) and not shape.is_union
        if is_open and isinstance(inner, Struct) and not inner.is_union:
            yield from _members(inner, start + member.offset)
        elif inner.size:
            offset = start + member.offset
            unnamed = f"anonymous_{offset}" if is_named(shape) else f"m{position}"
            yield member.name or unnamed, replace(member, offset=offset)


def _noted(shape: Shape, note: str) -> str:
    inner = shape
    while isinstance(inner, Array) and not inner.is_matrix:
        inner = inner.element
    if isinstance(inner, Array):
        order = "[row][column]" if inner.stride < inner.element.size else "[column][row]"
        return f"{note or shape.name}, as {order}"
    if isinstance(shape, Array) and isinstance(shape.element, Scalar) and _is_cut_short(shape):
        return f"{note or shape.name}, as [index][0]"
    is_bits = isinstance(shape, Scalar) and shape.encoding in _HELD_AS_BITS
    return f"the bits of a {note}" if is_bits else note


def _padded(fields: Iterable[Field], size: int, scope: Scope) -> list[Field]:
    padded, end = [], 0
    for made in (*fields, Field("", 0, offset=size)):
        if made.offset < end:  # An empty struct can share its byte with a neighbour.
            continue
        if made.offset > end:
            padded.append(padding(end, made.offset, scope))
        padded.append(made)
        end = made.offset + made.size
    return [made for made in padded if made.name]
