import json

import pytest

from abidsl.compare.toolchain import Toolchain
from abidsl.compare.verify import verify
from tests.compare.commands import command, write_spec
from tests.tools import CASES, clang_opencl, require, run

AMDHSA, NVPTX = "amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"
IR = ("-c", "-emit-llvm")
OVER_ALIGNED = "ptr %out, ptr byval([16 x i32]) align 64 %block"


def case(prefix):
    (path,) = CASES.glob(f"{prefix}*")
    return path


def report(*arguments):
    done = command("verify", *arguments, "--json", "--ptxas", require("ptxas"))
    document = json.loads(done.out)
    assert done.status == (0 if document["passed"] else 1)
    return document


def differences(document):
    keys = ("subject", "argument", "fact", "spec", "compiler")
    return [tuple(difference[key] for key in keys) for difference in document["differences"]]


@pytest.fixture
def module(tmp_path):
    def write(triple, *signatures, name="k.ll", rest=""):
        convention = "ptx_kernel" if triple.startswith("nvptx") else "amdgpu_kernel"
        kernels = [f"define {convention} void {text} {{ ret void }}" for text in signatures]
        (tmp_path / name).write_text("\n".join([f'target triple = "{triple}"', *kernels, rest]))
        return tmp_path / name

    return write


def llc(source, *flags):
    run("llc-22", source, *flags, "-o", source.with_suffix(".out"))
    return source.with_suffix(".out")


@pytest.mark.parametrize("prefix", ["02", "06*amd", "06*nv", "07*amd", "11*amd", "12a", "18", "24"])
def test_the_cases_agree(prefix):
    document = report(case(prefix))
    assert document["passed"]
    assert document["compared"]["offset"] == document["compared"]["size"] > 0


@pytest.mark.parametrize("prefix", ["01", "04", "14", "16", "17"])
@pytest.mark.parametrize(("triple", "cpu"), [(AMDHSA, "-mcpu=gfx942"), (NVPTX, "-march=sm_90")])
def test_clangs_ir_agrees_with_its_binary(tmp_path, prefix, triple, cpu):
    ir = clang_opencl(case(prefix), tmp_path / "k.bc", triple, cpu, *IR)
    binary = clang_opencl(
        case(prefix), tmp_path / "k", triple, cpu, "-c" if triple == AMDHSA else "-S"
    )
    document = report(ir, binary)
    assert document["passed"], document
    assert "offset" not in document["not_in_output"]


def test_a_difference_is_shown_with_its_rule(tmp_path, module):
    rule = "{name: at-least-a-word, after: byref, then: {min_align: 4}}"
    spec = write_spec(tmp_path, "amdhsa-v6", f"placement: {{slots: [{rule}]}}")
    ir = module(AMDHSA, '@k(i8 %a, i8 %b) "amdgpu-no-implicitarg-ptr"')
    done = command("verify", ir, "--target", spec, "--cpu=gfx900")
    assert done.status == 1
    assert done.out.splitlines()[1:5] == [
        "kernel k",
        "  argument  fact        spec  compiler  rule",
        "  b         offset      4     1         at-least-a-word",
        "  -         total size  8     4",
    ]


def test_a_stale_binary_differs_in_kind_count_and_kernels(module):
    bare = '"amdgpu-no-implicitarg-ptr"'
    old = module(AMDHSA, f"@k(i64 %p) {bare}", "@gone()", name="old.ll")
    new = module(AMDHSA, f"@k(ptr addrspace(1) %p, i8 %q) {bare}", "@added()")
    binary = llc(old, "-mcpu=gfx900", "-filetype=obj")
    document = report(new, binary)
    assert differences(document) == [
        ("k", None, "argument count", 2, 1),
        ("k", "p", "kind", "buffer", "value"),
        ("k", None, "total size", 12, 8),
    ]
    assert document["errors"] == [
        "kernel 'added' is only in the IR",
        "kernel 'gone' is only in the compiler's output",
    ]
    assert report(new, binary, "--kernel=k")["errors"] == []
    assert "did you mean 'added'" in command("verify", new, binary, "--kernel=aded").err


