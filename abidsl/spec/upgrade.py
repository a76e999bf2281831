"""A spec that was stored with an earlier release, in today's keys. Nothing else knows the old ones.

Each step takes a file's nodes before the schema sees them. It leaves alone what no release
accepted, so that the schema reports it.
"""

from typing import Any

from .nodes import Node

_MOVED = {"local_memory.predictable": "local_memory.allocator"}
"""The paths that `remove` can name."""


def upgraded(spec: Node) -> Node:
    for step in (_allocator, _slot_formulas, _removed_paths):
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


def _slot_formulas(spec: Node) -> Node:
    placement = spec.entries.get("placement")
    slots = placement and placement.entries.get("slots")
    if not placement or not slots or not isinstance(slots.value, list):
        return spec
    rules = slots.holding([_slot_rule(rule) for rule in slots.value])
    return spec.holding(
        spec.entries | {"placement": placement.holding(placement.entries | {"slots": rules})}
    )


def _slot_rule(rule: Node) -> Node:
    """`max_align`, `min_align`, `stack_attribute` and `power_of_two` are said by formulas now."""
    then = rule.entries.get("then")
    if not then or not then.entries:
        return rule
    keys = dict(then.entries)
    if "api_size" in keys and keys["api_size"].value == "power_of_two":
        keys["api_size"] = _written(keys["api_size"], {"power_of_two": "store"})
    align = keys["align"].plain() if "align" in keys else "natural"
    limits = {key: keys[key].value for key in ("max_align", "min_align") if key in keys}
    is_sound = all(type(n) is int and n > 0 and n.bit_count() == 1 for n in limits.values())
    if is_sound and (limits or align == "stack_attribute"):
        place = keys.get("align") or keys[next(iter(limits))]
        keys = {key: node for key, node in keys.items() if key not in limits}
        keys["align"] = _written(place, _alignment(align, **limits))
    return rule.holding(rule.entries | {"then": then.holding(keys)})


def _alignment(align: Any, max_align: Any = None, min_align: Any = 1) -> Any:
    natural = {"min": ["natural", max_align]} if max_align else "natural"
    attributes = {"attribute": "align_attribute", "stack_attribute": "stack_align_attribute"}
    operands = [align]
    if align == "natural":
        operands = [natural]
    elif align == "larger":
        operands = ["align_attribute", natural]
    elif isinstance(align, str) and align in attributes:
        stated = attributes[align]
        operands = [{"if_equal": [stated, 0], "then": natural, "else": stated}]
    if min_align > 1:
        operands.append(min_align)
    return {"max": operands} if operands[1:] else operands[0]


def _written(place: Node, value: Any) -> Node:
    """Nodes for a plain value, all at one place in the file."""
    if isinstance(value, dict):
        return place.holding({key: _written(place, each) for key, each in value.items()})
    if isinstance(value, list):
        return place.holding([_written(place, each) for each in value])
    return place.holding(value)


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
