"""One argument of a kernel: what it is, and where it lives."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from .formulas import Formula
from .locations import Binding, InBuffer, Location, Piece
from .shapes import Shape
from .signature import Access
from .sources import Source
from .types import Type


class Kind(StrEnum):
    VALUE = "value"
    BUFFER = "buffer"
    LOCAL_BUFFER = "local_buffer"
    IMAGE = "image"
    SAMPLER = "sampler"
    PIPE = "pipe"
    QUEUE = "queue"
    IMPLICIT = "implicit"
    UNKNOWN = "unknown"


class Extension(StrEnum):
    """How a caller's value grows to fill a wider slot."""

    ZERO = "zero"
    SIGN = "sign"


class TensorMap(NamedTuple):
    """How a kernel expects a tensor to be described, in the terms of `cuTensorMapEncodeTiled`."""

    data_type: int
    box: tuple[int, ...]
    """The elements of one block in each dimension, innermost first."""
    swizzle: int


@dataclass(frozen=True)
class Argument:
    """A value of None means that the spec or the binary does not say."""

    name: str
    index: int | None
    """The position among the arguments that a caller passes; None for an implicit one."""
    kind: Kind
    location: Location = None
    size: int | None = None
    align: int | None = None
    type: Type | None = None
    """Of the caller's value: for `byval` and `byref`, the type that is stored inline."""
    shape: Shape | None = None
    """The value as the source declares it. Without it, the shape follows from `type`."""
    rule: str | None = None
    """The rule that gave the kind."""
    slot_rule: str | None = None
    """The rule that gave the size and alignment, when they are not simply the type's."""
    address_space: str | None = None
    image: str | None = None
    access: Access | None = None
    pointee_align: int | None = None
    """Of the block that a local buffer stands for."""
    pointee_size: int | None = None
    """Of the local variable whose address an implicit argument holds."""
    api_size: int | None = None
    """The size that the runtime's API expects from its caller."""
    extension: Extension | None = None
    source: Source | None = None
    """Where an implicit argument's value comes from, with `lane` and `constant`."""
    lane: int = 0
    constant: int = 0
    formula: Formula | None = None
    """Of an implicit argument that is computed from the launch."""
    is_declared: bool | None = None
    """True for an implicit argument that the kernel declares, as it does the caller's."""
    is_flattened: bool | None = None
    """True if a front end made each of its pieces a parameter of the compiled kernel."""
    count: int | None = None
    """The descriptors in its binding, if there is an array of them. With 0, the host chooses."""
    is_used: bool | None = None
    """Whether the kernel, or a function that it calls, names a descriptor or a block."""
    unused_members: tuple[str, ...] | None = field(default=None, compare=False)
    """Those of a block in use that the kernel never refers to."""
    image_format: str | None = None
    input_attachment: int | None = None
    """Its index among the input attachments of a subpass."""
    tensor_map: TensorMap | None = None
    constant_id: int | None = None
    """Of a specialisation constant, which has the value `default` unless the host gives another."""
    default: int | float | None = None

    @property
    def offset(self) -> int | None:
        return self.location.offset if isinstance(self.location, InBuffer) else None

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return self.location.pieces if isinstance(self.location, InBuffer) else ()

    @property
    def set(self) -> int | None:
        return self.location.set if isinstance(self.location, Binding) else None

    @property
    def binding(self) -> int | None:
        return self.location.number if isinstance(self.location, Binding) else None

    @property
    def bound(self) -> bool:
        return isinstance(self.location, Binding)


def changed(argument: Argument, **facts: Any) -> Argument:
    """Like `dataclasses.replace`, which takes twice as long for so many fields."""
    return Argument(**vars(argument) | facts)


def renumbered(arguments: Iterable[Argument]) -> tuple[Argument, ...]:
    """The caller's arguments count from 0 again, and so do the names that only number them."""
    found, index = [], 0
    for argument in arguments:
        if argument.index is not None:
            name = f"arg{index}" if argument.name == f"arg{argument.index}" else argument.name
            argument, index = changed(argument, name=name, index=index), index + 1
        found.append(argument)
    return tuple(found)
