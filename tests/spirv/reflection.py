"""A module's interface as spirv-cross reflects it and as abidsl reads it, in one form."""

import json
import math
import re
import subprocess
from itertools import count

import abidsl
from abidsl.runtime import shapes
from tests.tools import require

_RULES = {
    "ubos": "uniform-buffer",
    "ssbos": "storage-buffer",
    "push_constants": "push-constants",
    "textures": "combined-image-sampler",
    "separate_images": "sampled-image",
    "separate_samplers": "sampler",
    "images": "storage-image",
    "acceleration_structures": "acceleration-structure",
    "subpass_inputs": "input-attachment",
}


_NOT_REFLECTED = ("buffer-address", "shader-record")
_QUALCOMMS = ("sample-weight-image", "block-match-image")
"""spirv-cross takes them for plain textures."""


def assert_equal_to_spirv_cross(data, entry="main"):
    """Returns the number of arguments that were compared."""
    kernel = abidsl.load(data)[entry]
    theirs = _theirs(data, entry)
    ours = _ours(kernel)
    assert ours.keys() == theirs.keys()
    for key in theirs:
        is_one_of = isinstance(theirs[key], set) and ours[key] in theirs[key]
        assert is_one_of or ours[key] == theirs[key], f"{key}:\n{ours[key]}\n{theirs[key]}"
    return len(theirs) - 1


def _place(found, *place):
    """Several variables can share a binding."""
    return next(key for n in count() if (key := (*place, n)) not in found)


def _theirs(data, entry):
    command = [require("spirv-cross"), "-", "--reflect", "--entry", entry]
    reflected = json.loads(subprocess.check_output(command, input=data, stderr=subprocess.PIPE))
    types, constants = reflected.get("types", {}), reflected.get("specialization_constants", ())
    _put_defaults(reflected, {c["variable_id"]: c.get("default_value") for c in constants})
    group = next(e for e in reflected["entryPoints"] if e["name"] == entry)
    is_literal = not any(group.get("workgroup_size_is_spec_constant_id", [True]))
    found = {
        "group": tuple(group["workgroup_size"]) if is_literal and group["mode"] == "comp" else None
    }
    for section, rule in _RULES.items():
        for each in reflected.get(section, ()):
            if each["type"].endswith("Buffer"):
                rule = f"{'storage' if section == 'images' else 'uniform'}-texel-buffer"
            else:
                rule = _RULES[section]
            access = "read_only" if each.get("readonly") else "read_write"
            access = "write_only" if each.get("writeonly") else access
            found[_place(found, rule, each.get("set"), each.get("binding"))] = (
                rule,
                math.prod(each["array"]) if "array" in each else None,
                access if section == "ssbos" else None,
                _padded(each.get("block_size"), section),
                each.get("format"),
                each.get("input_attachment_index"),
                _their_members(types, each["type"]) if each["type"] in types else each["type"],
            )
    for constant in constants:
        # Several can share a number. The host gives them one value, so abidsl lists one.
        found.setdefault(constant["id"], set()).add(
            (constant["type"], constant.get("default_value"))
        )
    return found


def _put_defaults(node, defaults):
    """spirv-cross gives the id of a constant that is an array's length."""
    if isinstance(node, dict) and "array_size_is_literal" in node:
        pairs = zip(node["array"], node["array_size_is_literal"], strict=True)
        node["array"] = [n if is_literal else defaults.get(n, n) for n, is_literal in pairs]
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            _put_defaults(child, defaults)


def _padded(size, section):
    """spirv-cross stops at a uniform block's last member."""
    return size + -size % 16 if section == "ubos" else size


def _their_members(types, name):
    return [_their_member(types, member) for member in types[name]["members"]]


def _their_member(types, member):
    type, lengths = member["type"], member.get("array", [])[::-1]
    declared, name = types.get(type, {}), re.sub(r"^_(m\d+)$", r"\1", member["name"])
    if declared.get("name", "").startswith("_Array_"):  # Slang's wrapper
        _, _, inner, stride, *rest = _their_member(types, declared["members"][0])
        stride = member.get("array_stride", stride)
        return name, member["offset"], lengths + inner, stride, *rest
    # spirv-cross loses the pointer inside an array of arrays, but keeps the pointee's name.
    is_pointer = member.get("physical_pointer") or declared.get("physical_pointer")
    if is_pointer or declared.get("name") == "Address":
        type = "address"
    return (
        name,
        member["offset"],
        lengths,
        member.get("array_stride"),
        member.get("matrix_stride"),
        member.get("row_major", False),
        _their_members(types, type) if type in types else type,
    )


def _ours(kernel):
    found = {"group": kernel.group.required if kernel.stage == "compute" else None}
    for argument in kernel.arguments:
        shape, is_block = argument.shape, isinstance(argument.shape, shapes.Struct)
        name = shape.name.replace("textureBuffer", "samplerBuffer").replace("EXT", "NV")
        if argument.constant_id is not None:
            # spirv-cross gives only the defaults that have 32 bits.
            found[argument.constant_id] = shape.name, argument.default if shape.size == 4 else None
        elif argument.rule not in _NOT_REFLECTED:
            rule = "sampled-image" if argument.rule in _QUALCOMMS else argument.rule
            found[_place(found, rule, argument.set, argument.binding)] = (
                rule,
                argument.count,
                argument.access if argument.rule == "storage-buffer" else None,
                argument.size if is_block and argument.offset is None else None,
                argument.image_format,
                argument.input_attachment,
                list(map(_our_member, shape.members)) if is_block else name.removeprefix("f16"),
            )
    return found


def _our_member(member):
    shape, lengths, strides, matrix_stride = member.shape, [], [], None
    while isinstance(shape, shapes.Array) and not shape.is_matrix:
        lengths.append(shape.count or 0)
        strides.append(shape.stride)
        shape = shape.element
    is_row_major = isinstance(shape, shapes.Array) and isinstance(shape.element, shapes.Array)
    if isinstance(shape, shapes.Array):
        matrix_stride = shape.element.stride if is_row_major else shape.stride
    if isinstance(shape, shapes.Struct):
        type = list(map(_our_member, shape.members))
    else:
        type = "address" if shape.name.endswith("*") else shape.name.removeprefix("row_major ")
    stride = strides[0] if strides else None
    return member.name, member.offset, lengths, stride, matrix_stride, is_row_major, type
