"""The example spec's rule for WGSL's uniform buffers, against wgpu.

WGSL lays every struct out in one way, which is std430's. In a uniform buffer it refuses those that
a stricter rule would lay out otherwise.
"""

import importlib
import re
from array import array
from functools import cache

from abidsl.compare.blocks.random_blocks import random_block
from abidsl.runtime import types
from abidsl.targets import catalog
from tests.tools import ROOT, missing


@cache
def wgpu():
    try:
        return importlib.import_module("wgpu")
    except ImportError:
        missing("wgpu")


def in_floats(type):
    """WGSL has few scalars, and a uniform has no row-major matrix or array of run-time length."""
    match type:
        case types.Struct():
            return types.structure(map(in_floats, type.members))
        case types.Matrix(column, columns):
            return types.matrix(types.f32, columns, column.count)
        case types.Array() | types.Vector():
            return type.__class__(in_floats(type.element), type.count or 2)
    return types.f32


def spelling(type, structs):
    match type:
        case types.Struct():
            members = [f"m{n}: {spelling(each, structs)}" for n, each in enumerate(type.members)]
            structs.append(f"struct S{len(structs)} {{ {', '.join(members)} }}\n")
            return f"S{len(structs) - 1}"
        case types.Matrix(column, columns):
            return f"mat{columns}x{column.count}f"
        case types.Array():
            return f"array<{spelling(type.element, structs)}, {type.count}>"
        case types.Vector():
            return f"vec{type.count}f"
    return "f32"


def places(target, rule, type, path="block", at=0):
    """Each scalar's offset, and each array's stride."""
    found = target.block_layouts[rule].footprint(target.data_layout, type)
    if isinstance(type, types.Struct):
        for n, (member, offset) in enumerate(zip(type.members, found.offsets, strict=True)):
            yield from places(target, rule, member, f"{path}.m{n}", at + offset)
    elif isinstance(type, types.Array | types.Vector):
        yield None, found.stride
        for n in range(type.count):
            yield from places(
                target, rule, type.element, f"{path}[{n}]", at + n * (found.stride or 4)
            )
    else:
        yield path, at


def offsets_read(block, paths):
    """Each word of the buffer holds its own offset. None if wgpu refuses the block's layout."""
    structs = []
    name = spelling(block, structs)
    copies = "".join(f"out[{n}] = {path};" for n, path in enumerate(paths))
    # lavapipe 22.3 cannot compile wgpu's loads of some uniform matrices, so a twin is read.
    source = f"""{"".join(structs)}
        @group(0) @binding(2) var<uniform> validated: {name};
        @group(0) @binding(0) var<storage> block: {name};
        @group(0) @binding(1) var<storage, read_write> out: array<f32>;
        @compute @workgroup_size(1) fn main() {{ {copies} }}"""
    device, inputs = wgpu().utils.get_default_device(), array("f", range(0, 1 << 14, 4))
    try:
        module = device.create_shader_module(code=source)
    except wgpu().GPUValidationError as error:
        assert re.search("Alignment requirements for address space Uniform", str(error))
        return None
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module})
    usage = "STORAGE|COPY_SRC"
    buffers = [device.create_buffer_with_data(data=inputs, usage=usage) for _ in range(2)]
    entries = [{"binding": n, "resource": buffer} for n, buffer in enumerate(buffers)]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    commands = device.create_command_encoder()
    launch = commands.begin_compute_pass()
    launch.set_pipeline(pipeline)
    launch.set_bind_group(0, group)
    launch.dispatch_workgroups(1)
    launch.end()
    device.queue.submit([commands.finish()])
    return list(device.queue.read_buffer(buffers[1]).cast("f")[: len(paths)])


def test_seeded_blocks(count=60):
    target, accepted, unlike_std140 = catalog.target(str(ROOT / "examples/vulkan/wgsl.yaml")), 0, 0
    for block in (in_floats(random_block(3, number)) for number in range(count)):
        uniform, natural, std140 = (
            list(places(target, rule, block)) for rule in ("wgsl_uniform", "std430", "std140")
        )
        offsets = {path: offset for path, offset in uniform if path}
        expected = list(offsets.values()) if uniform == natural else None
        assert offsets_read(block, list(offsets)) == expected, str(block)
        accepted += uniform == natural
        unlike_std140 += uniform == natural != std140
    assert count / 4 < accepted < count * 3 / 4
    assert unlike_std140 > count / 50
