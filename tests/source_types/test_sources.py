"""Each source of types, on what real compilers wrote. The expected bytes follow from the C."""

import ctypes
import json
import pickle
import struct

import numpy
import pytest

from abidsl import Error, Launch
from tests.binary.compilers import case
from tests.runtime.arrays import Interfaced
from tests.source_types.builds import KEYWORDS, RUST, built, kernel, load, rust_ir
from tests.tools import CASES, abidsl

PLAIN = 'extern "C" __global__ void k(float *out, float level, int n) { out[n] = level; }'


def packed(one, *values, **named):
    """The passed arguments' bytes."""
    waived = {a.name: None for a in one.arguments if a.source == "supplied"}
    last = one.explicit[-1]
    data = one.pack(*values, **named, launch=Launch(1, 1, supplied=waived))
    return data[: last.offset + last.size]


@pytest.mark.parametrize("build", ["nvcc-plain", "hip-plain", "hip-ir-plain", "cuda-ptx"])
def test_a_mangled_name_gives_each_scalars_type_and_sign(build):
    module = load(built(case("39_"), build))
    single, double = module["fill<float>"].typed(), module["fill<double>"].typed()
    assert packed(single, 0x10, 2, -7) == struct.pack("<Qfi", 0x10, 2, -7)
    assert packed(double, 0x10, 2, -7) == struct.pack("<Qdi", 0x10, 2, -7)
    with pytest.raises(Error, match="outside the range of int"):
        packed(single, 0x10, 2, 2**31)
    with pytest.raises(Error, match=r"Compile it with -g .* or declare them"):
        module["step"].typed()


def test_a_mangled_struct_keeps_its_name_and_stays_bytes():
    source = "struct Pair { float x, y; }; __global__ void k(Pair by, unsigned char u, bool b) {}"
    one = kernel(source, "nvcc-plain").typed()
    assert one.explicit[0].shape.name == "Pair"
    assert one.pack(b"12345678", 200, True) == b"12345678\xc8\x01"
    with pytest.raises(Error, match="Pair"):
        one.pack(5, 200, True)


@pytest.mark.parametrize("build", ["hip-plain", "cuda-ptx"])
def test_a_kernel_that_takes_a_lambda_keeps_its_own_template_arguments(build):
    source = """
        template <class T, class F> __global__ void k(T level, F each) { each(level); }
        template <class U> struct Outer {};
        template <class U> void call(U *out) {
          auto each = [=] __device__ (float level) { *out = level; };
          volatile auto keep = &k<float, decltype(each)>;
        }
        template void call<long>(long *);
    """
    (one,) = load(built(KEYWORDS + source, build)).values()
    assert packed(one.typed(), 2, bytes(8))[:4] == struct.pack("<f", 2)


@pytest.mark.parametrize("build", ["nvcc", "hip-object", "hip-ir"])
def test_debug_information_gives_bases_templates_and_captures(build):
    source = """
        struct Base { short id; };
        template <class T> struct Holder : Base { T items[2]; };
        template <class F> __global__ void k(Holder<double> held, F each) { each(held.items[1]); }
        void call(float *out, signed char shift) {
          auto each = [out, shift] __device__ (double level) { out[shift] = level; };
          volatile auto keep = &k<decltype(each)>;
        }
    """
    (one,) = load(built(KEYWORDS + source, build)).values()
    data = packed(one.typed(), held={"id": -2, "items": (1, 2)}, each={"out": 16, "shift": -3})
    assert data == struct.pack("<h6xddQb7x", -2, 1, 2, 16, -3)


def test_cudas_vector_and_half_types():
    source = """
        #include <cuda_bf16.h>
        #include <cuda_fp16.h>
        __global__ void k(float3 at, __half h, __nv_bfloat16 b, int2 size, float *out) {
          *out = at.z + float(h) + float(b) + size.y;
        }
    """
    bfloat = struct.pack("<f", 2.5)[2:]
    expected = struct.pack("<3fe2s2iQ", 1, 2, 3, 1.5, bfloat, -1, 5, 0)
    for build in ("nvcc", "nvcc-plain"):
        one = kernel(source, build).typed()
        assert one.pack((1, 2, 3), 1.5, 2.5, {"x": -1, "y": 5}, 0) == expected


