"""Warnings for a shader that needs more than every device of its target offers."""

from collections.abc import Iterable, Iterator
from math import prod

from ..runtime import DeviceLimit, Kernel
from ..runtime.model.stages import Stage


def exceeded_limits(limits: Iterable[DeviceLimit], kernel: Kernel) -> Iterator[str]:
    for limit in limits:
        if (needed := _needed(limit, kernel)) > limit.most:
            yield (
                f"'{kernel.name}' needs {limit.name} to be at least {needed},"
                f" and a device may offer only {limit.most}"
            )


def _needed(limit: DeviceLimit, kernel: Kernel) -> int:
    used = [a for a in kernel.arguments if a.is_used is not False]
    counted = [a for a in used if not limit.rules or a.rule in limit.rules]
    match limit.of:
        case "size":
            return max((a.size or 0 for a in counted), default=0)
        case "bindings":
            counts = {a.location: a.count or 1 for a in counted if a.binding is not None}
            return sum(counts.values())
        case "sets":
            return max((a.set + 1 for a in counted if a.set is not None), default=0)
    if kernel.stage is not Stage.COMPUTE:
        return 0  # Task and mesh shaders have other limits on their groups.
    group = (*kernel.launch_bounds.get("required_threads", ()), 1, 1, 1)
    match limit.of:
        case "local_memory":
            return kernel.static_local_size or 0
        case "group":
            return prod(group)
    return group[("group_x", "group_y", "group_z").index(limit.of)]
