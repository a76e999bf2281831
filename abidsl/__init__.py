"""GPU kernel ABIs, stated once in YAML. `load` lays out the kernels of a file."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .module import Module
    from .readers.load import load
    from .runtime import Argument, Error, Kernel, Launch, Local

__version__ = "0.1.0"
__all__ = ["Argument", "Error", "Kernel", "Launch", "Local", "Module", "load"]

_HOMES = {"load": ".readers.load", "Module": ".module"}


def __getattr__(name: str) -> object:
    # Importing on first use lets a command start LLVM's process before it loads anything else.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    value = getattr(import_module(_HOMES.get(name, ".runtime"), __name__), name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