def test_case_40_rustc_passes_floats_as_integers():
    source = (CASES / "40_rust_pair.rs").read_text()
    one = load(rust_ir(source, "nvptx64-nvidia-cuda", "sm_80"))["shift"].typed()
    assert one.pack(k=200, by=(1, 2))[4:].hex() == "0000803f00000040"
    one.check(ctypes.c_ubyte, numpy.dtype([("x", "f4"), ("y", "f4")]))


def test_rustc_may_reorder_members():
    source = """
        pub struct Mixed { a: u8, b: u64, c: i16, d: f32, e: u64 }
        #[no_mangle] pub extern "gpu-kernel" fn k(m: Mixed) {}
    """
    text = rust_ir(RUST + source, "nvptx64-nvidia-cuda", "sm_80")
    values = {"a": 1, "b": 2, "c": -3, "d": 4, "e": 5}
    # It sorts them by alignment, the largest first.
    assert load(text)["k"].typed().pack(values) == struct.pack("<QQfhBx", 2, 5, 4, -3, 1)


@pytest.mark.parametrize("flags", [("-g0",), ("-g0", "-S", "-emit-llvm"), ()])
def test_opencl_gives_names_and_signs(flags):
    source = "kernel void k(global float *out, uchar u, int2 at) { out[at.y] = u; }"
    one = load(built(source, "opencl-unlinked", *flags))["k"].typed()
    assert packed(one, at=(-1, 2), u=200, out=16) == struct.pack("<QB7x2i", 16, 200, -1, 2)
    with pytest.raises(Error, match="'u': -1 is outside the range"):
        packed(one, 16, -1, (0, 0))


@pytest.mark.parametrize(
    "declaration",
    [
        ["float *out, float level, int n"],
        ["\ufeff(float *__restrict__ out, /* gain */ const float level,\r\n int32_t n)"],
        ["float out[]", {"level": numpy.float32, "n": "int"}],
        [{"out": ctypes.POINTER(ctypes.c_float), "level": ctypes.c_float, "n": numpy.dtype("i4")}],
    ],
)
def test_a_declaration_is_text_or_host_types(declaration):
    one = kernel(PLAIN, "nvcc-plain").typed(*declaration)
    assert one.pack(n=-1, level=2, out=16) == struct.pack("<Qfi", 16, 2, -1)


def test_host_types_need_no_names():
    types = ctypes.c_void_p, numpy.float32, ctypes.c_int
    for declaration in (types, [types]):
        one = kernel(PLAIN, "nvcc-plain").typed(*declaration)
        assert one.unpack(one.pack(16, 2, -1)) == {"arg0": 16, "arg1": 2.0, "arg2": -1}


@pytest.mark.parametrize(
    ("build", "declaration", "message"),
    [
        ("nvcc-plain", "float *out, double level, int n", "takes 8 bytes, but its slot holds 4"),
        ("nvcc-plain", "float *out, float level", "it has 2 parameters, and the kernel takes 3"),
        ("nvcc-plain", "float *out, flaot level, int n", "did you mean 'float'"),
        ("nvcc-plain", "float *a, float a, int n", "two parameters are named 'a'"),
        ("nvcc-plain", "float *out, vec<float level, int n", "a '>' is missing"),
        ("nvcc-plain", float, "takes a ctypes type or a NumPy dtype, not float"),
        ("hip-ir-plain", "float *out, int level, int n", "but the compiler has float"),
        ("hip-plain", "double out, float level, int n", "is not a pointer, but its slot holds"),
    ],
)
def test_a_declaration_is_held_against_the_slots(build, declaration, message):
    with pytest.raises(Error, match=message):
        kernel(PLAIN, build).typed(declaration)


def test_a_parameter_that_an_optimiser_dropped_is_not_guessed():
    """The name still lists three, as it does after LLVM's dead argument elimination."""
    text = b"""target triple = "nvptx64-nvidia-cuda"
        define ptx_kernel void @_Z1kfii(i32 %a, i32 %b) { ret void }"""
    with pytest.raises(Error, match="it has 3 parameters, and the kernel takes 2"):
        load(text)["k"].typed()


