"""A kernel's layout, with what a launcher does with it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .model.launch import Launch
from .model.layout import Layout
from .packing import checking, decoding, packing
from .packing.fast_pack import Pack, compile_pack
from .packing.host_values import captured
from .source_types.typed import with_types


@dataclass(frozen=True)
class Kernel(Layout):
    @cached_property
    def pack(self) -> Pack:
        """`pack(*values, launch=None)` returns the whole buffer: `size` bytes."""
        return compile_pack(self)

    def pack_into(
        self, buffer: object, offset: int, /, *values: object, launch: Launch | None = None
    ) -> None:
        """Write what `pack` returns into a writable buffer. An error leaves it untouched."""
        packing.write_into(self, buffer, offset, self.pack(*values, launch=launch))

    def local_memory(self, *values: object, launch: Launch | None = None) -> int:
        """The bytes of local memory, static and dynamic, for a launch with these values."""
        return packing.local_memory(self, values, launch)

    def unpack(self, data: object) -> dict[str, Any]:
        """The values in a buffer, by name: the passed arguments in order, then the implicit."""
        return decoding.unpack(self, captured(data))

    def check(self, *host_types: object) -> None:
        """Raise an Error that names the first field at which the host's types differ.

        It takes a ctypes type or a NumPy dtype for each argument, or one struct for them all.
        """
        checking.check(self, host_types)

    def typed(self, *declaration: object) -> "Kernel":
        """The same kernel with the source's names and types, which must fit the compiler's slots.

        They come from its file, or from a declaration: C parameters as text, ctypes types and
        NumPy dtypes, in any mixture.
        """
        return with_types(self, declaration)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "pack"}
