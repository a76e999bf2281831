"""`abidsl bind --table`: each kernel's pack plan as rows of data, which one C function runs."""

from collections.abc import Sequence
from typing import NamedTuple

from ...runtime import Source
from ...runtime.model.launch import FORMULAS, GroupLimits
from ...runtime.model.shapes import Scalar
from ...runtime.packing.encoding import encode
from ...runtime.packing.lowering import lower
from ...runtime.packing.members import stored_size
from ...runtime.packing.plan import Place, Plan, fault
from ...runtime.packing.running import static_local_size
from ..bound import BoundKernel, symbol_bytes
from ..cpp.literals import string
from ..scope import Scope

SOURCES = ("value", "local_block", "supplied", "constant", "dynamic_local_size", "dimensions")
"""With the launch's formulas, these are the header's `enum abidsl_source`."""


class Row(NamedTuple):
    """A `struct abidsl_argument`."""

    name: str
    source: str
    size: int
    number: int
    """The lane, the constant or the block's alignment, by its source."""
    signed_bits: int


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


def table(name: str, kernels: Sequence[BoundKernel], file: Scope) -> Table:
    own = [file.claim(f"{name}_{part}") for part in ("kernels", "kernel_count", "find")]
    ordered = sorted(kernels, key=lambda bound: symbol_bytes(bound.kernel.name))
    return Table(own[0], own[1], own[2], [_entry(name, bound, file) for bound in ordered])


def _entry(table: str, bound: BoundKernel, file: Scope) -> Entry:
    kernel = bound.kernel
    if bound.numbers or any(buffer.block for buffer in bound.buffers):
        raise fault(kernel.name, "a table cannot hold it, since it has blocks or descriptors")
    plan = lower(kernel)
    if any(place.block_align for place in plan.explicit):
        static_local_size(plan)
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
        [_row(place, plan) for place in plan.places],
        file.claim(f"{table}_{bound.stem}_writes"),
        pieces,
    )


def _row(place: Place, plan: Plan) -> Row:
    name, shape = string(place.name), place.shape
    if place.block_align:
        return Row(name, "local_block", place.size, place.block_align, 0)
    if place.source is Source.CONSTANT:
        bits = int.from_bytes(encode(shape, place.constant, "little"), "little")
        return Row(name, place.source, place.size, bits, 0)
    if place.source not in (None, Source.SUPPLIED):
        return Row(name, str(place.source), place.size, place.lane, 0)
    if place.extension and plan.byte_order == "big":
        raise fault(plan.kernel, "a table cannot widen a big-endian integer", place.name)
    size = stored_size(shape) if isinstance(shape, Scalar) else shape.size
    size = size if place.pieces else 0
    bits = shape.width if isinstance(shape, Scalar) and place.extension == "sign" else 0
    return Row(name, place.source or "value", size, 0, bits)
