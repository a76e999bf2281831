"""A spec over a compiler's output gives what it gives for the IR, or says why it cannot."""

import json

import pytest

import abidsl
from tests import tools
from tests.compare.commands import command, write_spec

TRACED = """
implicit_arguments: {fields: {trace: {offset: 208, type: u64, value: 1, runtime_only: true}}}"""
APPENDED = """
implicit_arguments:
  {align: 8, size: 16, fields: {trace: {offset: 0, type: u64, value: 1, runtime_only: true}}}"""
SOURCE = """
typedef struct { short a, b; } S;
kernel void k(global int *out, read_only image2d_t picture, global int *log_buffer, S c) {
  *out = *(constant short *)__builtin_amdgcn_implicitarg_ptr() + *log_buffer + c.a;
}
kernel void bare(global int *out) { *out = 1; }
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """IR and a code object, of version 6."""
    folder = tmp_path_factory.mktemp("built")
    (folder / "k.cl").write_text(SOURCE)
    flags = ["amdgcn-amd-amdhsa", "-mcpu=gfx942", "-cl-kernel-arg-info"]
    ir = tools.clang_opencl(folder / "k.cl", folder / "k.ll", *flags, "-S", "-emit-llvm")
    return ir, tools.clang_opencl(folder / "k.cl", folder / "k.o", *flags, "-c")


def implicit_when(test, before="pipe"):
    return f"arguments: [{{name: r, before: {before}, when: {{{test}}}, then: {{kind: implicit}}}}]"


def slots(kernel):
    return kernel.size, [(a.name, a.index, a.kind, a.offset, a.size) for a in kernel.arguments]


@pytest.mark.parametrize(
    ("text", "added"),
    [
        (TRACED, "trace"),
        (TRACED.replace("{fields", "{size: 272, fields").replace("208", "264"), "trace"),
        (implicit_when('name: "log_*"'), "log_buffer"),
        (implicit_when("pointer_to: global", before="buffer"), "out"),
    ],
)
@pytest.mark.parametrize("parent", ["amdhsa-v5", "amdhsa-v6"])
def test_a_code_object_and_its_ir_give_one_layout(tmp_path, built, parent, text, added):
    ours, theirs = (abidsl.load(file, write_spec(tmp_path, parent, text)) for file in built)
    assert (theirs.target, theirs.warnings) == ("mine", ())
    assert {n: slots(k) for n, k in ours.items()} == {n: slots(k) for n, k in theirs.items()}
    kinds = {argument.name: argument.kind for argument in theirs["k"].arguments}
    assert (kinds[added], kinds["picture"]) == ("implicit", "image")


def test_layers_stack_over_saved_json(tmp_path, built):
    first, saved = tmp_path / "one.yaml", tmp_path / "saved.json"
    write_spec(tmp_path, "amdhsa-v6", TRACED).rename(first)
    saved.write_text(command("layout", built[1], "--target", first, "--json").out)
    second = tmp_path / "two.yaml"
    field = "{offset: 216, type: u32, value: 9}"
    second.write_text(
        f"abidsl: 1\nname: two\nextends: mine\nimplicit_arguments: {{fields: {{nine: {field}}}}}"
    )
    assert slots(abidsl.load(saved, second)["k"]) == slots(abidsl.load(built[0], second)["k"])


def test_a_spec_for_another_target_is_refused(tmp_path, built):
    with pytest.raises(abidsl.Error, match="give a spec that extends amdhsa-v6"):
        abidsl.load(built[1], write_spec(tmp_path, "amdhsa-v4", ""))


def test_a_field_may_not_cover_what_the_file_lists(tmp_path, built):
    text = "remove: [implicit_arguments.fields.block_count]\n" + TRACED.replace("208", "0")
    spec = write_spec(tmp_path, "amdhsa-v6", text)
    assert "'trace' overlaps 'block_count_x'" in abidsl.load(built[1], spec).errors["k"]
    found = json.loads(command("verify", *built, "--target", spec, "--json").out)["differences"]
    assert ("trace", "taken by block_count_x") in [(d["argument"], d["compiler"]) for d in found]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (
            implicit_when("attribute: inreg"),
            "`attribute`, which only IR can answer",
        ),
        (
            implicit_when("type: integer"),
            "need the type of 'c'",
        ),
        (
            "placement: {slots: [{name: r, before: byref, when: {bits: 8}, then: {align: 16}}]}",
            "the file's offsets stand",
        ),
    ],
)
def test_what_a_file_cannot_answer_is_a_warning(tmp_path, built, text, warning):
    module = abidsl.load(built[1], write_spec(tmp_path, "amdhsa-v6", text))
    assert warning in " ".join(module.warnings)
    assert slots(module["k"]) == slots(abidsl.load(built[1])["k"])


@pytest.mark.parametrize(
    ("parent", "text", "cpu"),
    [
        ("amdhsa-v5", TRACED, "gfx942"),
        ("nvptx-cuda", APPENDED, "sm_90"),
        (
            "amdgcn-mesa3d",
            TRACED.replace("{fields", "{size: 216, fields").replace("u64", "u32"),
            "gfx900",
        ),
    ],
)
def test_no_compiler_need_list_a_runtimes_field(tmp_path, parent, text, cpu):
    tools.require("ptxas"), tools.require("llc-22")
    options = ("--kernels=25", "--cpu", cpu)
    assert command("conform", write_spec(tmp_path, parent, text), *options).status == 0
    listed = write_spec(tmp_path, parent, text.replace(", runtime_only: true", ""))
    assert command("conform", listed, *options).status == 1


def test_a_runtimes_field_does_not_excuse_a_wrong_total(tmp_path, built):
    spec = write_spec(tmp_path, "amdhsa-v6", TRACED.replace("{fields", "{size: 264, fields"))
    found = json.loads(command("verify", *built, "--target", spec, "--json").out)["differences"]
    assert [difference["fact"] for difference in found] == ["total size"]


def test_no_argument_is_taken_on_a_guess(tmp_path, built):
    spec = write_spec(tmp_path, "amdhsa-v6", implicit_when("position: 0, not: {attribute: inreg}"))
    assert (
        "the rule 'r' tests what this file does not tell" in abidsl.load(built[1], spec).errors["k"]
    )


def test_a_field_that_a_kernel_may_read_is_filled(tmp_path, built):
    text = TRACED.replace("value: 1", "value: 1, when: {function_attribute: traced}")
    kernel = abidsl.load(built[1], write_spec(tmp_path, "amdhsa-v6", text))["k"]
    assert [a.constant for a in kernel.arguments if a.name == "trace"] == [1]
