"""examples/layers on what Triton 3.9 and clang wrote. The expected bytes come from `struct`."""

import json
import struct
from pathlib import Path

import pytest

import abidsl
from abidsl.spec.load import load_spec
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

REGION = """
void scale(float *x, float factor, int n) {
#pragma omp target teams distribute parallel for map(tofrom: x[0:n])
  for (int i = 0; i < n; i++) x[i] *= factor;
}
"""


def layer_of(file):
    return LAYERS / f"triton-{file.name.split('.')[1]}.yaml"


@pytest.mark.parametrize("file", OUTPUTS, ids=lambda file: file.name)
def test_triton_takes_four_arguments_in_every_form(file, tmp_path):
    saved, layered = tmp_path / "plain.json", tmp_path / "layered.json"
    saved.write_text(command("layout", file, "--json").out)
    layered.write_text(command("layout", file, "--json", "--target", layer_of(file)).out)
    launch = abidsl.Launch((128,), (128,), supplied=SCRATCH)
    for source, target in ((file, layer_of(file)), (saved, layer_of(file)), (layered, None)):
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


@pytest.mark.parametrize("name", ["scale.cuda.ll", "scale.cuda.ptx"])
def test_a_kernel_with_one_scratch_pointer_is_refused(name):
    """Triton 3.4 has no profiler's pointer."""
    text = (TRITON / name).read_text()
    text = text.replace(", ptr addrspace(1) nofree readnone captures(none) %5)", ", i32 %5)")
    text = text.replace(".u64 .ptr .global .align 1 scale_param_5", ".u32 scale_param_5")
    module = abidsl.load(text.encode(), LAYERS / "triton-cuda.yaml")
    assert "Triton 3.5 and later pass a scratch pointer here" in module.errors["scale"]


def test_a_cubins_word_is_no_scratch_pointer(tmp_path):
    """Some pointers have 32 bits, so the slot's size alone must not pass for one."""
    ptx = ".version 8.0\n.target sm_80\n.address_size 64\n"
    (tmp_path / "k.ptx").write_text(ptx + ".visible .entry k(.param .u32 n, .param .u64 p) {ret;}")
    tools.run("ptxas", "-arch=sm_80", tmp_path / "k.ptx", "-o", tmp_path / "k.cubin")
    assert (
        "Triton 3.5" in abidsl.load(tmp_path / "k.cubin", LAYERS / "triton-cuda.yaml").errors["k"]
    )


@pytest.mark.parametrize("clang", ["clang-19", "clang-22"])
@pytest.mark.parametrize(("vendor", "cpu"), [("amdhsa", "gfx942"), ("cuda", "sm_80")])
def test_openmp_fills_the_first_parameter(tmp_path, clang, vendor, cpu):
    layer, ir, binary = LAYERS / f"openmp-{vendor}.yaml", tmp_path / "k.ll", tmp_path / "k.out"
    (tmp_path / "k.c").write_text(REGION)
    flags = ["-O2", "-g", "-fopenmp", f"--offload-arch={cpu}", "--offload-device-only", "-nogpulib"]
    tools.run(clang, *flags, "-nogpuinc", "-S", "-emit-llvm", tmp_path / "k.c", "-o", ir)
    triple, form = (
        ("amdgcn-amd-amdhsa", "-c") if vendor == "amdhsa" else ("nvptx64-nvidia-cuda", "-S")
    )
    processor = f"-m{'cpu' if vendor == 'amdhsa' else 'arch'}={cpu}"
    tools.run(clang, "-target", triple, processor, "-nogpulib", form, ir, "-o", binary)
    for file in (ir, binary):
        (kernel,) = abidsl.load(file, layer).values()
        assert (kernel.arguments[0].name, kernel.arguments[0].kind) == ("dyn_ptr", "implicit")
        assert [argument.offset for argument in kernel.explicit] == [8, 16, 24]
    if vendor == "amdhsa":
        # The debug information lists dyn_ptr with the others.
        typed = next(iter(abidsl.load(ir, layer).values())).typed()
        names = [(argument.name, argument.index) for argument in typed.parameters]
        assert names == [("dyn_ptr", None), ("n", 0), ("x", 1), ("factor", 2)]
        assert command("verify", ir, binary, "--target", layer).status == 0


def test_python_and_cpp_agree(tmp_path):
    specs = [*sorted(LAYERS.glob("*.yaml")), Path(__file__).with_name("stepper.yaml")]
    assert command("validate", *specs).status == 0
    assert command("generate", *specs, "--only=cpp", "-o", tmp_path).status == 0
    program = driver.build(tmp_path, tmp_path / "cpp", [spec.stem for spec in specs])
    for spec in specs:
        target = catalog.target(spec)
        questions = list(Questions(load_spec(spec), target).ask(400))
        expected = [driver.answer(target, *question) for question in questions]
        assert driver.ask(program, spec.stem, questions) == expected
        assert sum(not answer.startswith("refused") for answer in expected[:400]) > 20
