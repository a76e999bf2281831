"""What `validate` warns of. Each of these specs is valid, and must go on loading."""

import json
import re

import pytest

from abidsl.spec.checks.llvm_words import CALLING_CONVENTIONS
from abidsl.spec.diagnostics import Report
from abidsl.spec.load import build_specs
from abidsl.system.locations import SPECS
from tests.compare.commands import command
from tests.tools import run


def warnings(*paths):
    report = Report()
    build_specs(paths, report)
    return [f"{warning.code}: {warning.message}" for warning in report.warnings()]


def rule(when):
    return f"arguments: [{{name: mine, before: pipe, when: {when}, then: {{kind: value}}}}]"


LOSES = "dropped-fact: this replaces the inherited '{}' whole, so it loses `{}`; restate that"


@pytest.mark.parametrize(
    ("body", "start"),
    [
        (
            rule("{attribute: by_ref}"),
            "never-matches: LLVM has no parameter attribute 'by_ref'; did you mean 'byref'?",
        ),
        (rule("{attribute: [inreg, Sign-Ext]}"), "never-matches: LLVM has no parameter attribute"),
        (
            rule('{module_calls: "_Z13get_*"}'),
            "never-matches: `module_calls` takes exact names, so '_Z13get_*' is not read as a",
        ),
        (
            rule("{function_attribute: target-cpu=gfx900}"),
            "never-matches: `function_attribute` takes an attribute's name alone",
        ),
        ('kernels: {function_attribute: "entry*"}', "never-matches: `function_attribute` takes"),
        ('detect: {triple: "amdgcn-[a-z]*"}', "never-matches: only `*` and `?` are special"),
        (
            "kernels: {calling_conventions: {amdgpu_kernel: 90, spir_kernel: 76}}",
            "wrong-convention: LLVM's number for amdgpu_kernel is 91, not 90",
        ),
        (
            "kernels: {calling_conventions: {amdgpu_kernel: 91, spir_kernel: 76, ptx_kernal: 71}}",
            "wrong-convention: LLVM's keyword for the number 71 is ptx_kernel, not 'ptx_kernal'",
        ),
        ("address_spaces: {local: {number: 3}}", LOSES.format("local", "null_value")),
        (
            "implicit_arguments: {fields: {heap_v1: {offset: 96, type: u64, value: 0}}}",
            LOSES.format("heap_v1", "when"),
        ),
        (
            "placement: {slots: [{name: byref, then: {align: attribute}}]}",
            LOSES.format("byref", "when"),
        ),
        ("remove: local_memory.allocator", "assumed-fact: no `allocator` is named"),
    ],
)
def test_it_warns(write, body, start):
    (found,) = warnings(write("mine.yaml", body, extends="amdhsa-v5"))
    assert found.startswith(start)


@pytest.mark.parametrize(
    "body",
    [
        rule("{attribute: [inreg, acme-handle, acme.handle, VCArgumentKind]}"),
        rule('{type_name: "event*", passed_to: "acme.*"}'),
        "kernels: {calling_conventions: {amdgpu_kernel: 91, spir_kernel: 76, cc200: 200}}",
        "address_spaces: {local: {number: 3, null_value: 0}}",
        "remove: address_spaces.local\naddress_spaces: {local: {number: 3}}",
    ],
)
def test_it_does_not_warn(write, body):
    assert warnings(write("mine.yaml", body, extends="amdhsa-v5")) == []


def test_no_shipped_spec_has_a_warning():
    assert warnings(SPECS) == []


def test_the_command_shows_a_warning_and_succeeds(write):
    path = write("mine.yaml", "address_spaces: {local: {number: 3}}", extends="amdhsa-v5")
    done = command("validate", path, "--format", "github")
    assert done.status == 0
    assert done.err.startswith("mine.yaml:4:18: warning[dropped-fact]: ")
    assert done.out.startswith("::warning file=mine.yaml,line=4,col=18,title=dropped-fact::")
    (warning,) = json.loads(command("validate", path, "--json").out)["warnings"]
    assert (warning["line"], warning["code"]) == (4, "dropped-fact")


def test_the_conventions_have_llvms_numbers():
    named = {word: number for word, number in CALLING_CONVENTIONS.items() if number}
    text = "".join(f"declare cc {number} void @f{number}()\n" for number in named.values())
    printed = run("opt-22", "-S", "--disable-verify", input=text).stdout
    found = re.findall(r"declare (\w+) void @f(\d+)", printed)
    assert {word: int(number) for word, number in found} == named
