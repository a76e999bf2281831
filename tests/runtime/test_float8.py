"""The 8-bit floats, against the constructors and conversions of the vendors' own headers."""

import math
from dataclasses import replace
from fractions import Fraction

import ml_dtypes
import numpy
import pytest

from abidsl import Error
from abidsl.runtime.model import types as t
from abidsl.runtime.model.shapes import Encoding, Scalar
from tests.kernels import kernel_of
from tests.runtime.arrays import packers
from tests.runtime.float8 import answers
from tests.tools import WHEEL_TOOLS, require

TYPES = {
    "__nv_fp8_e4m3": Encoding.FLOAT8_E4M3FN,
    "__nv_fp8_e5m2": Encoding.FLOAT8_E5M2,
    "__nv_fp8_e8m0": Encoding.FLOAT8_E8M0FNU,
    "__hip_fp8_e4m3_fnuz": Encoding.FLOAT8_E4M3FNUZ,
    "__hip_fp8_e5m2_fnuz": Encoding.FLOAT8_E5M2FNUZ,
}


def kernel(name, encoding):
    plain = kernel_of(t.i8)
    argument = replace(plain.arguments[0], shape=Scalar(name, 1, encoding))
    return replace(plain, arguments=(argument,), size=1)


@pytest.fixture(scope="module")
def headers():
    require("nvcc")
    nvidia = answers.printed("g++", f"-I{WHEEL_TOOLS.parent / 'include'}")
    return answers.parsed(nvidia + answers.SAVED.read_text())


@pytest.mark.parametrize("name", TYPES)
def test_numbers_round_as_the_header_rounds_them(headers, name):
    codes = list(zip(answers.numbers(), headers[name][0], strict=True))
    if "hip" in name:  # Its header shifts a tiny double by 64 bits or more, which C leaves open.
        codes = [(number, 0 if abs(number) < 2**-60 else code) for number, code in codes]
    for pack in packers(kernel(name, TYPES[name])):
        assert [(number, code) for number, code in codes if pack(number)[0] != code][:5] == []


@pytest.mark.parametrize("name", TYPES)
def test_every_code_reads_as_the_header_reads_it(headers, name):
    one = kernel(name, TYPES[name])
    read = [one.unpack(bytes([code]))["arg0"] for code in range(256)]
    assert list(map(repr, read)) == list(map(repr, headers[name][1]))


@pytest.mark.parametrize("name", TYPES)
def test_every_value_of_ml_dtypes_keeps_its_bits(name):
    values = numpy.arange(256, dtype="u1").view(getattr(ml_dtypes, TYPES[name]))
    assert b"".join(map(kernel(name, TYPES[name]).pack, values)) == bytes(range(256))


def test_other_numbers_are_converted_by_value_and_rounded_once():
    pack = kernel("__nv_fp8_e4m3", Encoding.FLOAT8_E4M3FN).pack
    for two in (2, ml_dtypes.float8_e5m2(2), ml_dtypes.bfloat16(2), numpy.uint8(2)):
        assert pack(two) == b"\x40"
    tie = Fraction(17, 8)  # Between 2 and 2.25.
    assert (pack(tie), pack(tie + Fraction(1, 10**30))) == (b"\x40", b"\x41")


def test_infinity_follows_the_vendor_and_is_refused_without_one():
    """AMD's codes are those of cast_to_f8 in its current amd_hip_fp8.h."""
    assert kernel("__hip_fp8_e4m3", Encoding.FLOAT8_E4M3FN).pack(-math.inf) == b"\xff"
    assert kernel("__hip_fp8_e5m2", Encoding.FLOAT8_E5M2).pack(-math.inf) == b"\xfc"
    with pytest.raises(Error, match="the vendors differ"):
        kernel("fp8e5", Encoding.FLOAT8_E5M2).pack(math.inf)


def test_check_tells_the_formats_apart():
    one = kernel("__nv_fp8_e4m3", Encoding.FLOAT8_E4M3FN)
    one.check(ml_dtypes.float8_e4m3fn)
    one.check(numpy.uint8)
    with pytest.raises(Error, match="float8_e5m2"):
        one.check(ml_dtypes.float8_e5m2)
