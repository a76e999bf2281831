"""Every rule of every shipped spec meets an answer from outside abidsl.

All four languages are printed from one program, so they cannot check each other. A new rule needs
an example in its spec, or a kernel here.
"""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import abidsl
from abidsl import runtime as rt
from abidsl.compare.conform.oracles import oracle_for
from abidsl.compare.conform.samples import ARGUMENT_KEYS, Call, Sample, Setting
from abidsl.compare.conform.trials import Examiner, Result
from abidsl.compare.toolchain import Toolchain
from abidsl.llvm_text.parameters import parse_parameter
from abidsl.spec.diagnostics import Report
from abidsl.spec.examples import run_examples
from abidsl.spec.load import build_specs, load_spec
from abidsl.system import locations
from abidsl.targets import catalog
from tests.codegen.reach import rules_of, watched
from tests.runtimes import opencl
from tests.runtimes.test_rusticl import NEWEST, Captured
from tests.spirv.compilers import glslang
from tests.spirv.reflection import assert_equal_to_spirv_cross
from tests.spirv.shaders import GLSL
from tests.spirv.test_newer import NEWER
from tests.spirv.test_stages import staged
from tests.tools import ROOT, require

SHIPPED = [b for b in build_specs([locations.SPECS, locations.LAYERS]) if not b.spec.abstract]
DRIVEN = ("pocl-cpu", "rusticl", "vulkan")


def written_in(*specs):
    """The rules that these files add, or that any file adds but for those of the drivers."""
    names = {name for built in SHIPPED for name, _ in rules_of(built.spec).values()}
    if specs:
        return {name for name in names if name.partition(":")[0] in specs}
    return names - written_in(*DRIVEN)


def reached_by_examples():
    reached = set()
    for built in SHIPPED:
        target = watched(built.spec, catalog.compile_spec(built.spec), reached)
        run_examples(built, target, Report())
    return reached


def typed(text, type_name="int", space=0, **facts):
    return replace(parse_parameter(text), type_name=type_name, source_space=space, **facts)


def kernel(*parameters, **facts):
    """A byte comes first, so that the alignment of what follows it shows."""
    given = [typed(p) if isinstance(p, str) else p for p in ("i8", *parameters)]
    named = tuple(replace(p, name=f"a{at}") for at, p in enumerate(given))
    return Sample("k0", named, **facts)


GLOBAL = "ptr addrspace(1)"
IMAGE = typed(GLOBAL, "image2d_t", 1, access="read_only")
SAMPLER = typed("ptr addrspace(4)", "sampler_t")
PIPE = typed(GLOBAL, "int", 1, access="read_only", qualifiers=("pipe",))
QUEUE = typed(GLOBAL, "queue_t", 1)
BYREF = "ptr addrspace(4) byref([3 x i16]) align 32"
FAT = "ptr addrspace(7)"


def amd(*parameters, **facts):
    return kernel(*parameters, convention="amdgpu_kernel", argument_keys=ARGUMENT_KEYS, **facts)


def nvidia(*parameters, **facts):
    return kernel(*parameters, convention="ptx_kernel", **facts)


def handle(key):
    return typed("i64", annotations=(key,))


def hsa(version):
    flags = (("amdhsa_code_object_version", version),)
    return Setting("amdgcn-amd-amdhsa", "gfx900", flags=flags, named_metadata=("llvm.printf.fmts",))


def ptx(cpu, version, system="cuda"):
    triple = f"nvptx64-nvidia-{system}"
    return Setting(triple, cpu, f"+ptx{version}", annotation_list="nvvm.annotations")


MESA = Setting("amdgcn-mesa-mesa3d", "gfx900")
R600 = Setting("r600--", "cypress", kernel_list="opencl.kernels")
HANDLES = [handle(key) for key in ("rdoimage", "wroimage", "rdwrimage", "sampler")]
WIDTH = Call("llvm.nvvm.txq.width", "i32", (("i64", "%a1"),))
COMPANIONS = typed("[3 x i32]", "__llvm_image_size"), typed("[2 x i32]", "__llvm_image_format")

COMPILED = [
    ("amdhsa-v4", hsa(400), amd(IMAGE, SAMPLER, PIPE, QUEUE, BYREF, "i8", FAT)),
    ("amdhsa-v5", hsa(500), amd()),
    ("amdgcn-mesa3d", MESA, amd(BYREF, "i16 signext", IMAGE, *COMPANIONS)),
    ("clover-r600", R600, amd(IMAGE, "i32", listed=True)),
    ("nvptx-cuda", ptx("sm_80", 80), nvidia(*HANDLES, "ptr addrspace(3)")),
    ("nvptx-cuda", ptx("sm_80", 80), nvidia("[3 x i8] alignstack(8)")),
    ("nvptx-cuda", ptx("sm_80", 80), nvidia("[3 x i8]", linkage="internal", referrer="llvm.used")),
    ("nvptx-cuda", ptx("sm_80", 80), nvidia("{}")),
    ("nvptx-cuda", ptx("sm_61", 81), nvidia("ptr byval([4352 x i8])")),
    ("nvptx-cuda", ptx("sm_80", 80), nvidia("ptr byval([4352 x i8])")),
    ("nvptx-cuda", ptx("sm_80", 81), nvidia("ptr byval([32764 x i8])")),
    ("nvptx-opencl", ptx("sm_80", 80, "nvcl"), nvidia(HANDLES[0], "i8", calls=(WIDTH,))),
]
"""llc and ptxas give the same layout as the spec, or fail where it refuses."""

