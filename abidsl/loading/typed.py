"""`Kernel.typed` for all the kernels of a module."""

from dataclasses import replace

from ..kernels.module import Module
from ..runtime import Error, Kernel
from ..runtime.source_types.typed import NoSourceTypes


def typed_module(module: Module) -> Module:
    """A kernel whose types are missing or do not fit becomes a refusal."""
    kernels, failures = _attempts(module)
    reasons = {name: _reason(error, module[name]) for name, error in failures.items()}
    return replace(_with(module, kernels), errors={**module.errors, **reasons})


def typed_where_known(module: Module) -> Module:
    """Any other kernel stays as it is. Types that are there but cannot be used get a warning."""
    kernels, failures = _attempts(module)
    unused = [error for error in failures.values() if not isinstance(error, NoSourceTypes)]
    more = f", nor are those of {len(unused) - 1} more" * (len(unused) > 1)
    lines = (f"{error}; so its source types are not used{more}" for error in unused[:1])
    module = _with(module, {**module.kernels, **kernels})
    return replace(module, warnings=(*module.warnings, *lines))


def _with(module: Module, kernels: dict[str, Kernel]) -> Module:
    lines = (line for kernel in kernels.values() for line in kernel.warnings)
    return replace(
        module, kernels=kernels, warnings=tuple(dict.fromkeys((*module.warnings, *lines)))
    )


def _attempts(module: Module) -> tuple[dict[str, Kernel], dict[str, Error]]:
    kernels, failures = {}, {}
    for name, kernel in module.items():
        try:
            kernels[name] = kernel.typed()
        except Error as error:
            failures[name] = error.with_traceback(None)
    return kernels, failures


def _reason(error: Error, kernel: Kernel) -> str:
    return str(error).removeprefix(f"kernel '{kernel.name}': ")
