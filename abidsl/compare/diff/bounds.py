"""Changes in the launches that a kernel allows, and in what its grid means."""

from collections.abc import Iterator
from math import prod

from ...runtime import Kernel
from ...runtime.placement.bounds import bounds_from
from .changes import Code, Finding, was
from .forms import Form, Forms

# The bounds that a launch has to keep to. The others only steer the compiler.
_EXACT = ("required_threads", "cluster_size", "uniform_groups")
_UPPER = ("max_threads", "max_cluster_rank")
_GRID = "blocks_are_clusters"


def compare_bounds(old: Kernel, new: Kernel, forms: Forms) -> Iterator[Finding]:
    sides = [{**bounds_from(kernel.group), **kernel.launch_bounds} for kernel in (old, new)]
    for name in sides[0] | sides[1]:
        if name in old.unknown_bounds | new.unknown_bounds:
            continue
        before, after = (_lanes(side.get(name)) for side in sides)
        if before == after or not ((before and after) or _is_listed(name, forms)):
            continue
        if name == _GRID:
            units = ("blocks", "clusters") if after else ("clusters", "blocks")
            yield Code.DISPATCH_CHANGED, was(*units, subject="the unit of its grid")
        else:
            text = was(sides[0].get(name), sides[1].get(name), subject=name)
            yield _code(name, before, after), text


def hides_bounds(old: Kernel, new: Kernel) -> bool:
    """Whether one side has a bound of which the other says nothing."""
    stated = {
        name
        for kernel in (old, new)
        for name in (*bounds_from(kernel.group), *kernel.launch_bounds)
    }
    return not stated.isdisjoint(old.unknown_bounds | new.unknown_bounds)


def _is_listed(name: str, forms: Forms) -> bool:
    """Whether both builds would state the bound, so that its absence means something."""
    if len(forms) == 1 or name in ("cluster_size", _GRID):
        return True
    # A back end can drop what IR asks for, and add a default of its own.
    return name in ("required_threads", "max_threads") and Form.IR not in forms


def _code(name: str, before: tuple[int, ...], after: tuple[int, ...]) -> Code:
    if name not in (*_EXACT, *_UPPER):
        return Code.RESOURCES_CHANGED
    if not after or (before and name in _UPPER and prod(after) >= prod(before)):
        return Code.LIMIT_LOOSENED
    return Code.LIMIT_TIGHTENED


def _lanes(bound: tuple[int, ...] | None) -> tuple[int, ...]:
    return (*bound, 1, 1)[:3] if bound else ()
