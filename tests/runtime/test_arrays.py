"""Which arrays a pointer takes. Each is tried after a good one of its class has been taken."""

import gc
import struct
import weakref
from types import SimpleNamespace

import ml_dtypes
import numpy
import pytest

from abidsl import Error, load
from abidsl.runtime.model import types as t
from tests.kernels import kernel_of
from tests.runtime.arrays import (
    ADDRESS,
    Exported,
    ExportedBeforeVersion1,
    Interfaced,
    Tensor,
    packers,
)
from tests.source_types.builds import built

SOURCE = """
#include <cuda_bf16.h>
#include <cuda_fp8.h>
struct Point { float x, y, z; };
struct Particle { Point at; int id; };
enum class Mode : short { Add };
template <class T> __global__ void k(T *p) {}
#define K(T) template __global__ void k<T>(T *);
K(float) K(const float) K(void) K(float4) K(float2) K(Point) K(Particle) K(Mode) K(float *)
__global__ void defines(Particle p, int *out) { *out = p.id; }
K(__nv_bfloat16) K(__nv_fp8_e5m2) K(bool)
"""
FLOATS = numpy.zeros((4, 6), "f4")
READ_ONLY = numpy.frombuffer(bytes(16), "f4")


@pytest.fixture(scope="module")
def module():
    return load(built(SOURCE, "nvcc"))


@pytest.fixture(scope="module", params=[0, 1], ids=["pack", "bind"])
def pack(request, module):
    pack = packers(module["k<float>"])[request.param]
    for good in (Tensor(), Interfaced(FLOATS), Exported(FLOATS)):
        pack(good)
    return pack


def on_rocm(array):
    """cupy.ndarray there has no interface."""
    facts = {name: getattr(array, name) for name in ("shape", "strides", "dtype")}
    return SimpleNamespace(data=SimpleNamespace(ptr=array.ctypes.data), **facts)


@pytest.mark.parametrize("wrap", [Interfaced, Exported, ExportedBeforeVersion1, on_rocm])
def test_a_dense_array_gives_its_address(pack, wrap):
    for array in (FLOATS, FLOATS[1:], FLOATS[2:3, 1:4], FLOATS[1, 2, ...], FLOATS[:, None]):
        assert pack(wrap(array)) == struct.pack("<Q", array.ctypes.data)


@pytest.mark.parametrize("wrap", [Interfaced, Exported, on_rocm])
@pytest.mark.parametrize(
    ("array", "message"),
    [
        (numpy.zeros(4), "takes an array of float32, not of float64"),
        (numpy.zeros(4, "i4"), "takes an array of float32, not of int32"),
        (numpy.zeros(4, ">f4"), "big-endian|native byte order"),
        (FLOATS[::2], "not contiguous"),
        (FLOATS[:, :3], "not contiguous"),
        (FLOATS.T, "not contiguous"),
        (FLOATS[0, ::-1], "not contiguous"),
        (numpy.lib.stride_tricks.as_strided(FLOATS, (8,), (0,)), "not contiguous"),
    ],
)
def test_an_array_that_the_kernel_would_misread_is_refused(pack, wrap, array, message):
    with pytest.raises((Error, ValueError), match=message):
        pack(wrap(array))
    assert pack(array.ctypes.data) == struct.pack("<Q", array.ctypes.data)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (Tensor("torch.float64"), "takes an array of float32, not of float64"),
        (Tensor(is_strided=True), "not contiguous"),
        (Tensor(is_cpu=True), "is host memory"),
        (Tensor(address=0, is_meta=True), "has no storage"),
        (Tensor(address=8, offset=2, is_meta=True), "has no storage"),
        (Tensor(address=1 << 33, offset=1 << 31), "has no storage"),
        (Tensor(address=None), "has no storage"),
        (Interfaced(FLOATS, data=(0, False)), "has no storage"),
        (Interfaced(READ_ONLY), r"is read-only, and float \*|is read-only, and float\*"),
        (Exported(READ_ONLY), "is read-only"),
        (Exported(FLOATS, device=1), "is host memory"),
        (FLOATS, "is host memory"),
        (Interfaced(FLOATS, data=None), "'.*': a Interfaced cannot be read: TypeError"),
    ],
)
def test_an_array_that_the_kernel_cannot_use_is_refused(pack, array, message):
    with pytest.raises((Error, ValueError), match=message):
        pack(array)


def test_pinned_and_empty_arrays_are_taken(pack):
    assert pack(Tensor(is_cpu=True, is_pinned=True)) == struct.pack("<Q", ADDRESS)
    assert pack(Interfaced(FLOATS[:0], data=(0, False))) == bytes(8)


