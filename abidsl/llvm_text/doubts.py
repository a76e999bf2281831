"""Warnings for a module that a target's rules may not describe."""

from collections.abc import Iterable, Iterator, Mapping

from ..runtime import Kernel, Kind, Target
from .module import PrintedModule


def about_flags(target: Target, flags: Mapping[str, int]) -> Iterator[str]:
    for flag, value in target.detection.module_flags.items():
        if flags.get(flag, value) != value:
            yield f"the module's {flag} is {flags[flag]}, but {target.name} has {value}"


def about_age(target: Target, module: PrintedModule, kernels: Iterable[Kernel]) -> Iterator[str]:
    since, version = target.implicit_since_llvm, module.clang_version
    kinds = (argument.kind for kernel in kernels for argument in kernel.arguments)
    if since and version and version < since and Kind.IMPLICIT in kinds:
        yield (
            f"the back end of clang {version} chooses the implicit arguments itself, so only the"
            " explicit ones are sure; lay out the compiled binary for the rest and for the size"
        )
