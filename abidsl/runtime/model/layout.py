"""What is known about a kernel: the output of a classifier, and of every reader."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property

from .arguments import Argument
from .data_layout import DataLayout
from .dispatch import Dispatch
from .launch import GroupLimits
from .prototype import Prototype
from .stages import Stage


@dataclass(frozen=True)
class Build:
    """The module of a library that a kernel came from."""

    kind: str
    cpu: str
    module: int
    """Its index among the library's modules."""


@dataclass(frozen=True)
class Layout:
    name: str
    arguments: tuple[Argument, ...]
    """The declared ones in order, then the appended ones by offset."""
    size: int | None
    """The bytes that a launcher must supply."""
    align: int | None
    data_layout: DataLayout
    _: KW_ONLY
    cpu: str | None = None
    build: Build | None = field(default=None, compare=False)
    """Given where it stands in for machine code that was built for the chosen processor."""
    header: tuple[Argument, ...] = ()
    """What a runtime puts before the arguments."""
    static_local_size: int | None = 0
    first_local_offset: int | None = None
    """What a local buffer's slot holds for the first free byte, if not `static_local_size`."""
    launch_bounds: Mapping[str, tuple[int, ...]] = field(default_factory=dict, hash=False)
    group: GroupLimits = field(default_factory=GroupLimits)
    unknown_bounds: frozenset[str] = field(default=frozenset(), compare=False)
    """The launch bounds that it may have, although the input does not say so."""
    buffer_align: int | None = None
    """What a launcher must align the buffer to, which can be more than the compiler's `align`."""
    dispatch: Dispatch = field(default_factory=Dispatch)
    is_indirect: bool = False
    """Whether the kernel takes an array with a pointer to each argument, in place of a buffer."""
    is_typed: bool = False
    """Whether the arguments have the source's names and shapes."""
    find_prototype: "Callable[[Layout], Prototype | None] | None" = field(
        default=None, compare=False, repr=False
    )
    """From the kernel's reader. It looks for the source's types only when it is called."""
    host: str | None = field(default=None, compare=False)
    """Its module's, which is filled in when the source's types are looked for."""
    stage: Stage | None = None
    """Of a shader. Its buffer is the range of its push constants."""
    specialized: tuple[tuple[int, bytes], ...] | None = None
    """The bytes of each constant that `specialize` was given, by its id. None before that."""
    specializer: "Callable[[Layout, Mapping[int, bytes]], Layout] | None" = field(
        default=None, compare=False, repr=False
    )
    """From a shader's reader. It lays the kernel out again, with these constants."""
    assumed_version: bool = False
    """Whether the input left the target's version open, so the implicit arguments are a guess."""
    assumed_cpu: bool = False
    """Whether its offsets would differ on another processor that the input can be compiled for."""
    warnings: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def explicit(self) -> tuple[Argument, ...]:
        """The arguments that a caller passes."""
        return tuple(argument for argument in self.arguments if argument.index is not None)

    @property
    def parameters(self) -> tuple[Argument, ...]:
        """Those, and the ones that a rule made implicit, as the kernel declares them."""
        return tuple(a for a in self.arguments if a.index is not None or a.is_declared)