def test_the_processor_and_a_missing_version_come_from_the_binary(module):
    ir = module(AMDHSA, "@k(i8 %a)")
    for version, implicit in ((4, 7), (5, 21)):
        binary = llc(ir, "-mcpu=gfx803", "-filetype=obj", f"-amdhsa-code-object-version={version}")
        document = report(ir, binary)
        assert (document["passed"], document["target"]) == (True, f"amdhsa-v{version}")
        assert (document["compared"]["implicit argument"], document["warnings"]) == (implicit, [])
    other = report(ir, binary, "--target=amdhsa-v4")
    assert ("k", "global_offset_x", "implicit argument", "8+8", "48+8") in differences(other)


@pytest.mark.parametrize("cpu", ["sm_80", "sm_90", "sm_120"])
def test_a_cubins_processor_moves_the_offsets(tmp_path, module, cpu):
    ir = module(NVPTX, f'@k({OVER_ALIGNED}) "target-cpu"="sm_75" "target-features"="+ptx80"')
    cubin = tmp_path / "k.cubin"
    run("ptxas", llc(ir, "-mcpu=sm_75"), f"-arch={cpu}", "-o", cubin)
    assert report(ir, cubin)["passed"]
    assert report(ir, "--cpu", cpu)["passed"]
    spec = write_spec(tmp_path, "nvptx-cuda", "remove: [placement.origins]")
    offsets = [d[3:] for d in differences(report(ir, cubin, "--target", spec)) if d[2] == "offset"]
    assert offsets == {"sm_80": [(64, 32)], "sm_90": [(64, 48)], "sm_120": []}[cpu]


def test_the_ptx_version_comes_from_the_ptx(module):
    ir = module(NVPTX, '@k(ptr byval([5000 x i8]) %a) "target-features"="+ptx80"')
    assert "limit of 4352 bytes" in report(ir, "--cpu=sm_80")["errors"][-2]
    assert report(ir, llc(ir, "-mcpu=sm_80", "-mattr=+ptx81"))["passed"]


def test_without_ptxas_no_offset_is_claimed(module):
    verdict = verify(module(NVPTX, f"@k({OVER_ALIGNED})"), None, Toolchain(), cpu="sm_90")
    assert verdict.passed
    assert (verdict.compared["size"], verdict.compared["alignment"]) == (2, 2)
    assert (verdict.compared["offset"], verdict.unknown["offset"]) == (0, 2)
    assert "there is no ptxas" in verdict.limits[0]


def test_static_local_memory_is_compared(tmp_path):
    ir = clang_opencl(case("16"), tmp_path / "k.bc", AMDHSA, "-mcpu=gfx900", *IR)
    assert report(ir)["compared"]["static local size"] == 1


def test_old_clang_vouches_only_for_explicit_arguments(tmp_path):
    flags = (AMDHSA, "-mcpu=gfx900")
    ir = clang_opencl(case("01"), tmp_path / "k.bc", *flags, *IR, version=14)
    document = report(ir, clang_opencl(case("01"), tmp_path / "k.o", *flags, "-c", version=14))
    assert (document["passed"], document["compared"]["offset"]) == (True, 4)
    assert "total size" not in document["compared"]
    assert "clang 14 chose the implicit arguments" in document["not_compared"][0]


def test_old_clangs_ptx_version_gives_way_to_the_processor(tmp_path):
    ir = clang_opencl(case("01"), tmp_path / "k.bc", NVPTX, *IR, version=14)
    assert report(ir)["compared"]["offset"] == 4


