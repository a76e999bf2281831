"""Two builds of the same kernels, judged by whether a launcher for the old one is still right."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod

from ...layout.module import Module
from ...runtime import Error, Kernel, Kind
from .arguments import compare_arguments
from .changes import Change, Code, Report, was

# The launch bounds that a launch has to keep to. The others only steer the compiler.
_EXACT_BOUNDS = ("required_threads", "cluster_size")
_UPPER_BOUNDS = ("max_threads", "max_cluster_rank")


def compare_builds(old: Module, new: Module) -> Report:
    """Raises rather than pass two builds that have no kernel in common."""
    changes: list[Change] = []
    warnings = [*(f"old: {w}" for w in old.warnings), *(f"new: {w}" for w in new.warnings)]
    for name in dict.fromkeys([*old, *old.errors, *new, *new.errors]):
        changes += (replace(change, kernel=name) for change in _by_name(name, old, new))
        if name in new.errors and name not in old:
            warnings.append(f"kernel '{name}' is not compared: {new.errors[name]}")
    shared = [name for name in old if name in new]
    if any(old[name].size is None or new[name].size is None for name in shared):
        warnings.append("offsets are not compared, since the consumer of the IR chooses them")
    report = Report(changes, tuple(warnings), len(shared))
    if not shared and not report.breaks:
        refusals = (f"kernel '{n}': {why}" for side in (old, new) for n, why in side.errors.items())
        raise Error(f"nothing was compared: {next(refusals, 'the old build has no kernels')}")
    return report


def _by_name(name: str, old: Module, new: Module) -> Iterator[Change]:
    if name in old and name in new:
        yield from compare_arguments(old[name], new[name])
        yield from (Change(code, "", text) for code, text in _kernel(old[name], new[name]))
    elif name in new.errors:
        if name in old:
            yield Change(Code.NOW_REFUSED, "", new.errors[name])
    elif name not in new:
        yield Change(Code.KERNEL_REMOVED, "", "it is gone")
    elif name in old.errors:
        yield Change(Code.NOW_ACCEPTED, "", f"it was refused: {old.errors[name]}")
    else:
        yield Change(Code.KERNEL_ADDED, "", "it is new")


def _kernel(old: Kernel, new: Kernel) -> Iterator[tuple[Code, str]]:
    orders = old.data_layout.byte_order, new.data_layout.byte_order
    if orders[0] != orders[1]:
        yield Code.DATA_LAYOUT_CHANGED, was(*orders, subject="the byte order")
    if old.size is not None and new.size is not None and old.size != new.size:
        yield Code.SIZE_CHANGED, was(old.size, new.size, subject="the buffer's size")
    if old.align and new.align and old.align != new.align:
        code = Code.ALIGNMENT_CHANGED if new.align > old.align else Code.ALIGNMENT_STILL_MET
        yield code, was(old.align, new.align, subject="the buffer's alignment")
    before, after = old.static_local_size, new.static_local_size
    if before is not None and after is not None and before != after:
        # A launcher puts each local buffer's block after the kernel's own variables.
        collides = after > before and any(a.kind is Kind.LOCAL_BUFFER for a in new.arguments)
        code = Code.LOCAL_BLOCKS_MOVED if collides else Code.RESOURCES_CHANGED
        yield code, was(before, after, subject="its static local size")
    yield from _launch_bounds(old, new)


def _launch_bounds(old: Kernel, new: Kernel) -> Iterator[tuple[Code, str]]:
    # IR and binaries do not list the same bounds, and only arguments from IR have a rule.
    are_alike = len({a.rule is None for side in (old, new) for a in side.explicit}) == 1
    for name in {**old.launch_bounds, **new.launch_bounds}:
        before, after = (_lanes(side.launch_bounds.get(name)) for side in (old, new))
        if before == after or not (are_alike or (before and after)):
            continue
        if name not in (*_EXACT_BOUNDS, *_UPPER_BOUNDS):
            code = Code.RESOURCES_CHANGED
        elif not after or (before and name in _UPPER_BOUNDS and prod(after) >= prod(before)):
            code = Code.LIMIT_LOOSENED
        else:
            code = Code.LIMIT_TIGHTENED
        yield code, was(old.launch_bounds.get(name), new.launch_bounds.get(name), subject=name)


def _lanes(bound: tuple[int, ...] | None) -> tuple[int, ...]:
    return (*bound, 1, 1)[:3] if bound else ()
