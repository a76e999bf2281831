"""The example compiler against the Python tools, which read IR in another way.

The tests share two slow builds, so they stay in one file.
"""

import re

import pytest
from gpuabi import Error
from llvmlite import ir

from abidsl.compare.conform.random_kernels import random_module as random_kernels
from abidsl.formats.llvm_process import canonical
from abidsl.llvm_text import signatures
from abidsl.llvm_text.constants import constants
from abidsl.llvm_text.pipes import specialize
from abidsl.runtime.model.types import FLOATS
from abidsl.spec.load import load_spec
from abidsl.targets import catalog
from tests.ir.modules import AMD, IR_TARGETS, module_of
from tests.ir.random_constants import FLOATS as USUAL_FLOATS
from tests.ir.random_constants import random_module as random_constants
from tests.ir.test_local_memory import random_program
from tests.llvm_cpp import corpus, loads, reports
from tests.llvm_cpp.toolchain import HERE, Compiler
from tests.llvm_python.building import generated, new_function
from tests.tools import CASES, clang_opencl, run

SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    return Compiler(tmp_path_factory.mktemp("llvm22"), "g++", 22, SANITIZERS)


@pytest.fixture(scope="module")
def compiler_19(tmp_path_factory):
    """LLVM 19 leaves annotations as metadata, where 22 makes attributes of many."""
    return Compiler(tmp_path_factory.mktemp("llvm19"), "clang++-22", 19)


