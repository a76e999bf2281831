"""The layers on bare files that Triton wrote. The expected bytes come from `struct`."""

import json
import struct
from pathlib import Path

import pytest

import abidsl
from abidsl.spec.load import load_spec
from abidsl.system import locations
from abidsl.targets import catalog
from tests import tools
from tests.codegen import driver
from tests.codegen.questions import Questions
from tests.compare.commands import command

LAYERS = tools.ROOT / "examples" / "layers"
TRITON = Path(__file__).with_name("triton")
OUTPUTS = sorted(TRITON.glob("scale.*"))
SCRATCH = {"global_scratch": 0x3000, "profile_scratch": 0x4000}
# Triton's launchers append the global pointer, and then the profiler's.
BUFFER = struct.pack("<Qf4xQi4xQQ", 0x1000, 2.5, 0x2000, 7, 0x3000, 0x4000)


def layer_of(file):
    return LAYERS / f"triton-{file.name.split('.')[1]}.yaml"


def stated_layer_of(file):
    return f"{layer_of(file)}@3.9"


@pytest.mark.parametrize("file", OUTPUTS, ids=lambda file: file.name)
def test_triton_takes_four_arguments_in_every_form(file, tmp_path):
    saved, layered = tmp_path / "plain.json", tmp_path / "layered.json"
    own = stated_layer_of(file) if file.suffix == ".cubin" else layer_of(file)
    saved.write_text(command("layout", file, "--json").out)
    layered.write_text(command("layout", file, "--json", "--target", own).out)
    launch = abidsl.Launch((128,), (128,), supplied=SCRATCH)
    for source, target in ((file, own), (saved, stated_layer_of(file)), (layered, None)):
        kernel = abidsl.load(source, target)["scale"].typed("float *x, float k, float *out, int n")
        assert kernel.pack(x=0x1000, k=2.5, out=0x2000, n=7, launch=launch) == BUFFER


@pytest.mark.parametrize("binary", ["cuda.cubin", "cuda.ptx", "hip.hsaco"])
def test_tritons_ir_verifies_against_its_binary(binary):
    file, ir = TRITON / f"scale.{binary}", TRITON / f"scale.{binary.split('.')[0]}.ll"
    tools.require("ptxas")
    done = command("verify", ir, file, "--target", layer_of(file), "--json")
    assert (done.status, json.loads(done.out)["compared"]["size"]) == (0, 6), done


def test_bind_and_decode_take_a_layer(tmp_path):
    file, dump = TRITON / "scale.hip.hsaco", tmp_path / "dump.bin"
    bound = {}
    command("bind", file, "--target", layer_of(file), "-o", tmp_path / "bound.py")
    exec((tmp_path / "bound.py").read_text(), bound)
    assert bound["pack_scale"](0x1000, 0x40200000, 0x2000, 7, **SCRATCH) == BUFFER
    dump.write_bytes(BUFFER)
    lines = command("decode", dump, "--layout", file, "--target", layer_of(file)).out.splitlines()
    assert "16384" in next(line for line in lines if "profile_scratch" in line)


@pytest.mark.parametrize("file", [f for f in OUTPUTS if f.suffix != ".cubin"], ids=lambda f: f.name)
def test_the_installed_layer_sees_two_scratch_pointers(file):
    kernel = abidsl.load(file, layer_of(file).stem)["scale"]
    assert [a.name for a in kernel.parameters if a.index is None] == [*SCRATCH]


def test_a_bare_cubin_needs_its_version():
    for target in ("triton-cuda", LAYERS / "triton-cuda.yaml"):
        with pytest.raises(abidsl.Error, match=r"how many scratch pointers.*as in @3\.9"):
            abidsl.load(TRITON / "scale.cuda.cubin", target)
    assert len(abidsl.load(TRITON / "scale.cuda.cubin", "triton-cuda@3.9.0")["scale"].explicit) == 4


def test_a_cubins_word_is_no_scratch_pointer(tmp_path):
    """Some pointers have 32 bits, so the slot's size alone must not pass for one."""
    ptx = ".version 8.0\n.target sm_80\n.address_size 64\n"
    (tmp_path / "k.ptx").write_text(ptx + ".visible .entry k(.param .u32 n, .param .u64 p) {ret;}")
    tools.run("ptxas", "-arch=sm_80", tmp_path / "k.ptx", "-o", tmp_path / "k.cubin")
    assert "Triton 3.5" in abidsl.load(tmp_path / "k.cubin", "triton-cuda@3.9").errors["k"]


def test_python_and_cpp_agree(tmp_path):
    specs = [*sorted(locations.LAYERS.glob("*.yaml")), Path(__file__).with_name("stepper.yaml")]
    assert command("validate", *specs).status == 0
    assert command("generate", *specs, "--only=cpp", "-o", tmp_path).status == 0
    program = driver.build(tmp_path, tmp_path / "cpp", [spec.stem for spec in specs])
    for spec in specs:
        target = catalog.target(spec)
        questions = list(Questions(load_spec(spec), target).ask(400))
        expected = [driver.answer(target, *question) for question in questions]
        assert driver.ask(program, spec.stem, questions) == expected
        assert sum(not answer.startswith("refused") for answer in expected[:400]) > 20
