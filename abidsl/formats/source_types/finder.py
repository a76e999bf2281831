"""What a reader gives a kernel, so that `typed` can find its types later."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from ...runtime import Error
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Prototype
from ...runtime.model.shapes import Shape
from ..elf.tables import Bytes, Elf
from . import mangled, numba, opencl


class _Reader(Protocol):
    def prototype(self, kernel: Layout) -> Prototype | None: ...

    def variable(self, symbol: str) -> Shape | None: ...


class DebugInformation:
    """A module's kernels share one, so it is read once, when the first of them asks."""

    def __init__(self, read: Callable[[], _Reader]) -> None:
        self._read = read
        self._outcome: _Reader | str | None = None

    def prototype(self, kernel: Layout) -> Prototype | None:
        return self._reader().prototype(kernel)

    def variable(self, symbol: str) -> Shape | None:
        return self._reader().variable(symbol)

    def _reader(self) -> _Reader:
        if self._outcome is None:
            try:
                self._outcome = self._read()
            except Error as error:
                self._outcome = str(error)
        if isinstance(self._outcome, str):
            raise Error(self._outcome)
        return self._outcome

    def __reduce__(self) -> tuple[object, ...]:
        return DebugInformation, (self._read,)


@dataclass(frozen=True, slots=True)
class Finder:
    """It asks the best source first."""

    debug: DebugInformation | None = None
    opencl_types: tuple[opencl.ArgumentInfo, ...] = ()

    def __call__(self, kernel: Layout) -> Prototype | None:
        if signature := numba.prototype(kernel):
            return signature
        try:
            found = self.debug.prototype(kernel) if self.debug else None
        except Error as error:
            if not (named := self._named(kernel)):
                raise
            return named._replace(warnings=(f"{error}; so types come from {named.source}",))
        return found or self._named(kernel)

    def _named(self, kernel: Layout) -> Prototype | None:
        return mangled.prototype(kernel) or opencl.prototype(kernel, self.opencl_types)


@dataclass(frozen=True, slots=True)
class Settled:
    """A finder whose answer is known: the types, or the reason why they cannot be read."""

    outcome: Prototype | str

    def __call__(self, kernel: Layout) -> Prototype:
        if isinstance(self.outcome, str):
            raise Error(self.outcome)
        return self.outcome


def beyond_name(kernel: Layout) -> Prototype | str | None:
    """What a copy of the kernel must keep to get the same types. Its name comes with it anyway."""
    if kernel.is_typed or kernel.find_prototype is None or kernel.find_prototype == Finder():
        return None
    try:
        found = kernel.find_prototype(kernel)
    except Error as error:
        return str(error)
    return None if found is None or found.source in (mangled.SOURCE, numba.SOURCE) else found


def shape_finders(
    debug: DebugInformation | None, symbol: str
) -> tuple[Callable[[], Shape | None], ...]:
    """For a Variable."""
    return (partial(debug.variable, symbol),) if debug else ()


def has_dwarf(elf: Elf) -> bool:
    return ".debug_info" in elf.named or ".zdebug_info" in elf.named


def dwarf_of(elf: Elf, data: Bytes) -> DebugInformation | None:
    if not has_dwarf(elf):
        return None
    return DebugInformation(partial(_read_dwarf, bytes(data)))


def _read_dwarf(data: bytes) -> _Reader:
    from .dwarf import Dwarf  # Most files have none, and start sooner without its decompressors.

    return Dwarf(data)
