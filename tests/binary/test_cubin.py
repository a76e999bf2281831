import re
import struct

import pytest

from abidsl import Error, Local
from abidsl.loading.compiled import read, read_lazily
from abidsl.runtime import GroupLimits, Kind
from abidsl.runtime.model import types
from tests.binary.compilers import case, cubin, cuda_ptx, opencl_ptx, ptx, slots
from tests.binary.damage import sections, with_section
from tests.tools import run

SHARED = ptx("""
.func helper(.param .b32 x) { ret; }
.visible .entry none() { ret; }
.visible .entry some() {
  .shared .align 2 .b8 s[6];
  st.volatile.shared.u16 [s], 1;
}""")


@pytest.mark.parametrize("flags", [(), ("-c",)])
@pytest.mark.parametrize(
    ("cpu", "offsets"),
    [
        ("sm_75", [32, 32, 32]),
        ("sm_80", [32, 32, 32]),
        ("sm_90", [16, 48, 112]),
        ("sm_90a", [16, 48, 112]),
        ("sm_100", [32, 64, 128]),
        ("sm_120", [32, 64, 128]),
    ],
)
def test_overaligned(cpu, offsets, flags):
    module = read(cubin(cuda_ptx(case("03")), cpu, *flags), "k.cubin")
    assert module.target == "nvptx-cuda"
    assert [module[name].arguments[1].offset for name in ("a32", "a64", "a128")] == offsets
    assert (module["a32"].cpu, module["a32"].size) == (cpu, offsets[0] + 36)


def test_kinds_are_unknown():
    (kernel,) = read(cubin(opencl_ptx(case("01"))), "k.cubin").values()
    assert slots(kernel) == "0+1 8+16 24+1 32+8"
    assert {(a.kind, a.align) for a in kernel.arguments} == {(Kind.UNKNOWN, None)}
    assert kernel.pack(1, b"\2" * 16, 3, 4)[::8] == bytes([1, 2, 2, 3, 4])


@pytest.mark.parametrize("size", [16, 20000])
@pytest.mark.parametrize(
    ("cpu", "spaces"), [("sm_80", ["constant", "global"]), ("sm_90", [None, None])]
)
def test_both_record_forms(size, cpu, spaces):
    text = ptx(f""".entry k(.param .align 8 .b8 a[{size}], .param .u64 .ptr .shared .align 16 s,
        .param .u64 .ptr .const c, .param .u64 .ptr .global g) {{ ret; }}""")
    kernel = read(cubin(text, cpu), "k.cubin")["k"]
    assert slots(kernel) == f"0+{size} {size}+8 {size + 8}+8 {size + 16}+8"
    assert [a.address_space for a in kernel.arguments] == [None, "shared", *spaces]
    assert (kernel.arguments[1].pointee_align, kernel.arguments[1].type) == (16, types.pointer(3))


@pytest.mark.parametrize("cpu", ["sm_75", "sm_89", "sm_90", "sm_100", "sm_120"])
def test_shared_memory_is_what_ptxas_reports(cpu, tmp_path):
    output = tmp_path / "k.cubin"
    said = run("ptxas", "-v", f"-arch={cpu}", "-", "-o", output, input=SHARED.decode()).stderr
    sizes = {name: k.static_local_size for name, k in read(output.read_bytes(), "k").items()}
    assert sizes == {"none": 0, "some": int(re.search(r"(\d+) bytes smem", said)[1])}


@pytest.mark.parametrize(("cpu", "reserved"), [("sm_80", 0), ("sm_90", 1024)])
def test_local_blocks_follow_the_kernels_shared_section(cpu, reserved):
    kernel = read(cubin(opencl_ptx(case("16")), cpu), "k.cubin")["lds"]
    values = Local(5), Local(64), 7, 8
    # A cubin records 1 also where the PTX gave no `.align`, which the PTX ISA defines as 4.
    assert kernel.pack(*values) == struct.pack("<3Qi", reserved + 8, reserved + 64, 7, 8)
    assert kernel.local_memory(*values) == 128


def test_relocatable():
    module = read(cubin(SHARED, "sm_80", "-c"), "k.cubin")
    assert {name: (k.size, k.static_local_size) for name, k in module.items()} == {
        "none": (0, None),
        "some": (0, None),
    }


