"""A shape as the flat list of the scalars inside it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..model.errors import Error
from ..model.shapes import Array, Encoding, Scalar, Shape, Struct, Vector

MAX_LEAVES = 1 << 18

FLOATS = (Encoding.HALF, Encoding.BFLOAT, Encoding.FLOAT, Encoding.DOUBLE, Encoding.FP128)
INTEGERS = (Encoding.SIGNED, Encoding.UNSIGNED, Encoding.SIGNLESS)
OPAQUE = (Encoding.BYTES, Encoding.UNKNOWN)


class Leaf(NamedTuple):
    path: str
    """As in `.shape.dims[1]`. A member without a name goes by its position."""
    start: int
    width: int
    """Both are bits. Only a bit field or a lane is narrower than its scalar's size."""
    scalar: Scalar
    in_union: bool = False
    is_bit_field: bool = False

    @property
    def end(self) -> int:
        return self.start + self.width

    @property
    def is_plain(self) -> bool:
        """Whether it is one number or address, which has its bytes to itself."""
        is_whole = self.width == 8 * self.scalar.size and not self.is_bit_field
        return is_whole and not self.in_union and self.scalar.encoding not in OPAQUE


def leaves(shape: Shape, start: int = 0, path: str = "", in_union: bool = False) -> Iterator[Leaf]:
    """In the order of declaration, which Rust does not keep in memory."""
    if not shape.size:
        return
    if isinstance(shape, Struct):
        in_union |= shape.is_union
        for position, member in enumerate(shape.members):
            at, inner = start + 8 * member.offset + member.shift, member.shape
            place = path if is_anonymous(shape, position) else f"{path}.{member.name or position}"
            if member.width and isinstance(inner, Scalar):
                yield Leaf(place, at, member.width, inner, in_union, True)
            else:
                yield from leaves(inner, at, place, in_union)
    elif isinstance(shape, Array | Vector):
        step = 8 * shape.stride if isinstance(shape, Array) else shape.element.width
        for index in range(shape.count or 0):
            at, place = start + index * step, f"{path}[{index}]"
            if isinstance(shape, Vector):
                yield Leaf(place, at, step, shape.element, in_union)
            else:
                yield from leaves(shape.element, at, place, in_union)
    else:
        yield Leaf(path, start, 8 * shape.size, shape, in_union)


def by_offset(shape: Shape) -> list[Leaf]:
    found = list(islice(leaves(shape), MAX_LEAVES + 1))
    if len(found) > MAX_LEAVES:
        raise Error(f"it holds more scalars than the limit of {MAX_LEAVES}")
    return sorted(found, key=lambda leaf: leaf.start)


def is_anonymous(struct: Struct, position: int) -> bool:
    """Whether a member is a struct or a union whose members count as those of its holder."""
    member = struct.members[position]
    return member.name is None and _has_names(member.shape)


def _has_names(shape: Shape) -> bool:
    return isinstance(shape, Struct) and any(m.name or _has_names(m.shape) for m in shape.members)
