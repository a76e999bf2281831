"""Fixed structs that a runtime and a kernel share, and the ways that a kernel reaches them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from . import shapes
from .fields import BitField, Field
from .types import Integer, Pointer, Struct, Vector


class Read(NamedTuple):
    """A value that a kernel gets by calling a function, which is usually an intrinsic."""

    call: str
    returns: Integer | Pointer | Vector
    variable: str | None = None
    """An external global of the returned type, whose address is the first operand."""
    variable_attribute: str | None = None
    operands: tuple[int, ...] = ()
    """Further operands, each an i32."""
    view: Vector | None = None
    """A type to reinterpret the result as, before `lane` is taken."""
    lane: int | None = None


class Link(NamedTuple):
    """An address held in a field of another record, reached by the route of the same name."""

    record: str
    field: str


@dataclass(frozen=True, slots=True)
class Route:
    """One way to get a pointer to a record: mask the base, cast it, then index it."""

    address_space: int
    base: Read | Link
    clear_low_bits: int = 0
    index: Read | None = None
    """Counts whole records. It is signed, like every getelementptr index."""


@dataclass(frozen=True)
class RecordLayout:
    name: str
    size: int
    align: int
    fields: tuple[Field, ...]
    """By offset, as LLVM sees them: a nested record is bytes, and a bit field is left out."""
    type: Struct
    """The LLVM type, with byte arrays for the gaps."""
    indices: Mapping[str, int] = field(hash=False)
    """Each field's member of `type`."""
    type_name: str
    byte_order: Literal["little", "big"]
    shape: shapes.Struct
    version: int | None = None
    function_attribute: str | None = None
    """Marks a kernel that needs the record."""
    routes: Mapping[str, Route] = field(default_factory=dict, hash=False)
    inner_bits: Mapping[tuple[str, str], tuple[BitField, ...]] = field(
        default_factory=dict, hash=False
    )
    """The runs of bits that `fields` does not show, by the names of a record and its field."""

    def bits_of(self, record: str, name: str) -> tuple[BitField, ...]:
        """`record` is this one, or one that it holds."""
        return self._bits.get((record, name), ())

    @cached_property
    def _bits(self) -> dict[tuple[str, str], tuple[BitField, ...]]:
        return {(self.name, each.name): each.bits for each in self.fields} | dict(self.inner_bits)
