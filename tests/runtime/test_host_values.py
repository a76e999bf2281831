"""The objects that launchers hold. The stand-ins have what their libraries document of them."""

import ctypes
import math
import platform
import re
import struct
from dataclasses import replace
from types import SimpleNamespace

import ml_dtypes
import numpy
import pytest

from abidsl import Error, Launch, Local, load
from abidsl.emit.backend import BindOptions
from abidsl.emit.registry import BACKENDS
from abidsl.runtime import Source
from abidsl.runtime.model import types as t
from tests.binary.compilers import case
from tests.kernels import kernel_of
from tests.source_types.builds import built, kernel
from tests.tools import run

ADDRESS = 0x7F00_1234_5000
SAXPY = 'extern "C" __global__ void k(float *x, float a, int n) { x[n] *= a; }'


class Tensor:
    """torch.Tensor"""

    def __init__(self, is_cpu=False, dtype="torch.float32"):
        self.is_cpu, self.dtype, self.shape = is_cpu, dtype, ()

    def data_ptr(self):
        return ADDRESS

    def is_pinned(self):
        return False

    def __index__(self):
        return 5


class Holder:
    """triton.TensorWrapper"""

    def data_ptr(self):
        return ADDRESS


class CudaArray:
    """cupy.ndarray on CUDA"""

    @property
    def __cuda_array_interface__(self):
        return {"shape": (4,), "typestr": "<f4", "data": (ADDRESS, False), "version": 3}


class Handle:
    """cuda.bindings.driver.CUdeviceptr and CUtexObject. `getPtr` is the wrapper's own address."""

    def __int__(self):
        return ADDRESS

    def getPtr(self):
        return 0xBAD


class Buffer:
    """cuda.core.Buffer"""

    handle, is_device_accessible = Handle(), True


MEMORY_POINTER = SimpleNamespace(ptr=ADDRESS)
ROCM_ARRAY = SimpleNamespace(data=MEMORY_POINTER, shape=(4,), dtype=numpy.dtype("f4"))
POINTERS = [Tensor(), Holder(), CudaArray(), Handle(), Buffer(), MEMORY_POINTER, ROCM_ARRAY]
POINTERS += [ctypes.c_void_p(ADDRESS), numpy.uint64(ADDRESS), ADDRESS]


def bound(one):
    scope = {}
    exec(BACKENDS["python"].bind.write([one], BindOptions("")), scope)
    return scope["pack_k"]


@pytest.fixture(scope="module", params=["cubin", "typed", "ir", "bound", "bound typed"])
def saxpy(request):
    one = kernel(SAXPY, "cuda-ir-19" if request.param == "ir" else "nvcc")
    one = one.typed() if "typed" in request.param else one
    return bound(one) if "bound" in request.param else one.pack


@pytest.mark.parametrize("pointer", POINTERS, ids=lambda pointer: type(pointer).__name__)
def test_every_packer_takes_the_device_pointers_that_people_hold(saxpy, pointer):
    for _ in range(3):  # A class is first met, then noted, then remembered.
        assert saxpy(pointer, numpy.float32(2), -3) == struct.pack("<Qfi", ADDRESS, 2, -3)


@pytest.mark.parametrize("array", [Tensor(is_cpu=True), numpy.array(ADDRESS), numpy.zeros(2, "f4")])
def test_host_memory_is_no_address_even_after_a_tensor_of_its_class(saxpy, array):
    for _ in range(3):
        saxpy(Tensor(), numpy.float32(2), 3)
    with pytest.raises((Error, ValueError), match="is host memory"):
        saxpy(array, numpy.float32(2), 3)


def test_a_typed_pointer_refuses_other_elements_every_time():
    pack = kernel(SAXPY, "nvcc").typed().pack
    for _ in range(3):
        pack(Tensor(), 2, 3)
        with pytest.raises(Error, match="'x': takes an array of float32, not of float16"):
            pack(Tensor(dtype="torch.float16"), 2, 3)


def test_a_slot_of_unknown_type_keeps_every_bit_of_a_float():
    pack, signalling = kernel(SAXPY, "nvcc-plain").pack, bytes.fromhex("0100a07f")
    for _ in range(3):
        assert pack(0, numpy.frombuffer(signalling, "<f4")[0], 0)[8:12] == signalling


