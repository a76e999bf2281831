"""AMD kernels written in assembly, whose notes can say anything, and what descriptors say."""

import re

import pytest

from abidsl import Error
from abidsl.loading.compiled import read
from abidsl.runtime import GroupLimits
from tests.binary.compilers import assembled, code_object, hip_object, linked, llc_object, slots
from tests.tools import abidsl, run

TARGET = "amdhsa.target: amdgcn-amd-amdhsa--gfx942"
FILL = """extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 128)))
    void fill(unsigned *out) { *out = __builtin_amdgcn_workgroup_size_x(); }"""


def axpy(descriptor="", target=TARGET, size=24, symbol="axpy.kd"):
    return assembled(f"""
.text
.globl axpy
.p2align 8
axpy:
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel axpy
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 4
  {descriptor}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 0]
{target}
amdhsa.kernels:
  - {{.name: axpy, .symbol: {symbol}, .kernarg_segment_size: {size}, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64,
     .sgpr_count: 16, .vgpr_count: 4, .max_flat_workgroup_size: 256,
     .args: [{{.offset: 0, .size: 8, .value_kind: global_buffer}},
             {{.offset: 8, .size: 8, .value_kind: global_buffer}},
             {{.offset: 16, .size: 4, .value_kind: by_value}}]}}
.end_amdgpu_metadata
""")


@pytest.mark.parametrize("link", [bytes, linked])
def test_the_descriptor_wins(link):
    data = link(axpy(".amdhsa_kernarg_size 32\n.amdhsa_group_segment_fixed_size 4096"))
    module = read(data, "k")
    assert (module["axpy"].size, module["axpy"].static_local_size) == (32, 4096)
    assert [re.findall(r"\.\w+|\d+", line) for line in module.warnings] == [
        [".kernarg_segment_size", "24", "32"],
        [".group_segment_fixed_size", "0", "4096"],
    ]


def test_a_descriptor_too_small_for_the_arguments():
    module = read(axpy(".amdhsa_kernarg_size 16"), "k")
    assert module.errors == {"axpy": "its arguments take 20 bytes, but its descriptor allows 16"}


def test_a_missing_descriptor():
    module = read(axpy(symbol="other.kd"), "k")
    assert (module["axpy"].size, module["axpy"].dispatch.descriptor_symbol) == (24, None)
    assert "lacks its descriptor" in module.warnings[0]


def test_a_note_with_no_target_and_a_descriptor_with_no_size():
    module = read(axpy(target="", size=32), "k")
    kernel = module["axpy"]
    assert (kernel.cpu, kernel.size, slots(kernel)) == ("gfx942", 32, "0+8 8+8 16+4")
    assert not module.warnings
    with pytest.raises(Error, match="compiled for gfx942, not for gfx90a"):
        read(axpy(target=""), "k", "gfx90a")


def test_a_processor_that_only_the_note_names():
    # Triton 3.9 writes target IDs of this form.
    data = bytearray(axpy(target="amdhsa.target: amdgpu13.10-amd-amdhsa-unknown-gfx1310:xnack-"))
    data[48] = 0xFE
    assert read(bytes(data), "k")["axpy"].cpu == "gfx1310"


@pytest.mark.parametrize("version", [19, 22])
def test_the_flags_of_every_processor(version, tmp_path):
    listed = run(f"llc-{version}", "-mtriple=amdgcn", "-mcpu=help", input="").stderr
    cpus = re.findall(r"^  ([\w-]+) +- Select", listed, re.MULTILINE)
    assert len(cpus) > 40
    data, flags = bytearray(axpy(target="")), ["-triple=amdgcn-amd-amdhsa", "-filetype=obj"]
    for cpu in cpus if version == 22 else ("gfx940", "gfx941"):
        run(f"llvm-mc-{version}", *flags, f"-mcpu={cpu}", "-o", tmp_path / "empty.o", input="")
        data[48] = (tmp_path / "empty.o").read_bytes()[48]
        found = read(bytes(data), "k", cpu)["axpy"].cpu
        assert found == cpu or not cpu.startswith("gfx")  # The others are older names, as fiji is.


def test_preloaded_words():
    preload = ".amdhsa_user_sgpr_kernarg_preload_{} {}\n"
    dispatch = read(axpy(preload.format("length", 3) + preload.format("offset", 2)), "k")[
        "axpy"
    ].dispatch
    assert (dispatch.preloaded_dwords, dispatch.first_preloaded_dword) == (3, 2)


@pytest.mark.parametrize("version", [14, 19, 22])
@pytest.mark.parametrize("cpu", ["gfx900", "gfx1030"])
def test_the_dispatch_is_what_the_assembly_says(version, cpu):
    source = "kernel void k(global int *p) { volatile int a[40]; a[*p] = 1; }"
    text = code_object(source, f"-mcpu={cpu}", "-S", version=version).decode()
    module = read(code_object(source, f"-mcpu={cpu}", version=version), "k")
    dispatch = module["k"].dispatch
    assert dispatch.private_segment_size >= 160
    assert f".amdhsa_private_segment_fixed_size {dispatch.private_segment_size}\n" in text
    assert (dispatch.wavefront_size == 32) == (".amdhsa_wavefront_size32 1" in text)
    assert (dispatch.descriptor_symbol, dispatch.dynamic_stack) == ("k.kd", False)
    assert not module.warnings


def test_a_dynamic_stack():
    source = """define amdgpu_kernel void @k(i32 %n) {
        %a = alloca i32, i32 %n, addrspace(5)
        store volatile i32 0, ptr addrspace(5) %a
        ret void }"""
    assert read(llc_object(source), "k")["k"].dispatch.dynamic_stack


def test_a_hip_kernel_assumes_whole_groups():
    assert read(hip_object(FILL), "k")["fill"].group == GroupLimits(128, None, uniform=True)


def test_the_table_shows_the_dispatch(tmp_path):
    (tmp_path / "k.o").write_bytes(axpy())
    lines = abidsl("layout", tmp_path / "k.o").stdout.splitlines()
    assert lines[1] == "  descriptor_symbol axpy.kd; wavefront_size 64"
