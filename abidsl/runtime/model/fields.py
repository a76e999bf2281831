"""Slots at fixed offsets: implicit arguments, and the members of records."""

from dataclasses import dataclass
from enum import StrEnum

from . import types


class Source(StrEnum):
    """Where a launcher gets a field's value. Unused dimensions count as size 1 and offset 0."""

    GLOBAL_SIZE = "global_size"
    GLOBAL_OFFSET = "global_offset"
    LOCAL_SIZE = "local_size"
    GROUPS = "groups"
    """Global size over local size, rounded up."""
    FULL_GROUPS = "full_groups"
    """Global size over local size, rounded down."""
    REMAINDER = "remainder"
    """Global size modulo local size."""
    PADDED_GLOBAL_SIZE = "padded_global_size"
    """`groups` times local size."""
    DIMENSIONS = "dimensions"
    DYNAMIC_LOCAL_SIZE = "dynamic_local_size"
    """Bytes of local memory that the launch adds to the kernel's own."""
    SUPPLIED = "supplied"
    """Only the caller knows it."""
    CONSTANT = "constant"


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

    @property
    def type(self) -> types.Type:
        element = types.Integer(8 * self.size)
        return element if self.length is None else types.Array(element, self.length)

    @property
    def end(self) -> int:
        return self.offset + self.size * (self.length or 1)
