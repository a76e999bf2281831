"""Comparing abidsl with the launches that triton/record.py recorded from Triton's own launcher."""

import ctypes
import json
import math
import re

import abidsl

TYPES = {"out": "*fp32", "x": "*fp16", "rows": "i32", "columns": "i32", "scale": "fp32"}
"""The parameters of row_sums, less a None, a 1 and a constexpr."""


def open_launch(folder):
    kernel = abidsl.load(folder / f"{folder.name}.json")[folder.name]
    return kernel, json.loads((folder / "launch.json").read_text())


def values_of(kernel, seen):
    """What Triton's caller gave, as a caller of abidsl spells it."""
    values = []
    for name, value in seen["values"].items():
        if isinstance(value, dict):
            values += _descriptor(kernel, value, seen)
        elif name != "BLOCK":
            values += _flattened(value)
    return values


def _flattened(value):
    if isinstance(value, list):
        return [leaf for member in value for leaf in _flattened(member)]
    is_compiled_away = value is None or (type(value) is int and value == 1)
    return [] if is_compiled_away else [value]


def _descriptor(kernel, value, seen):
    geometry = [*value["shape"], *value["strides"]]
    if kernel.explicit[0].kind == "value":
        return [bytes.fromhex(seen["parameters"][0]), *geometry]
    flags = [False for argument in kernel.explicit if argument.shape.name == "bool"]
    return [value["base"], *geometry, *flags, *geometry]


def launch_of(kernel, seen):
    """None, unless the kernel has scratch memory or reads its launch."""
    supplied = {a.name: None for a in kernel.arguments if a.source == "supplied"}
    if "scratch" in seen:
        supplied["global_scratch"] = seen["scratch"]["address"]
    if all(a.index is not None or a.source == "constant" for a in kernel.arguments):
        return None
    sizes = [groups * size for groups, size in zip(seen["grid"], seen["block"], strict=True)]
    return abidsl.Launch(sizes, seen["block"], supplied=supplied)


def check(folder):
    kernel, seen = open_launch(folder)
    values, launch = values_of(kernel, seen), launch_of(kernel, seen)
    pointers = kernel.pack_pointers(*values, launch=launch)
    buffer = kernel.pack(*values, launch=launch)
    for slot, pointer, theirs in zip(kernel.parameters, pointers, seen["parameters"], strict=True):
        assert ctypes.string_at(pointer, slot.size).hex() == theirs, slot.name
        assert buffer[slot.offset :][: slot.size].hex() == theirs, slot.name

    dispatch = kernel.dispatch
    assert list(kernel.group.required) == seen["block"]
    assert list(kernel.group.cluster or (1, 1, 1)) == seen["cluster"]
    assert kernel.dynamic_local_memory(*values) == kernel.dynamic_local_memory() == seen["shared"]
    assert (dispatch.cooperative, dispatch.overlaps_previous) == (
        seen["cooperative"],
        seen["overlaps"],
    )
    scratch = seen.get("scratch", {"size": 0, "align": None})
    assert dispatch.global_scratch_size * math.prod(seen["grid"]) == scratch["size"]
    assert dispatch.global_scratch_align == scratch["align"]
    for argument in kernel.explicit:
        if argument.shape.name == "CUtensorMap":  # See stand_in.c.
            data_type, box, swizzle = argument.tensor_map
            assert seen["parameters"][argument.index].startswith(
                bytes([data_type, swizzle, *box]).hex()
            )
        assert re.fullmatch(r"[A-Za-z_]\w*", argument.name)