def test_constants_that_nvptx_miscompiles(tmp_path):
    right, wrong = "01000200 03000000 04000000 00000000", "01000200 03000400 00000000 00000000"
    assert differences(report(case("20b"), "--target=nvptx-cuda")) == [
        ("ray", None, "bytes from 0", right, wrong)
    ]
    assert differences(report(case("21"), "--target=nvptx-cuda")) == [
        ("table", None, "bytes from 0", "00000000 11002200", "00000000 00000000"),
        ("table", None, "address at 0", "4 bytes of anchor+0", "8 bytes of anchor+0"),
    ]
    ir = clang_opencl(case("20_"), tmp_path / "k.bc", NVPTX, "-march=sm_80", *IR)
    assert [d[:4] for d in differences(report(ir))] == [("rays", None, "bytes from 0", right)]


def test_amd_compiles_the_same_constants_well(tmp_path):
    ir = clang_opencl(case("20_"), tmp_path / "k.bc", AMDHSA, "-mcpu=gfx900", *IR)
    for path in (ir, case("20b"), case("21")):
        document = report(path, "--target=amdhsa-v6")
        assert document["passed"]
        assert document["compared"]["constant"] > 0


@pytest.mark.parametrize("triple", [AMDHSA, NVPTX])
def test_an_address_of_another_variable_differs(module, triple):
    text = """@a = addrspace(1) global i32 1
      @b = addrspace(1) global i32 2
      @.s = private addrspace(1) constant [2 x i8] c"a\\00"
      @p = addrspace(1) global [2 x ptr addrspace(1)]
        [ptr addrspace(1) @.s, ptr addrspace(1) @{}]"""
    built, changed = (module(triple, name=f"{to}.ll", rest=text.format(to)) for to in "ab")
    binary = llc(
        built, *(["-mcpu=gfx900", "-filetype=obj"] if triple == AMDHSA else ["-mcpu=sm_80"])
    )
    assert report(built, binary)["passed"]
    assert differences(report(changed, binary)) == [
        ("p", None, "address at 8", "8 bytes of b+0", "8 bytes of a+0")
    ]


ANNOTATED = """
@tex = addrspace(1) global i64 0
@surf = addrspace(1) global i64 0
@shared_with_host = addrspace(1) global i32 5
!nvvm.annotations = !{!0, !1, !2, !3}
!0 = !{ptr addrspace(1) @tex, !"texture", i32 1}
!1 = !{ptr addrspace(1) @surf, !"surface", i32 1}
!2 = !{ptr addrspace(1) @shared_with_host, !"managed", i32 1}
!3 = !{ptr @old, !"maxntidy", i32 4, !"minctasm", i32 2, !"cluster_max_blocks", i32 8}
"""


def test_annotations_agree_with_the_ptx(tmp_path, module):
    new = '@new() "nvvm.reqntid"="8,4" "nvvm.cluster_dim"="2,1,1" "nvvm.maxnreg"="32"'
    ir = module(NVPTX, "@old()", new, rest=ANNOTATED)
    document = report(ir, "--cpu=sm_90")
    assert document["passed"], document
    assert (document["compared"]["launch bound"], document["compared"]["annotation"]) == (6, 3)

    cubin = tmp_path / "k.cubin"
    run("ptxas", llc(ir, "-mcpu=sm_90"), "-arch=sm_90", "-o", cubin)
    assert report(ir, cubin)["passed"], "a cubin does not keep minctasm"

    wrong = "annotations: {keys: {managed: {key: manage, marks: variable}}}"
    spec = write_spec(tmp_path, "nvptx-cuda", wrong)
    assert differences(report(ir, "--cpu=sm_90", "--target", spec)) == [
        ("shared_with_host", None, "annotation", "absent", "managed")
    ]


