"""Two builds, from IR and from what the real compilers make of it."""

import json
import re

import pytest

import abidsl
from abidsl.compare.diff.builds import compare_builds
from abidsl.report.document import module_document
from tests.binary import compilers
from tests.binary.compilers import AMDHSA, NVPTX, case
from tests.tools import clang_opencl

NO_BLOCK = '"amdgpu-no-implicitarg-ptr"'
WAVE64 = '"target-features"="+wavefrontsize64"'
USES = "store i8 0, ptr addrspace(3) @tile"


def amd(parameters, attributes=NO_BLOCK, more="", body="", version=5):
    return f"""target triple = "{AMDHSA}"
        define amdgpu_kernel void @k({parameters}) "target-cpu"="gfx900" {attributes} {{
          {body}
          ret void }}
        !llvm.module.flags = !{{!0}}
        !0 = !{{i32 1, !"amdhsa_code_object_version", i32 {version}00}}
        {more}"""


def cuda(parameters, attributes="", more=""):
    return f"""target triple = "{NVPTX}"
        define ptx_kernel void @k({parameters}) "target-cpu"="sm_80" {attributes} {{ ret void }}
        {more}"""


def spir(parameters, triple="spir64"):
    return f'target triple = "{triple}"\ndefine spir_kernel void @k({parameters}) {{ ret void }}'


def local(parameters, size):
    return amd(parameters, body=USES, more=f"@tile = addrspace(3) global [{size} x i8] undef")


def stack(words, cpu="gfx900", attributes=""):
    body = f"""%a = alloca [{words} x i32], addrspace(5)
        %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
        store volatile i32 0, ptr addrspace(5) %p"""
    return amd("i32 %i", f"{NO_BLOCK} {attributes}", body=body).replace("gfx900", cpu)


class Compiled(str):
    """IR that stands for its code object."""


def marked(key):
    return cuda("i64 %a", more=f'!nvvm.annotations = !{{!0}}\n!0 = !{{ptr @k, !"{key}", i32 0}}')


def r600(parameters):
    return f'target triple = "r600--"\ndefine amdgpu_kernel void @k({parameters}) {{ ret void }}'


