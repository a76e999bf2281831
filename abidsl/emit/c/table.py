"""`abidsl bind --table`: each kernel's pack plan as rows of data, which one C function runs."""

from collections.abc import Sequence
from typing import NamedTuple

from ...runtime import Kernel, Source
from ...runtime.model.launch import FORMULAS, GroupLimits
from ...runtime.model.shapes import Scalar
from ...runtime.packing.encoding import encode
from ...runtime.packing.lowering import lower
from ...runtime.packing.members import stored_size
from ...runtime.packing.plan import Place, Plan, fault
from ...runtime.packing.running import lacks_static_size, static_local_size
from ...runtime.packing.slots import is_bound_apart
from ..bound import Subject
from ..bound_names import symbol_bytes
from ..cpp.literals import string
from ..scope import Scope
from .computations import Computations

SOURCES = (
    *("value", "local_block", "block_size", "supplied", "constant", "computed"),
    *("dynamic_local_size", "local_blocks_size", "dimensions"),
)
"""With the launch's formulas, these are the header's `enum abidsl_source`."""


class Row(NamedTuple):
    """A `struct abidsl_argument`."""

    name: str
    source: str
    size: int
    number: int
    """The lane, the constant, the block's alignment or the value's divisor, by its source."""
    signed_bits: int = 0
    least_size: int = 0
    function: str | None = None
    call: str = ""


class Entry(NamedTuple):
    name: str
    plan: Plan
    align: int
    group: GroupLimits
    required_group: Sequence[int]
    cluster: Sequence[int]
    arguments: str
    rows: Sequence[Row]
    writes: str
    pieces: Sequence[tuple[int, int, int, int]]
    """The argument's row, then the offset, the size and the offset in the value."""


class Table(NamedTuple):
    kernels: str
    length: str
    find: str
    entries: Sequence[Entry]
    sources: Sequence[str] = (*SOURCES, *FORMULAS)


def table(name: str, subjects: Sequence[Subject], file: Scope, computations: Computations) -> Table:
    own = [file.claim(f"{name}_{part}") for part in ("kernels", "kernel_count", "find")]
    kernels = [(subject.kernel, subject) for subject in subjects if subject.kernel]
    kernels.sort(key=lambda pair: symbol_bytes(pair[0].name))
    return Table(
        own[0], own[1], own[2], [_entry(name, *pair, file, computations) for pair in kernels]
    )


def _entry(
    table: str, kernel: Kernel, bound: Subject, file: Scope, computations: Computations
) -> Entry:
    if kernel.stage or any(is_bound_apart(argument) for argument in kernel.arguments):
        raise fault(kernel.name, "a table cannot hold it, since it has blocks or descriptors")
    plan = lower(kernel)
    if any(lacks_static_size(plan, place) for place in plan.explicit):
        static_local_size(plan)  # It words the refusal.
    pieces = [
        (row, piece.offset, piece.size, piece.source_offset)
        for row, place in enumerate(plan.places)
        for piece in place.pieces or ()
    ]
    return Entry(
        string(kernel.name),
        plan,
        bound.buffers[0].align or 1,
        plan.group or GroupLimits(),
        bound.buffers[0].required_group or (0, 0, 0),
        bound.buffers[0].cluster or (0, 0, 0),
        file.claim(f"{table}_{bound.stem}_arguments"),
        [_row(place, plan, f"{table}_{bound.stem}", file, computations) for place in plan.places],
        file.claim(f"{table}_{bound.stem}_writes"),
        pieces,
    )


def _row(place: Place, plan: Plan, stem: str, file: Scope, computations: Computations) -> Row:
    name, shape = string(place.name), place.shape
    if place.block_align:
        source = "block_size" if place.holds_size else "local_block"
        return Row(name, source, place.size, place.block_align, least_size=place.least_block_size)
    if place.formula:
        function = file.claim(f"{stem}_compute_{place.name}")
        call = computations.call(stem, place, "value")
        return Row(name, Source.COMPUTED, place.size, 0, function=function, call=call)
    if place.source is Source.CONSTANT:
        bits = int.from_bytes(encode(shape, place.constant, "little"), "little")
        return Row(name, place.source, place.size, bits)
    if place.source not in (None, Source.SUPPLIED):
        return Row(name, str(place.source), place.size, place.lane)
    if place.extension and plan.byte_order == "big":
        raise fault(plan.kernel, "a table cannot widen a big-endian integer", place.name)
    size = stored_size(shape) if isinstance(shape, Scalar) else shape.size
    size = size if place.pieces else 0
    bits = shape.width if isinstance(shape, Scalar) and place.extension == "sign" else 0
    divisor = shape.multiple_of if isinstance(shape, Scalar) and size else None
    return Row(name, place.source or "value", size, divisor or 0, bits)
