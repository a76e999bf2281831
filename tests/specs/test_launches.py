"""What the specs say about launches, against the compilers, in every form that a kernel takes."""

import io
import json
import re
from dataclasses import replace

import pytest
from elftools.elf.elffile import ELFFile

import abidsl
from abidsl import Launch, Local
from abidsl.report.document import module_document
from abidsl.runtime import Function, GroupLimits, layout
from abidsl.runtime.model import types
from abidsl.targets import catalog
from tests import everything
from tests.binary.compilers import case, cubin, hip_object, llc_object
from tests.compare.commands import command, write_spec
from tests.tools import CASES, WARNINGS, run

V5 = '\n!llvm.module.flags = !{!9}\n!9 = !{i32 1, !"amdhsa_code_object_version", i32 500}\n'


def amd(attributes="", parameters="ptr addrspace(1) %p", body=""):
    return (
        f'target triple = "amdgcn-amd-amdhsa"\ndefine amdgpu_kernel void @k({parameters})'
        f' "target-cpu"="gfx900" {attributes} {{\n{body}\nret void\n}}\n'
        f"!0 = !{{i32 8, i32 2, i32 1}}{V5}"
    )


def nvidia(cpu, attributes=""):
    return (
        'target triple = "nvptx64-nvidia-cuda"\n'
        f'define ptx_kernel void @k(ptr addrspace(3) align 4 %p) "target-cpu"="{cpu}" {attributes}'
        " {\nstore i32 1, ptr addrspace(3) %p\nret void\n}\n"
    )


def ptx_of(text, cpu):
    return run("llc-22", f"-mcpu={cpu}", "-mattr=+ptx88", "-o", "-", input=text).stdout.encode()


@pytest.fixture
def save(tmp_path):
    def save(name, data):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "attributes",
    [
        "",
        '"amdgpu-flat-work-group-size"="64, 128" "uniform-work-group-size"="true"',
        '"amdgpu-flat-work-group-size"="1,2048" "uniform-work-group-size"="false"',
        '"amdgpu-flat-work-group-size"="256,128"',
        '"amdgpu-flat-work-group-size"="0,128"',
        "!reqd_work_group_size !0",
    ],
)
def test_ir_gives_the_limits_that_llc_writes_into_a_code_object(save, attributes):
    text = amd(attributes)
    ir, built = (abidsl.load(save(*f))["k"] for f in (("k.ll", text), ("k.o", llc_object(text))))
    assert ir.group == built.group != GroupLimits()


def test_case_30_assumes_whole_groups_of_at_most_128(save):
    flags = "--offload-device-only --offload-arch=gfx942 -nogpuinc -nogpulib -O2 -S -emit-llvm -o-"
    text = run("clang-22", *flags.split(), CASES / "30_uniform.hip").stdout
    for path in (save("k.ll", text), save("k.o", hip_object(case("30")))):
        assert abidsl.load(path)["fill"].group == GroupLimits(most=128, uniform=True)


def test_case_31_needs_a_buffer_aligned_to_16_since_llc_ors_an_offset_into_its_address():
    path = CASES / "31_buffer_align.ll"
    assert re.search(r"s_or_b32 .*, 8|s_bitset1_b32 .*, 3", run("llc-22", path, "-o", "-").stdout)
    kernel = abidsl.load(path)["k"]
    assert (kernel.align, kernel.buffer_align) == (8, 16)


@pytest.mark.parametrize("cpu", ["sm_80", "sm_89", "sm_90", "sm_90a", "sm_100", "sm_120a"])
def test_every_form_starts_local_blocks_after_what_ptxas_reserves(save, cpu):
    text = nvidia(cpu, '"nvvm.maxntid"="64,2"')
    ptx = ptx_of(text, cpu)
    own = b"{\n.shared .align 4 .b8 own[8];\nst.volatile.shared.u32 [own], 1;"
    with_own = ELFFile(io.BytesIO(cubin(ptx.replace(b"{", own, 1), cpu)))
    reserved = with_own.get_section_by_name(".nv.shared.k")["sh_size"] - 8
    assert reserved == (0 if cpu.startswith("sm_8") else 1024)
    for path in (save("k.ll", text), save("k.ptx", ptx), save("k.cubin", cubin(ptx, cpu))):
        kernel = abidsl.load(path)["k"]
        assert int.from_bytes(kernel.pack(Local(16)), "little") == reserved
        assert kernel.group == GroupLimits(most=128)


