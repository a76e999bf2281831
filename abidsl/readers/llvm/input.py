"""From a file's bytes to a module that can be asked questions."""

from . import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .module import PrintedModule


def begin_module(data: bytes, name: str) -> "Callable[[], PrintedModule]":
    """Hand the input to LLVM and return at once. The function that it returns waits, or raises."""
    canonical = process.begin(data, name)

    def finish() -> "PrintedModule":
        from ...runtime.model.errors import Error
        from . import pointees
        from .module import PrintedModule

        text = canonical()
        is_bitcode = data.startswith(process.BITCODE_MAGICS)
        try:
            return PrintedModule(
                text, (pointees.in_bitcode if is_bitcode else pointees.in_text)(data)
            )
        except Error as error:
            raise Error(f"{name}: {error}") from None

    return finish


def read_module(data: bytes, name: str) -> "PrintedModule":
    """Read text or bitcode. `name` is for messages."""
    return begin_module(data, name)()
