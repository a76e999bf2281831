"""The launch example, and the manual's programs for CuPy, cuda.core and Triton.

Each runs on a GPU where there is one, and against the stand-in driver.
"""

import os
import shutil
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

import abidsl
from tests.gpu.driver import real_driver
from tests.test_docs import BLOCK
from tests.tools import ROOT, missing, run

HERE = Path(__file__).parent
PROGRAMS = {
    "launch.py": ("ctypes", "25.0\n"),
    "with_cupy.py": ("cupy", "[25.]\n"),
    "with_cuda_core.py": ("cuda", "25.0\n"),
    "with_triton.py": ("cuda", "(60.0, 188.0)\n"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, example = tmp_path_factory.mktemp("examples"), ROOT / "examples" / "launch"
    flags = ["--cuda-device-only", "--cuda-gpu-arch=sm_75", "-nocudainc", "-nocudalib", "-O2", "-S"]
    flags += [example / "quote.cu"]
    run("clang-22", *flags, "-o", folder / "quote.ptx")
    run("clang-22", *flags, "-emit-llvm", "-o", folder / "quote.ll")
    shutil.copy(example / "launch.py", folder)
    with zipfile.ZipFile(ROOT / "tests/layers/triton/3.9.zip") as recorded:
        recorded.extractall(folder, [name for name in recorded.namelist() if "sm_80/row_" in name])
    (folder / "sm_80/row_sums").rename(folder / "cache")
    for _, title, block in BLOCK.findall((ROOT / "docs" / "launching.md").read_text()):
        if title:
            (folder / title).write_text(block)
    return folder


@pytest.fixture(scope="module")
def stand_in_environment(stand_in, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand_in")
    shutil.copy(stand_in, folder / "libstand_in.so")
    shutil.copy(HERE / "stand_in_cupy.py", folder / "cupy.py")
    link = [f"-L{folder}", "-lstand_in", "-o", folder / "libcuda.so.1"]
    run("g++", "-shared", "-fPIC", HERE / "host_kernels.cpp", *link)
    return os.environ | {"LD_LIBRARY_PATH": str(folder), "PYTHONPATH": f"{folder}:{ROOT}"}


@pytest.mark.parametrize("program", PROGRAMS)
def test_on_a_gpu(folder, program):
    driver = real_driver()
    driver.close()
    if "triton" in program and driver.sm < 80:
        pytest.skip("Triton compiled it for sm_80")
    package, printed = PROGRAMS[program]
    pytest.importorskip(package)
    assert run(sys.executable, program, cwd=folder).stdout == printed


@pytest.mark.parametrize("program", PROGRAMS)
def test_against_the_stand_in(folder, stand_in_environment, program):
    package, printed = PROGRAMS[program]
    if package != "cupy" and not find_spec(package):
        missing(package)
    assert run(sys.executable, program, cwd=folder, env=stand_in_environment).stdout == printed


@pytest.mark.parametrize(
    ("name", "slots"),
    [
        ("quote", [(0, 8), (8, 24), (32, 4)]),
        ("cache/row_sums", [(0, 8), (8, 8), (16, 4), (20, 4), (24, 4), (32, 8), (40, 8)]),
    ],
)
def test_the_stand_ins_offsets_are_those_of_ptxas(folder, name, slots):
    run("ptxas", "-arch=sm_80", f"{name}.ptx", "-o", "k.cubin", cwd=folder)
    kernel = abidsl.load(folder / "k.cubin")[Path(name).name]
    assert [(a.offset, a.size) for a in kernel.parameters] == slots