def test_intels_binary_confirms_kinds_but_no_offset(tmp_path):
    ir = clang_opencl(case("27"), tmp_path / "k.bc", "spir64", *IR)
    names = ("-file", case("27"), "-output", "k", "-output_no_suffix")
    run("ocloc", "compile", "-q", *names, "-device", "tgllp", "--format", "zebin", cwd=tmp_path)
    document = report(ir, tmp_path / "k")
    assert (document["passed"], document["compared"]["kind"]) == (True, 3)
    assert document["compared"].keys().isdisjoint(["offset", "size", "total size"])
    assert "leaves offsets and sizes to the consumer" in document["not_compared"][0]
    assert "give a BINARY" in command("verify", ir).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([case("15"), "--target=nvptx-cuda"], "nothing was compared"),
        ([case("15"), "--target=spirv64"], "no back end here compiles for spirv64"),
        ([case("07*nv")], "nvptx-cuda refuses it: argument 'a' (i3)"),
        ([case("10*nv")], "PTX has no zero-sized parameters"),
        ([case("02"), "--llc=/bin/false"], "error: /bin/false --version fails"),
        ([case("02"), case("02")], "this is no code object, cubin, PTX or zebin"),
        ([case("02"), "missing.cubin"], "missing.cubin: cannot read"),
    ],
)
def test_no_pass_without_a_comparison(arguments, message):
    done = command("verify", *arguments)
    assert done.status == 1
    assert message in done.err


def test_llc_compiles_what_llvmlite_stops_at():
    assert report(case("10*amd"), "--llc", require("llc-22"))["compared"]["offset"] == 4


def test_an_llc_of_the_same_version_stands_in_after_an_assertion(tmp_path, monkeypatch):
    same, older = require("llc-22"), require("llc-19")
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "llc").symlink_to(older)
    assert "give --llc or a BINARY" in report(case("10*amd"))["errors"][0]
    (tmp_path / "llc-22").symlink_to(same)
    document = report(case("10*amd"))
    assert (document["passed"], document["compared"]["offset"]) == (True, 4)
    assert document["against"].startswith("llc 22.")
    assert document["warnings"][-1].endswith("llc-22 instead")


def test_an_old_llc_is_told_apart_from_bad_ir():
    document = report(case("02"), "--llc", require("llc-14"))
    assert "it was given the IR as LLVM" in document["errors"][0]


def test_constants_alone_do_not_pass_a_module_with_kernels(module, monkeypatch):
    monkeypatch.setenv("PATH", "")  # Without an llc, there are no loads to read.
    ir = module("amdgcn-mesa-mesa3d", "@k(i32 %a)", rest="@c = addrspace(4) constant i32 1")
    document = report(ir)
    assert document["compared"] == {"constant": 1}
    assert document["errors"] == ["no fact of a kernel was compared"]
    assert report(module(AMDHSA))["errors"] == ["nothing was compared"]


def test_a_bad_spec_is_reported_at_its_own_place(tmp_path):
    spec = write_spec(tmp_path, "nvptx-cuda", "placment: {}")
    assert command("verify", case("02"), "--target", spec).err.startswith(f"{spec}:6:1: error[")


@pytest.mark.parametrize("flags", [[], ["-c"]])
def test_ptxas_may_number_a_function_in_a_table(tmp_path, module, flags):
    text = """define void @f() {{ ret void }}
      define void @g() {{ ret void }}
      @table = addrspace(1) global {{ptr, i64, ptr, ptr}} {{ptr @f, i64 {}, ptr @g, ptr @k}}"""
    built, changed = (module(NVPTX, "@k()", name=f"{n}.ll", rest=text.format(n)) for n in (5, 6))
    cubin = tmp_path / "k.cubin"
    run("ptxas", llc(built, "-mcpu=sm_80"), "-arch=sm_80", *flags, "-o", cubin)
    assert report(built)["passed"]
    assert report(built, cubin)["passed"]
    assert [d[:3] for d in differences(report(changed, cubin))] == [("table", None, "bytes from 0")]


def test_files_that_do_not_belong_together(module):
    ptx = llc(module(NVPTX, "@k()", name="nvidia.ll"), "-mcpu=sm_80")
    ir = module(AMDHSA, "@k()")
    assert "but the binary is for nvptx-cuda" in command("verify", ir, ptx).err
    assert "give the LLVM IR first" in command("verify", ptx, ir).err