OTHER = "define ptx_kernel void @other() { ret void }"
BLOCK = "ptr addrspace(3) %a"
PAIRS, COUNTED = '"nvvm.cluster_dim"="2,1,1"', '"nvvm.blocksareclusters"'
GAIN = "@gain = addrspace(4) global float zeroinitializer"
EDITS = [
    (cuda("i32 %a"), cuda("i32 %a"), ""),
    (cuda("i32 %a"), cuda("i32 %0"), ""),
    (cuda("i32 %a"), cuda("i32 %b"), "renamed"),
    (cuda("i32 %a"), cuda("float %a"), "argument-retyped"),
    (cuda("half %a"), cuda("bfloat %a"), "argument-retyped"),
    (cuda("i1 %a"), cuda("i8 %a"), "argument-retyped"),
    (cuda("i32 %a, i32 %b"), cuda("i32 %b, i32 %a"), "argument-moved"),
    (spir("i32 %a, i32 %b"), spir("i32 %b, i32 %a"), "argument-moved"),
    (
        cuda("i16 %a, i64 %b"),
        cuda("i32 %a, i64 %b"),
        "argument-resized argument-retyped alignment-still-met",
    ),
    (cuda("i32 %a, i64 %b"), cuda("i32 %a, i32 %x, i64 %b"), "argument-added argument-moved"),
    (cuda("i32 %a, i32 %b"), cuda("i32 %a"), "argument-removed size-changed"),
    (cuda("{ i32, float } %a"), cuda("{ float, i32 } %a"), "argument-retyped"),
    (
        cuda("{ i8, [2 x { i8, i16 }] } %a"),
        cuda("{ i8, [2 x { i16, i8 }] } %a"),
        "argument-retyped",
    ),
    (cuda("{ i32, i8 } %a"), cuda("{ i32, i8, i8 } %a"), "argument-retyped"),
    (cuda("<3 x i32> %a"), cuda("<4 x i32> %a"), "argument-retyped"),
    (cuda("{ i32, i32 } %a"), cuda("[2 x i32] %a"), "argument-regrouped"),
    (amd("[99999 x i8] %a"), amd("{ [99999 x i8] } %a"), "argument-retyped"),
    (amd("[4000000000 x {}] %a"), amd("{} %a"), "argument-regrouped"),
    (cuda("{ i32, i32 } %a"), cuda("ptr byval({ i32, i32 }) %a"), ""),
    (cuda("i64 %a"), cuda("ptr %a"), "kind-changed"),
    (marked("rdoimage"), marked("wroimage"), "kind-changed"),
    (amd("ptr addrspace(1) %a"), amd("ptr addrspace(4) %a"), "address-space-changed"),
    (amd(BLOCK), amd("ptr addrspace(3) align 16 %a"), "pointee-alignment-raised"),
    (amd("ptr addrspace(3) align 16 %a"), amd(BLOCK), "alignment-still-met"),
    (
        amd("ptr addrspace(4) byref(i32) %a"),
        amd("ptr addrspace(4) byref(i32) align 16 %a"),
        "alignment-changed alignment-still-met",
    ),
    (spir("ptr byval(i32) %a"), spir("ptr byval(i32) align 16 %a"), "alignment-changed"),
    (
        spir("ptr addrspace(1) %a", "spir"),
        spir("ptr addrspace(1) %a"),
        "argument-resized alignment-changed",
    ),
    (r600("i8 signext %a"), r600("i8 zeroext %a"), "argument-retyped"),
    (amd("i64 %a"), amd("i64 %a", ""), "implicit-added size-changed"),
    (amd("", ""), amd("", '"amdgpu-no-heap-ptr"'), "implicit-removed"),
    (amd("", '"amdgpu-no-heap-ptr"'), amd("", ""), "implicit-added"),
    (amd("i64 %a", ""), amd("i64 %a, i64 %b", ""), "argument-added implicit-changed size-changed"),
    (
        amd("", "", version=4),
        amd("", "", "!llvm.printf.fmts = !{}", version=4),
        "implicit-added implicit-removed",
    ),
    (amd("i8 %a", ""), amd("i8 %a", "", version=6), ""),
    (local(BLOCK, 16), local(BLOCK, 32), "local-blocks-moved"),
    (local("", 16), local("", 32), "resources-changed"),
    (cuda("i8 %a"), cuda("i8 %a", '"nvvm.reqntid"="64"'), "limit-tightened"),
    (cuda("i8 %a", '"nvvm.reqntid"="64"'), cuda("i8 %a", '"nvvm.reqntid"="64,1,1"'), ""),
    (
        cuda("i8 %a", '"nvvm.maxntid"="64"'),
        cuda("i8 %a", '"nvvm.maxntid"="8,4"'),
        "limit-tightened",
    ),
    (cuda("i8 %a", '"nvvm.maxntid"="64"'), cuda("i8 %a", '"nvvm.maxntid"="128"'), "limit-loosened"),
    (cuda("i8 %a"), cuda("i8 %a", '"nvvm.maxnreg"="32"'), "resources-changed"),
    (Compiled(stack(8)), Compiled(stack(80)), "dispatch-changed"),
    (Compiled(stack(80)), Compiled(stack(8)), "resources-changed"),
    (Compiled(stack(8, "gfx1030")), Compiled(stack(8, "gfx1030", WAVE64)), "dispatch-changed"),
    (Compiled(stack(8, "gfx1030")), Compiled(stack(8, "gfx900")), "resources-changed"),
    (cuda(""), cuda("", more=OTHER), "kernel-added"),
    (cuda("", more=OTHER), cuda(""), "kernel-removed"),
    (cuda("i8 %a", PAIRS), cuda("i8 %a", PAIRS.replace("2", "4")), "limit-tightened"),
    (cuda(""), cuda("", PAIRS), "limit-tightened"),
    (cuda("", PAIRS), cuda("", f"{PAIRS} {COUNTED}"), "dispatch-changed"),
    (cuda("", f"{PAIRS} {COUNTED}"), cuda("", PAIRS), "dispatch-changed"),
    (
        cuda("ptr %a").replace("@k", "@_Z1kPf"),
        cuda("ptr %a").replace("@k", "@_Z1kPKf"),
        "symbol-changed",
    ),
    (cuda("", more=GAIN), cuda(""), "variable-removed"),
    (cuda(""), cuda("", more=GAIN), "variable-added"),
    (cuda("", more=GAIN), cuda("", more=GAIN.replace("float", "i32")), "variable-changed"),
    (cuda("", more=GAIN), cuda("", more=GAIN.replace("(4)", "(1)")), "resources-changed"),
    (cuda("i32 %a"), cuda("i24 %a"), "now-refused"),
    (cuda("i24 %a", more=OTHER), cuda("i32 %a", more=OTHER), "now-accepted"),
    (cuda("i24 %a", more=OTHER), cuda("i24 %a", more=OTHER), ""),
]


@pytest.fixture
def load(tmp_path):
    def load(data, **options):
        if isinstance(data, Compiled):
            data = compilers.llc_object(data, cpu=re.search(r"gfx\w+", data)[0])
        (tmp_path / "build").write_bytes(data.encode() if isinstance(data, str) else data)
        return abidsl.load(tmp_path / "build", **options)

    return load