def test_a_read_only_array_needs_a_pointer_that_is_not_known_to_be_written(module):
    for kernel in (module["k<float const>"], kernel_of(t.pointer(1))):
        for array in (Interfaced(READ_ONLY), Exported(READ_ONLY)):
            assert kernel.pack(array) == struct.pack("<Q", READ_ONLY.ctypes.data)
    with pytest.raises(Error, match="is read-only"):
        module["k<void>"].pack(Interfaced(READ_ONLY))


def test_a_pointer_of_unknown_type_still_needs_a_dense_native_array():
    for array, message in ((FLOATS.T, "not contiguous"), (FLOATS.astype(">f4"), "big-endian")):
        with pytest.raises(Error, match=message):
            kernel_of(t.pointer(1)).pack(Interfaced(array))


def test_a_conjugation_that_is_only_a_flag_is_refused(module):
    pack = module["k<float2>"].pack
    pack(Tensor("torch.complex64"))
    with pytest.raises(Error, match="resolve_conj"):
        pack(Tensor("torch.complex64", is_conj=True))


@pytest.mark.parametrize(
    ("type", "taken", "refused"),
    [
        ("void", ["f8", "u1", "f4,i4"], []),
        ("float4", ["f4", "f4,f4,f4,f4"], ["f8", "i4", "u1", "c8", "f4,f4,f4"]),
        ("float2", ["f4", "c8"], ["f8", "c16"]),
        ("Point", ["f4", "f4,f4,f4"], ["f8", "f4,f4,f4,f4"]),
        ("Particle", ["u1", "f4,f4,f4,i4"], ["f4", "i4", "f4,f4,f4"]),
        ("Mode", ["i2", "u2"], ["i4", "f2"]),
        ("float*", ["u8", "i8"], ["f4", "f8"]),
        ("bool", ["?"], ["i4"]),
        ("__nv_bfloat16", [ml_dtypes.bfloat16], ["f2", "u2"]),
        ("__nv_fp8_e5m2", [ml_dtypes.float8_e5m2], ["u1", "f2"]),
    ],
)
def test_the_element_type_follows_the_pointee(module, type, taken, refused):
    pack = module[f"k<{type}>"].pack
    for dtype in taken:
        array = numpy.zeros(4, dtype)
        assert pack(Interfaced(array)) == struct.pack("<Q", array.ctypes.data)
    for dtype in refused:
        with pytest.raises(Error, match="takes an array of"):
            pack(Interfaced(numpy.zeros(4, dtype)))


def test_an_array_of_records_has_its_members_compared(module):
    nested = [("at", [("x", "f4"), ("rest", "f4", 2)]), ("id", "i4")]
    for pack in packers(module["k<Particle>"]):
        for dtype in (nested, "c8,f4,i4", "V16"):
            array = numpy.zeros(2, dtype)
            for wrap in (Interfaced, on_rocm):
                assert pack(wrap(array)) == struct.pack("<Q", array.ctypes.data)
        for dtype, message in [
            ("i4,f4,f4,f4", "its records have int32 at byte 0, but Particle.at.x is float32"),
            ("f4,f4,f4,>i4", "its records have big-endian int32 at byte 12"),
            ("f8", r"takes an array of Particle \(records of 16 bytes, or uint8\), not of float64"),
        ]:
            with pytest.raises((Error, ValueError), match=message):
                pack(Interfaced(numpy.zeros(2, dtype)))


@pytest.mark.parametrize(
    ("typestr", "is_taken"), [("B", True), ("f4", True), ("f", True), ("d", False), ("i4", False)]
)
def test_hip_pythons_arrays_are_bytes_until_they_are_given_a_type(pack, typestr, is_taken):
    array = Interfaced(FLOATS, typestr=typestr)
    if is_taken:
        assert pack(array) == struct.pack("<Q", FLOATS.ctypes.data)
    else:
        with pytest.raises((Error, ValueError), match="takes an array of float32"):
            pack(array)


@pytest.mark.parametrize("type", [t.pointer(1), t.structure([t.pointer(1), t.i32])])
def test_pack_pointers_keeps_its_arrays_alive(type):
    kernel = kernel_of(type)
    for _ in range(2):
        array = Tensor()
        watch = weakref.ref(array)
        pointers = kernel.pack_pointers(array if type == t.pointer(1) else (array, 1))
        del array
        gc.collect()
        assert watch() is not None
        del pointers
        assert watch() is None
