"""A kernel's layout, with what a launcher does with it."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from .model.errors import Error, listed
from .model.launch import Launch
from .model.layout import Layout
from .model.shapes import Shape
from .model.sources import Source
from .packing import blocks, checking, decoding, host_structs, indirect, running, specialization
from .packing.buffers import PackPointers, compile_pointers, write_into
from .packing.compiling import Pack, compile_pack
from .packing.lowering import lower, require_known_version
from .packing.plan import Plan
from .packing.specialization import Specialization
from .packing.supplied import from_launch
from .source_types import pointees
from .source_types.typed import with_types


def _unless_refused(compile: Callable[[], Pack]) -> Pack:
    """Reading an attribute should not raise, so a refusal waits for a call."""
    try:
        return compile()
    except Error:
        return lambda *values, **named: compile()(*values, **named)


@dataclass(frozen=True)
class Kernel(Layout):
    """Wherever a method takes values or types, a typed kernel also takes them as keywords."""

    @cached_property
    def _plan(self) -> Plan:
        return lower(self)

    @cached_property
    def pack(self) -> Pack:
        """`pack(*values, launch=None)` returns the whole buffer: `size` bytes."""
        return _unless_refused(self._compiled_pack)

    def _compiled_pack(self) -> Pack:
        plan = self._plan
        require_known_version(self)
        return compile_pack(plan)

    def pack_into(
        self,
        buffer: object,
        offset: int,
        /,
        *values: object,
        launch: Launch | None = None,
        **named: object,
    ) -> None:
        """Write what `pack` returns into a writable buffer. An error leaves it untouched."""
        write_into(self.name, buffer, offset, self.pack(*values, launch=launch, **named))

    @cached_property
    def pack_pointers(self) -> PackPointers:
        """It returns a ctypes array with a pointer to each value, as for `kernelParams`.

        The array keeps the values and their arrays alive. Of the implicit arguments, it has only
        those that the kernel declares, since the driver adds the others. A kernel that
        `is_indirect` takes the array itself, so it gets them all, and new memory for each Local
        and variable.
        """
        if self.is_indirect:
            return self._pack_indirect
        return _unless_refused(lambda: compile_pointers(self._plan, self.parameters))

    def _pack_indirect(
        self, /, *values: object, launch: Launch | None = None, **named: object
    ) -> Any:
        stored = self._stored
        data = stored.pack(*values, launch=launch, **named)
        ordered = running.arrange(stored._plan, values, named)
        return indirect.pointers_to_each(stored, ordered, launch, data)

    @cached_property
    def _stored(self) -> "Kernel":
        return indirect.in_one_buffer(self) if self.is_indirect else self

    def local_memory(
        self, /, *values: object, launch: Launch | None = None, **named: object
    ) -> int:
        """The bytes of local memory, static and dynamic, for a launch with these values."""
        added = self.dynamic_local_memory(*values, launch=launch, **named)
        return running.static_local_size(self._plan) + added

    def dynamic_local_memory(
        self, /, *values: object, launch: Launch | None = None, **named: object
    ) -> int:
        """The bytes of local memory that a launch with these values adds to the kernel's own."""
        plan = self._plan
        least = self.dispatch.dynamic_local_size
        if least is not None and not values and not named:
            return max(least, from_launch(launch, Source.DYNAMIC_LOCAL_SIZE, 0))
        added = running.added_local_size(plan, running.arrange(plan, values, named), launch)
        return max(added, least or 0)

    def unpack(self, data: object) -> dict[str, Any]:
        """The values in a buffer, by name: the passed arguments in order, then the implicit."""
        return decoding.unpack(self._plan, decoding.captured(data))

    def check(self, /, *host_types: object, **named: object) -> None:
        """Raise an Error that names the first field at which the host's types differ.

        It takes a ctypes type or a NumPy dtype for each argument, or one struct for them all. It
        warns of whatever it could only compare by size.
        """
        if unseen := checking.check(self._stored._plan, host_types, named):
            hint = "" if self.is_typed else "; kernel.typed() may know their types"
            problem = f"only the sizes of {listed(unseen)} were compared{hint}"
            warnings.warn(f"kernel '{self.name}': {problem}", stacklevel=2)

    def dtype(self, name: str | None = None) -> Any:
        """The NumPy dtype of an argument, or without a name of the whole buffer.

        A name such as `*out` or `*job.next` asks for what a pointer points to.
        """
        return host_structs.as_dtype(self._shape(name), self.data_layout.byte_order)

    def ctype(self, name: str | None = None) -> Any:
        """The ctypes type of whatever `dtype` gives for the same name."""
        return host_structs.as_ctype(self._shape(name), self.data_layout.byte_order)

    def _shape(self, name: str | None) -> Shape:
        if name is None:
            return host_structs.buffer_shape(self._plan)
        if name.startswith("*"):
            return host_structs.element_of_unsized(pointees.pointed_to(self, name))
        return host_structs.element_of_unsized(blocks.shape_to_fill(self, name))

    def block(self, name: str) -> "Kernel":
        """A struct argument as a buffer of its own, whose arguments are the struct's members."""
        if name not in self._blocks:
            self._blocks[name] = Kernel(
                **vars(blocks.block_of(self, blocks.argument_named(self, name)))
            )
        return self._blocks[name]

    @cached_property
    def _blocks(self) -> dict[str, "Kernel"]:
        return {}

    @property
    def entry_point(self) -> str:
        """Its name in its module. Stages that share one are kernels such as `main@vertex`."""
        return self.name.removesuffix(f"@{self.stage}") if self.stage else self.name

    @property
    def push_range(self) -> blocks.Range | None:
        """The offset and the size of a shader's push constants. `pack` gives those bytes."""
        return blocks.push_range(self)

    def specialize(self, by_id: Mapping[Any, object] | None = None, /, **named: object) -> "Kernel":
        """The shader with these constants, by name or by id. The others keep their defaults."""
        if by_id is not None and not isinstance(by_id, Mapping):
            raise Error(f"kernel '{self.name}': specialize takes keywords, or a dict by id")
        values = [*(by_id or {}).items(), *named.items()]
        return cast(Kernel, specialization.specialized(self, values))

    @property
    def specialization(self) -> Specialization:
        """The map entries and the data for the constants that `specialize` was given."""
        return specialization.specialization(self)

    def typed(self, *declaration: object) -> "Kernel":
        """The same kernel with the source's names and types, which must fit the compiler's slots.

        They come from its file, or from a declaration: C parameters as text, ctypes types and
        NumPy dtypes, in any mixture.
        """
        return with_types(self, declaration)

    def __getstate__(self) -> dict[str, object]:
        return {name: vars(self)[name] for name in self.__dataclass_fields__}
