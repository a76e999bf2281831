"""The work-groups that a kernel was compiled for, from the places that its target names."""

import re
from collections.abc import Mapping
from math import prod

from ..model.launch import GroupLimits
from ..model.signature import Function
from .target import LaunchBound, Target

_LIST = re.compile(r" *[0-9]{1,9} *(, *[0-9]{1,9} *){0,2}")
_RANGE = re.compile(r" *([0-9]{1,9}) *, *([0-9]{1,9}) *")


def stated_bounds(target: Target, function: Function) -> dict[str, tuple[int, ...]]:
    """The kernel's bounds, by their names in the spec vocabulary."""
    found = {bound.name: _value(bound, function) for bound in target.launch_bounds}
    return {name: tuple(lanes) for name, lanes in found.items() if lanes}


def group_limits(target: Target, function: Function) -> GroupLimits:
    return limits_from(stated_bounds(target, function))


def limits_from(stated: Mapping[str, tuple[int, ...]]) -> GroupLimits:
    """A bound with a 0 in it describes no group, so it limits nothing."""
    bounds = {name: n[:3] for name, n in stated.items() if n and all(n[:3])}
    return GroupLimits(
        prod(bounds["max_threads"]) if "max_threads" in bounds else None,
        bounds.get("required_threads"),
        "uniform_groups" in bounds,
        bounds.get("cluster_size"),
        "blocks_are_clusters" in bounds,
    )


def bounds_from(limits: GroupLimits) -> dict[str, tuple[int, ...]]:
    """The reverse of `limits_from`."""
    bounds = {
        "max_threads": (limits.most,) if limits.most else (),
        "required_threads": limits.required or (),
        "uniform_groups": (1,) if limits.uniform else (),
        "cluster_size": limits.cluster or (),
        "blocks_are_clusters": (1,) if limits.grid_counts_clusters else (),
    }
    return {name: lanes for name, lanes in bounds.items() if lanes}


def _value(bound: LaunchBound, function: Function) -> tuple[int, ...]:
    if lanes := function.launch_bounds.get(bound.annotation or ""):
        return lanes
    if lanes := function.metadata.get(bound.metadata or ""):
        return lanes
    if function.attributes.get(bound.flag_attribute or "", "false") != "false":
        return (1,)
    if _LIST.fullmatch(text := function.attributes.get(bound.list_attribute or "", "")):
        lanes = tuple(map(int, text.split(",")))
        return () if lanes == bound.unset else lanes
    if found := _RANGE.fullmatch(function.attributes.get(bound.range_attribute or "", "")):
        least, most = map(int, found.groups())
        if 1 <= least <= most <= (bound.default or most):
            return (most,)
    return (bound.default,) if bound.default else ()