@pytest.fixture(params=["compiler", "compiler_19"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return corpus.Cases(tmp_path_factory.mktemp("cases"))


@pytest.mark.parametrize("target", IR_TARGETS)
def test_random_kernels(compiler, target):
    spec = load_spec(target)
    texts = [random_kernels(spec, seed, 40) for seed in range(3)]
    found = compiler.assert_same("arguments", target, texts)
    assert sum(len(report["kernels"]) for report in found) > 60


@pytest.mark.parametrize("target", ["nvptx-cuda", "nvptx-opencl", "amdhsa-v5", "clover-r600"])
def test_random_kernels_under_llvm_19(compiler_19, target):
    texts = [random_kernels(load_spec(target), seed, 40) for seed in range(3, 6)]
    assert all(report["kernels"] for report in compiler_19.assert_same("arguments", target, texts))


@pytest.mark.parametrize("target", IR_TARGETS)
def test_cases_and_random_constants(compiler, cases, target):
    texts = cases.texts(target)
    # Python refuses a module that has only other targets' kernels, where C++ finds none.
    own = [text for text in texts if signatures.kernels(module_of(text), catalog.target(target))]
    assert any(report["kernels"] for report in compiler.assert_same("arguments", target, own))
    assert any(report["calls"] for report in compiler.assert_same("pipes", target, texts)) == (
        cases.has_pipes(target)
    )
    bits = catalog.target(target).data_layout.pointer(1).bits
    texts = [*texts, random_constants(target, 60, 1, bits)]
    assert len(compiler.assert_same("constants", target, texts, all=True)[-1]["constants"]) == 60


@pytest.mark.parametrize("cpu", ["sm_80", "sm_90", "sm_100", "unheard_of"])
def test_a_named_processor(compiler, cases, cpu):
    text = cases.compiled(CASES / "03_overaligned.cu", "nvptx64-nvidia-cuda")
    (report,) = compiler.assert_same("arguments", "nvptx-cuda", [text], cpu=cpu)
    assert bool(report["errors"]) == (cpu == "unheard_of")


def test_awkward_kernels(compiler):
    (report,) = compiler.assert_same("arguments", "amdhsa-v5", [corpus.AWKWARD_KERNELS])
    assert [error["name"] for error in report["errors"]] == ["deep", "wide", "huge", "hidden", "0"]


@pytest.fixture
def locals_of_clang_14(tmp_path):
    source, flags = CASES / "16_local_align.cl", ("-mcpu=gfx900", "-S", "-emit-llvm")
    return clang_opencl(source, tmp_path / "k.ll", AMD, *flags, version=14)


def test_local_blocks_from_clang_14_suit_any_type(either, locals_of_clang_14):
    """LLVM drops the pointers' types as it reads, so C++ takes OpenCL's largest, `long16`."""
    (report,) = either.report("arguments", "amdhsa-v4", [locals_of_clang_14.read_text()])
    assert [a["pointee_align"] for a in report["kernels"][0]["arguments"][:2]] == [128, 128]


def test_python_aligns_them_alike_once_their_types_are_gone(compiler, locals_of_clang_14):
    upgraded = canonical(locals_of_clang_14.read_bytes(), "k.ll")
    (report,) = compiler.assert_same("arguments", "amdhsa-v4", [upgraded])
    assert report["kernels"]


def test_local_memory_through_calls(compiler):
    texts = [random_program(1, 60), *corpus.UNSEEN_CALLS]
    found = compiler.assert_same("arguments", "amdhsa-v5", texts)
    kernels = [kernel for report in found for kernel in report["kernels"]]
    assert {kernel["static_local_size"] for kernel in kernels} == {0, None}
    dynamic = {any(a["name"] == "dynamic_lds_size" for a in k["arguments"]) for k in kernels}
    assert dynamic == {False, True}


def test_awkward_constants(compiler):
    (report,) = compiler.assert_same("constants", "amdhsa-v5", [corpus.AWKWARD_CONSTANTS])
    assert len(report["errors"]) == len(corpus.UNWRITABLE)


def test_pipe_calls_are_listed_and_rewritten_alike(either):
    found = either.assert_same("pipes", "amdhsa-v5", corpus.PIPE_PROGRAMS)
    assert len({call["reason"] for report in found for call in report["calls"]}) == 10
    lowered = either.run("lower", "amdhsa-v5", corpus.PIPE_PROGRAMS).stdout
    for ours, text in zip(lowered.split("; ModuleID")[1:], corpus.PIPE_PROGRAMS, strict=True):
        theirs = specialize(module_of(text), catalog.target("amdhsa-v5"))
        ours = ours.split("\n", 2)[2]  # Without the names of the module and of its file.
        assert canonical(ours.encode(), "same.ll") == canonical(theirs.encode(), "same.ll")


def test_annotations(either):
    texts = [(CASES / "18_nvvm_annotations.ll").read_text(), corpus.ANNOTATED]
    assert either.report("annotations", "nvptx-cuda", texts) == [
        {
            "legacy": {"kernel": True},
            "legacy#1": {"alignment": 16},
            "legacy#2": {"image": "read_write"},
            "legacy#3": {"sampler": True},
            "modern": {"kernel": True},
        },
        {
            "shared": {"managed": True},
            "picture": {"texture": True},
            "old": {"kernel": True, "max_threads": [1, 8], "max_registers": 32},
            "old#0": {"image": "read_only"},
            "old#1": {"grid_constant": True},
            "new": {"kernel": True, "max_threads": [64, 2, 1]},
            "new#0": {"alignment": 32, "grid_constant": True},
        },
    ]


@pytest.mark.parametrize(
    ("target", "record", "route"),
    [
        (t.name, r.name, way)
        for t in catalog.shipped()
        for r in t.records.values()
        for way in r.routes
    ],
)
def test_record_loads_read_a_packed_buffer(compiler, target, record, route):
    described = catalog.target(target).records[record]
    values = loads.distinct_values(described.fields)
    data = described.pack(**values)
    expected = described.unpack(data)
    types = loads.field_types(described.fields)
    getters = loads.getters({f"{record}.{name}.{route}": types[name] for name in expected})
    lowered = compiler.run("lower", target, [getters]).stdout
    run("opt-22", "-passes=verify", "-disable-output", input=lowered)
    found = loads.execute(lowered, record, data)
    assert found == [value % 2 ** int(types[name][1:]) for name, value in expected.items()]


@pytest.mark.parametrize("target", [t.name for t in catalog.shipped() if t.implicit.route])
def test_implicit_argument_loads_read_their_own_bytes(compiler, target):
    block = catalog.target(target).implicit
    data = bytes(range(block.size))
    getters = loads.getters({field.name: str(field.type) for field in block.fields})
    lowered = compiler.run("lower", target, [getters]).stdout
    run("opt-22", "-passes=verify", "-disable-output", input=lowered)
    assert loads.execute(lowered, "", data) == [
        int.from_bytes(data[field.offset : field.end], "little") for field in block.fields
    ]


def test_llc_loads_an_implicit_argument_from_where_its_metadata_says(compiler):
    text = """
    declare i64 @load.hostcall_buffer()
    define amdgpu_kernel void @k(i8) {
      %value = call i64 @load.hostcall_buffer()
      store volatile i64 %value, ptr addrspace(1) null
      ret void }
    """
    lowered = compiler.run("lower", "amdhsa-v6", [text]).stdout
    assembly = run("llc-22", f"-mtriple={AMD}", "-mcpu=gfx900", input=lowered).stdout
    listed = re.search(r"offset: +(\d+)\n.*\n.*hidden_hostcall_buffer", assembly)[1]
    assert re.search(rf"s_load_dwordx2 .*, {int(listed):#x}\n", assembly)


def load_in_python(target, name, field=None, route=None):
    llvm, builder = generated(target)[1], new_function(ir.PointerType())
    if not field:
        return llvm.load_implicit_argument(builder, name)
    return llvm.load_field(builder, name, llvm.record_pointer(builder, name, route), field)


@pytest.mark.parametrize(
    ("target", "path"),
    [
        *(("amdhsa-v5", name) for name in ["speed", "block_count", "HEAP", "size_group_y"]),
        ("clover-r600", "grid_dimension"),
        ("amdhsa-v5", "dispatch_packet.head_barrier.intrinsic"),
        ("amdhsa-v5", "kernel_descriptor.kernarg_size.by_post"),
        ("intel-vc", "implicit_args.simd_size.in_memory"),
        ("intel-vc", "local_id.w.in_memory"),
        ("intel-vc", "local_id.x.by_post"),
    ],
)
def test_a_wrong_name_gets_the_same_reason(compiler, target, path):
    with pytest.raises(Error) as reason:
        load_in_python(target, *path.split("."))
    done = compiler.run("lower", target, [loads.getters({path: "i32"})], check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.endswith(f": {reason.value}\n")


def test_the_calls_that_the_example_does_not_make(either):
    run(either.program, "check", timeout=120)


def test_a_users_big_endian_target(either, tmp_path):
    spec, file = HERE / "acme.yaml", tmp_path / "acme.ll"
    text = random_constants(19, 300, 0, 64, (*USUAL_FLOATS, FLOATS["ppc_fp128"]))
    file.write_text(text + corpus.PAST_A_LIMIT)
    expected = [
        f"{c.name} {c.data.hex()}"
        + "".join(f" {r.offset},{r.size},{r.symbol},{r.addend}" for r in c.relocations)
        for c in constants(module_of(text), catalog.target(spec)).constants
    ]
    reasons = [error["reason"] for error in reports.arguments(corpus.PAST_A_LIMIT, spec)["errors"]]
    assert len(expected) == 300
    assert [reason.split("'")[1] for reason in reasons] == ["in_extent_z", "arg1_extent_y", "arg2"]
    assert run(either.program, "acme", file).stdout.splitlines() == expected + reasons


def test_a_required_group_is_read_from_either_kind_of_metadata(either):
    text = """
    define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1, 64" !reqd_work_group_size !0 {
      ret void
    }
    define amdgpu_kernel void @bad() !reqd_work_group_size !1 { ret void }
    !0 = !{i32 8, i32 2, i32 1}
    !1 = !{i32 8, !"two"}
    """
    (report,) = either.assert_same("arguments", "amdhsa-v5", [text])
    groups = [kernel["group"] for kernel in report["kernels"]]
    assert [(group["most"], group["required"], group["uniform"]) for group in groups] == [
        (64, [8, 2, 1], False),
        (1024, [0, 0, 0], False),
    ]
    text = """define void @old() { ret void }
    !opencl.kernels = !{!0}
    !0 = !{ptr @old, !1}
    !1 = !{!"reqd_work_group_size", i32 4, i32 4, i32 1}"""
    (report,) = either.assert_same("arguments", "clover-r600", [text])
    assert report["kernels"][0]["group"]["required"] == [4, 4, 1]
