"""Extensions that are newer than Debian's tools, and what is newer than abidsl."""

import struct
from pathlib import Path

import pytest

import abidsl
from tests.spirv.compilers import assembled

NEWER = Path(__file__).with_name("newer")


def kernel(name):
    return abidsl.load(NEWER / f"{name}.spv")["main"]


def rules(found):
    return {argument.name: argument.rule for argument in found.arguments}


def test_blocks_in_a_descriptor_heap():
    heaps = kernel("heaps")
    assert rules(heaps) == {
        "resource_heap": "descriptor-heap",
        "sampler_heap": "descriptor-heap",
        "push": "push-constants",
        "Scene": "uniform-buffer",
        "Out": "storage-buffer",
    }
    assert heaps.block("Scene").pack((1, 2, 3), 4, 5) == struct.pack("<5f12x", 1, 2, 3, 4, 5)
    assert (heaps.pack({"i": 7}), heaps.warnings) == (struct.pack("<I", 7), ())


def test_tensors():
    found = [
        (a.shape.name, a.rule, a.count, a.access, a.is_used) for a in kernel("tensors").arguments
    ]
    assert found[:2] == [
        ("tensorARM<float, 2>", "tensor", None, "read_only", True),
        ("tensorARM<int, 4>", "tensor", 3, "read_write", True),
    ]


def test_images_for_image_processing_have_their_own_descriptor_types():
    assert rules(kernel("filters")) == {
        "picture": "sampled-image",
        "weights": "sample-weight-image",
        "wanted": "block-match-image",
        "searched": "block-match-image",
        "exact": "sampler",
    }


def test_small_floats_long_vectors_and_replicated_constants():
    numbers = kernel("numbers").specialize(N=5)
    data = numbers.block("Numbers").pack(brain=1, tiny=2, six=range(6), last=-1)
    assert data == bytes.fromhex("803f 40 00") + struct.pack("<6fi", *range(6), -1)
    assert numbers.static_local_size == 20


def test_push_constants_in_a_bank_are_not_packed_as_plain_ones():
    banks = kernel("banks")
    assert banks.block("Out").pack(1) == struct.pack("<f", 1)
    for ask in (lambda: banks.pack((1,)), lambda: banks.push_range, lambda: banks.block("push")):
        with pytest.raises(abidsl.Error, match="'push': its layout is not known"):
            ask()


FUTURE = """
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint !7777 %1 "main"
    OpName %20 "object"
    OpName %21 "holder"
    OpName %22 "plain"
    OpDecorate %20 Binding 0
    OpDecorate %21 Binding 1
    OpDecorate %22 Binding 2
    OpMemberDecorate %11 0 Offset 0
    OpMemberDecorate %12 0 Offset 0
    %2 = OpTypeVoid
    %3 = OpTypeFunction %2
    %4 = OpTypeFloat 32
    !0x0002F000 %10
    %11 = OpTypeStruct %10
    %12 = OpTypeStruct %4
    %13 = OpTypePointer UniformConstant %10
    %14 = OpTypePointer StorageBuffer %11
    %15 = OpTypePointer StorageBuffer %12
    %20 = OpVariable %13 UniformConstant
    %21 = OpVariable %14 StorageBuffer
    %22 = OpVariable %15 StorageBuffer
    %1 = OpFunction %2 None %3
    %5 = OpLabel
    %6 = OpLoad %10 %20
    %7 = OpLoad %11 %21
    OpReturn
    OpFunctionEnd
"""


def test_an_unknown_stage_and_type_hide_nothing_else():
    future = abidsl.load(assembled(FUTURE))["main"]
    assert future.stage == "unknown"
    assert [(a.name, a.binding, a.rule, a.is_used) for a in future.arguments] == [
        ("object", 0, None, True),
        ("holder", 1, "storage-buffer", True),
        ("plain", 2, "storage-buffer", False),
    ]
    assert future.block("plain").pack(1) == struct.pack("<f", 1)
    assert [line.partition(", which")[0] for line in future.warnings] == [
        f"the layout of '{name}' is not known: abidsl does not know opcode 61440"
        for name in ("object", "holder")
    ]
    with pytest.raises(abidsl.Error, match="'holder': its layout is not known"):
        future.block("holder")
    pipeline = abidsl.Pipeline([future])
    assert pipeline.block("plain").size == 4
    with pytest.raises(abidsl.Error, match="the type of set 0, binding 0 in the unknown shader"):
        assert pipeline.descriptors
