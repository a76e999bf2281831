"""The calls that the example does not make, with the compiler and LLVM paired the other way."""

from pathlib import Path

import pytest

from abidsl import catalog
from abidsl.ir.constants import constants
from abidsl.runtime import types as t
from tests.ir.modules import module_of
from tests.ir.random_constants import FLOATS, random_module
from tests.llvm_cpp.toolchain import llvm_config
from tests.tools import WARNINGS, abidsl, run

HERE = Path(__file__).parent
TARGETS = ["amdhsa-v5", "clover-r600", "intel-vc", "nvptx-cuda", "spir64"]


@pytest.mark.parametrize(
    ("compiler", "llvm", "flags"), [("g++", 19, ["-fsanitize=address"]), ("clang++-22", 22, [])]
)
def test_api_and_a_users_big_endian_target(compiler, llvm, flags, tmp_path):
    generate = ("generate", "-o", tmp_path, "--only=cpp", "--only=llvm")
    abidsl(*generate, *(f"--target={name}" for name in TARGETS), cwd=tmp_path)
    abidsl(*generate, HERE / "acme.yaml", "--package=own")
    run(
        compiler,
        *(*WARNINGS, *flags, "-fno-exceptions", "-fno-rtti"),
        *("-I", tmp_path / "cpp", "-isystem", llvm_config(llvm, "includedir")),
        *(HERE / "api.cpp", "-o", tmp_path / "api", "-L", llvm_config(llvm, "libdir"), "-lLLVM"),
    )

    text = random_module(llvm, 300, 0, 64, (*FLOATS, t.FLOATS["ppc_fp128"]))
    (tmp_path / "constants.ll").write_text(text)
    pool = constants(module_of(text), catalog.target(HERE / "acme.yaml"))
    expected = [
        f"{c.name} {c.data.hex()}"
        + "".join(f" {r.offset},{r.size},{r.symbol},{r.addend}" for r in c.relocations)
        for c in pool.constants
    ]
    assert len(expected) == 300
    assert run(tmp_path / "api", tmp_path / "constants.ll").stdout.splitlines() == expected
