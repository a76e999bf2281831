"""GPU kernel ABIs, stated once in YAML. `load` lays out the kernels of a file."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .kernels.module import Module
    from .kernels.pipeline import Pipeline
    from .loading.extract import extract
    from .loading.load import load, modules
    from .runtime import Argument, Error, Kernel, Launch, Local
    from .system.llvm_child import stop_llvm

__version__ = "0.2.0"
__all__ = [
    "Argument",
    "Error",
    "Kernel",
    "Launch",
    "Local",
    "Module",
    "Pipeline",
    "extract",
    "load",
    "modules",
    "stop_llvm",
]

_HOMES = {
    "Module": ".kernels.module",
    "Pipeline": ".kernels.pipeline",
    "extract": ".loading.extract",
    "load": ".loading.load",
    "modules": ".loading.load",
    "stop_llvm": ".system.llvm_child",
}


def __getattr__(name: str) -> object:
    """Each name is imported on first use, so that a command loads only what it needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES.get(name, ".runtime"), __name__), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
