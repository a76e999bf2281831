"""nvcc's DWARF leaves out an unread parameter that is `__grid_constant__` or over 128 bytes."""

from collections.abc import Iterable, Sequence

from ...runtime import Error
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Declared, Prototype
from ...runtime.model.shapes import Encoding, Scalar
from . import mangled

_OMITS = "nvcc does not describe a large or __grid_constant__ parameter that is never read"
_UNDESCRIBED = Declared(None, Scalar("(unused)", 0, Encoding.BYTES))


def completed(described: Prototype, kernel: Layout) -> Prototype:
    """The others keep their order, so they can be placed if only one choice of slots fits."""
    slots, parameters = kernel.explicit, described.parameters
    if len(parameters) >= len(slots):
        return described

    def place(order: Iterable[int], wanted: Sequence[Declared]) -> list[int]:
        found: list[int] = []
        for at in order:
            shape = wanted[len(found)].shape if len(found) < len(wanted) else None
            if shape and shape.size == slots[at].size:
                found.append(at)
        return found

    earliest = place(range(len(slots)), parameters)
    latest = place(reversed(range(len(slots))), parameters[::-1])
    if len(earliest) < len(parameters) or earliest != latest[::-1]:
        if named := mangled.prototype(kernel):
            return named._replace(warnings=(f"{_OMITS}, so a kernel's types come from its name",))
        raise Error(
            f"its debug information lists {len(parameters)} of its {len(slots)} parameters, and"
            f" does not say which; {_OMITS}"
        )
    filled = [_UNDESCRIBED] * len(slots)
    for at, parameter in zip(earliest, parameters, strict=True):
        filled[at] = parameter
    warning = f"{_OMITS}; it stays bytes"
    return described._replace(parameters=filled, warnings=(*described.warnings, warning))
