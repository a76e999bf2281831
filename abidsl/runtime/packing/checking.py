"""The host's types against a kernel's arguments, scalar by scalar."""

from collections.abc import Iterator, Sequence

from ..model.arguments import Kind
from ..model.data_layout import DataLayout, round_up
from ..model.layout import Layout
from ..model.types import Array, Float, Integer, Pointer, Struct, Type, Vector, i8
from .encoding import Unfit
from .host_types import HostType, Leaf, Nature, host_type
from .packing import check_count
from .slots import MAX_BUFFER_BYTES, PIECE_GRANULE, Buffer, Place, buffer_of, fault, in_order


def check(kernel: Layout, given: Sequence[object]) -> None:
    buffer, layout = buffer_of(kernel), kernel.data_layout
    if len(given) == 1 < len(buffer.explicit):
        try:
            if (mirror := host_type(given[0])).is_struct:
                _check_mirror(layout, buffer, mirror)
                return
        except Unfit as error:
            raise fault(kernel, str(error)) from None
    check_count(kernel, len(given), "type")
    for place, type in zip(buffer.explicit, given, strict=True):
        try:
            if place.pieces or place.argument.offset is not None:
                _check_argument(layout, place, host_type(type))
        except Unfit as error:
            raise fault(kernel, str(error), place.argument) from None


def _check_argument(layout: DataLayout, place: Place, host: HostType) -> None:
    size = layout.size(place.type) if place.type else place.api_size
    if not place.type and place.is_open_ended:
        size = size if round_up(host.size, PIECE_GRANULE) < size else host.size
    if host.size <= MAX_BUFFER_BYTES and (place.type or host.size == size):
        _compare(layout, _place_leaves(layout, place, "", 0, size), host.leaves)
    if host.size != size:
        raise Unfit(f"the host's type has {host.size} bytes, but the kernel's has {size}")


def _check_mirror(layout: DataLayout, buffer: Buffer, host: HostType) -> None:
    """One struct that stands for the whole buffer. It may leave the implicit arguments out."""
    pieces = in_order((*buffer.explicit, *buffer.implicit))

    def leaves() -> Iterator[Leaf]:
        for piece, place in pieces:
            if place.argument.pieces or place.extension:
                yield Leaf(place.key, piece.offset, piece.size, Nature.BYTES, "bytes")
            else:
                for leaf in _place_leaves(layout, place, place.key, piece.offset, piece.size):
                    yield leaf._replace(optional=True) if place.source else leaf

    if host.size > MAX_BUFFER_BYTES:
        raise Unfit(f"the host's type has {host.size} bytes, but the buffer has {buffer.size}")
    _compare(layout, leaves(), host.leaves)
    end = max((p.offset + p.size for p, place in pieces if not place.source), default=0)
    if host.size < end:
        raise Unfit(f"the host's type has {host.size} bytes, but the arguments end at {end}")


def _place_leaves(
    layout: DataLayout, place: Place, path: str, offset: int, size: int
) -> Iterator[Leaf]:
    if place.type:
        yield from _leaves(layout, place.type, path, offset)
    elif place.argument.kind in (Kind.VALUE, Kind.UNKNOWN, Kind.IMPLICIT):
        yield Leaf(path, offset, size, Nature.BYTES, "bytes", optional=not size)
    else:
        yield Leaf(path, offset, size, Nature.POINTER, f"a {place.argument.kind} of {size} bytes")


def _leaves(layout: DataLayout, type: Type, path: str, offset: int) -> Iterator[Leaf]:
    size = layout.size(type)
    if isinstance(type, Struct):
        for index, (member, at) in enumerate(zip(type.members, layout.offsets(type), strict=True)):
            yield from _leaves(layout, member, f"{path}[{index}]", offset + at)
    elif isinstance(type, Array):
        stride = layout.size(type.element)
        for index in range(type.count if size else 0):
            for leaf in _leaves(layout, type.element, f"{path}[{index}]", offset + index * stride):
                # clang spells a struct's padding as an array of bytes.
                yield leaf._replace(optional=True) if type.element == i8 else leaf
    elif isinstance(type, Vector) and layout.bits(type.element) in (8, 16, 32, 64):
        stride = layout.store_size(type.element)
        for index in range(size // stride):
            for leaf in _leaves(layout, type.element, f"{path}[{index}]", offset + index * stride):
                yield leaf._replace(optional=index >= type.count)  # A 3-vector's fourth lane.
    else:
        nature = {Integer: Nature.INTEGER, Pointer: Nature.POINTER, Float: Nature.FLOAT}.get(
            type.__class__, Nature.BYTES
        )
        # Neither library has a scalar wider than 8 bytes that a kernel would read.
        yield Leaf(path, offset, size, nature if size <= 8 else Nature.BYTES, str(type))


def _compare(layout: DataLayout, kernel: Iterator[Leaf], host: Iterator[Leaf]) -> None:
    ours, theirs = next(kernel, None), next(host, None)
    while ours or theirs:
        if ours and theirs and _is_same(ours, theirs):
            if theirs.byte_order != layout.byte_order and theirs.size > 1:
                raise Unfit(f"{_name(theirs, 'host')} is {theirs.byte_order}-endian")
            ours, theirs = next(kernel, None), next(host, None)
        elif ours and theirs and _covers(theirs, ours):
            while ours and _covers(theirs, ours):
                ours = next(kernel, None)
            theirs = next(host, None)
        elif ours and theirs and _covers(ours, theirs):
            while theirs and _covers(ours, theirs):
                theirs = next(host, None)
            ours = next(kernel, None)
        elif ours and _is_padding(ours, theirs):
            ours = next(kernel, None)
        elif theirs and _is_padding(theirs, ours):
            theirs = next(host, None)
        else:
            raise Unfit(_difference(ours, theirs))


def _is_same(ours: Leaf, theirs: Leaf) -> bool:
    if (ours.offset, ours.size) != (theirs.offset, theirs.size) or theirs.nature is Nature.BYTES:
        return False
    if ours.name in ("half", "bfloat") and theirs.nature is Nature.INTEGER:
        return True  # ctypes has neither, and NumPy lacks bfloat, so their bits stand in.
    floats = (ours.nature is Nature.FLOAT, theirs.nature is Nature.FLOAT)
    return ours.nature is not Nature.BYTES and ours.name != "bfloat" and floats[0] == floats[1]


def _covers(outer: Leaf, inner: Leaf) -> bool:
    within = outer.offset <= inner.offset <= outer.offset + outer.size - inner.size
    return outer.nature is Nature.BYTES and within


def _is_padding(leaf: Leaf, other: Leaf | None) -> bool:
    if not leaf.optional or other is None:
        return leaf.optional
    return leaf.offset + leaf.size <= other.offset + other.size * other.optional


def _name(leaf: Leaf, side: str) -> str:
    return f"the {side}'s field {leaf.path.lstrip('.')}" if leaf.path else f"the {side}'s type"


def _difference(ours: Leaf | None, theirs: Leaf | None) -> str:
    def placed(leaf: Leaf, side: str) -> str:
        return f"{_name(leaf, side)} is {leaf.name} at {leaf.offset}+{leaf.size}"

    if ours and theirs:
        return f"{placed(theirs, 'host')}, but {placed(ours, 'kernel')}"
    if theirs:
        return f"{placed(theirs, 'host')}, but the kernel has no more fields"
    assert ours
    return f"{placed(ours, 'kernel')}, but the host has no more fields"
