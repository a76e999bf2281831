"""`Kernel.typed` for all the kernels of a module."""

from dataclasses import replace

from ...module import Module
from ...runtime import Error


def typed_module(module: Module) -> Module:
    """A kernel whose types are missing or do not fit becomes a refusal."""
    kernels, errors, warnings = {}, dict(module.errors), dict.fromkeys(module.warnings)
    for name, kernel in module.items():
        try:
            kernels[name] = typed = kernel.typed()
        except Error as error:
            errors[name] = str(error).removeprefix(f"kernel '{kernel.name}': ")
        else:
            warnings |= dict.fromkeys(typed.warnings[len(kernel.warnings) :])
    return replace(module, kernels=kernels, errors=errors, warnings=tuple(warnings))
