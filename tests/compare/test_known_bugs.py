"""Each known bug still shows in a real compiler. When one is fixed, its entry can go."""

import re

import pytest

from abidsl import Error
from abidsl.compare.conform.known_bugs import CRASHES, QUIRKS
from abidsl.compare.conform.oracles import oracle_for
from abidsl.compare.conform.samples import Call, LocalVariable, Sample, Setting
from abidsl.compare.conform.trials import Examiner, Result
from abidsl.compare.toolchain import Toolchain
from abidsl.loading import compiled
from abidsl.runtime import Parameter
from abidsl.runtime.model import types
from abidsl.targets import catalog
from tests.tools import require

BYTE = Parameter(types.i8, "a0")
TEXTURE = Parameter(types.i64, "a1", annotations=("rdoimage",))
READ = (Call("llvm.nvvm.txq.width", "i32", (("i64", "%a1"),)),)
IN_CALLEE = (LocalVariable(types.i8, 3, in_callee=True),)
"""The bug needs a function before the kernel."""
NOT_UNIFORM = (("uniform-work-group-size", "false"),)
AMD = ("amdhsa-v6", Setting("amdgcn-amd-amdhsa", "gfx900"))
NVIDIA = (
    "nvptx-opencl",
    Setting("nvptx64-nvidia-nvcl", "sm_90", "+ptx81", annotation_list="nvvm.annotations"),
)


def kernel(convention, *parameters, **rest):
    given = (p if isinstance(p, Parameter) else Parameter(p, "a9") for p in parameters)
    return Sample("k0", tuple(given), convention, **rest)


WITNESSES = {
    "amdgpu-strided-pointer": (*AMD, kernel("amdgpu_kernel", types.Pointer(9))),
    "amdgpu-empty-argument": (*AMD, kernel("amdgpu_kernel", types.Struct(()), BYTE)),
    "amdgpu-one-lane": (*AMD, kernel("spir_kernel", types.Vector(types.f16, 1))),
    "amdgpu-bfloat-vector": (*AMD, kernel("spir_kernel", types.Vector(types.bf16, 2))),
    "amdgpu-uniform-false": (*AMD, kernel("amdgpu_kernel", BYTE, attributes=NOT_UNIFORM)),
    "nvptx-internal-kernel": (*NVIDIA, kernel("ptx_kernel", types.i128, linkage="internal")),
    "nvptx-reference-prototype": (
        *NVIDIA,
        kernel("ptx_kernel", TEXTURE, calls=READ, referrer="variable", variables=IN_CALLEE),
    ),
    "ptxas-trailing-reference": (*NVIDIA, kernel("ptx_kernel", BYTE, TEXTURE, calls=READ)),
}


@pytest.mark.parametrize("bug", [*CRASHES, *QUIRKS], ids=lambda bug: bug.name)
@pytest.mark.parametrize("llc", [None, "llc-22"])
def test_it_shows(bug, llc):
    name, setting, sample = WITNESSES[bug.name]
    target = catalog.target(name)
    oracle = oracle_for(target, Toolchain(llc and require(llc), require("ptxas")))
    _, [outcome] = Examiner(oracle, None).examine(target, setting, [sample])
    is_newer = bug.name == "amdgpu-uniform-false"  # test_llvm_23.py meets it.
    if is_newer or (llc and "with assertions" in bug.reason):
        assert outcome.result is Result.SAME
    else:
        assert (outcome.result, outcome.reason) == (Result.KNOWN_BUG, f"{bug.name}: {bug.reason}")


def test_amd_reads_a_fat_pointer_from_elsewhere_than_its_metadata_says():
    text = """define amdgpu_kernel void @k(i8 %a, ptr addrspace(7) %p) {
      store volatile i32 1, ptr addrspace(7) %p
      ret void
    }"""
    toolchain, machine = Toolchain(require("llc-22")), ("amdgcn-amd-amdhsa", "gfx900", "")
    code = toolchain.compile(text, *machine, assembly=True).decode()
    listed = compiled.read(toolchain.compile(text, *machine, assembly=False), "k.o")["k"]
    assert listed.arguments[1].offset == 16
    assert min(int(offset, 16) for offset in re.findall(r"s_load_.*, (0x\w+)", code)) == 32


def test_offsets_are_never_confirmed_without_ptxas():
    with pytest.raises(Error, match="only ptxas knows the offsets"):
        oracle_for(catalog.target("nvptx-cuda"), Toolchain())
