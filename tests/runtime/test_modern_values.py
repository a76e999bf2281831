"""Complex numbers, tensor maps and divisibility, and case 52."""

import ctypes
import struct
from dataclasses import replace

import ml_dtypes
import numpy
import pytest
from cuda.bindings import driver

from abidsl import Error, load
from abidsl.runtime.model import types as t
from abidsl.runtime.model.shapes import Encoding, Scalar
from tests.binary.compilers import case
from tests.kernels import kernel_of
from tests.runtime.arrays import ADDRESS, Interfaced, Tensor, packers
from tests.source_types.builds import built

COMPLEX = """
#include <complex>
#include <cuComplex.h>
#include <cuda/std/complex>
#include <thrust/complex.h>
__global__ void k(cuDoubleComplex a, cuda::std::complex<float> b, thrust::complex<double> c,
                  std::complex<float> d, thrust::complex<float> *out) {
  *out = thrust::complex<float>(a.x + b.real() + c.real(), reinterpret_cast<float *>(&d)[1]);
}
"""


def tensor_map():
    """cuda.bindings sets no member of one, since only the driver should."""
    made = driver.CUtensorMap()
    ctypes.memmove(made.getPtr(), bytes(range(128)), 128)
    return made


def slots(kernel, data):
    return [data[a.offset : a.offset + a.size] for a in kernel.explicit]


@pytest.fixture(scope="module", params=["nvcc", "nvcc-plain"])
def tile(request):
    return load(built(case("52_"), request.param))["tile"]


def test_case_52_is_packed_by_its_types(tile):
    expected = [bytes(range(128)), b"\x40", struct.pack("<ff", 1, 2), struct.pack("<Q", ADDRESS)]
    for pack in packers(tile):
        for scale in (2, 2.0, ml_dtypes.float8_e4m3fn(2), numpy.float32(2)) * 2:
            assert slots(tile, pack(tensor_map(), scale, 1 + 2j, Tensor())) == expected
        with pytest.raises((Error, ValueError), match="takes an array of float32, not of float64"):
            pack(tensor_map(), 2, 1 + 2j, Interfaced(numpy.zeros(4)))
    assert list(tile.unpack(tile.pack(bytes(128), 2, 0j, 0)).values())[1] == 2.0


def test_a_pointer_to_a_tensor_map_is_aligned_as_its_type_is(tile):
    kept = [tile.pack_pointers(tensor_map(), 2, 1j, 0) for _ in range(8)]
    assert {pointers[0] % 128 for pointers in kept} == {0}
    assert {ctypes.string_at(pointers[0], 128) for pointers in kept} == {bytes(range(128))}


def test_a_tensor_map_fills_only_a_slot_of_its_size():
    assert kernel_of(t.array(t.i8, 128)).pack(tensor_map()) == bytes(range(128))
    with pytest.raises(Error, match="takes 64 bytes, not 128"):
        kernel_of(t.array(t.i8, 64)).pack(tensor_map())
    with pytest.raises(Error, match="not a CUtensorMap"):
        kernel_of(t.pointer(1)).pack(tensor_map())


@pytest.mark.parametrize("build", ["nvcc", "nvcc-plain"])
def test_each_librarys_complex_type_takes_a_complex_number(build):
    kernel = load(built(COMPLEX, build))["k"]
    wide, narrow = struct.pack("<dd", 1, -2), struct.pack("<ff", 1, -2)
    out = Interfaced(numpy.zeros(2, "c8"))
    for z in (1 - 2j, numpy.complex64(1 - 2j), numpy.complex128(1 - 2j)) * 2:
        assert slots(kernel, kernel.pack(z, z, z, z, out))[:4] == [wide, narrow, wide, narrow]
    with pytest.raises(Error, match="not of complex128"):
        kernel.pack(z, z, z, z, Interfaced(numpy.zeros(2, "c16")))
    with pytest.raises(Error, match="too large"):
        kernel.pack(z, 1e39j, z, z, out)


def test_only_a_pair_of_floats_takes_a_complex_number():
    assert kernel_of(t.vector(t.f32, 2)).pack(1j) == struct.pack("<ff", 0, 1)
    for type in (t.vector(t.i32, 2), t.structure([t.f32, t.f64]), t.f32):
        with pytest.raises(Error, match="not a complex"):
            kernel_of(type).pack(1j)


def test_a_value_that_breaks_an_assumed_divisibility_is_refused():
    kernel = kernel_of(t.pointer(1), t.i32)
    shapes = [
        Scalar("*fp32", 8, Encoding.ADDRESS, multiple_of=16),
        Scalar("i32", 4, Encoding.SIGNED, multiple_of=16),
    ]
    pairs = zip(kernel.arguments, shapes, strict=True)
    kernel = replace(kernel, arguments=tuple(replace(a, shape=shape) for a, shape in pairs))
    for pack in packers(kernel) * 2:
        for n in (-32, numpy.int32(-32), struct.pack("<i", -32)):
            assert pack(Tensor(), n) == struct.pack("<Qi", ADDRESS, -32)
        for n in (-24, numpy.int32(-24), struct.pack("<i", -24)):
            with pytest.raises((Error, ValueError), match="a multiple of 16, which -24 is not"):
                pack(Tensor(), n)
        with pytest.raises((Error, ValueError), match=f"'arg0'.* which {ADDRESS + 4:#x} is not"):
            pack(Tensor(address=ADDRESS + 4), 0)


def test_an_array_past_a_pointers_reach_is_refused():
    kernel = kernel_of(t.pointer(1))
    shape = Scalar("*fp32", 8, Encoding.ADDRESS, reach=2**31 - 1)
    kernel = replace(kernel, arguments=(replace(kernel.arguments[0], shape=shape),))

    def arrays(count):
        tensor = Tensor()
        tensor.shape, tensor.nbytes = (count,), 4 * count
        return tensor, Interfaced(numpy.zeros(1, "f4"), shape=(count,), data=(ADDRESS, False))

    for pack in packers(kernel) * 2:
        for near, far in zip(arrays(2**29 - 1), arrays(2**29), strict=True):
            assert pack(near) == pack(ADDRESS) == struct.pack("<Q", ADDRESS)
            with pytest.raises((Error, ValueError), match="at most 2147483647 bytes"):
                pack(far)
