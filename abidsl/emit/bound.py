"""What `abidsl bind` prints, in any language."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..lower.formulas import facts_of
from ..runtime import Kernel, Source
from ..runtime.model.data_layout import DataLayout
from ..runtime.model.formulas import launch_fact
from ..runtime.model.layout import Layout
from ..runtime.model.shapes import Encoding, Scalar, Shape
from ..runtime.packing.plan import Place, Plan

_LONGEST_NOTE = 60
LOCAL_SIZES = (Source.DYNAMIC_LOCAL_SIZE, Source.LOCAL_BLOCKS_SIZE)


@dataclass(frozen=True)
class Bound:
    """A kernel's argument buffer, or one of its blocks."""

    stem: str
    """An identifier that nothing else in the file has."""
    title: str
    layout: Layout
    plan: Plan
    block: str | None = None
    """The argument's name, for a block."""

    @property
    def align(self) -> int | None:
        return self.layout.buffer_align or self.layout.align

    @property
    def cluster(self) -> tuple[int, ...] | None:
        """What must divide the number of groups, in each of the three dimensions."""
        group = self.plan.group
        if not group or not group.cluster or group.grid_counts_clusters:
            return None
        return (*group.cluster, 1, 1)[:3]

    @property
    def required_group(self) -> tuple[int, ...] | None:
        group = self.plan.group
        return (*group.required, 1, 1)[:3] if group and group.required else None

    @property
    def constrains_launch(self) -> bool:
        """Whether the kernel runs only with groups or clusters of one shape."""
        return bool(self.cluster or self.required_group)

    @property
    def from_launch(self) -> list[Place]:
        """The constants, and what is computed from the launch's sizes."""
        others = (Source.SUPPLIED, *LOCAL_SIZES)
        return [place for place in self.plan.implicit if place.source not in others]

    @property
    def takes_launch(self) -> bool:
        return bool(self.from_launch) or self.constrains_launch

    @property
    def launch_reads_dynamic_size(self) -> bool:
        return any(Source.DYNAMIC_LOCAL_SIZE in place.sources for place in self.from_launch)

    @property
    def local_blocks(self) -> list[Place]:
        return [place for place in self.plan.explicit if place.block_align]

    @property
    def local_sizes(self) -> list[Place]:
        return [place for place in self.plan.implicit if place.source in LOCAL_SIZES]

    @property
    def multiples(self) -> list[tuple[Place, int]]:
        """The arguments that the compiler assumed to be divisible, each with its divisor."""
        return [
            (place, place.shape.multiple_of)
            for place in self.plan.places
            if isinstance(place.shape, Scalar) and place.shape.multiple_of and place.pieces
        ]

    def fed_by(self, source: Source) -> list[Place]:
        return [place for place in self.plan.implicit if place.source is source]


class Value(NamedTuple):
    """A type that the host fills outside any buffer."""

    stem: str
    name: str
    """Of the variable, the argument or the type."""
    title: str
    shape: Shape
    data_layout: DataLayout
    is_pointee: bool = False
    """Whether it is known by its type's name alone. The others are variables and arguments."""


class Number(NamedTuple):
    """What a host needs to bind an argument that is outside any buffer."""

    stem: str
    argument: str
    """Empty if it is about the kernel itself."""
    what: str
    value: int


class RowType(NamedTuple):
    name: str
    doc: str
    members: Sequence[str]
    """Each is 32 bits, unsigned."""
    has_wide_end: bool = False
    """Whether the last is a `size_t` instead."""


class Rows(NamedTuple):
    """Plain data for a graphics API."""

    name: str
    type: RowType | None
    """None for bytes."""
    rows: Sequence[Sequence[int]]


@dataclass
class Subject:
    """A kernel, a variable or a pipeline, with all that is printed for it."""

    stem: str
    title: str
    symbol: str | None
    """The name that its module knows it by."""
    data_layout: DataLayout
    is_typed: bool
    kernel: Kernel | None = None
    buffers: list[Bound] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    numbers: list[Number] = field(default_factory=list)
    tables: list[Rows] = field(default_factory=list)

    @property
    def is_renamed(self) -> bool:
        """Whether a host needs a constant to find it in its module."""
        return self.symbol not in (None, self.stem)


def row_types(subjects: Sequence[Subject]) -> list[RowType]:
    types = (table.type for subject in subjects for table in subject.tables)
    return list(dict.fromkeys(type for type in types if type))


def facts_read(place: Place) -> list[tuple[Source, int]]:
    """Of the launch: the operands of its formula's function, or else its own source and lane."""
    if place.formula:
        return [launch_fact(fact) for fact in facts_of(place.formula)]
    return [(place.source, place.lane)] if place.source else []


def is_local_buffer(bound: Bound, place: Place) -> bool:
    """It holds even where the caller places the block."""
    return any(a.name == place.name and a.pointee_align for a in bound.layout.explicit) or (
        place.kind == "local_buffer"
    )


def summary(place: Place) -> str:
    """What a slot holds, for a comment."""
    shape = place.shape
    if place.source:
        return "supplied by the caller" if place.source is Source.SUPPLIED else "implicit"
    if place.block_align or place.kind == "local_buffer":
        return "size of a local block" if place.holds_size else "offset of a local block"
    if isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN:
        return "type unknown"
    name = place.kind if shape.name.startswith("a ") else shape.name
    if len(name) > _LONGEST_NOTE:
        name = f"{name[: _LONGEST_NOTE - 3]}..."
    if isinstance(shape, Scalar) and shape.multiple_of:
        return f"{name}, a multiple of {shape.multiple_of}"
    return name
