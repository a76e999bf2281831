"""The example compiler against the Python tools, which read IR in another way.

The tests share two slow builds, so they stay in one file.
"""

import json
import re
import sysconfig
from pathlib import Path

import pytest

from abidsl import catalog
from abidsl.compare.conform.random_kernels import random_module as random_kernels
from abidsl.ir.pipes import specialize
from abidsl.ir.process import canonical
from abidsl.spec.load import load_spec
from tests.ir.modules import AMD, module_of
from tests.ir.random_constants import random_module as random_constants
from tests.ir.test_local_memory import random_program
from tests.llvm_cpp import corpus, loads, reports
from tests.llvm_cpp.toolchain import llvm_config
from tests.tools import CASES, ROOT, WARNINGS, abidsl, require, run

SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
TARGETS = catalog.names()


class Compiler:
    def __init__(self, folder, cxx, llvm, flags=()):
        self.folder = folder
        definitions = {
            "abidsl_DIR": abidsl("cmake-dir").stdout.strip(),
            "ABIDSL_EXECUTABLE": Path(sysconfig.get_path("scripts")) / "abidsl",
            "LLVM_DIR": llvm_config(llvm, "cmakedir"),
            "CMAKE_CXX_COMPILER": require(cxx),
            "CMAKE_CXX_FLAGS": " ".join([*WARNINGS, *flags]),
        }
        source = ROOT / "examples" / "compiler"
        run("cmake", "-S", source, "-B", folder, *(f"-D{k}={v}" for k, v in definitions.items()))
        run("cmake", "--build", folder)

    def run(self, job, target, texts, *flags, check=True):
        files = [self.folder / f"{n}.ll" for n in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        return run(self.folder / "compiler", job, target, *files, *flags, check=check)

    def report(self, job, target, texts, *flags):
        return [
            json.loads(line) for line in self.run(job, target, texts, *flags).stdout.splitlines()
        ]

    def assert_same(self, job, target, texts, **options):
        """Returns the reports, so that a test can show that they were not empty."""
        flags = [f"--{key}" if v is True else f"--{key}={v}" for key, v in options.items()]
        found = self.report(job, target, texts, *flags)
        for ours, text in zip(found, texts, strict=True):
            reports.assert_same(ours, getattr(reports, job)(text, target, **options))
        return found


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    return Compiler(tmp_path_factory.mktemp("llvm22"), "g++", 22, SANITIZERS)


@pytest.fixture(scope="module")
def compiler_19(tmp_path_factory):
    """LLVM 19 leaves annotations as metadata, where 22 makes attributes of many."""
    return Compiler(tmp_path_factory.mktemp("llvm19"), "clang++-22", 19)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return corpus.Cases(tmp_path_factory.mktemp("cases"))


@pytest.mark.parametrize("target", TARGETS)
def test_random_kernels(compiler, target):
    spec = load_spec(target)
    texts = [random_kernels(spec, seed, 40) for seed in range(3)]
    found = compiler.assert_same("arguments", target, texts)
    assert sum(len(report["kernels"]) for report in found) > 60


@pytest.mark.parametrize("target", ["nvptx-cuda", "nvptx-opencl", "amdhsa-v5", "clover-r600"])
def test_random_kernels_under_llvm_19(compiler_19, target):
    texts = [random_kernels(load_spec(target), seed, 40) for seed in range(3, 6)]
    assert all(report["kernels"] for report in compiler_19.assert_same("arguments", target, texts))


@pytest.mark.parametrize("target", TARGETS)
def test_cases_and_random_constants(compiler, cases, target):
    texts = cases.texts(target)
    assert any(report["kernels"] for report in compiler.assert_same("arguments", target, texts))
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


@pytest.mark.parametrize("which", ["compiler", "compiler_19"])
def test_pipe_calls_are_listed_and_rewritten_alike(which, request):
    compiler = request.getfixturevalue(which)
    found = compiler.assert_same("pipes", "amdhsa-v5", corpus.PIPE_PROGRAMS)
    assert len({call["reason"] for report in found for call in report["calls"]}) == 10
    lowered = compiler.run("lower", "amdhsa-v5", corpus.PIPE_PROGRAMS).stdout
    for ours, text in zip(lowered.split("; ModuleID")[1:], corpus.PIPE_PROGRAMS, strict=True):
        theirs = specialize(module_of(text), catalog.target("amdhsa-v5"))
        ours = ours.split("\n", 2)[2]  # Without the names of the module and of its file.
        assert canonical(ours.encode(), "same.ll") == canonical(theirs.encode(), "same.ll")


@pytest.mark.parametrize("which", ["compiler", "compiler_19"])
def test_annotations(which, request):
    texts = [(CASES / "18_nvvm_annotations.ll").read_text(), corpus.ANNOTATED]
    assert request.getfixturevalue(which).report("annotations", "nvptx-cuda", texts) == [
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


@pytest.mark.parametrize(
    ("target", "path", "reason"),
    [
        ("amdhsa-v5", "speed", "amdhsa-v5 has no implicit argument 'speed'"),
        ("intel-vc", "local_id.w.in_memory", "record 'local_id' has no field 'w'"),
        ("intel-vc", "local_id.x.by_post", "record 'local_id' has no route 'by_post'"),
    ],
)
def test_an_unknown_name_is_an_error(compiler, target, path, reason):
    done = compiler.run("lower", target, [loads.getters({path: "i32"})], check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.endswith(f": {reason}\n")