def test_a_fat_pointer_is_refused_exactly_where_llc_reads_it_from_elsewhere(save):
    for before in ("", "i8 %a,", "[3 x i64] %a,", "[5 x i64] %a,"):
        body = "store volatile i32 1, ptr addrspace(7) %p"
        text = amd('"amdgpu-no-implicitarg-ptr"', f"{before} ptr addrspace(7) %p", body)
        code = run("llc-22", "-o", "-", input=text).stdout
        read = min(int(offset, 16) for offset in re.findall(r"s_load_.*, (0x\w+)", code))
        listed = int(re.findall(r"\.offset: +(\d+)", code)[-1])
        module = abidsl.load(save("k.ll", text))
        assert ("k" in module) == (read == listed), before
        assert "k" in module or f"its slot is at {listed}" in module.errors["k"]


@pytest.mark.parametrize("name", [name for name in catalog.names() if name.startswith("intel")])
def test_case_35_intel_takes_a_generic_pointer_only_in_a_vector_kernel(name):
    """As ocloc 22.43 does."""
    errors = abidsl.load(CASES / "35_generic_pointer.ll", target=name).errors
    assert "cannot take a generic pointer" in errors["poke"]
    vector = Function(attributes={"VCFunction": ""})
    assert layout(catalog.target(name), [types.pointer(4)], vector).explicit


def test_case_36_a_refusal_for_size_shows_what_is_large():
    assert abidsl.load(CASES / "36_over_limit.ll").errors["conv"] == (
        "argument 'w': it takes the arguments past the limit of 4352 bytes before ptx81"
        " (they take 4536 bytes: dw 2240, w 2240, x 40, state 16)"
    )


def saved_before_groups(path):
    document = module_document(abidsl.load(path))
    for key in ("group", "buffer_align", "first_local_offset"):
        document["kernels"][0].pop(key, None)
    return json.dumps(document)


def test_old_json_gets_what_its_target_tells_and_makes_no_false_difference(save):
    hopper = save("n.ll", nvidia("sm_90", '"nvvm.reqntid"="8,2"'))
    kernel = abidsl.load(save("n.json", saved_before_groups(hopper)))["k"]
    assert (kernel.first_local_offset, kernel.group.required) == (1024, (8, 2))
    ir = save("a.ll", amd('"uniform-work-group-size"="true"'))
    old = save("a.json", saved_before_groups(ir))
    assert abidsl.load(old)["k"].buffer_align == 16
    done = command("diff", old, ir)
    assert done.status == 0
    assert "launch bounds are not compared" in done.err


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (amd(), amd('"uniform-work-group-size"="true"'), "limit-tightened"),
        (amd(), amd('"amdgpu-flat-work-group-size"="1,64"'), "limit-tightened"),
        (amd("!reqd_work_group_size !0"), amd(), "limit-loosened"),
        (nvidia("sm_80"), nvidia("sm_90"), "local-blocks-moved"),
    ],
)
def test_diff_sees_a_launch_change(save, old, new, code):
    done = command("diff", save("old.ll", old), save("new.ll", new), "--json")
    assert [change["code"] for change in json.loads(done.out)["changes"]] == [code]


@pytest.mark.parametrize(
    ("parent", "change", "text", "facts"),
    [
        ("nvptx-cuda", "remove: local_memory.reserved", nvidia("sm_90"), ["first local offset"]),
        ("amdhsa-v5", "placement: {buffer_align: 8}", amd(), ["buffer alignment"]),
        ("amdhsa-v5", "launch_bounds: {max_threads: {default: 256}}", amd(), ["launch bound"]),
        (
            "nvptx-cuda",
            "remove: annotations.keys.max_threads\n"
            "launch_bounds: {max_threads: {annotation: ntid}}\n"
            "annotations:\n"
            "  keys: {ntid: {marks: function, encoding: count, attribute: nvvm.maxntid}}",
            nvidia("sm_80", '"nvvm.maxntid"="64,2"'),
            [],
        ),
    ],
)
def test_verify_compares_launch_facts_whatever_a_spec_calls_them(
    tmp_path, save, parent, change, text, facts
):
    spec = write_spec(tmp_path, parent, change)
    found = json.loads(command("verify", save("k.ll", text), "--target", spec, "--json").out)
    assert [difference["fact"] for difference in found["differences"]] == facts
    assert facts or found["compared"]["launch bound"] == 1


