"""A compiler's answers. What its output leaves open, or abidsl itself worked out, is None."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from ..formats import registry
from ..formats.ptx import declarations
from ..formats.variables import Symbol
from ..kernels.module import Module
from ..loading import compiled
from ..runtime import Argument, Kernel
from ..targets.triples import fits
from .differences import Scope
from .toolchain import Rejection, Toolchain

OUTPUT = "the compiler's output"
"""The name, in messages, of what was compiled here."""

_FUNCTION = re.compile(
    rb"^\.func\s*+(?:\([^()]*+\))?\s*+([\w$]++)\s*+(?:\([^()]*+\))?\s*+(?:\.noreturn\s*+)?(;)?",
    re.MULTILINE,
)
_UNRESOLVED = "Unresolved extern"
_UNKNOWN_GPU = "is not defined for option 'gpu-name'"


@dataclass(frozen=True)
class Answers:
    module: Module
    files: tuple[bytes, ...]
    """The outputs that they were read from, the last stage first."""
    cpu: str | None = None
    features: str = ""
    """The PTX version, if there is PTX."""
    lists_kernels: bool = True
    ptx_only: str | None = None
    """Why PTX was not assembled, if it was not."""
    failure: str | None = None
    """What the back end or ptxas said against it."""
    stubs: frozenset[str] = frozenset()
    """The kernels that were emptied, so that the rest would compile."""
    visible: Callable[[Kernel], tuple[Kernel, Scope]] | None = None
    """Puts a spec's layout in the terms of answers that are not a binary's."""

    def has(self, *kinds: str) -> bool:
        return any(registry.identify(data) in kinds for data in self.files)

    def symbols(self, name: str) -> Mapping[str, Symbol]:
        return {k: v for data in self.files[::-1] for k, v in registry.symbols(data, name).items()}


def emits_ptx(triple: str) -> bool:
    return fits(triple, ["nvptx64-*"])


def has_back_end(triple: str) -> bool:
    return emits_ptx(triple) or fits(triple, ["amdgcn-*", "r600-*"])


def lists_arguments(triple: str) -> bool:
    """Whether the back end's output describes its kernels' arguments."""
    return emits_ptx(triple) or fits(triple, ["amdgcn-*-amdhsa*"])


def of_binary(data: bytes, name: str, cpu: str | None = None) -> Answers:
    module = compiled.read(data, name, cpu)
    return Answers(module, (data,), next((kernel.cpu for kernel in module.values()), cpu))


def of_ptx(ptx: bytes, name: str, toolchain: Toolchain, cpu: str | None = None) -> Answers:
    """PTX has the sizes, alignments and kinds. Only ptxas decides the offsets."""
    declared = compiled.read(ptx, name, cpu)
    own_cpu, features = _header(ptx)
    cpu = cpu or own_cpu
    unplaced = {name: _unplaced(kernel) for name, kernel in declared.items()}
    alone = Answers(replace(declared, kernels=unplaced), (ptx,), cpu, features)
    if toolchain.ptxas is None:
        return replace(alone, ptx_only="there is no ptxas; install nvidia-cuda-nvcc")
    try:
        cubin = _assemble(ptx, cpu, toolchain)
    except Rejection as rejection:
        failure = None if _UNKNOWN_GPU in str(rejection) else str(rejection)
        return replace(alone, ptx_only=str(rejection), failure=failure)
    placed = compiled.read(cubin, f"the cubin of {name}")
    kernels = {k: _merged(unplaced.get(k), v) for k, v in placed.items()}
    module = replace(declared, kernels=kernels, errors=placed.errors)
    return replace(alone, module=module, files=(cubin, ptx))


def _header(ptx: bytes) -> tuple[str, str]:
    """The processor and the feature that PTX was compiled with."""
    unit = declarations.parse(ptx)
    target = next(word for word in unit.targets if word.startswith(("sm_", "compute_")))
    return target.replace("compute_", "sm_"), "+ptx{}{}".format(*unit.version)


def _assemble(ptx: bytes, cpu: str, toolchain: Toolchain) -> bytes:
    try:
        return toolchain.assemble(ptx, cpu)
    except Rejection as rejection:
        if _UNRESOLVED not in str(rejection):
            raise
    return toolchain.assemble(_with_externs(ptx), cpu, relocatable=True)


def _with_externs(ptx: bytes) -> bytes:
    """For OpenCL, LLVM writes no `.extern` before a library function, and ptxas wants one."""
    defined = {found[1] for found in _FUNCTION.finditer(ptx) if not found[2]}
    return _FUNCTION.sub(lambda f: f[0] if f[1] in defined else b".extern " + f[0], ptx)


def _unplaced(kernel: Kernel) -> Kernel:
    # PTX writes a bare `.ptr` for every space that it has no word for.
    arguments = (
        replace(
            a,
            location=a.location if a.bound else None,
            address_space=None if a.address_space == "generic" else a.address_space,
        )
        for a in kernel.arguments
    )
    return replace(kernel, arguments=tuple(arguments), size=None, warnings=())


def _merged(declared: Kernel | None, placed: Kernel) -> Kernel:
    if declared is None or len(declared.arguments) != len(placed.arguments):
        return placed
    return replace(
        declared,
        arguments=tuple(map(_placed, declared.arguments, placed.arguments)),
        size=placed.size,
        static_local_size=placed.static_local_size,
        first_local_offset=placed.first_local_offset,
    )


def _placed(declared: Argument, placed: Argument) -> Argument:
    return replace(declared, location=placed.location, size=placed.size)
