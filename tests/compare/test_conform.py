import json
import sys

import pytest

from abidsl.compare.conform.known_bugs import CRASHES
from abidsl.compare.conform.run import Run
from abidsl.compare.conform.trials import Result
from abidsl.compare.toolchain import Toolchain
from abidsl.spec.load import load_spec
from tests.compare.commands import command, write_spec
from tests.tools import ROOT, require

RAISED_BYREF = """
placement:
  slots:
    - {name: byref, when: {attribute: byref}, then: {align: larger}}
"""


def conform(name, kernels, seed=0, llc=None, cpus=()):
    toolchain = Toolchain(llc and require(llc), require("ptxas") if "nvptx" in name else None)
    report = Run(load_spec(name), toolchain, seed, cpus, strict=True).finish(kernels)
    assert report.passed, report.smallest
    assert report.results.total() == kernels
    return report


@pytest.mark.parametrize(
    ("name", "kernels", "seed"),
    [
        ("amdhsa-v4", 500, 1),
        ("amdhsa-v5", 500, 2),
        ("amdhsa-v6", 500, 3),
        ("nvptx-cuda", 1000, 4),
        ("nvptx-opencl", 500, 5),
    ],
)
def test_no_mismatch_with_what_pip_installs(name, kernels, seed):
    report = conform(name, kernels, seed)
    assert report.results[Result.SAME] > 0.75 * kernels
    assert len(report.processors) >= 10


@pytest.mark.parametrize(
    ("name", "cpus"),
    [("amdgcn-mesa3d", ["gfx600", "gfx1100"]), ("clover-r600", ["cypress", "cayman"])],
)
def test_no_mismatch_with_the_offsets_in_llcs_code(name, cpus):
    assert conform(name, 200, llc="llc-22", cpus=cpus).results[Result.SAME] > 180


@pytest.mark.parametrize(
    ("parent", "fault", "fact"),
    [
        ("clover-r600", "placement: {header: {size: 40}}", "offset"),
        ("clover-r600", "remove: [companions.image_format]", "implicit argument"),
        ("clover-r600", "implicit_arguments: {align: 8}", "implicit argument"),
        ("amdgcn-mesa3d", "implicit_arguments: {align: 8}", "implicit argument"),
        ("amdgcn-mesa3d", "placement: {min_align: 8}", "total alignment"),
        ("amdgcn-mesa3d", RAISED_BYREF, "offset"),
    ],
)
def test_llcs_code_shows_a_wrong_spec(tmp_path, parent, fault, fact):
    spec = load_spec(write_spec(tmp_path, parent, fault))
    trials = Run(spec, Toolchain(require("llc-22"))).trials(1000, batch=40)
    found = (d.fact for _, outcomes in trials for outcome in outcomes for d in outcome.differences)
    assert fact in found


def test_a_wrong_spec_of_a_users_is_shrunk_to_a_file_that_verify_fails(tmp_path):
    spec, output = write_spec(tmp_path, "amdhsa-v5", RAISED_BYREF), tmp_path / "small.ll"
    done = command("conform", spec, "--kernels=40", "--cpu", "GFX942", "-o", output, "--json")
    report = json.loads(done.out)
    assert (done.status, report["passed"], report["processors"]) == (1, False, {"gfx942": 40})
    assert f"40/40 kernels, {report['results']['mismatch']} mismatched" in done.err

    text = output.read_text()
    assert text == report["mismatch"]["module"]
    (kernel,) = [line for line in text.splitlines() if line.startswith("define")]
    assert "byref(" in kernel
    assert kernel.count("%a") <= 2
    assert "amdgpu-no" not in kernel
    assert command("verify", output, "--target", spec).status == 1
    assert command("verify", output).status == 0


def test_what_only_the_spec_names_is_tried(tmp_path):
    field = (
        "mine: {offset: 208, type: u64, value: supplied, when: {function_attribute: wants-mine}}"
    )
    spec = write_spec(tmp_path, "amdhsa-v5", f"implicit_arguments: {{fields: {{{field}}}}}")
    done = command("conform", spec, "--kernels=30", "--cpu=gfx900")
    assert done.status == 1
    assert '() "wants-mine" "target-cpu"="gfx900" {' in done.out
    assert "mine implicit argument 208+8 absent" in " ".join(done.out.split())


