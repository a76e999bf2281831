"""Slots at fixed offsets: implicit arguments, and the members of records."""

from dataclasses import dataclass

from . import types
from .formulas import Formula
from .sources import Source


@dataclass(frozen=True, slots=True)
class BitField:
    name: str
    shift: int
    width: int


@dataclass(frozen=True, slots=True)
class Field:
    """One lane of a spec's field."""

    name: str
    offset: int
    """From the start of its block or record."""
    size: int
    """Of one element. It is also the alignment."""
    source: Source
    lane: int = 0
    """The dimension that a per-dimension source is read in."""
    constant: int = 0
    signed: bool = False
    length: int | None = None
    """The number of elements, when the field is an array."""
    bits: tuple[BitField, ...] = ()
    is_float: bool = False
    runtime_only: bool = False
    """Whether it is an implicit argument that no compiler lists."""
    points_to: int | None = None
    """The address space, when it holds an address."""
    formula: Formula | None = None
    """Of one that is computed from the launch."""

    @property
    def element(self) -> types.Integer | types.Float | types.Pointer:
        if self.points_to is not None:
            return types.Pointer(self.points_to)
        if self.is_float:
            return types.f32 if self.size == 4 else types.f64
        return types.Integer(8 * self.size)

    @property
    def type(self) -> types.Type:
        return self.element if self.length is None else types.Array(self.element, self.length)

    @property
    def end(self) -> int:
        return self.offset + self.size * (self.length or 1)
