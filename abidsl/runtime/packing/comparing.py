"""A host's shape against a kernel's, scalar by scalar."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..model.errors import Unfit
from ..model.shapes import Array, Encoding, Scalar, Shape, Struct, Vector
from .floats import FORMATS
from .host_types import EXTENDED, field_name
from .members import is_bit_vector, parts, span

_OPAQUE = (Encoding.BYTES, Encoding.UNKNOWN)


class Leaf(NamedTuple):
    path: str
    offset: int
    shape: Scalar
    optional: bool = False
    """Whether it may stand for padding, and so be absent on the other side."""
    is_transposed: bool = False
    """In a row-major matrix, whose two indices a host's array has the other way round."""

    @property
    def end(self) -> int:
        return self.offset + self.shape.size


def leaves(shape: Shape, path: str = "", offset: int = 0) -> Iterator[Leaf]:
    """By offset. A union, or a run of bit fields, is one leaf whose inside is not compared."""
    if not shape.size:
        return
    if isinstance(shape, Scalar):
        yield Leaf(path, offset, shape, optional=shape.name.startswith(("void", "bytes")))
    elif is_bit_vector(shape) or (isinstance(shape, Struct) and shape.is_union):
        name = "a union" if isinstance(shape, Struct) else shape.name
        yield Leaf(path, offset, Scalar(name, shape.size, Encoding.BYTES))
    elif isinstance(shape, Struct):
        yield from _struct_leaves(shape, path, offset)
    elif isinstance(shape, Vector):
        for lane in range(shape.size // shape.element.size):  # A 3-vector has room for a fourth.
            at = offset + lane * shape.element.size
            yield Leaf(f"{path}[{lane}]", at, shape.element, lane >= shape.count)
    elif isinstance(shape.element, Array) and shape.stride < shape.element.size:
        yield from _row_major_leaves(shape, shape.element, path, offset)
    else:
        yield from _array_leaves(shape, path, offset)


def _row_major_leaves(matrix: Array, column: Array, path: str, offset: int) -> Iterator[Leaf]:
    lane = column.element
    assert isinstance(lane, Scalar)
    for at in range(0, matrix.size - lane.size + 1, lane.size):
        row, index = at // column.stride, at % column.stride // lane.size
        is_spare = index >= (matrix.count or 0)
        yield Leaf(f"{path}[{index}][{row}]", offset + at, lane, is_spare, is_transposed=True)


def _array_leaves(shape: Array, path: str, offset: int) -> Iterator[Leaf]:
    for step, element in parts(shape):
        inner = element.shape
        if isinstance(inner, Vector):  # A host fills the stride with spare lanes.
            inner = replace(inner, size=min(shape.stride, shape.size - element.offset))
        for leaf in leaves(inner, path + step, offset + element.offset):
            # clang and people spell a struct's padding as an array of bytes.
            yield leaf._replace(optional=True) if shape.stride == 1 else leaf


def _struct_leaves(shape: Struct, path: str, offset: int) -> Iterator[Leaf]:
    members = sorted(parts(shape), key=lambda part: part[1].offset)
    end = 0
    for position, (step, member) in enumerate(members):
        if member.width is None:
            yield from leaves(member.shape, path + step, offset + member.offset)
            end = member.offset + member.shape.size
        elif member.offset + span(member) > end:
            # IR has an integer in their place, which can be as wide as their declared type.
            unit = member.shape.size
            limit = next((m.offset for _, m in members[position:] if m.width is None), shape.size)
            start = max(member.offset // unit * unit, end)
            end = min(-(-(member.offset + span(member)) // unit) * unit, limit)
            yield Leaf(path + step, offset + start, Scalar("bits", end - start, Encoding.BYTES))


def compare(kernel: Iterable[Leaf], host: Iterator[Leaf]) -> list[str]:
    """Raises Unfit at the first difference. Returns the paths where only sizes were compared."""
    expected = list(kernel)
    by_name = {leaf.path: leaf for leaf in expected if "." in leaf.path and not leaf.is_transposed}
    remaining = iter(expected)
    unseen = []
    ours, theirs = next(remaining, None), next(host, None)
    while ours or theirs:
        if ours and theirs and _is_same(ours, theirs):
            if by_name.get(theirs.path, ours) is not ours:
                raise Unfit(_difference(by_name[theirs.path], theirs))
            ours, theirs = next(remaining, None), next(host, None)
        elif ours and theirs and _covers(theirs, ours) and theirs.shape.name != EXTENDED:
            unseen += [ours.path] * (not ours.optional)
            while ours and _covers(theirs, ours):
                ours = next(remaining, None)
            theirs = next(host, None)
        elif ours and theirs and _covers(ours, theirs):
            unseen.append(ours.path)
            while theirs and _covers(ours, theirs):
                theirs = next(host, None)
            ours = next(remaining, None)
        elif ours and theirs and ours.shape.size > 8 and theirs.shape.encoding not in _OPAQUE:
            # Neither library has so wide a scalar, so narrower ones stand in.
            if ours.shape.encoding in _OPAQUE or ours.offset != theirs.offset:
                raise Unfit(_difference(ours, theirs))
            ours = ours._replace(shape=replace(ours.shape, encoding=Encoding.BYTES))
        elif ours and _is_padding(ours, theirs):
            ours = next(remaining, None)
        elif theirs and _is_padding(theirs, ours):
            theirs = next(host, None)
        else:
            raise Unfit(_difference(ours, theirs))
    return unseen


def _is_same(ours: Leaf, theirs: Leaf) -> bool:
    kernel, host = ours.shape.encoding, theirs.shape.encoding
    if (ours.offset, ours.end) != (theirs.offset, theirs.end) or {kernel, host} & {*_OPAQUE}:
        return False
    if host in FORMATS:
        return host is kernel
    if kernel in FORMATS:
        return kernel in (Encoding.HALF, Encoding.BFLOAT)  # ctypes has neither; its bits stand in.
    has_sign = ours.shape.size > 1 and not ours.shape.enumerators
    return not has_sign or {kernel, host} != {Encoding.SIGNED, Encoding.UNSIGNED}


def _covers(outer: Leaf, inner: Leaf) -> bool:
    return (
        outer.shape.encoding in _OPAQUE and outer.offset <= inner.offset and inner.end <= outer.end
    )


def _is_padding(leaf: Leaf, other: Leaf | None) -> bool:
    if not leaf.optional or other is None:
        return leaf.optional
    return leaf.end <= (other.end if other.optional else other.offset)


def _difference(ours: Leaf | None, theirs: Leaf | None) -> str:
    def placed(leaf: Leaf, side: str) -> str:
        where = f"{leaf.offset}+{leaf.shape.size}"
        return f"{field_name(side, leaf.path)} is {leaf.shape.name} at {where}"

    if ours and theirs:
        return f"{placed(theirs, 'host')}, but {placed(ours, 'kernel')}"
    if theirs:
        return f"{placed(theirs, 'host')}, but the kernel has no more fields"
    assert ours
    return f"{placed(ours, 'kernel')}, but the host has no more fields"
