"""The checks on a launch's sizes, and the places of its local blocks."""

from operator import index
from typing import Any, NamedTuple

from ..model.errors import Error
from ..model.formulas import Formula, evaluate
from .plan import fault


def checked_count(kernel: str, name: str, value: Any, least: int) -> int:
    if hasattr(value, "__index__") and not isinstance(value, bool) and index(value) >= least:
        return index(value)
    raise fault(kernel, f"{name} takes integers of at least {least}")


class Groups(NamedTuple):
    """The launches that a kernel was compiled for."""

    kernel: str
    required: tuple[int, ...] | None = None
    most: int | None = None
    uniform: bool = False
    cluster: tuple[int, ...] | None = None
    """What must divide the number of groups."""

    def sizes(self, global_size: Any, local_size: Any, global_offset: Any) -> tuple[int, ...]:
        """Three of each, then the number of dimensions."""
        size = self.counts("global_size", global_size, 1)
        local = self.counts("local_size", local_size, 1)
        offset = self.counts("global_offset", global_offset, 0) or [0] * len(size)
        if not 1 <= len(size) == len(local) == len(offset) <= 3:
            raise fault(self.kernel, "a launch has 1 to 3 dimensions, the same in all its sizes")
        if problem := self.problem(size, local):
            raise fault(self.kernel, f"it was compiled for {problem}")
        return *in_three(size, 1), *in_three(local, 1), *in_three(offset, 0), len(size)

    def counts(self, name: str, given: Any, least: int) -> list[int]:
        given = () if given is None else given
        numbers = given if hasattr(given, "__len__") else [given]
        return [checked_count(self.kernel, name, number, least) for number in numbers]

    def problem(self, size: list[int], local: list[int]) -> str | None:
        x, y, z = in_three(local, 1)
        if self.required and [x, y, z] != in_three(self.required, 1):
            return f"groups of {crossed(self.required)}, not of {crossed(local)}"
        if self.most and x * y * z > self.most:
            return f"groups of at most {self.most} work-items, not of {crossed(local)}"
        if self.uniform and any(a % b for a, b in zip(size, local, strict=True)):
            whole = f"whole groups, but the global size {crossed(size)}"
            return f"{whole} is no multiple of {crossed(local)}"
        grid = in_three([-(-a // b) for a, b in zip(size, local, strict=True)], 1)
        if self.cluster and any(a % b for a, b in zip(grid, self.cluster, strict=False)):
            clusters = f"clusters of {crossed(self.cluster)} groups"
            return f"{clusters}, which do not divide a grid of {crossed(grid)}"
        return None


def in_three(numbers: Any, unused: int) -> list[int]:
    return [*numbers, unused, unused][:3]


def crossed(numbers: Any) -> str:
    return " x ".join(map(str, numbers))


class Computed(NamedTuple):
    """An implicit argument that a spec gives a formula for."""

    kernel: str
    name: str
    formula: Formula

    def value(self, **facts: int) -> int:
        try:
            return evaluate(self.formula, facts.__getitem__)
        except Error as error:
            raise fault(self.kernel, error, self.name) from None


class LocalBlock(NamedTuple):
    kernel: str
    name: str
    align: int
    slot_size: int
    holds_size: bool = False
    least_size: int = 0

    def place(self, free: int, size: int) -> tuple[int, int]:
        """What its slot holds, given the first free byte, and the first free byte after it."""
        offset, size = free + -free % self.align, max(size, self.least_size)
        if self.slot_size and offset + size > 1 << 8 * self.slot_size:
            problem = f"ends at {offset + size}, past what {self.slot_size} bytes can address"
            raise fault(self.kernel, f"its block {problem}", self.name)
        return size if self.holds_size else offset, offset + size


class LocalMemory(NamedTuple):
    """For callers that give plain sizes."""

    kernel: str
    start: int
    blocks: tuple[LocalBlock, ...]

    def place(self, dynamic_local_size: Any, *sizes: Any) -> tuple[list[int], int]:
        """What each block's slot holds, and the bytes that the launch adds."""
        free = self.start + checked_count(self.kernel, "dynamic_local_size", dynamic_local_size, 0)
        offsets = []
        for block, size in zip(self.blocks, sizes, strict=True):
            offset, free = block.place(free, checked_count(self.kernel, block.name, size, 0))
            offsets.append(offset)
        return offsets, free - self.start