@pytest.mark.parametrize("number", [1e39, -1e39, numpy.float64(1e39), 10**39, 3.4028236e38])
def test_a_float_that_overflows_is_refused_but_infinity_is_not(number):
    pack = kernel_of(t.i64, t.f32).pack
    for _ in range(2):
        for fitting in (-math.inf, 3.4028235e38, type(number)(1)):
            assert pack(0, fitting) == struct.pack("<qf", 0, fitting)
        with pytest.raises(Error, match="too large"):
            pack(0, number)


def test_case_29_a_struct_of_the_right_size_with_a_member_elsewhere_is_refused():
    tap = load(built(case("29_"), "cuda-ir-19"))["tap"]
    aligned = numpy.dtype([("id", "i4"), ("z", "c8"), ("weight", "f8")], align=True)
    value = numpy.array((1, 2 + 3j, 4), aligned)[()]
    assert value.nbytes == tap.explicit[1].size
    for one in (tap, tap.typed()):
        with pytest.raises(Error, match="the host's field z"):
            one.pack(0, value)
        assert one.pack(0, value.tobytes())[8:] == value.tobytes()
    offsets = {"names": aligned.names, "formats": ["i4", "c8", "f8"], "offsets": [0, 8, 16]}
    right = numpy.zeros((), offsets)
    right[()] = (1, 2 + 3j, 4)
    assert tap.pack(0, right[()])[8:] == struct.pack("<i4xffd", 1, 2, 3, 4)


def test_a_bfloat16_is_a_bfloat_and_neither_a_half_nor_an_integer():
    value = ml_dtypes.bfloat16(1.5)
    assert kernel_of(t.bf16).pack(value)[:2] == struct.pack("<f", 1.5)[2:]
    kernel_of(t.bf16).check(ml_dtypes.bfloat16)
    for type in (t.f16, t.i16):
        with pytest.raises(Error, match="bfloat16"):
            kernel_of(type).pack(value)
        with pytest.raises(Error, match="bfloat16"):
            kernel_of(type).check(ml_dtypes.bfloat16)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 has this format")
@pytest.mark.parametrize("host", [ctypes.c_longdouble, numpy.longdouble])
def test_x86_long_double_does_not_pass_for_fp128(host):
    with pytest.raises(Error, match="x86_fp80"):
        kernel_of(t.f128).check(host)
    # Where the type is known, it is converted: 1.5 has the exponent's bias and one bit set.
    assert kernel_of(t.f128).pack(host(1.5)) == (0x3FFF8 << 108).to_bytes(16, "little")
    wide = kernel('extern "C" __global__ void k(__int128 v) {}', "nvcc-plain")
    with pytest.raises(Error, match="x86_fp80"):
        wide.pack(host(1.5))


def test_check_says_what_it_compared_by_size_only():
    cubin = kernel(SAXPY, "nvcc-plain")
    swapped = ctypes.c_void_p, ctypes.c_int, ctypes.c_float
    with pytest.warns(UserWarning, match="only the sizes of arg0, arg1, arg2 were compared"):
        cubin.check(*swapped)
    with pytest.raises(Error, match="argument 'a'"):
        kernel(SAXPY, "nvcc").check(*swapped)


def test_dynamic_lds_size_is_what_the_compiler_takes_for_the_unsized_array(tmp_path):
    """This pass is the only reader of the field. It stores it as the size of the array."""
    (tmp_path / "k.ll").write_text("""
        target triple = "amdgcn-amd-amdhsa"
        @unsized = external addrspace(3) global [0 x i32], align 4
        define amdgpu_kernel void @k(ptr addrspace(3) align 4 %block) sanitize_address {
          store i32 1, ptr addrspace(3) @unsized
          store i32 2, ptr addrspace(3) %block
          ret void
        }
        !llvm.module.flags = !{!0, !1}
        !0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
        !1 = !{i32 4, !"nosanitize_address", i32 1}
    """)
    lowered = run("opt-22", "-passes=amdgpu-sw-lower-lds", "-S", tmp_path / "k.ll").stdout
    (slot,) = re.findall(r"implicitarg.ptr\(\)\n.*ptr addrspace\(4\) %\d+, i64 (\d+)", lowered)
    one = replace(load(tmp_path / "k.ll", cpu="gfx900")["k"], static_local_size=0)
    waived = dict.fromkeys(a.name for a in one.arguments if a.source is Source.SUPPLIED)
    call = {"launch": Launch(64, 64, supplied=waived, dynamic_local_size=40)}
    field = one.pack(Local(100), **call)[8 + 8 * int(slot) :][:4]
    assert int.from_bytes(field, "little") == 40
    assert one.dynamic_local_memory(Local(100), **call) == 140
