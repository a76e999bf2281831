"""Kernels that others wrote. benchmarks/real_kernels.py runs all of them."""

import pytest

from abidsl.compare.toolchain import Toolchain
from benchmarks.real_kernels import BUILDS, check, programs
from tests.tools import missing, require


@pytest.fixture(scope="module")
def gegl():
    return programs() or missing("libgegl-0.4-0")


@pytest.mark.parametrize(("number", "build"), list(enumerate(BUILDS)))
def test_gegl(gegl, number, build):
    for program in gegl[number::15]:
        verdict = check(
            program, BUILDS[build], require("clang-22"), Toolchain(ptxas=require("ptxas"))
        )
        assert verdict.passed, verdict
        assert verdict.compared["offset"] > 0
        assert not verdict.unknown["offset"]