def test_a_kernel_whose_section_has_a_reserved_number():
    # ptxas writes this for one kernel of about 22,000, which take it too long to compile here.
    data = cubin(SHARED)
    number = sections(data)[".text.some"][0].to_bytes(2, "little")
    assert data.count(b"\x12\x10" + number) == 1
    assert "some" in read(data.replace(b"\x12\x10" + number, b"\x12\x10\xf2\xff"), "k.cubin")


def test_processor():
    assert "none" in read(cubin(SHARED), "k.cubin", "SM_80")
    with pytest.raises(Error, match=r"^k\.cubin: it was compiled for sm_80, not for sm_90$"):
        read(cubin(SHARED), "k.cubin", "sm_90")


def with_flags(data, flags):
    return data[:48] + struct.pack("<I", flags) + data[52:]


def test_cuda_12_marks_the_suffix_in_the_flags():
    # These are the flags that ptxas 12.8 and 12.9 write for sm_100 and sm_100a.
    data = cubin(SHARED, "sm_100")
    found = [read(with_flags(data, f), "k")["none"].cpu for f in (0x6006402, 0x600640A)]
    assert found == ["sm_100", "sm_100a"]


def test_a_processor_that_the_spec_does_not_know():
    data = with_flags(cubin(opencl_ptx(case("01")), "sm_120"), 0x6000002 | 210 << 8)
    (kernel,) = read(data, "k", "sm_210").values()
    assert (kernel.cpu, slots(kernel)) == ("sm_210", "0+1 8+16 24+1 32+8")
    data = with_flags(cubin(SHARED, "sm_120"), 0x6000002 | 210 << 8)
    assert read(data, "k")["some"].static_local_size == 6


@pytest.mark.parametrize("cpu", ["sm_80", "sm_90", "sm_100"])
@pytest.mark.parametrize("size", [16, 20000])
def test_the_dispatch_is_what_cuobjdump_reports(cpu, size, tmp_path):
    data = cubin(
        ptx(f""".entry k(.param .align 8 .b8 a[{size}]) {{
        .local .align 4 .b8 l[400]; .reg .u32 r; .reg .u64 p, i;
        ld.param.u64 i, [a]; mov.u64 p, l; add.u64 p, p, i; st.local.u32 [p], 1;
        ld.local.u32 r, [l]; st.global.u32 [i], r; }}"""),
        cpu,
    )
    (tmp_path / "k.cubin").write_bytes(data)
    said = run("cuobjdump", "-res-usage", tmp_path / "k.cubin").stdout
    found = read(data, "k")["k"].dispatch
    assert f"REG:{found.registers} STACK:{found.private_segment_size} " in said
    assert f"CONSTANT[0]:{found.constant_bank_offset + size} " in said


def test_recursion_leaves_the_stack_to_the_launcher():
    text = ptx(""".func f(.reg .b32 x) { .reg .pred p; setp.eq.u32 p, x, 0; @p ret;
        sub.u32 x, x, 1; call f, (x); call f, (x); ret; }
        .entry k(.param .b32 n) { .reg .b32 x; ld.param.b32 x, [n]; call f, (x); ret; }""")
    found = read(cubin(text), "k")["k"].dispatch
    assert (found.private_segment_size, found.dynamic_stack) == (None, True)


@pytest.mark.parametrize("assemble", [bytes, cubin])
def test_group_limits(assemble):
    text = ptx(".entry most() .maxntid 64, 2 { ret; } .entry only() .reqntid 8, 4, 2 { ret; }")
    module = read(assemble(text), "k")
    assert module["most"].group == GroupLimits(most=128)
    assert module["only"].group == GroupLimits(required=(8, 4, 2))


@pytest.mark.parametrize("view", [bytearray, memoryview])
def test_a_kernel_is_built_only_when_it_is_used(view):
    data = cubin(SHARED)
    data = with_section(data, sections(data)[".nv.info.some"][0], b"\xff" * 4)
    module = read_lazily(view(data), "k")
    assert module["none"].size == 0
    with pytest.raises(Error, match="broken record"):
        module["some"]