def test_verify_says_which_facts_an_older_spec_lacks(tmp_path, save):
    spec = write_spec(tmp_path, "amdhsa-v5", "remove: [launch_bounds, placement.buffer_align]")
    done = command("verify", save("k.ll", amd()), "--target", spec, "--json")
    assert done.status == 0
    assert json.loads(done.out)["not_compared"] == [
        "the spec has no `launch_bounds.max_threads`",
        "the spec has no `placement.buffer_align`",
    ]


@pytest.mark.parametrize("type", ["{}", "i24", "[40000 x i8]"])
def test_verify_compares_the_rest_when_a_compiler_stops_at_a_refused_kernel(save, type):
    bad = f"define weak_odr ptx_kernel void @bad({type} %a) {{\nret void\n}}\n@g = global ptr @bad"
    done = command("verify", save("k.ll", nvidia("sm_80") + bad), "--json")
    found = json.loads(done.out)
    assert (done.status, found["kernels"], found["compared"]["offset"]) == (1, ["k"], 1)
    assert [error.partition(": argument")[0] for error in found["errors"]] == [
        "kernel 'bad': nvptx-cuda refuses it"
    ]


LAUNCHES = [
    ((1024,), (64,), "most uniform"),
    ((1000,), (64,), "most"),
    ((1024,), (256,), "uniform"),
    ((16, 4), (8, 2), "most uniform required"),
    ((16, 5, 1), (8, 2, 1), "most required"),
    ((8,), (8,), "most uniform"),
    ((16, 16), (16, 8), "most uniform"),
    ((43, 3), (43, 3), "uniform"),
    ((1 << 32, 1 << 32), (1 << 32, 1 << 32), "uniform"),
]
"""Each with the kernels that take it."""


def test_cpp_and_python_refuse_the_same_launches_and_skip_the_same_reserved_memory(tmp_path):
    def packs(kernel, sizes, group):
        try:
            return kernel.pack(launch=Launch(sizes, group)) == b""
        except abidsl.Error:
            return False

    groups = {
        "most": (GroupLimits(most=128), "{128}"),
        "required": (GroupLimits(required=(8, 2)), "{0, {8, 2, 1}}"),
        "uniform": (GroupLimits(uniform=True), "{0, {}, true}"),
    }
    lines, expected = [], ""
    for name, (limits, spelled) in groups.items():
        kernel = replace(layout(catalog.target("nvptx-cuda"), []), group=limits)
        for sizes, group, takers in LAUNCHES:
            assert packs(kernel, sizes, group) == (name in takers), (name, sizes, group)
            extents = ", ".join(f"{{{', '.join(map(str, n))}}}" for n in (sizes, group))
            lines.append(f"k.group = {spelled}; show(k, Launch({extents}));")
            expected += "1024+16 " if name in takers else "no "
    source = """#include <cstdio>
    #include <gpuabi/nvptx_cuda.hpp>
    #include <gpuabi/runtime/pack.hpp>
    using namespace gpuabi;
    template <class K> void show(const K &k, const Launch &launch) {
      unsigned char out[8];
      const Packed packed = pack(k, out, launch, Local{16});
      packed ? printf("%d+%d ", out[0] + 256 * out[1], int(*packed.local_memory)) : printf("no ");
    }
    int main() { auto k = nvptx_cuda::layout({types::pointer(3)}, Function("sm_90"));"""
    flags = [*WARNINGS, "-I", everything.folder() / "cpp", "-o", tmp_path / "a", "-xc++", "-"]
    run("g++", *flags, input="\n".join([source, *lines, "}"]))
    assert run(tmp_path / "a").stdout == expected
