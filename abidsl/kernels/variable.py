"""A module's variable in constant or global memory, which the host fills or reads."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..runtime import Argument, DataLayout, Error, InBuffer, Kernel, Kind
from ..runtime.model.shapes import Shape
from ..runtime.model.types import Type
from .names import demangle


@dataclass(frozen=True)
class Variable:
    name: str
    """Its symbol, as `cuModuleGetGlobal` and `hipModuleGetGlobal` take it."""
    size: int
    align: int
    """A binary does not state it. There it is the most that its address and its size allow."""
    address_space: str | None
    data_layout: DataLayout
    type: Type | None = None
    shape_finders: tuple[Callable[[], Shape | None], ...] = field(
        default=(), compare=False, repr=False
    )
    """One for each module that holds it. None is called until the shape is needed."""

    @cached_property
    def shape(self) -> Shape | None:
        """Its type in the source, if the file has that."""
        found = list(filter(None, (find() for find in self.shape_finders)))
        if any(shape != found[0] for shape in found):
            raise Error(
                f"variable '{self.name}' has different types in two modules; choose with --module"
            )
        if found and found[0].size != self.size:
            raise Error(
                f"variable '{self.name}' has {self.size} bytes, but its type has {found[0].size}"
            )
        return found[0] if found else None

    @property
    def known_shape(self) -> Shape | None:
        """For a report, which goes on where the file's types cannot be used."""
        try:
            return self.shape
        except Error:
            return None

    @cached_property
    def buffer(self) -> Kernel:
        """Its bytes, as a buffer that holds one argument."""
        value = Argument(
            demangle(self.name),
            0,
            Kind.VALUE if self.shape or self.type else Kind.UNKNOWN,
            location=InBuffer(0),
            size=self.size,
            align=self.align,
            type=self.type,
            shape=self.shape,
        )
        is_typed = self.shape is not None
        return Kernel(
            self.name, (value,), self.size, self.align, self.data_layout, is_typed=is_typed
        )

    def pack(self, /, *value: object, **members: object) -> bytes:
        """Its bytes, from one value or from a struct's members by name."""
        if len(value) != (0 if members else 1):
            raise Error(f"variable '{self.name}' takes one value, or a struct's members by name")
        if members and self.shape is None:
            raise Error(
                f"variable '{self.name}': the file does not name its members; build with debug"
                " information, or give its bytes or a ctypes or NumPy value"
            )
        with self._naming():
            return self.buffer.pack(members or value[0])

    def unpack(self, data: object) -> Any:
        """The value in its bytes."""
        with self._naming():
            (value,) = self.buffer.unpack(data).values()
        return value

    def dtype(self) -> Any:
        """Its type for NumPy."""
        return self.buffer.dtype(self.buffer.arguments[0].name)

    def ctype(self) -> Any:
        """Its type for ctypes."""
        return self.buffer.ctype(self.buffer.arguments[0].name)

    @contextmanager
    def _naming(self) -> Iterator[None]:
        """The buffer's errors call it a kernel."""
        try:
            yield
        except Error as error:
            text = str(error).replace(f"kernel '{self.name}', argument", "variable", 1)
            raise Error(
                text.replace(f"kernel '{self.name}'", f"variable '{self.name}'", 1)
            ) from None


def distinct(variables: Iterable[Variable]) -> tuple[Variable, ...]:
    """Those that several modules of a library hold alike become one."""
    finders: dict[Variable, list[Callable[[], Shape | None]]] = {}
    for variable in variables:
        finders.setdefault(variable, []).extend(variable.shape_finders)
    return tuple(replace(variable, shape_finders=tuple(each)) for variable, each in finders.items())
