"""A spec from `init`, tried on what a compiler makes."""

from pathlib import Path

import pytest

import abidsl
from abidsl.cli import main
from tests.tools import clang_opencl

SOURCE = """
struct __attribute__((aligned(16))) S { int a[5]; };
kernel void k(char c, struct S s, global int *p, local int *l) { *p = s.a[c] + *l; }
"""


@pytest.mark.parametrize("version", [14, 22])
@pytest.mark.parametrize("parent", [[], ["--extends", "opencl"]])
def test_a_new_spec_lays_out_clang_s_kernel(parent, version, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.cl").write_text(SOURCE)
    clang_opencl("k.cl", "k.ll", "spir64", "-S", "-emit-llvm", version=version)
    assert main(["init", "mine", *parent]) == 0
    arguments = abidsl.load("k.ll", "mine.yaml")["k"].explicit
    assert [(a.offset, a.size) for a in arguments] == [(0, 1), (16, 32), (48, 8), (56, 8)]
    assert arguments[1].kind == "value"


@pytest.mark.parametrize(
    ("convention", "error"),
    [("spir_kernel", "'k' has the calling convention spir_kernel"), ("", "no kernel was found")],
)
def test_finding_no_kernel_is_a_failure(convention, error, tmp_path, capsys):
    module = tmp_path / "k.ll"
    module.write_text(f"define {convention} void @k(i8 %c) {{ ret void }}")
    assert main(["layout", str(module), "--target", "nvptx-cuda"]) == 1
    assert error in capsys.readouterr().err
