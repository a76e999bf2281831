"""Fixed structs that a runtime and a kernel share, and the ways that a kernel reaches them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .fields import Field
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
    """By offset."""
    type: Struct
    """The LLVM type, with byte arrays for the gaps."""
    indices: Mapping[str, int] = field(hash=False)
    """Each field's member of `type`."""
    type_name: str
    byte_order: Literal["little", "big"]
    version: int | None = None
    function_attribute: str | None = None
    """Marks a kernel that needs the record."""
    routes: Mapping[str, Route] = field(default_factory=dict, hash=False)
