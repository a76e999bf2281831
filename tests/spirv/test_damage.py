"""Damaged and outsized modules get an error, quickly."""

from itertools import islice
from random import Random

import pytest

import abidsl
from tests.spirv.compilers import glslang, hlsl
from tests.spirv.damage import damaged, survive
from tests.spirv.shaders import GLSL, HLSL
from tests.spirv.test_opencl import VALUES, compile_both
from tests.tools import run


def opencl(folder):
    compile_both(folder, VALUES, 14, 64)
    return (folder / "k.spv").read_bytes()


@pytest.mark.parametrize(
    "build", [lambda _: glslang(GLSL), lambda _: hlsl(HLSL), opencl], ids=["glsl", "hlsl", "opencl"]
)
def test_random_damage(tmp_path, build):
    kernels = list(map(survive, islice(damaged(build(tmp_path), Random(0)), 300)))
    assert 0 < kernels.count(0) < 250


def test_a_file_that_is_cut_anywhere_is_an_error():
    data = hlsl(HLSL)
    for size in range(4, len(data), 7):
        with pytest.raises(abidsl.Error, match="<bytes>: corrupt SPIR-V"):
            abidsl.load(data[:size])


def assemble(folder, decorations, types):
    """A shader that uses a block of the type %block."""
    text = f"""
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpDecorate %variable Binding 0
        {decorations}
        %void = OpTypeVoid
        %t0 = OpTypeFloat 32
        {types}
        %pointer = OpTypePointer Uniform %block
        %variable = OpVariable %pointer Uniform
        %function = OpTypeFunction %void
        %main = OpFunction %void None %function
        %label = OpLabel
        %value = OpLoad %block %variable
        OpReturn
        OpFunctionEnd
    """
    run("spirv-as", "-", "-o", folder / "shader.spv", input=text)
    return folder / "shader.spv"


@pytest.mark.parametrize(
    ("offsets", "members", "fault"),
    [
        ((0, 2), "%t0 %t0", "'m0' overlaps 'm1'"),
        ((0,), "%t0 %t0", "the member 'm1' has no offset"),
        ((0,), "%block", "nested deeper than the limit"),
        ((0,), "%void", "is not a type or a constant that abidsl knows"),
    ],
)
def test_a_block_that_cannot_be(tmp_path, offsets, members, fault):
    decorations = [f"OpMemberDecorate %block {n} Offset {at}" for n, at in enumerate(offsets)]
    path = assemble(tmp_path, "\n".join(decorations), f"%block = OpTypeStruct {members}")
    assert fault in abidsl.load(path).errors["main"]


def test_a_group_of_no_threads(tmp_path):
    lines = "OpExecutionMode %main LocalSize 4 4 0\nOpMemberDecorate %block 0 Offset 0"
    path = assemble(tmp_path, lines, "%block = OpTypeStruct %t0")
    assert abidsl.load(path).errors == {"main": "its work-group size is zero"}


def test_only_dxcs_prefix_is_removed(tmp_path):
    """The name and the generator's number are as DXC 1.8 writes them."""
    lines = 'OpName %block "type.ConstantBuffer.Scene"\nOpMemberDecorate %block 0 Offset 0'
    data = assemble(tmp_path, lines, "%block = OpTypeStruct %t0").read_bytes()
    by_dxc = data[:8] + (14 << 16).to_bytes(4, "little") + data[12:]
    names = [abidsl.load(each)["main"].arguments[0].shape.name for each in (data, by_dxc)]
    assert names == ["type.ConstantBuffer.Scene", "Scene"]


def test_a_type_that_doubles_at_each_level(tmp_path):
    names = [*(f"%t{n}" for n in range(29)), "%block"]
    types = [f"{name} = OpTypeStruct %t{n} %t{n}" for n, name in enumerate(names[1:])]
    decorations = [
        f"OpMemberDecorate {name} {member} Offset {member * 4 << n}"
        for n, name in enumerate(names[1:])
        for member in (0, 1)
    ]
    with pytest.raises(abidsl.Error, match="pass the limit of 2000000 fields"):
        abidsl.load(assemble(tmp_path, "\n".join(decorations), "\n".join(types)))
