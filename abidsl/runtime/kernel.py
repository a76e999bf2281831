"""A kernel's argument buffer: the output of a classifier, and of every binary reader."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, Protocol

from .data_layout import DataLayout
from .fields import Source
from .launch import Launch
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
    bound: bool = False
    """Whether the driver binds it by other means, so that it has no slot and no offset."""


class Pack(Protocol):
    def __call__(self, *values: object, launch: Launch | None = None) -> bytes: ...


@dataclass(frozen=True)
class Kernel:
    """Its methods import their modules on first use, since laying out needs none of them."""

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
    first_local_offset: int | None = None
    """What a local buffer's slot holds for the first free byte, if not `static_local_size`."""
    launch_bounds: Mapping[str, tuple[int, ...]] = field(default_factory=dict, hash=False)
    assumed_version: bool = False
    """Whether the input left the target's version open, so the implicit arguments are a guess."""
    warnings: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def explicit(self) -> tuple[Argument, ...]:
        """The arguments that a caller passes."""
        return tuple(argument for argument in self.arguments if argument.index is not None)

    @cached_property
    def pack(self) -> Pack:
        """`pack(*values, launch=None)` returns the whole buffer: `size` bytes."""
        from .fast_pack import compile_pack

        return compile_pack(self)

    def pack_into(
        self, buffer: object, offset: int, /, *values: object, launch: Launch | None = None
    ) -> None:
        """Write what `pack` returns into a writable buffer. An error leaves it untouched."""
        from .packing import write_into

        write_into(self, buffer, offset, self.pack(*values, launch=launch))

    def local_memory(self, *values: object, launch: Launch | None = None) -> int:
        """The bytes of local memory, static and dynamic, for a launch with these values."""
        from .packing import local_memory

        return local_memory(self, values, launch)

    def unpack(self, data: object) -> dict[str, Any]:
        """The values in a buffer, by name: the passed arguments in order, then the implicit."""
        from .decoding import unpack
        from .host_values import captured

        return unpack(self, captured(data))

    def check(self, *host_types: object) -> None:
        """Raise an Error that names the first field at which the host's types differ.

        It takes a ctypes type or a NumPy dtype for each argument, or one struct for them all.
        """
        from .checking import check

        check(self, host_types)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "pack"}
