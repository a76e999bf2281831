"""nvcc's DWARF leaves out a parameter of more than 128 bytes that the kernel never reads."""

from collections.abc import Iterable, Sequence

from ...runtime import Error
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Declared, Prototype
from ...runtime.model.shapes import Encoding, Scalar

_UNDESCRIBED = Declared(None, Scalar("(unused)", 0, Encoding.UNKNOWN))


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
        raise Error(
            f"its debug information lists {len(parameters)} of its {len(slots)} parameters, and"
            " does not say which; nvcc omits large ones that the kernel never reads"
        )
    filled = [_UNDESCRIBED] * len(slots)
    for at, parameter in zip(earliest, parameters, strict=True):
        filled[at] = parameter
    warning = "nvcc does not describe a large parameter that a kernel never reads; it stays bytes"
    return described._replace(parameters=filled, warnings=(*described.warnings, warning))
