"""A shape as the flat list of the scalars inside it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..model.errors import Error
from ..model.shapes import Encoding, Scalar, Shape, Struct, Vector
from .members import parts

MAX_LEAVES = 1 << 18

INTEGERS = (Encoding.SIGNED, Encoding.UNSIGNED, Encoding.SIGNLESS)
OPAQUE = (Encoding.BYTES, Encoding.UNKNOWN)


class Leaf(NamedTuple):
    path: str
    """As in `.shape.dims[1]`. A member of a struct from IR goes by its position, as in `[0]`."""
    start: int
    width: int
    """Both are bits. Only a bit field or a lane is narrower than its scalar's size."""
    scalar: Scalar
    in_union: bool = False
    is_bit_field: bool = False
    is_lane: bool = False
    """Of a vector or a matrix."""
    may_be_padding: bool = False
    """It is in an array of bytes, which is how clang and people spell padding."""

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
    if isinstance(shape, Scalar):
        yield Leaf(path, start, 8 * shape.size, shape, in_union)
    elif isinstance(shape, Vector):
        lane, width = shape.element, shape.element.width
        for n in range(shape.count):
            yield Leaf(f"{path}[{n}]", start + n * width, width, lane, in_union, is_lane=True)
    elif isinstance(shape, Struct):
        in_union |= shape.is_union
        for step, member in parts(shape):
            at = start + 8 * member.offset + member.shift
            if member.width and isinstance(member.shape, Scalar):
                yield Leaf(path + step, at, member.width, member.shape, in_union, is_bit_field=True)
            else:
                yield from leaves(member.shape, at, path + step, in_union)
    else:
        for n in range(shape.count or 0):
            at = start + 8 * n * shape.stride
            for leaf in leaves(shape.element, at, f"{path}[{n}]", in_union):
                if shape.is_matrix:
                    yield leaf._replace(is_lane=True)
                else:
                    yield leaf._replace(may_be_padding=True) if shape.stride == 1 else leaf


def by_offset(shape: Shape) -> list[Leaf]:
    found = list(islice(leaves(shape), MAX_LEAVES + 1))
    if len(found) > MAX_LEAVES:
        raise Error(f"it holds more scalars than the limit of {MAX_LEAVES}")
    return sorted(found, key=lambda leaf: leaf.start)
