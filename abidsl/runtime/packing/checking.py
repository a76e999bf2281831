"""`Kernel.check`: the host's types against a kernel's arguments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..model.errors import Unfit
from ..model.shapes import Array, Encoding, Scalar, Shape, Struct
from .comparing import compare
from .host_types import host_shape
from .leaves import Leaf, leaves
from .lowering import MAX_BUFFER_BYTES
from .members import member_names
from .plan import PIECE_GRANULE, Place, Plan, fault, in_order
from .running import arrange
from .unsized import check_element, with_length


def check(plan: Plan, given: Sequence[object], named: Mapping[str, object]) -> list[str]:
    """Returns the arguments and members of which only the size could be compared."""
    if len(given) == 1 and not named and (len(plan.explicit) > 1 or plan.by_name):
        try:
            mirror = host_shape(given[0], plan.byte_order)
            if isinstance(mirror, Struct) and _is_mirror(plan, mirror):
                return _check_mirror(plan, mirror)
        except Unfit as error:
            raise fault(plan.kernel, error) from None
    unseen = []
    for place, host in zip(plan.explicit, arrange(plan, given, named, "type"), strict=True):
        try:
            if place.pieces is not None:
                paths = _check_argument(place, host_shape(host, plan.byte_order))
                unseen += [place.key + path for path in paths]
        except Unfit as error:
            raise fault(plan.kernel, error, place.name) from None
    return unseen


def _is_mirror(plan: Plan, host: Struct) -> bool:
    """One struct for one argument is that argument's type, unless a member has its name."""
    if len(plan.explicit) == 1:
        only = plan.explicit[0]
        inner = member_names(only.shape) if isinstance(only.shape, Struct) else []
        return only.key in member_names(host) and only.key not in inner
    return bool(plan.explicit) and not host.is_union


def _check_argument(place: Place, host: Shape) -> list[str]:
    shape = place.shape
    if place.is_unsized and isinstance(shape, Array):
        is_several = isinstance(host, Array) and host.stride == shape.stride
        return check_element(
            shape, host.element if isinstance(host, Array) and is_several else host
        )
    is_untyped = isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN
    if isinstance(shape, Scalar) and shape.encoding is Encoding.ADDRESS and place.kind != "value":
        shape = replace(shape, size=place.api_size or shape.size)  # The host holds a handle.
    elif not place.raw_sizes and host.size + -host.size % PIECE_GRANULE >= shape.size:
        shape = replace(shape, size=host.size)
    unseen = []
    if host.size <= MAX_BUFFER_BYTES and (host.size == shape.size or not is_untyped):
        unseen = compare(leaves(shape), leaves(host))
    if host.size != shape.size:
        raise Unfit(f"the host's type has {host.size} bytes, but the kernel's has {shape.size}")
    return [""] if is_untyped and shape.size else unseen


def _check_mirror(plan: Plan, host: Struct) -> list[str]:
    """One struct that stands for the whole buffer. It may leave the implicit arguments out."""
    writes, host_end = in_order(plan.places), 0
    last = max(host.members, key=lambda member: member.offset, default=None)
    if last and isinstance(last.shape, Array) and any(place.is_unsized for _, place in writes):
        # The host's last array gives the length. Two elements of an empty one show its stride.
        filled = replace(last, shape=with_length(last.shape, last.shape.count or 2))
        host_end = filled.offset + filled.shape.size
        members = tuple(filled if member is last else member for member in host.members)
        host = replace(host, size=max(host.size, host_end), members=members)

    def buffer_leaves() -> Iterator[Leaf]:
        for piece, place in writes:
            shape, path = place.shape, f".{place.key}" if plan.by_name else place.key
            is_untyped = isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN
            if place.is_split or place.extension or is_untyped:
                shape = Scalar(f"{piece.size} bytes", piece.size, Encoding.BYTES)
            elif place.is_unsized and isinstance(shape, Array):
                shape = with_length(shape, max(0, -((piece.offset - host_end) // shape.stride)))
            for leaf in leaves(shape, 8 * piece.offset, path):
                yield leaf._replace(may_be_padding=True) if place.source else leaf

    if host.size > MAX_BUFFER_BYTES:
        raise Unfit(f"the host's type has {host.size} bytes, but the buffer has {plan.size}")
    unseen = compare(buffer_leaves(), leaves(host))
    end = max((piece.offset + piece.size for piece, place in writes if not place.source), default=0)
    if host.size < end:
        raise Unfit(f"the host's type has {host.size} bytes, but the arguments end at {end}")
    return [path.lstrip(".") for path in unseen]
