"""OpenCL's SPIR-V gives what the IR that it was made from gives."""

from array import array

import pytest

import abidsl
from tests.layout.slots import kinds
from tests.specs.test_spir import EXPECTED, SOURCE
from tests.tools import clang_opencl, run

VALUES = """
typedef struct { char c; long l; float3 v; int a[3]; } Mixed;
typedef struct __attribute__((packed)) { char c; int i; } Packed;
typedef struct __attribute__((aligned(64))) { int i; } Wide;
struct Node { global struct Node *next; int v; };

__attribute__((reqd_work_group_size(4, 2, 1)))
kernel void values(global float *out, local int4 *tile, constant int *table, Mixed m, Packed p,
                   Wide w, char c, ushort u, float3 v, double d, uchar16 bytes) {
  local int shared[16];
  shared[get_local_id(0)] = c;
  barrier(CLK_LOCAL_MEM_FENCE);
  *out = m.l + p.i + w.i + shared[3] + tile->x;
}
kernel void plain(global float *out, int n) { *out = n; }
kernel void caller(global float *to, int count) { plain(to, count); }
"""
LIST = "kernel void list(global struct Node *n, global int *out) { *out = n->next->v; }"
FACTS = ("name", "kind", "size", "align", "address_space", "image", "access", "pointee_align")


def facts(module):
    return {
        kernel.name: (
            (kernel.static_local_size, kernel.launch_bounds, kernel.group.required),
            [[getattr(argument, fact) for fact in FACTS] for argument in kernel.arguments],
            [argument.type for argument in kernel.arguments if argument.kind == "value"],
        )
        for kernel in module.values()
    }


def compile_both(folder, source, version, bits):
    """IR and SPIR-V. clang 22 has its own back end, and clang 14 needs the translator."""
    (folder / "k.cl").write_text(source)
    common = (f"spirv{bits}", "-c", "-fno-discard-value-names")
    ir = clang_opencl(folder / "k.cl", folder / "k.bc", *common, "-emit-llvm", version=version)
    if version == 14:
        run("llvm-spirv-15", ir, "-o", folder / "k.spv")
    else:
        clang_opencl(folder / "k.cl", folder / "k.spv", *common, version=version)
    return abidsl.load(ir), abidsl.load(folder / "k.spv")


@pytest.mark.parametrize("source", [VALUES + LIST, SOURCE], ids=["values", "objects"])
@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("version", [14, 22])
def test_equal_to_the_ir(tmp_path, source, bits, version):
    ir, spirv = compile_both(tmp_path, source, version, bits)
    assert (spirv.target, spirv.errors, spirv.warnings) == (f"spirv{bits}", {}, ())
    assert facts(spirv) == facts(ir)
    if source is SOURCE:
        assert kinds(spirv["k"]) == EXPECTED
    else:
        assert spirv["values"].group.required == (4, 2, 1)


def test_what_ocloc_writes(tmp_path):
    ir, _ = compile_both(tmp_path, VALUES, 14, 64)
    options = ["-options", "-cl-std=CL2.0", "-output", "intel", "-output_no_suffix"]
    run("ocloc", "compile", "-q", "-file", "k.cl", "-device", "skl", *options, cwd=tmp_path)
    assert facts(abidsl.load(tmp_path / "intel.spv")) == facts(ir)


def test_the_other_byte_order(tmp_path):
    ir, _ = compile_both(tmp_path, VALUES, 14, 64)
    words = array("I", (tmp_path / "k.spv").read_bytes())
    words.byteswap()
    (tmp_path / "k.spv").write_bytes(words)
    assert facts(abidsl.load(tmp_path / "k.spv")) == facts(ir)


def test_decoration_groups_and_a_refused_kernel(tmp_path):
    text = """
        OpCapability Addresses
        OpCapability Kernel
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %grouped "grouped"
        OpEntryPoint Kernel %waits "waits"
        OpDecorate %by_value FuncParamAttr ByVal
        OpDecorate %kept FuncParamAttr NoCapture
        %by_value = OpDecorationGroup
        %kept = OpDecorationGroup
        OpGroupDecorate %by_value %a
        OpGroupDecorate %kept %a %b
        %void = OpTypeVoid
        %int = OpTypeInt 32 0
        %event = OpTypeEvent
        %triple = OpTypeStruct %int %int %int
        %pointer = OpTypePointer Function %triple
        %global = OpTypePointer CrossWorkgroup %triple
        %first = OpTypeFunction %void %pointer %global
        %second = OpTypeFunction %void %event
        %grouped = OpFunction %void None %first
        %a = OpFunctionParameter %pointer
        %b = OpFunctionParameter %global
        OpFunctionEnd
        %waits = OpFunction %void None %second
        %e = OpFunctionParameter %event
        OpFunctionEnd
    """
    run("spirv-as", "-", "-o", tmp_path / "k.spv", input=text)
    module = abidsl.load(tmp_path / "k.spv")
    assert [(a.kind, a.size) for a in module["grouped"].arguments] == [("value", 12), ("buffer", 8)]
    assert "spirv.Event" in module.errors["waits"]


def test_a_library_says_that_it_has_no_kernel(tmp_path):
    _, module = compile_both(tmp_path, "int twice(int n) { return 2 * n; }", 22, 64)
    assert (len(module), module.warnings) == (0, ("the module defines no kernel for spirv64",))