REFUSED = [
    # Clover takes these for buffers or crashes: llvm/codegen/common.cpp (Mesa 25.0.7).
    ("amdgcn-mesa3d", [PIPE], "no pipes or queues"),
    ("amdgcn-mesa3d", [typed(GLOBAL, "image2d_depth_t", 1)], "lacks this image type"),
    # Its getSmallestLegalIntType gives null: llvm/invocation.cpp (Mesa 7da2c1ff0f).
    ("clover-r600-2016", [typed("i128")], "wider than 64 bits"),
    # AMDGPULowerBufferFatPointers.cpp rewrites the type, so the metadata and the loads differ.
    ("amdgcn-mesa3d", [typed(FAT)], "two layouts"),
    ("amdhsa-v5", [typed(f"{{i8, {FAT}}}")], "anew inside another type"),
    # LLVM 22's verifier: "Calling convention disallows byval".
    ("amdhsa-v5", [typed("ptr addrspace(5) byval(i32)")], "use byref"),
    ("clover-r600", [typed("ptr addrspace(5) byval(i32)")], "use byref"),
    # AMDGPUPreloadKernelArguments.cpp adds such parameters.
    ("amdhsa-v5", [typed('i32 inreg "amdgpu-hidden-argument"')], "the back end added"),
    # OpenCL C 3.0, "Restrictions": no kernel takes an event_t.
    ("spirv64", [typed('target("spirv.Event")')], "cannot take this type"),
    # ocloc 22.43 fails on both.
    ("intel-neo-v0", [typed("ptr addrspace(4)")], "generic pointer"),
    ("intel-neo-v0", [typed("ptr byval([2049 x i8])")], "2048 bytes"),
    # The launchers pass a pointer here: driver.py (Triton 3.5), and dyn_ptr (clang 23).
    ("triton-cuda", [typed("i32")] * 2, "scratch pointer"),
    ("triton-hip", [typed("i32")] * 2, "scratch pointer"),
    ("openmp-cuda", [typed("i64")], "dyn_ptr"),
    ("openmp-amdhsa", [typed("i64")], "dyn_ptr"),
]
"""What a compiler takes, or cannot be asked about, although its runtime cannot pass it."""

CITED = [
    # make_kernel_args, in llvm/invocation.cpp (Mesa 7da2c1ff0f).
    ("clover-r600-2016", typed("i32", "sampler_t"), ("value", 4, 4)),
    ("clover-r600-2016", typed("ptr addrspace(3)"), ("local_buffer", 4, 4)),
    # What clang 22 emits for a queue_t and for an over-aligned struct; llvm/docs/SPIRVUsage.rst.
    ("spirv64", typed('target("spirv.Queue")', "queue_t"), ("queue", 8, 8)),
    ("spirv64", typed("ptr byval([32 x i8]) align 32"), ("value", 32, 32)),
]
"""A parameter's kind, size and alignment."""


def watching(name, reached):
    spec = next(built.spec for built in SHIPPED if built.spec.name == name)
    return watched(spec, catalog.compile_spec(spec), reached)


def examined(target, toolchain, setting, sample):
    _, [outcome] = Examiner(oracle_for(target, toolchain), None).examine(target, setting, [sample])
    return outcome


def test_the_rules_of_compilers_and_launchers():
    reached, toolchain = reached_by_examples(), Toolchain.find(llc=require("llc-22"))
    for name, setting, sample in COMPILED:
        outcome = examined(watching(name, reached), toolchain, setting, sample)
        assert outcome.result in (Result.SAME, Result.BOTH_REFUSE), (name, outcome, sample)
    for name, parameters, words in REFUSED:
        with pytest.raises(rt.Refusal, match=words):
            rt.layout(watching(name, reached), parameters)
    for name, parameter, expected in CITED:
        [found] = rt.layout(watching(name, reached), [parameter]).explicit
        assert (found.kind, found.size, found.align) == expected
    assert written_in() - reached == set()


def test_the_rules_of_pocl(tmp_path, monkeypatch):
    opencl.ask("pocl", tmp_path, "kernel void k() {}", [])  # This skips without the driver.
    monkeypatch.chdir(ROOT)
    reached = reached_by_examples()
    target = watching("pocl-cpu", reached)
    oracle = shlex.join([sys.executable, "-m", "tests.runtimes.oracle", "pocl"])
    setting = Setting(target.triple, data_layout=target.data_layout.text)
    parameters = typed("ptr", "int*", 1), typed("ptr", "int*", 3), "ptr byval([3 x i16]) align 2"
    sample = kernel(*parameters, convention="spir_kernel", argument_keys=ARGUMENT_KEYS)
    outcome = examined(target, Toolchain.find(oracle=oracle), setting, sample)
    assert outcome.result is Result.SAME, outcome
    with pytest.raises(rt.Refusal):  # The device reports no CL_DEVICE_PIPE_SUPPORT.
        rt.layout(target, [PIPE])
    assert written_in("pocl-cpu") - reached == set()


def test_the_rules_of_rusticl(tmp_path):
    reached = reached_by_examples()
    target = watching("rusticl", reached)
    assert next(Captured(tmp_path, NEWEST, number=16).differences(target), "") == ""
    with pytest.raises(rt.Refusal):  # The device reports no CL_DEVICE_PIPE_SUPPORT.
        rt.layout(target, [PIPE])
    assert written_in("rusticl") - reached == set()


def test_the_rules_of_vulkan():
    modules = [glslang(GLSL), staged("frag"), staged("rchit")]
    for module in modules:
        assert_equal_to_spirv_cross(module)
    # These are newer than spirv-cross. test_newer.py says what the extensions ask for.
    modules += map(Path.read_bytes, NEWER.glob("*.spv"))
    found = {a.rule for module in modules for a in abidsl.load(module)["main"].arguments}
    rules = load_spec("vulkan").arguments
    assert {rule.name for rule in rules if not rule.then.refuse} <= found
