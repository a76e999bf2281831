"""Every way that SPIR has spelled images, samplers, pipes and queues."""

import re

import pytest

import abidsl
from tests.layout.slots import kinds, load_text
from tests.tools import clang_opencl, run

IMAGES = [
    f"image{shape}_t"
    for shape in (
        *("1d", "1d_array", "1d_buffer", "3d", "2d", "2d_array", "2d_depth", "2d_array_depth"),
        *("2d_msaa", "2d_array_msaa", "2d_msaa_depth", "2d_array_msaa_depth"),
    )
]
PAIRS = [
    (image, access) for image in IMAGES for access in ("read_only", "write_only", "read_write")
]
SOURCE = f"""
#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable
typedef sampler_t Filter;
typedef write_only image2d_t Canvas;
kernel void k({", ".join(f"{access} {image} a{n}" for n, (image, access) in enumerate(PAIRS))},
              Canvas c, Filter f, read_only pipe int in, write_only pipe float out, queue_t q,
              local int *l, constant int *p, float3 v) {{}}
"""
EXPECTED = [
    *(f"image {image} {access}" for image, access in PAIRS),
    *("image image2d_t write_only", "sampler", "pipe read_only", "pipe write_only", "queue"),
    *("local_buffer", "buffer", "value"),
]


def compile_all(folder, triple, version, *flags):
    (folder / "k.cl").write_text(SOURCE)
    return clang_opencl(
        folder / "k.cl", folder / "k.ir", triple, "-emit-llvm", *flags, version=version
    )


def without_metadata(path):
    return re.sub(r" !kernel_arg_\w+ !\d+", "", path.read_text())


@pytest.mark.parametrize(
    ("triple", "pointer"), [("spir", 4), ("spir64", 8), ("spirv32", 4), ("spirv64", 8)]
)
@pytest.mark.parametrize("version", [14, 22])
def test_as_clang_emits_it_and_from_the_types_alone(tmp_path, triple, pointer, version):
    path = compile_all(tmp_path, triple, version, "-S")
    for module in (abidsl.load(path), load_text(tmp_path, without_metadata(path))):
        kernel = module["k"]
        assert (module.target, kinds(kernel)) == (triple, EXPECTED)
        assert {kernel.size, *(argument.offset for argument in kernel.arguments)} == {None}
        assert [argument.size for argument in kernel.arguments[-2:]] == [pointer, 16]


def test_from_metadata_alone(tmp_path):
    text = compile_all(tmp_path, "spir64", 22, "-S").read_text()
    opaque = re.sub(r"target\([^)]*\)", "ptr addrspace(1)", text)  # As clang 16 has it.
    assert kinds(load_text(tmp_path, opaque)["k"]) == EXPECTED


def test_from_typed_pointers_in_bitcode(tmp_path):
    text = without_metadata(compile_all(tmp_path, "spir64", 14, "-S"))
    run("llvm-as-14", "-o", tmp_path / "k.bc", input=text)
    assert kinds(abidsl.load(tmp_path / "k.bc")["k"]) == EXPECTED


@pytest.mark.parametrize("environment", ["CL2.0", "SPV-IR"])
def test_after_a_round_trip_through_spirv(tmp_path, environment):
    run("llvm-spirv-15", compile_all(tmp_path, "spir64", 14, "-c"), "-o", tmp_path / "k.spv")
    flags = ["-r", f"--spirv-target-env={environment}"]
    run("llvm-spirv-15", *flags, tmp_path / "k.spv", "-o", tmp_path / "back.bc")
    assert kinds(abidsl.load(tmp_path / "back.bc")["k"]) == EXPECTED


def test_the_old_list_of_kernels(tmp_path):
    module = load_text(
        tmp_path,
        """
        target triple = "spir64-unknown-unknown"
        define void @old(ptr addrspace(1), i32, ptr addrspace(1)) { ret void }
        define void @bare(i32 %n) { ret void }
        define void @helper() { ret void }
        !opencl.kernels = !{!0, !4, !5}
        !0 = !{ptr @old, !1, !2, !3}
        !1 = !{!"kernel_arg_access_qual", !"write_only", !"none", !"none"}
        !2 = !{!"kernel_arg_type", !"image3d_t", !"sampler_t", !"float*"}
        !3 = !{!"kernel_arg_name", !"volume", !"filter", !"out"}
        !4 = !{ptr @bare}
        !5 = !{null}
        """,
    )
    assert list(module) == ["old", "bare"]
    assert kinds(module["old"]) == ["image image3d_t write_only", "sampler", "buffer"]
    assert [argument.name for argument in module["old"].arguments] == ["volume", "filter", "out"]


def test_other_extension_types(tmp_path):
    module = load_text(
        tmp_path,
        """
        target triple = "spirv64"
        define spir_kernel void @short(target("spirv.Image", void, 1, 0, 1, 0, 0, 0)) { ret void }
        define spir_kernel void @event(target("spirv.Event") %e) { ret void }
        """,
    )
    assert kinds(module["short"]) == ["image image2d_array_t read_only"]
    assert "spirv.Event" in module.errors["event"]
