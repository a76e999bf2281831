"""`conform` and `verify` from llc's loads, and from a user's oracle."""

import json
import shlex
import sys
from dataclasses import replace

import pytest

from abidsl.compare.conform.run import Run
from abidsl.compare.conform.trials import Result
from abidsl.compare.toolchain import Toolchain
from abidsl.spec.load import load_spec
from abidsl.targets import catalog
from tests import tools
from tests.compare.commands import command, write_spec
from tests.compare.mutations import mutants

EXAMPLES = tools.ROOT / "examples"
TRITON = tools.ROOT / "layers" / "triton-hip.yaml"
TRITON_ORACLE = shlex.join([sys.executable, str(tools.ROOT / "tests/layers/triton_oracle.py")])
KERNELS = """
define amdgpu_kernel void @"a b"(i8 %c, ptr addrspace(1) noalias %p, <3 x float> %v) { ret void }
define amdgpu_kernel void @other({ i16, i64 } %s, i16 signext %h) { ret void }
"""


def survivors(run, changed, kernels):
    trials = list(run.trials(kernels, batch=kernels // 2))
    assert all(o.result is not Result.MISMATCH for _, outcomes in trials for o in outcomes)

    def is_caught(mutant):
        target = catalog.compile_spec(mutant)
        outcomes = (o for trial, _ in trials for o in run.examiner.judge(target, trial))
        return any(outcome.result is Result.MISMATCH for outcome in outcomes)

    return [change for change, mutant in changed if not is_caught(mutant)]


@pytest.mark.parametrize("name", ["amdgcn-bare", "amdpal"])
def test_the_loads_confirm_a_new_triple_and_catch_its_mutants(name):
    spec = load_spec(EXAMPLES / f"{name}.yaml")
    run = Run(spec, Toolchain(tools.require("llc-22")), cpus=["gfx600", "gfx1100"], strict=True)
    moved = ("header", "inline", "slots.byref", "implicit_arguments.align")
    changed = [pair for pair in mutants(spec) if any(word in pair[0] for word in moved)]
    header = replace(spec.placement.header, size=spec.placement.header.size + 4)
    changed.append(("moved", replace(spec, placement=replace(spec.placement, header=header))))
    assert len(changed) >= 9
    assert survivors(run, changed, 120) == []


@pytest.mark.parametrize(
    ("target", "cpu"),
    [
        (EXAMPLES / "amdgcn-bare.yaml", "tahiti"),
        (EXAMPLES / "amdpal.yaml", "gfx1030"),
        ("amdgcn-mesa3d", "gfx900"),
        ("clover-r600", "cypress"),
    ],
)
def test_verify_reads_the_loads(tmp_path, target, cpu):
    tools.require("llc-22")
    ir = tmp_path / "k.ll"
    ir.write_text(KERNELS)
    options = ("--cpu", cpu, "--json", "--specs", EXAMPLES)
    report = json.loads(command("verify", ir, "--target", target, *options).out)
    assert (report["passed"], report["kernels"]) == (True, ["a b", "other"])
    assert report["compared"]["offset"] == 5
    parent = catalog.target(target).name
    wrong = write_spec(tmp_path, parent, "placement: {header: {size: 40}}")
    report = json.loads(command("verify", ir, "--target", wrong, *options).out)
    assert sum(difference["fact"] == "offset" for difference in report["differences"]) == 5


def test_an_oracle_catches_a_wrong_layer(tmp_path):
    tools.require("llc-22")
    run = Run(load_spec(TRITON), Toolchain.find(oracle=TRITON_ORACLE), cpus=["gfx942"])
    edits = [
        ("{position: -2}", "{position: -3}"),
        ("{position: -1}", "{position: 0}"),
        ("implicit, name: global_scratch", "implicit, name: scratch"),
        ("implicit, name: profile_scratch", "buffer"),
    ]
    changed = []
    for old, new in edits:
        (tmp_path / "m.yaml").write_text(TRITON.read_text().split("examples:")[0].replace(old, new))
        changed.append((new, load_spec(tmp_path / "m.yaml")))
    assert survivors(run, changed, 20) == []


def test_an_oracles_mismatch_is_shrunk(tmp_path):
    tools.require("llc-22")
    spec, small = (
        write_spec(tmp_path, "triton-hip", "placement: {size_multiple: 512}"),
        tmp_path / "small.ll",
    )
    options = ("--oracle", TRITON_ORACLE)
    done = command(
        "conform", spec, *options, "--kernels=1", "--seed=2", "--cpu=gfx942", "-o", small
    )
    assert done.status == 1
    assert "@k0()" in small.read_text()
    assert command("verify", small, "--target", f"{spec}@3.9", *options).status == 1
    assert command("verify", small, "--target", "triton-hip@3.9", *options).status == 0


def answer(*arguments, **more):
    return json.dumps({"kernels": [{"name": "k0", "arguments": arguments, **more}]})


@pytest.mark.parametrize(
    ("script", "status", "message"),
    [
        (f"echo '{answer({'offset': 0})}'", 0, "compared: offset (1)"),
        (f"printf '\\357\\273\\277%s\\r\\n' '{answer({'size': 8})}'", 0, "compared: size (1)"),
        (f"echo '{answer({'offset': 0}, implicit=[])}'", 1, "absent"),
        (f"echo '{answer({})}'", 1, "nothing was compared"),
        (f"echo '{answer({'ofset': 0})}'", 1, "arguments[0]: 'ofset' is not known; did you mean"),
        (f"echo '{answer({'offset': -1})}'", 1, "offset: -1 is out of range"),
        (f"echo '{answer(error='too wide')}'", 1, "too wide"),
        ("""echo '{"kernels": []}'""", 1, "only in the IR"),
        ("echo '[]'", 1, "expected an object"),
        ("echo hello", 1, "the oracle printed no JSON: 'hello"),
        ('echo "no $ABIDSL_CPU" >&2; exit 3', 1, "the oracle stopped with status 3: no gfx942"),
    ],
)
def test_what_an_oracle_may_answer(tmp_path, script, status, message):
    ir = tmp_path / "k.ll"
    ir.write_text("define amdgpu_kernel void @k0(ptr addrspace(1) %a0) { ret void }")
    oracle = shlex.join(["sh", "-c", script])
    done = command("verify", ir, "--target=amdhsa-v5", "--cpu=gfx942", "--oracle", oracle)
    assert done.status == status
    assert message in done.out.replace(oracle, "") + done.err


def test_an_oracle_that_states_nothing_is_no_pass():
    oracle = shlex.join(["sh", "-c", f"echo '{answer()}'"])
    done = command("conform", "spirv64", "--kernels=1", "--seed=0", "--oracle", oracle, "--json")
    assert (done.status, json.loads(done.out)["compared"]) == (1, {})


def test_the_names_that_rules_test_are_tried(tmp_path):
    rule = '{name: n, before: pipe, when: {name: "log_*"}, then: {kind: sampler}}'
    spec = write_spec(tmp_path, "amdhsa-v5", f"arguments: [{rule}]")
    done = command("conform", spec, "--kernels=20", "--cpu=gfx900")
    assert (done.status, "%log_x)" in done.out) == (1, True)
