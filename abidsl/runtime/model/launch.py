"""What a caller says about one launch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import index
from typing import Any

from .errors import Error
from .sources import Source

FORMULAS = {
    Source.GLOBAL_SIZE: "size",
    Source.GLOBAL_OFFSET: "offset",
    Source.LOCAL_SIZE: "local",
    Source.GROUPS: "(size - 1) / local + 1",
    Source.FULL_GROUPS: "size / local",
    Source.REMAINDER: "size % local",
    Source.PADDED_GLOBAL_SIZE: "((size - 1) / local + 1) * local",
}
"""Every language's launch values come from these. Each is about one dimension, whose global `size`
and `local` size are at least 1. Division rounds down. An unused dimension is 1, 1 and offset 0."""

_derive = eval(f"lambda size, local, offset: ({', '.join(FORMULAS.values())})".replace("/", "//"))
_NO_SEQUENCES = (int, str, bytes, set, dict)
GEOMETRY = {
    (source, lane): lane * len(FORMULAS) + position
    for lane in range(3)
    for position, source in enumerate(FORMULAS)
} | {(Source.DIMENSIONS, lane): -1 for lane in range(3)}
"""Where `Launch._geometry` holds the value of a source in a lane."""


@dataclass(frozen=True, slots=True)
class GroupLimits:
    """The work-groups that a kernel was compiled for. Any other launch is refused."""

    most: int | None = None
    """Work-items in one group, over all dimensions."""
    required: tuple[int, ...] | None = None
    """The only local size. A dimension that is left out is 1."""
    uniform: bool = False
    """Whether the kernel assumes that the local size divides the global size."""
    cluster: tuple[int, ...] | None = None
    """The groups in each cluster. A dimension that is left out is 1."""
    grid_counts_clusters: bool = False
    """Whether a launch counts clusters. If not, `cluster` must divide its number of groups."""


@dataclass(frozen=True, slots=True)
class Local:
    """A block of local memory, passed for a local buffer."""

    nbytes: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "nbytes", _count("Local's size", self.nbytes, 0))


@dataclass(frozen=True, slots=True, init=False)
class Launch:
    """Sizes count work-items, so a CUDA or HIP grid is multiplied by its block first."""

    global_size: tuple[int, ...]
    local_size: tuple[int, ...]
    global_offset: tuple[int, ...]
    supplied: Mapping[str, object] = field(hash=False)
    """Values that only the caller knows, by name. None waives one, which is then zero."""
    dynamic_local_size: int
    """Bytes for the kernel's unsized local array (`extern __shared__`)."""
    _geometry: tuple[int, ...] = field(init=False, repr=False, compare=False)

    def __init__(
        self,
        global_size: Sequence[int] | int,
        local_size: Sequence[int] | int,
        global_offset: Sequence[int] | int | None = None,
        supplied: Mapping[str, object] | None = None,
        dynamic_local_size: int = 0,
    ) -> None:
        sizes = _dimensions("global_size", global_size, 1)
        if not 1 <= len(sizes) <= 3:
            raise Error(f"a launch has 1 to 3 dimensions, but global_size has {len(sizes)}")
        group = _dimensions("local_size", local_size, 1)
        offsets = () if global_offset is None else _dimensions("global_offset", global_offset, 0)
        offsets = offsets or (0,) * len(sizes)
        for name, given in (("local_size", group), ("global_offset", offsets)):
            if len(given) != len(sizes):
                raise Error(
                    f"global_size and {name} differ in dimensions: {len(sizes)} and {len(given)}"
                )
        supplied = {} if supplied is None else supplied
        if not isinstance(supplied, Mapping) or not all(isinstance(key, str) for key in supplied):
            raise Error("supplied must map names to values")

        geometry: list[int] = []
        for size, local, offset in zip(sizes, group, offsets, strict=True):
            geometry += _derive(size, local, offset)
        geometry += _derive(1, 1, 0) * (3 - len(sizes))

        assign = object.__setattr__
        assign(self, "global_size", sizes)
        assign(self, "local_size", group)
        assign(self, "global_offset", offsets)
        assign(self, "supplied", dict(supplied))
        assign(self, "dynamic_local_size", _count("dynamic_local_size", dynamic_local_size, 0))
        assign(self, "_geometry", (*geometry, len(sizes)))


def _dimensions(name: str, given: Any, least: int) -> tuple[int, ...]:
    try:
        numbers = (given,) if isinstance(given, _NO_SEQUENCES) else tuple(given)
    except TypeError:
        numbers = (given,)
    return tuple([_count(name, number, least) for number in numbers])


def _count(name: str, value: Any, least: int) -> int:
    if type(value) is int and least <= value < 1 << 64:
        return value
    try:
        number = index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool):
        raise Error(f"{name} takes integers, not {type(value).__name__}")
    if number >> 64 > 0 or number < least:
        shown = number if number.bit_length() <= 128 else "a larger number"
        raise Error(f"{name} takes integers from {least} to 2^64 - 1, not {shown}")
    return number
