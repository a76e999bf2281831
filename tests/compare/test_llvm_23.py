"""The newest back end, which the specs were not written from."""

import json
import shlex
from pathlib import Path

import pytest

import abidsl
from abidsl.compare.conform.oracles import oracle_for
from abidsl.compare.conform.run import Run
from abidsl.compare.conform.samples import ARGUMENT_KEYS, Sample, Setting
from abidsl.compare.conform.trials import Examiner, Result
from abidsl.compare.toolchain import Toolchain
from abidsl.runtime import Access, Parameter
from abidsl.runtime.model.types import Array, Pointer, i32
from abidsl.spec.load import load_spec
from abidsl.targets import catalog
from tests import newest, tools
from tests.compare.commands import command, write_spec


@pytest.fixture
def llc(tmp_path):
    script = Path(__file__).with_name("llc_from_clang.sh")
    program = tmp_path / "llc"
    words = shlex.join(["bash", str(script), str(newest.clang(23))])
    program.write_text(f'#!/bin/sh\nexec {words} "$@"\n')
    program.chmod(0o755)
    return str(program)


@pytest.mark.parametrize(
    ("name", "bugs"),
    [
        ("amdhsa-v6", {"amdgpu-strided-pointer", "amdgpu-uniform-false"}),
        ("amdgcn-mesa3d", set()),
    ],
)
def test_no_mismatch(llc, name, bugs):
    run = Run(load_spec(name), Toolchain(llc), cpus=["gfx803", "gfx1100"], strict=True)
    report = run.finish(60)
    assert report.passed, report.smallest
    assert report.results[Result.SAME] > 40
    met = {why.partition(":")[0] for result, why in report.reasons if result is Result.KNOWN_BUG}
    assert met == bugs


def test_a_spir_kernels_companions_have_no_offset_to_compare(llc):
    target = catalog.target("amdgcn-mesa3d")
    parameters = (
        Parameter(Pointer(1), "a0", type_name="image2d_t", access=Access.READ_ONLY),
        Parameter(Array(i32, 3), "a1", type_name="__llvm_image_size"),
        Parameter(Array(i32, 2), "a2", type_name="__llvm_image_format"),
    )
    sample = Sample("k0", parameters, "spir_kernel", argument_keys=ARGUMENT_KEYS)
    examiner = Examiner(oracle_for(target, Toolchain(llc)), None)
    _, [outcome] = examiner.examine(target, Setting("amdgcn-mesa-mesa3d", "gfx900"), [sample])
    assert outcome.result is Result.SAME


def test_a_spec_that_misses_uniform_groups_is_not_excused(llc, tmp_path):
    fault = "launch_bounds: {uniform_groups: {flag_attribute: another}}"
    spec = write_spec(tmp_path, "amdhsa-v6", fault)
    report = Run(load_spec(spec), Toolchain(llc), cpus=["gfx1100"]).finish(30)
    assert '"uniform-work-group-size"="true"' in report.smallest.text


@pytest.mark.parametrize(("standard", "is_uniform"), [("CL1.2", True), ("CL2.0", False)])
def test_uniform_groups_as_clang_23_spells_them(llc, tmp_path, standard, is_uniform):
    source, ir = tmp_path / "k.cl", tmp_path / "k.ll"
    source.write_text("kernel void k(global int *p) { *p = 1; }")
    flags = ("-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-O2", "-S", "-emit-llvm")
    tools.run(newest.clang(23), f"-cl-std={standard}", *flags, source, "-o", ir)
    assert abidsl.load(ir)["k"].group.uniform == is_uniform
    done = command("verify", ir, "--llc", llc, "--json")
    assert (done.status, json.loads(done.out)["differences"]) == (0, [])
