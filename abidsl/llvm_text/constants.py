"""A module's constants, laid end to end in one aligned pool."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..runtime import Error, Target
from ..runtime.model.data_layout import round_up
from ..runtime.model.relocations import Relocation
from .globals import PrintedVariable, explicit_align
from .initializers import Initializer
from .module import PrintedModule

__all__ = ["Constant", "Pool", "Relocation", "constants"]

MAX_POOL_BYTES = 64 << 20
"""For all of a module's constants together."""


@dataclass(frozen=True, slots=True)
class Constant:
    name: str
    offset: int
    """In the pool."""
    align: int
    address_space: int
    data: bytes
    relocations: tuple[Relocation, ...]

    @property
    def size(self) -> int:
        return len(self.data)


@dataclass(frozen=True)
class Pool:
    constants: tuple[Constant, ...]
    errors: Mapping[str, str]
    """Why each refused constant was refused. It takes no room."""
    size: int
    align: int


def constants(module: PrintedModule, target: Target, everything: bool = False) -> Pool:
    """Globals that are `constant` or lie in a constant space; or else every initialised one."""
    placed: list[Constant] = []
    errors: dict[str, str] = {}
    layout = target.data_layout
    end, room = 0, MAX_POOL_BYTES
    for variable in module.variables.values():
        try:
            if not _is_wanted(variable, target, everything):
                continue
            type, cursor = variable.open(module.types)
            if (size := layout.size(type)) > room:
                limit = f"the limit of {MAX_POOL_BYTES >> 20} MiB"
                raise Error(f"its {size} bytes would take the pool past {limit}")
            room -= size
            image = Initializer(type, cursor, module.types, target)
            align = explicit_align(cursor) or layout.align(type)
        except Error as error:
            errors[variable.name] = str(error)
            continue
        offset, space = round_up(end, align), variable.declaration.address_space
        data, relocations = bytes(image.data), tuple(image.relocations)
        placed.append(Constant(variable.name, offset, align, space, data, relocations))
        end = offset + size
    return Pool(tuple(placed), errors, end, max((c.align for c in placed), default=1))


def _is_wanted(variable: PrintedVariable, target: Target, everything: bool) -> bool:
    declared = variable.declaration
    if not declared.has_initializer or variable.name.startswith("llvm."):
        return False
    is_constant = declared.kind == "constant" or declared.address_space in target.constant_spaces
    return everything or is_constant
