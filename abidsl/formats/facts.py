"""What a compiled module says about itself. A target's spec adds the rest, in loading/."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..runtime import Argument
from ..runtime.model.dispatch import Dispatch
from ..runtime.model.types import Type
from .source_types.finder import DebugInformation
from .source_types.opencl import ArgumentInfo


@dataclass(frozen=True)
class KernelFacts:
    arguments: tuple[Argument, ...]
    """A pointer has its address space but no type. An implicit one may lack its source."""
    size: int | None = None
    align: int | None = None
    static_local_size: int | None = None
    adds_static_local: bool = False
    """Whether the kernel itself adds the size of its variables to a local buffer's offset."""
    launch_bounds: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    uniform_groups: bool = False
    dispatch: Dispatch = field(default_factory=Dispatch)
    argument_infos: tuple[ArgumentInfo, ...] = ()
    """Where the file keeps OpenCL's."""
    assumed_cpu: bool = False
    warnings: tuple[str, ...] = ()


class VariableFacts(NamedTuple):
    name: str
    size: int
    align: int
    address_space: str | None
    type: Type | None = None


class Unplaced(NamedTuple):
    """An assembler has yet to choose the offsets, so the arguments have sizes and alignments."""

    features: str
    """As LLVM's `target-features`."""
    other_cpus: Sequence[str]
    """Those that a driver may also compile it for, oldest first."""
    counts_final_padding: bool
    """Whether the padding before a last argument that has no bytes is part of the buffer."""


@dataclass(frozen=True)
class Facts:
    target: str
    """The name of the ABI that the file follows."""
    cpu: str | None
    kernels: Sequence[tuple[str, Callable[[], KernelFacts]]]
    """A library holds thousands, so each is read when it is called. That can raise Refusal."""
    variables: Sequence[VariableFacts] = ()
    annotated: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The annotations of its variables, textures and samplers."""
    debug: DebugInformation | None = None
    unplaced: Unplaced | None = None
    sized_like: str | None = None
    """The target whose data layout it has, where that is not its own target's."""

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.kernels]
