"""What compilers wrote into their output: kernels' layouts, and variables' bytes.

`recognise` runs on every input, so nothing is imported until a file turns out to be a binary.
"""

from __future__ import annotations

from .formats import identify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...module import Module
    from .variables import Relocation, Symbol

__all__ = ["Relocation", "Symbol", "read", "recognise", "symbols"]


def recognise(data: bytes) -> bool:
    """Whether this is for `read`, which may still refuse it with advice, rather than LLVM IR."""
    return identify(data) is not None


def read(data: bytes, name: str, cpu: str | None = None) -> Module:
    """The kernels of an AMD code object, a cubin, PTX or a zebin. `name` is for messages."""
    from .readers import reader_for

    with reader_for(data, name) as reader:
        return reader.read(data, cpu)


def symbols(data: bytes, name: str) -> dict[str, Symbol]:
    """The initial contents of the global variables in an AMD code object, a cubin or PTX."""
    from .readers import reader_for

    with reader_for(data, name) as reader:
        return reader.symbols(data)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import variables

    return getattr(variables, name)
