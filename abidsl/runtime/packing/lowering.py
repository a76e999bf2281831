"""From a kernel's layout to its pack plan. A buffer that cannot be filled is refused here."""

from collections.abc import Iterable
from dataclasses import replace

from ..model.arguments import Argument, Extension, Kind
from ..model.launch import GroupLimits
from ..model.layout import Layout
from ..model.locations import InBuffer, Piece
from ..model.shapes import Encoding, Scalar, Shape, Struct
from ..model.sources import Source
from .blocks import as_packed
from .plan import Place, Plan, fault, in_order
from .slots import block_align, has_guessed_arguments, is_bound_apart, local_start, takes_block
from .supplied import lane_groups
from .type_shapes import shape_of

MAX_BUFFER_BYTES = 1 << 20
MAX_VALUES = 1 << 20
"""Of one kernel: every argument, member, element and lane."""

_INTEGERS = (Encoding.SIGNED, Encoding.UNSIGNED, Encoding.SIGNLESS, Encoding.BOOL)
_TOO_LARGE = f"is larger than the limit of {MAX_BUFFER_BYTES >> 20} MiB"


def lower(kernel: Layout) -> Plan:
    kernel = as_packed(kernel)
    name, size = kernel.name, kernel.size
    if kernel.is_indirect:
        raise fault(name, "it takes a pointer to each argument, not a buffer; use pack_pointers")
    if size is None:
        remedy = "load the compiled binary, or state the facts that the target asks for"
        raise fault(name, f"its offsets are left to whoever compiles it; {remedy}")
    if size > MAX_BUFFER_BYTES:
        raise fault(name, f"its buffer {_TOO_LARGE}")
    passed = [argument for argument in kernel.explicit if not is_bound_apart(argument)]
    others = [*kernel.header, *(a for a in kernel.arguments if a.index is None)]
    keys = _unique(argument.name for argument in (*passed, *others))
    places = [_place(kernel, *pair) for pair in zip(keys, (*passed, *others), strict=True)]
    counted: dict[int, int] = {}
    if sum(_count_values(p.shape, counted) for p in places if p.pieces is not None) > MAX_VALUES:
        raise fault(name, f"its arguments hold more than the limit of {MAX_VALUES} values")

    def inside(place: Place) -> bool:
        return all(0 <= piece.offset <= size - piece.size for piece in place.pieces or ())

    explicit = tuple(places[: len(passed)])
    implicit = tuple(place for place in places[len(passed) :] if place.pieces and inside(place))
    for place in explicit:
        if not inside(place):
            raise fault(name, f"it lies outside the buffer's {size} bytes", place.name)
    end, before = 0, ""
    for piece, place in in_order((*explicit, *implicit)):
        if piece.offset < end:
            raise fault(name, f"it overlaps '{before}'", place.name)
        end, before = piece.offset + piece.size, place.name
    return Plan(
        name,
        size,
        kernel.data_layout.byte_order,
        explicit,
        implicit,
        kernel.static_local_size,
        local_start(kernel),
        None if kernel.group == GroupLimits() else kernel.group,
        lane_groups((a.name, a.lane) for a in others if a.source in (Source.SUPPLIED, None)),
        kernel.is_typed,
    )


def require_known_version(kernel: Layout) -> None:
    """A buffer of an assumed version can be read, but must not be written."""
    if has_guessed_arguments(kernel):
        problem = "its implicit arguments depend on a version that the input does not state"
        raise fault(kernel.name, f"{problem}; name the target")
    if kernel.assumed_cpu:
        problem = "its offsets depend on the processor that a driver compiles it for"
        raise fault(kernel.name, f"{problem}; name the cpu, or use pack_pointers")


def _place(kernel: Layout, key: str, argument: Argument) -> Place:
    layout, location = kernel.data_layout, argument.location
    if not isinstance(location, InBuffer) and argument.size != 0 and not argument.bound:
        problem = "its offset is left to whoever compiles the kernel"
        raise fault(kernel.name, problem, argument.name)
    shape = shape_of(argument, layout)
    encoding = shape.encoding if isinstance(shape, Scalar) else None
    pieces, size = _pieces(kernel, argument, shape)
    if pieces and max(size, shape.size) > MAX_BUFFER_BYTES:
        raise fault(kernel.name, f"it {_TOO_LARGE}", argument.name)

    raw_sizes = {shape.size} if argument.pieces else {shape.size, size}
    if encoding is not Encoding.ADDRESS and argument.api_size:
        raw_sizes.add(argument.api_size)
    elif encoding is Encoding.UNKNOWN and argument.pieces:
        raw_sizes = set()
    extension = None
    is_narrow = isinstance(shape, Scalar) and encoding in _INTEGERS and shape.width < 8 * size
    if isinstance(shape, Scalar) and is_narrow and argument.extension:
        is_flag = shape.width == 1 or encoding is Encoding.BOOL
        extension = Extension.ZERO.value if is_flag else argument.extension.value
    is_pointer_sized = 8 * size == layout.pointer(0).bits and not argument.pieces
    return Place(
        argument.name,
        key,
        Kind(argument.kind).value,
        shape,
        size,
        pieces,
        tuple(sorted(raw_sizes)),
        argument.api_size,
        extension,
        encoding is Encoding.UNKNOWN and is_pointer_sized,
        block_align(argument) if takes_block(argument) else None,
        (argument.source or Source.SUPPLIED) if argument.index is None else None,
        argument.lane,
        argument.constant,
        argument.formula,
        argument.source is Source.BLOCK_SIZE,
        argument.pointee_size or 0,
    )


def _pieces(
    kernel: Layout, argument: Argument, shape: Shape
) -> tuple[tuple[Piece, ...] | None, int]:
    """Its writes, and the size of the value that they are cut from."""
    location, size = argument.location, argument.size
    if not isinstance(location, InBuffer):
        return None, 0
    if location.pieces:
        pieces = tuple(piece for piece in location.pieces if piece.size)
        pieces = _joined(pieces) if argument.is_flattened else pieces
        return pieces, max([shape.size, *(piece.source_offset + piece.size for piece in pieces)])
    if location.offset is None or size is None:
        raise fault(kernel.name, "its size is left to whoever compiles the kernel", argument.name)
    is_unsized = getattr(shape, "count", 0) is None
    return (Piece(location.offset, size, 0),) if size or is_unsized else (), size


def _joined(pieces: Iterable[Piece]) -> tuple[Piece, ...]:
    """Neighbours in both the value and the buffer become one."""
    joined: list[Piece] = []
    for piece in pieces:
        if joined and _follows(piece, joined[-1]):
            joined[-1] = replace(joined[-1], size=joined[-1].size + piece.size)
        else:
            joined.append(piece)
    return tuple(joined)


def _follows(piece: Piece, last: Piece) -> bool:
    return piece.offset - last.offset == last.size == piece.source_offset - last.source_offset


def _unique(names: Iterable[str]) -> list[str]:
    uses: dict[str, int] = {}
    keys = []
    for name in names:
        key = name
        while key in uses:
            uses[name] += 1
            key = f"{name}#{uses[name]}"
        uses[key] = 1
        keys.append(key)
    return keys


def _count_values(shape: Shape, counted: dict[int, int]) -> int:
    """Shapes are known by identity, since comparing two equal ones visits every member."""
    if isinstance(shape, Scalar):
        return 1
    if not isinstance(shape, Struct):
        return 1 + (shape.count or 0) * _count_values(shape.element, counted)
    if id(shape) not in counted:
        counted[id(shape)] = 1 + sum(_count_values(m.shape, counted) for m in shape.members)
    return counted[id(shape)]