def codes(old, new):
    return {change.code.word for change in compare_builds(old, new).changes}


def listed(old, new):
    return [(c.kernel, c.place, c.message) for c in compare_builds(old, new).changes]


@pytest.mark.parametrize(("old", "new", "expected"), EDITS, ids=range(len(EDITS)))
def test_edit(load, old, new, expected):
    old, new = load(old), load(new)
    assert codes(old, new) == set(expected.split())
    assert listed(load(json.dumps(module_document(old))), new) == listed(old, new)


def test_a_nested_change_names_its_field(load):
    old, new = (
        load(cuda(f"{{ i8, [2 x {{ {members} }}] }} %a"))
        for members in ("i32, float", "float, i32")
    )
    message = "field 1[0].0 (i32 at byte 4) is now field 1[0].0 (float at byte 4)"
    assert listed(old, new) == [("k", "a", message)]


def test_the_byte_order(load):
    document = json.dumps(module_document(load(cuda("i32 %a"))))
    swapped = document.replace('"data_layout": "e', '"data_layout": "E')
    assert codes(load(document), load(swapped)) == {"data-layout-changed"}


def test_an_images_companions_follow_its_name(load):
    def build(name):
        metadata = '!0 = !{!"image2d_t", !"__llvm_image_size"}'
        text = r600(f"ptr addrspace(4) %{name}, [3 x i32] %0").replace(
            ") {", ") !kernel_arg_type !0 {"
        )
        return load(f"{text}\n{metadata}")

    assert build("my_image")["k"].arguments[1].name == "my_image_image_size_x"
    assert codes(build("my_image"), build("source")) == {"renamed"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (cuda("i24 %a"), cuda("i24 %a"), "nothing was compared: kernel 'k': argument 'a'"),
        (cuda("i24 %a"), cuda("i32 %a"), "nothing was compared: kernel 'k'"),
        (f'target triple = "{NVPTX}"', cuda(""), "nothing was compared: the old build has no"),
    ],
)
def test_comparing_nothing_is_not_a_pass(load, old, new, message):
    with pytest.raises(abidsl.Error, match=message):
        compare_builds(load(old), load(new))


def test_case_03_moves_between_processors(load):
    ptx = compilers.cuda_ptx(case("03"))
    old, new = (load(compilers.cubin(ptx, cpu)) for cpu in ("sm_80", "sm_90"))
    assert {
        ("a32", "arg1", "it was at 32, now at 16"),
        ("a64", "arg1", "it was at 32, now at 48"),
        ("a128", "arg1", "it was at 32, now at 112"),
    } < set(listed(old, new))
    assert listed(load(ptx, cpu="sm_80"), old) == []


def test_case_13_gains_a_block_in_v5(load):
    old, new, newest = (
        load(compilers.code_object(case("13"), f"-mcode-object-version={n}")) for n in (4, 5, 6)
    )
    assert {
        ("wgsize", "group_size_x", "it is new: 2 bytes at 28 (local_size)"),
        ("wgsize", "", "the buffer's size was 12, now 272"),
    } < set(listed(old, new))
    assert listed(new, newest) == []


MIXED = """
    typedef struct { char c; long l; short s; } S;
    kernel void values(char c, S s, float3 v, uchar4 u, long d, global S *out) { *out = s; }
    kernel __attribute__((reqd_work_group_size(8, 4, 1)))
    void pointers(local float4 *l, constant int *c, global int *g) { *g = *c + l->x; }
    kernel void handles(read_only image2d_t r, write_only image2d_t w, sampler_t s) {}
"""


def assert_alike(*builds):
    for old in builds:
        for new in builds:
            assert listed(old, new) == []


def opencl_ir(tmp_path, triple, *flags):
    (tmp_path / "k.cl").write_text(MIXED)
    output = clang_opencl(tmp_path / "k.cl", tmp_path / "k.ll", triple, "-S", "-emit-llvm", *flags)
    return output.read_text()


def test_ir_against_its_own_code_object(load, tmp_path):
    for text in (opencl_ir(tmp_path, AMDHSA, "-mcpu=gfx900"), case("06_bool.amdgcn")):
        assert_alike(load(text), load(compilers.llc_object(text)))


@pytest.mark.parametrize("prefix", ["06_bool.nvptx", "11_half.nvptx", "18", None])
def test_ir_against_its_own_ptx_and_cubin(load, tmp_path, prefix):
    text = case(prefix) if prefix else opencl_ir(tmp_path, NVPTX, "-march=sm_75")
    ptx = compilers.llc_ptx(text)
    assert_alike(load(text, cpu="sm_75"), load(ptx), load(compilers.cubin(ptx, "sm_75")))


