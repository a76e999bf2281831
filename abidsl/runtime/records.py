"""Fixed structs that a runtime and a kernel share, and the ways that a kernel reaches them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .fields import Field
from .launch import Launch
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
class Record:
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

    def pack(self, /, launch: Launch | None = None, **values: object) -> bytes:
        """A field that is not given is its constant, comes from the launch, or is zero."""
        from .record_packing import pack

        return pack(self, launch, values)

    def unpack(self, data: object) -> dict[str, Any]:
        """Each field by name, and each bit field as `<field>_<name>`."""
        from .host_values import captured
        from .record_packing import unpack

        return unpack(self, captured(data))