def test_a_large_parameter_that_nvcc_does_not_describe_stays_bytes():
    source = """struct Big { int v[64]; };
        extern "C" __global__ void k(float *out, Big unused, short n) { out[n] = 1; }"""
    assert kernel(source, "nvcc").typed().pack(16, bytes(256), n=-2)[-2:] == b"\xfe\xff"


def test_types_survive_json_and_pickle(tmp_path):
    (tmp_path / "k.cubin").write_bytes(built(case("39_"), "nvcc"))
    saved = abidsl("layout", tmp_path / "k.cubin", "--typed", "--json").stdout
    assert json.loads(saved)["format"] == 1
    step = load(built(case("39_"), "nvcc"))["step"]
    values = step.typed().unpack(bytes(range(40)) + bytes(21))
    values["p"]["flag"] = True
    for copy in (load(saved.encode())["step"], pickle.loads(pickle.dumps(step)).typed()):
        assert copy.pack(**values) == step.typed().pack(**values)


DEPENDENT = """
template <class T> struct Wide { using type = float; };
template <class T> __global__ void k(typename Wide<T>::type alpha, T *out) { *out = alpha; }
template __global__ void k<int>(float, int *);
"""
TYPEDEF = "typedef float real; kernel void k(real alpha, global real *out) { *out = alpha; }"


@pytest.mark.parametrize(
    "made", [(KEYWORDS + DEPENDENT, "nvcc-plain"), (TYPEDEF, "opencl-unlinked", "-g0")]
)
def test_a_name_that_may_stand_for_a_float_takes_no_integer(made):
    one = load(built(*made))["k"].typed()
    assert packed(one, numpy.float32(2), 0x10) == struct.pack("<f4xQ", 2, 0x10)
    with pytest.raises(Error, match="or a NumPy or ctypes value"):
        packed(one, 2, 0x10)


def test_the_mangled_name_serves_where_nvcc_omits_a_parameter():
    source = "__global__ void k(const __grid_constant__ double unread, float *p) { *p = 1; }"
    assert packed(kernel(source, "nvcc").typed(), 2, 0x10) == struct.pack("<dQ", 2, 0x10)


def test_a_parameter_named_launch_goes_by_position():
    one = load(built(PLAIN, "nvcc-plain"))["k"].typed("float *out, float level, int launch")
    assert one.pack(0x10, 2, 3) == struct.pack("<Qfi", 0x10, 2, 3)
    with pytest.raises(Error, match="must go by position"):
        one.pack(0x10, level=2, launch=3)


@pytest.mark.parametrize("build", ["nvcc-plain", "nvcc"])
def test_case_52_a_librarys_floats_are_known_by_name(build):
    tile = load(built(case("52_"), build))["tile"]
    data = tile.pack(bytes(range(128)), 2, 1 + 2j, 16)
    start = tile.explicit[0].offset
    assert data[start:] == bytes(range(128)) + struct.pack("<B7x2fQ", 0x40, 1, 2, 16)


@pytest.mark.parametrize("build", ["nvcc-plain", "nvcc"])
def test_complex_numbers_and_pairs_of_small_floats(build):
    source = """
        #include <complex>
        #include <cuda/std/complex>
        #include <cuda_fp8.h>
        __global__ void k(std::complex<double> a, cuda::std::complex<float> b, __nv_fp8x2_e5m2 c) {}
    """
    expected = struct.pack("<2d2f2B", 1, 2, 3, 4, 0x3C, 0x40)
    assert kernel(source, build).pack(1 + 2j, 3 + 4j, (1, 2)) == expected


def test_numbas_array_of_times_takes_only_its_own_unit():
    array = "5ArrayI17datetime64_5bs_5dLi1E1C7mutable7alignedE"
    slots = ", ".join(f".param .u64 p{n}" for n in range(7))
    text = (
        f".version 8.1\n.target sm_80\n.address_size 64\n.entry _Z1kB2v1B2cw{array}({slots}) {{}}"
    )
    (one,) = load(text.encode()).values()
    assert one.pack(Interfaced(numpy.zeros(3, "M8[s]")))[16:32] == struct.pack("<2q", 3, 8)
    for other in ("M8[ns]", "m8[s]", "f8"):
        with pytest.raises(Error, match=r"takes an array of datetime64\[s\]"):
            one.pack(Interfaced(numpy.zeros(3, other)))
