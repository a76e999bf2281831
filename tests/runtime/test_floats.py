import math
from fractions import Fraction

import numpy
import pytest

from abidsl import Error
from abidsl.runtime.model import types as t
from abidsl.runtime.packing.floats import FORMATS, float_bits, float_value
from tests import rounding
from tests.kernels import kernel_of


def test_rounding_is_llvms():
    kernels = {type: kernel_of(type) for type in rounding.FORMATS}
    for type, number, bits in rounding.cases():
        if bits is None:
            with pytest.raises(Error, match="too large"):
                kernels[type].pack(number)
        else:
            assert int.from_bytes(kernels[type].pack(number), "little") == bits, (type, number)


def test_every_half_reads_as_numpy_reads_it():
    expected = numpy.arange(2**16, dtype="u2").view("f2").tolist()
    for bits, value in enumerate(expected):
        assert repr(float_value(bits, *FORMATS["half"])) == repr(value)
        assert math.isnan(value) or float_bits(value, *FORMATS["half"]) == bits


def test_fp128_keeps_what_a_python_float_cannot():
    kernel, value = kernel_of(t.f128), 1 + Fraction(1, 2**112)
    assert kernel.pack(value).hex() == "01" + "00" * 13 + "ff3f"
    assert kernel.unpack(kernel.pack(value)) == {"arg0": value}