def test_a_rule_may_refuse_more_than_the_compiler_but_a_limit_may_not(tmp_path):
    rule = "{name: f, before: value, when: {type: float}, then: {refuse: no floats here}}"
    spec = write_spec(tmp_path, "amdhsa-v5", f"arguments: [{rule}]")
    options = ("--kernels=30", "--cpu=gfx900", "--json")
    done = command("conform", spec, *options)
    assert done.status == 0
    assert json.loads(done.out)["reasons"]["spec_refuses"]["no floats here"] > 0
    assert command("conform", spec, *options, "--strict").status == 1

    spec = write_spec(tmp_path, "amdhsa-v5", "placement: {limits: {small: {size: 64}}}")
    reason = json.loads(command("conform", spec, *options).out)["mismatch"]["reason"]
    assert reason.startswith("the compiler takes what the spec refuses")


def test_a_crash_of_a_users_llc_is_narrowed_to_one_argument(tmp_path):
    llc = tmp_path / "llc"
    llc.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && exec echo LLVM version 99.0\ntext=$(cat)\n'
        'case "$text" in *"i256 %"*) kill -KILL $$;; esac\n'
        f'printf "%s" "$text" | {require("llc-22")} "$@"\n'
    )
    llc.chmod(0o755)
    done = command("conform", "amdhsa-v6", "--kernels=40", "--cpu=gfx900", "--llc", llc, "--json")
    report = json.loads(done.out)
    assert (done.status, report["compilers"]) == (1, ["llc 99.0"])
    assert report["results"]["same"] > 30
    assert report["mismatch"]["reason"].endswith("llc stopped with signal 9")
    assert "(i256 %a" in report["mismatch"]["module"]
    assert report["mismatch"]["module"].count("%a") == 1


def test_a_seed_repeats_its_run():
    first, again, other = (
        command("conform", "amdhsa-v4", "--kernels=40", "--cpu=gfx900", f"--seed={seed}").out
        for seed in (7, 7, 8)
    )
    assert first == again
    assert first.splitlines()[1:] != other.splitlines()[1:]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["spirv64"], 1, "spirv64 leaves offsets to the consumer"),
        (["amdhsa-v5", "--oracle=no/such/tool x"], 1, "no/such/tool: there is no such program"),
        (["amdhsa-v5", "--oracle=sh 'x"], 1, "No closing quotation"),
        (["amdhsa-v5", "--oracle=sh", "--llc=sh"], 2, "in place of --llc"),
        (["amdhsa"], 1, "amdhsa is abstract"),
        (["amdhsa-v7"], 1, "did you mean"),
        (["amdhsa-v5", "--cpu=gfx999"], 1, "'gfx999' is not a recognized processor"),
        (["amdhsa-v5", "--llc=no/such/llc"], 1, "no/such/llc: there is no such program"),
        (["amdhsa-v5", "--llc", sys.executable], 1, "does not tell its version as llc does"),
        (["amdhsa-v5", "--kernels=0"], 2, "--kernels must be at least 1"),
    ],
)
def test_what_cannot_be_tried_is_no_pass(arguments, status, message):
    done = command("conform", *arguments)
    assert (done.status, done.out) == (status, "")
    assert message in done.err


def test_the_loads_need_an_llc(monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = command("conform", "clover-r600")
    assert (done.status, "give --llc" in done.err) == (1, True)


def test_an_llc_that_cannot_read_the_kernels_is_named_at_once():
    done = command("conform", "amdhsa-v4", "--cpu=gfx900", "--llc", require("llc-14"))
    assert (done.status, done.out) == (1, "")
    assert "the compiler fails on the simplest kernel for gfx900" in done.err


def test_a_triple_with_no_compiler_is_no_pass(tmp_path):
    done = command("conform", write_spec(tmp_path, "amdhsa-v5", "triple: acme-none-none"))
    assert done.status == 1
    assert "no compiler is known for the triple acme-none-none" in done.err


def test_the_manual_lists_each_known_crash():
    page = (ROOT / "docs" / "conformance.md").read_text()
    assert [crash.name for crash in CRASHES if f"`{crash.name}`" not in page] == []


def test_a_processor_that_no_kernel_reached_is_named():
    done = command("conform", "amdhsa-v5", "--kernels=1", "--cpu=gfx900", "--cpu=gfx942")
    assert "too few kernels to reach gfx942" in done.err
