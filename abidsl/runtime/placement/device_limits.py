"""Warnings for a kernel that needs more than every device of its target offers."""

from collections.abc import Iterator
from math import prod

from ..model.layout import Layout
from .target import DeviceLimit, Target


def exceeded_limits(target: Target, kernel: Layout, local_memory: int) -> Iterator[str]:
    """`local_memory` is the least that the kernel's variables can take."""
    for limit in target.device_limits:
        if (needed := _needed(limit, kernel, local_memory)) > limit.most:
            yield (
                f"'{kernel.name}' needs {limit.name} to be at least {needed},"
                f" and a device may offer only {limit.most}"
            )


def _needed(limit: DeviceLimit, kernel: Layout, local_memory: int) -> int:
    used = [a for a in kernel.arguments if a.is_used is not False]
    counted = [a for a in used if not limit.rules or a.rule in limit.rules]
    group = (*kernel.launch_bounds.get("required_threads", ()), 1, 1, 1)
    match limit.of:
        case "size":
            return max((a.size or 0 for a in counted), default=0)
        case "bindings":
            return sum(
                {a.location: a.count or 1 for a in counted if a.binding is not None}.values()
            )
        case "sets":
            return max((a.set + 1 for a in counted if a.set is not None), default=0)
        case "local_memory":
            return local_memory
        case "group":
            return prod(group)
    return group[("group_x", "group_y", "group_z").index(limit.of)]
