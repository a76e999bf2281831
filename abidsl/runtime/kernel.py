"""A kernel's argument buffer: the output of a classifier, and of every binary reader."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum

from .data_layout import DataLayout
from .fields import Source
from .signature import Access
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


@dataclass(frozen=True, slots=True)
class Piece:
    """A part of an argument that a compiler split."""

    offset: int
    size: int
    source_offset: int
    """Where the part starts in the caller's value."""


@dataclass(frozen=True, slots=True)
class Argument:
    """A value of None means that the spec or the binary does not say."""

    name: str
    index: int | None
    """The position among the arguments that a caller passes; None for an implicit one."""
    kind: Kind
    offset: int | None
    """From the start of the buffer, header included."""
    size: int | None
    align: int | None
    _: KW_ONLY
    type: Type | None = None
    """Of the caller's value: for `byval` and `byref`, the type that is stored inline."""
    rule: str | None = None
    """The rule that gave the kind."""
    slot_rule: str | None = None
    """The rule that gave the size and alignment, when they are not simply the type's."""
    address_space: str | None = None
    image: str | None = None
    access: Access | None = None
    pointee_align: int | None = None
    """Of the block that a local buffer stands for."""
    api_size: int | None = None
    """The size that the runtime's API expects from its caller."""
    extension: Extension | None = None
    source: Source | None = None
    """Where an implicit argument's value comes from, with `lane` and `constant`."""
    lane: int = 0
    constant: int = 0
    pieces: tuple[Piece, ...] = ()


@dataclass(frozen=True)
class Kernel:
    name: str
    arguments: tuple[Argument, ...]
    """The declared ones in order, then the appended ones by offset."""
    size: int | None
    """The bytes that a launcher must supply."""
    align: int | None
    data_layout: DataLayout
    _: KW_ONLY
    cpu: str | None = None
    header: tuple[Argument, ...] = ()
    """What a runtime puts before the arguments."""
    static_local_size: int | None = 0
    launch_bounds: Mapping[str, tuple[int, ...]] = field(default_factory=dict, hash=False)
    assumed_version: bool = False
    """Whether the input left the target's version open, so the implicit arguments are a guess."""
    warnings: tuple[str, ...] = field(default=(), compare=False)

    @property
    def explicit(self) -> tuple[Argument, ...]:
        """The arguments that a caller passes."""
        return tuple(argument for argument in self.arguments if argument.index is not None)
