"""GPU kernel ABIs, stated once in YAML. `load` lays out the kernels of a file."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .llvm_child import stop_llvm
    from .module import Module
    from .readers.load import load, modules
    from .runtime import Argument, Error, Kernel, Launch, Local

__version__ = "0.1.0"
__all__ = [
    "Argument",
    "Error",
    "Kernel",
    "Launch",
    "Local",
    "Module",
    "load",
    "modules",
    "stop_llvm",
]

_HOMES = {
    "Module": ".module",
    "load": ".readers.load",
    "modules": ".readers.load",
    "stop_llvm": ".llvm_child",
}


def __getattr__(name: str) -> object:
    """Each name is imported on first use, so that a command loads only what it needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES.get(name, ".runtime"), __name__), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
