"""A target that exists only as YAML. The expected values are worked out from orrery.yaml."""

import sys
from pathlib import Path

import pytest

import abidsl
from abidsl import runtime as rt
from abidsl.runtime.model import types as t
from abidsl.spec.load import load_spec
from abidsl.targets import catalog
from tests import tools
from tests.codegen import driver
from tests.codegen.questions import Questions

SPEC = Path(__file__).with_name("orrery.yaml")
SPECS = {"orrery-2": SPEC, **{name: SPEC.with_name(f"{name}.yaml") for name in ("comet", "abacus")}}

# i8 widens to 2 bytes, i64 aligns to 4, the byval struct to 8, and a scratch pointer takes 2.
# Counting from 0 they lie at 0, 4, 16 and 22, or from a base of 4 at 0, 4, 12 and 18. The header
# adds 6. The 12-byte block follows at the next multiple of 4, and the size rounds up to 16.
PAIR = t.structure([t.i8, t.i32])
SIGNATURE = (t.i8, t.i64, rt.Parameter(t.pointer(), byval=PAIR), t.pointer(5))
EXPECTED = {
    "mk1": ([6, 10, 22, 28, 30, 32, 38], 48),
    "mk3b": ([6, 10, 18, 24, 26, 28, 34], 48),
}


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orrery")
    tools.abidsl("generate", *SPECS.values(), "-o", folder)
    return folder


@pytest.fixture(scope="module")
def program(generated):
    return driver.build(generated, generated / "cpp", SPECS)


def test_python_stands_alone_and_is_right(generated):
    script = """
import sys
sys.path.insert(0, sys.argv[1])
from gpuabi import Parameter, orrery_2 as o, types as t
signature = [t.i8, t.i64, Parameter(t.pointer(), byval=t.structure([t.i8, t.i32])), t.pointer(5)]
kernels = {cpu: o.layout(signature, cpu=cpu) for cpu in ("mk1", "mk3b")}
print({cpu: ([a.offset for a in k.arguments], k.size) for cpu, k in kernels.items()})
print(int(o.AddressSpace.FAR_MEMORY), o.address_space("scratch").null, end=" ")
print(o.pipe_symbol("take", 32, 32))
print(o.DOORBELL.pack(count=1, history=[1, 2, 3]).hex())
"""
    lines = tools.run(sys.executable, "-IS", "-c", script, generated / "python").stdout.splitlines()
    doorbell = "fe000000" + "00000001" + "0000" + "000100020003" + "00" * 8
    assert lines == [str(EXPECTED), "9 65535 fast32_take", doorbell]


@pytest.mark.parametrize("cpu", EXPECTED)
def test_cpp_is_right(program, cpu):
    parameters = tuple(p if isinstance(p, rt.Parameter) else rt.Parameter(p) for p in SIGNATURE)
    (answer,) = driver.ask(program, "orrery-2", [("layout", rt.Function(cpu=cpu), parameters)])
    offsets = [int(entry.split()[2].split("+")[0]) for entry in answer.split("[")[1:]]
    assert (offsets[2:], int(answer.split("/")[0])) == EXPECTED[cpu]
    assert offsets[:2] == [0, 4]


@pytest.mark.parametrize("name", SPECS)
def test_both_languages_agree(program, name):
    target = catalog.target(SPECS[name])
    questions = list(Questions(load_spec(SPECS[name]), target).ask(500))
    expected = [driver.answer(target, *question) for question in questions]
    assert driver.ask(program, name, questions) == expected


def test_ir_is_laid_out_and_packed(tmp_path):
    module = tmp_path / "k.ll"
    module.write_text(
        'define void @k(i8 %a, ptr addrspace(9) %p) "orrery-entry" { ret void }\n'
        'define void @wide({ i8, double } %s) "orrery-entry" { ret void }\n'
        "define void @helper(i8 %a) { ret void }\n"
    )
    kernels = abidsl.load(module, target=SPEC, cpu="mk1")
    assert list(kernels) == ["k"]
    assert kernels.errors == {"wide": "argument 's': there is no double unit"}
    launch = abidsl.Launch(global_size=(10, 3), local_size=(4, 1))
    header, block = "abcd00000200", "00030003" + "00" * 8
    arguments = "fffe" + "00" * 6 + "0000000000000102"
    assert (
        kernels["k"].pack(-2, 0x102, launch=launch).hex() == header + arguments + block + "00" * 14
    )
