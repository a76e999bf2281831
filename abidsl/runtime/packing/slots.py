"""What a layout implies for its launches."""

from ..model.arguments import Argument, Kind
from ..model.layout import Layout
from ..model.locations import Binding

_LARGEST_ALIGN = 128
"""That of OpenCL's `long16`."""


def takes_block(argument: Argument) -> bool:
    """A binary that gives no kinds may still give a local block's alignment."""
    is_local = argument.kind is Kind.UNKNOWN and argument.pointee_align is not None
    return is_local or argument.kind is Kind.LOCAL_BUFFER


def block_align(argument: Argument) -> int:
    """Of the memory that it points to. Where the file leaves it open, it is large enough."""
    if argument.pointee_align is None:
        return _LARGEST_ALIGN
    # A binary without kinds records 1 for a pointer whose alignment was left to its default of 4.
    least = 4 if argument.kind is Kind.UNKNOWN else 1
    return max(argument.pointee_align, least)


def is_bound_apart(argument: Argument) -> bool:
    """Whether the host supplies it outside any call, as it does a descriptor."""
    at = argument.location
    return isinstance(at, Binding) and (at.number is not None or bool(argument.size))


def local_start(kernel: Layout) -> int:
    """The offset from which a launch's local blocks are placed."""
    first = kernel.first_local_offset
    return (kernel.static_local_size or 0) if first is None else first


def has_guessed_arguments(kernel: Layout) -> bool:
    return kernel.assumed_version and any(argument.index is None for argument in kernel.arguments)
