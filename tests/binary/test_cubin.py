import re
import struct

import pytest

from abidsl import Error, Local
from abidsl.readers.formats import read
from abidsl.runtime import Kind
from abidsl.runtime.model import types
from tests.binary.compilers import case, cubin, cuda_ptx, opencl_ptx, ptx, slots
from tests.binary.damage import sections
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
    assert kernel.pack(*values) == struct.pack("<3Qi", reserved + 6, reserved + 64, 7, 8)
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