def test_ir_against_its_own_zebin(load, tmp_path):
    ir, zebin = load(opencl_ir(tmp_path, "spir64")), load(compilers.zebin(MIXED))
    assert_alike(ir, zebin)
    assert "offsets are not compared" in " ".join(compare_builds(ir, zebin).warnings)
    wider = load(compilers.zebin(MIXED.replace("short s;", "short s; long more;")))
    assert codes(ir, wider) == {"argument-resized"}
    assert "argument-resized" in codes(zebin, wider)


def test_a_binary_still_shows_what_it_knows(load):
    cubin = load(compilers.cubin(compilers.llc_ptx(cuda("i32 %a, i64 %b").replace("80", "75"))))
    assert codes(cubin, load(cuda("float %x, double %y"))) == set()
    assert codes(cubin, load(cuda("i64 %a, i32 %b"))) == {"argument-resized", "size-changed"}


def test_a_bound_that_only_ptx_lists_is_no_change(load):
    text = compilers.llc_ptx(cuda("i32 %a", '"nvvm.maxntid"="64" "nvvm.minctasm"="2"'))
    assert "min_blocks" in load(text)["k"].launch_bounds
    assert listed(load(text), load(compilers.cubin(text))) == []


def test_an_assumed_version_is_not_held_against_the_binary(load, tmp_path):
    (tmp_path / "k.cl").write_text(case("13"))
    flags = ["-mcpu=gfx900", "-S", "-emit-llvm"]
    ir = abidsl.load(clang_opencl(tmp_path / "k.cl", tmp_path / "k.ll", AMDHSA, *flags, version=14))
    report = compare_builds(ir, load(compilers.code_object(case("13"), version=14)))
    assert not report.changes
    assert "implicit arguments and the buffer's size are not compared" in report.warnings[-1]
    wider = compilers.code_object(case("13").replace("char odd", "int odd"), version=14)
    assert "argument-resized" in codes(ir, load(wider))


@pytest.mark.parametrize("form", [str, lambda text: compilers.cubin(text.encode(), "sm_90")])
def test_case_43_changes_what_its_grid_counts(load, form):
    text = case("43")
    plain = load(text.replace(".blocksareclusters\n", ""))
    assert listed(plain, load(form(text))) == [
        ("counted", "", "the unit of its grid was blocks, now clusters")
    ]
    wider = load(form(text.replace("cluster 2", "cluster 4")))
    assert codes(load(text), wider) == {"limit-tightened"}


def test_another_formula_for_an_implicit_argument_is_a_break(tmp_path):
    def build(multiple):
        spec = tmp_path / f"padded{multiple}.yaml"
        value = f"{{round_up: [global_size_x, {multiple}]}}"
        spec.write_text(
            f"abidsl: 1\nname: {spec.stem}\nextends: spir64\nplacement: {{offsets: fixed}}\n"
            f"trailing_arguments:\n  padded: {{type: u32, value: {value}}}\n"
        )
        return abidsl.load(spir("i32 %n").encode(), spec)

    assert not compare_builds(build(32), build(32)).changes
    (change,) = compare_builds(build(32), build(64)).changes
    assert (change.code.word, change.place) == ("implicit-changed", "padded")
    assert "round_up(global_size_x, 64)" in change.message


def test_a_larger_local_variable_is_a_break_where_the_launcher_allots_it():
    def build(count):
        text = f"""target triple = "x86_64-unknown-linux-gnu"
            @k.tile = internal addrspace(3) global [{count} x i32] undef
            define spir_kernel void @k(i32 %n) {{ store i32 %n, ptr addrspace(3) @k.tile
              ret void }}"""
        return abidsl.load(text.encode(), "pocl-cpu")

    (change,) = compare_builds(build(16), build(64)).changes
    assert (change.code.word, change.place) == ("implicit-changed", "k.tile")
    assert change.message == "its block's size was 64, now 256"
    assert not compare_builds(build(64), build(16)).breaks


def test_a_slot_that_holds_its_blocks_size_in_place_of_its_offset_is_a_break(tmp_path):
    spec = tmp_path / "sized.yaml"
    spec.write_text(
        "abidsl: 1\nname: sized\nextends: spir64\narguments:\n"
        "  - name: sized\n    before: local-pointer\n    when: {name: tile}\n"
        "    then: {kind: local_buffer, value: block_size}\n"
    )
    text = spir("ptr addrspace(3) %tile").encode()
    (change,) = compare_builds(abidsl.load(text, "spir64"), abidsl.load(text, spec)).changes
    assert change.code.word == "kind-changed"
    assert change.message == "its slot held its block's offset, now its size"
