"""A spec that was stored with an earlier release, in today's keys. Nothing else knows the old ones.

Each step takes a file's nodes before the schema sees them. It leaves alone what no release
accepted, so that the schema reports it.
"""

from .nodes import Node

_MOVED = {"local_memory.predictable": "local_memory.allocator"}
"""The paths that `remove` can name."""


def upgraded(spec: Node) -> Node:
    for step in (_allocator, _removed_paths):
        spec = step(spec)
    return spec


def _allocator(spec: Node) -> Node:
    memory = spec.entries.get("local_memory")
    if not memory or "allocator" in memory.entries:
        return spec
    old = memory.entries.get("predictable")
    if not old or not isinstance(old.value, bool):
        return spec
    entries = {key: node for key, node in memory.entries.items() if key != "predictable"}
    entries["allocator"] = old.holding("least_padding" if old.value else "unknown")
    return spec.holding(spec.entries | {"local_memory": memory.holding(entries)})


def _removed_paths(spec: Node) -> Node:
    removals = spec.entries.get("remove")
    if not removals:
        return spec
    paths = [_moved(path) for path in removals.items]
    if paths == removals.items:
        return spec
    return spec.holding(spec.entries | {"remove": removals.holding(paths)})


def _moved(path: Node) -> Node:
    if isinstance(path.value, str) and path.value in _MOVED:
        return path.holding(_MOVED[path.value])
    return path
