"""Packing in Python, beside the hand-written call that gives the same bytes and checks nothing.

Each kernel has four arguments: two pointers, a number and a count. A row changes the kind of value
in some of them. PyTorch and hip-python are measured if they are installed.
"""

import ctypes
import math
import struct
import subprocess
import sysconfig
import tempfile
import timeit
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import ml_dtypes
import numpy
from cuda.bindings import driver

import abidsl
from abidsl.emit.backend import BindOptions
from abidsl.emit.python import bind

NVCC = Path(sysconfig.get_path("purelib")) / "nvidia/cu13/bin/nvcc"
CUDA = """
#include <cuComplex.h>
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>
struct Params { const float *source; int width, height; float alpha; };
enum Mode { Add, Multiply };
#define KERNEL(name, T) \\
  extern "C" __global__ void name(float *x, float *y, T a, int n) { *(T *)y = a; }
KERNEL(saxpy, float) KERNEL(half16, __half) KERNEL(brain, __nv_bfloat16) KERNEL(flag, bool)
KERNEL(fp8, __nv_fp8_e4m3) KERNEL(phase, cuFloatComplex) KERNEL(lanes, float4) KERNEL(mode, Mode)
KERNEL(blur, Params) KERNEL(tile, CUtensorMap)
"""
AMD = b"""target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %x, ptr addrspace(3) align 4 %y, float %a, i32 %n)
    "amdgpu-no-implicitarg-ptr" {
  ret void
}
"""
EXAMPLE = Path(__file__).resolve().parent.parent / "examples/saxpy.ll"
NUMBA = EXAMPLE.parent.parent / "tests/runtime/numba_kernels/axpy.ptx"
ADDRESS = 0x7F00_1234_5000


class Tensor:
    """What packing reads of PyTorch's. Its attributes cost less than the real ones."""

    is_cpu, dtype = False, "torch.float32"

    def __init__(self) -> None:
        self.address = ADDRESS

    def data_ptr(self) -> int:
        return self.address

    def is_contiguous(self) -> bool:
        return True


class Holder:
    def __init__(self) -> None:
        self.address = ADDRESS

    def data_ptr(self) -> int:
        return self.address


class DeviceArray:
    """Like CuPy's and Numba's, it builds the interface each time."""

    def __init__(self, *shape: int) -> None:
        self.shape = shape

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        return {"shape": self.shape, "typestr": "<f4", "data": (ADDRESS, False), "version": 3}


def numba_row(array: DeviceArray) -> tuple[int, ...]:
    found = array.__cuda_array_interface__
    shape = found["shape"]
    strides = (4,) if len(shape) == 1 else (4 * shape[1], 4)
    return 0, 0, math.prod(shape), 4, found["data"][0], *shape, *strides


class MemoryPointer:
    def __init__(self) -> None:
        self.ptr = ADDRESS


class Buffer:
    """cuda.core's, which only a driver can make."""

    is_device_accessible = True

    def __init__(self) -> None:
        self.handle = driver.CUdeviceptr(ADDRESS)


class Exporter:
    """NumPy's own DLPack export, which claims to lie on a GPU."""

    def __init__(self) -> None:
        self.__dlpack__ = numpy.zeros(1000, "f4").__dlpack__

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 0


WORDS = ctypes.c_uint64 * 6
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def exported(array: Exporter) -> int:
    capsule = array.__dlpack__()
    words = WORDS.from_address(capsule_pointer(capsule, b"dltensor"))
    return words[0] + words[5]  # The data, and its offset.


def pointers_by_hand(x: int, y: int, a: float, n: int) -> object:
    values = ctypes.c_void_p(x), ctypes.c_void_p(y), ctypes.c_float(a), ctypes.c_int(n)
    return (ctypes.c_void_p * 4)(*map(ctypes.addressof, values)), values


@dataclass
class Params:
    source: int
    width: int
    height: int
    alpha: float


class HostParams(ctypes.Structure):
    _fields_ = (
        ("source", ctypes.c_void_p),
        ("width", ctypes.c_int),
        ("height", ctypes.c_int),
        ("alpha", ctypes.c_float),
    )


def pointer_rows(value: str, address: str) -> tuple[str, str]:
    return f"saxpy.pack({value}, {value}, 2.0, 1000)", f"S.pack({address}, {address}, 2.0, 1000)"


TENSORS = "S.pack(x.data_ptr(), x.data_ptr(), 2.0, 1000)"
NUMBERS = "S.pack(p, p, 2.0, 1000)"
SINGLE = "S.pack(p, p, f32, i32)"
GEOMETRY = "g[0] // l[0], 1, 1, l[0], 1, 1, g[0] % l[0], 0, 0, 0, 0, 0, len(g)"
MEMBERS = "{0}source{1}, {0}width{1}, {0}height{1}, {0}alpha{1}"
CASES = {
    "Python numbers": pointer_rows("p", "p"),
    "Python numbers, by keyword": ("saxpy.pack(x=p, y=p, a=2.0, n=1000)", NUMBERS),
    "an integer for a float": ("saxpy.pack(p, p, 2, 1000)", "S.pack(p, p, 2, 1000)"),
    "PyTorch's tensors": pointer_rows("t", "t.data_ptr()"),
    "objects with data_ptr() alone": pointer_rows("o", "o.data_ptr()"),
    "a Python class that imitates a tensor": pointer_rows("x", "x.data_ptr()"),
    "the same, by keyword": ("saxpy.pack(x=x, y=x, a=2.0, n=1000)", TENSORS),
    "the same, through bind": ("pack_saxpy(x, x, 2.0, 1000)", TENSORS),
    "the same and numpy.float32, untyped": (
        "untyped.pack(x, x, f32, 1000)",
        "S.pack(x.data_ptr(), x.data_ptr(), f32, 1000)",
    ),
    "__cuda_array_interface__": pointer_rows("y", "y.__cuda_array_interface__['data'][0]"),
    "the same, for a kernel of Numba's": (
        "numba.pack(y, grid, 2.0, 1000)",
        "N.pack(*numba_row(y), *numba_row(grid), 2.0, 1000)",
    ),
    "DLPack": pointer_rows("e", "exported(e)"),
    "CuPy's MemoryPointer": pointer_rows("m", "m.ptr"),
    "cuda.core's Buffer": pointer_rows("b", "int(b.handle)"),
    "cuda.bindings' CUdeviceptr": pointer_rows("h", "int(h)"),
    "hip-python's Pointer": pointer_rows("hp", "int(hp)"),
    "hip-python's DeviceArray": pointer_rows("ha", "int(ha)"),
    "ctypes.c_void_p": pointer_rows("v", "v.value"),
    "ctypes.c_void_p, untyped": (
        "untyped.pack(v, v, cf, ci)",
        "S.pack(v.value, v.value, cf.value, ci.value)",
    ),
    "a ctypes POINTER": pointer_rows("q", "ctypes.addressof(q.contents)"),
    "numpy.uint64 addresses": pointer_rows("u64", "u64"),
    "NumPy's numbers": ("saxpy.pack(p, p, f32, i32)", SINGLE),
    "NumPy's numbers, untyped": ("untyped.pack(p, p, f32, i32)", SINGLE),
    "ctypes' numbers": ("saxpy.pack(p, p, cf, ci)", "S.pack(p, p, cf.value, ci.value)"),
    "raw bytes for numbers": ("saxpy.pack(p, p, raw, raw)", "R.pack(p, p, raw, raw)"),
    "a bool": ("flag.pack(p, p, True, 1000)", "B.pack(p, p, True, 1000)"),
    "an enumerator's name": ("mode.pack(p, p, 'Add', 1000)", "I.pack(p, p, MODES['Add'], 1000)"),
    "a float for a half": ("half16.pack(p, p, 1.1, 1000)", "E.pack(p, p, 1.1, 1000)"),
    "a float for a bfloat": (
        "brain.pack(p, p, 1.5, 1000)",
        "H.pack(p, p, F.pack(1.5)[2:], 1000)",
    ),
    "ml_dtypes.bfloat16": ("brain.pack(p, p, bf, 1000)", "H.pack(p, p, F.pack(bf)[2:], 1000)"),
    "a float for an 8-bit float": (
        "fp8.pack(p, p, 1.5, 1000)",
        "B.pack(p, p, CODES[1.5], 1000)",
    ),
    "ml_dtypes.float8_e4m3fn": ("fp8.pack(p, p, f8, 1000)", "B.pack(p, p, CODES[float(f8)], 1000)"),
    "a complex number": ("phase.pack(p, p, z, 1000)", "Z.pack(p, p, z.real, z.imag, 1000)"),
    "a CUtensorMap": (
        "tile.pack(p, p, tm, 1000)",
        "T.pack(p, p, ctypes.string_at(tm.getPtr(), 128), 1000)",
    ),
    "a vector as a tuple": ("lanes.pack(p, p, w, 1000)", "V.pack(p, p, *w, 1000)"),
    "a struct as a dict": (
        "blur.pack(p, p, d, 1000)",
        "P.pack(p, p, {}, 1000)".format(MEMBERS.format("d['", "']")),
    ),
    "a struct as a dataclass": (
        "blur.pack(p, p, c, 1000)",
        "P.pack(p, p, {}, 1000)".format(MEMBERS.format("c.", "")),
    ),
    "a struct from ctypes": ("blur.pack(p, p, s, 1000)", "W.pack(p, p, bytes(s), 1000)"),
    "a Local": ("local.pack(p, block, 2.0, 1000)", "L.pack(p, free + -free % 4, 2.0, 1000)"),
    "AMD, with a reused Launch": (
        "amd.pack(2.0, p, p, 1000, launch=launch)",
        f"A.pack(2.0, p, p, 1000, {GEOMETRY})",
    ),
}
POINTER_CASES = {
    "Python numbers": ("saxpy.pack_pointers(p, p, 2.0, 1000)", "pointers_by_hand(p, p, 2.0, 1000)"),
    "a Python class that imitates a tensor": (
        "saxpy.pack_pointers(x, x, 2.0, 1000)",
        "pointers_by_hand(x.data_ptr(), x.data_ptr(), 2.0, 1000)",
    ),
    "PyTorch's tensors": (
        "saxpy.pack_pointers(t, t, 2.0, 1000)",
        "pointers_by_hand(t.data_ptr(), t.data_ptr(), 2.0, 1000)",
    ),
}
FORMATS = {
    "S": "QQfi",
    "R": "QQ4s4s",
    "B": "QQB3xi",
    "I": "QQii",
    "E": "QQe2xi",
    "H": "QQ2s2xi",
    "Z": "QQffi",
    "V": "QQ4fi",
    "P": "QQQiif4xi",
    "W": "QQ24si",
    "L": "QIfi",
    "F": "f",
    "N": "16Qfi",
    "A": "f4xQQi4x3I6H16x3QH190x",
}


def compiled(*flags: str) -> abidsl.Module:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cu").write_text(CUDA)
        subprocess.run([NVCC, *flags, "-cubin", "-arch=sm_80", "k.cu"], cwd=folder, check=True)
        return abidsl.load(Path(folder, "k.cubin").read_bytes())


def from_other_libraries() -> dict[str, object]:
    found: dict[str, object] = {}
    if find_spec("torch"):
        import torch

        # A real tensor at its real cost, which only answers that it is not on the host.
        torch.Tensor.is_cpu = torch.Tensor.is_meta
        found["t"] = torch.zeros(1 << 20)
    if find_spec("hip"):
        from rocm.bindings.util import types

        found |= {"hp": types.Pointer(ADDRESS), "ha": types.DeviceArray(ADDRESS)}
    return found


def variables() -> dict[str, object]:
    scope: dict[str, object] = dict(compiled("-G"))
    exec(bind.write([scope["saxpy"]], BindOptions("")), bound := {})
    scope |= {name: struct.Struct(f"<{codes}") for name, codes in FORMATS.items()}
    scope["T"] = struct.Struct(f"<QQ{scope['tile'].explicit[2].offset - 16}x128si")
    params = Params(ADDRESS, 640, 480, 0.5)
    return (
        globals()
        | scope
        | from_other_libraries()
        | {
            "pack_saxpy": bound["pack_saxpy"],
            "untyped": compiled()["saxpy"],
            "local": replace(abidsl.load(AMD, "amdhsa-v5", cpu="gfx900")["k"], static_local_size=0),
            "amd": abidsl.load(EXAMPLE)["saxpy"],
            "launch": abidsl.Launch(1024, 64),
            "block": abidsl.Local(64),
            "free": 0,
            "g": (1024,),
            "l": (64,),
            "p": ADDRESS,
            "z": 1 + 2j,
            "w": (1.0, 2.0, 3.0, 4.0),
            "x": Tensor(),
            "y": DeviceArray(1000),
            "grid": DeviceArray(40, 25),
            "o": Holder(),
            "numba": next(iter(abidsl.load(NUMBA).values())),
            "e": Exporter(),
            "m": MemoryPointer(),
            "b": Buffer(),
            "h": driver.CUdeviceptr(ADDRESS),
            "tm": driver.CUtensorMap(),
            "v": ctypes.c_void_p(ADDRESS),
            "cf": ctypes.c_float(2),
            "ci": ctypes.c_int(1000),
            "q": ctypes.cast(ADDRESS, ctypes.POINTER(ctypes.c_float)),
            "u64": numpy.uint64(ADDRESS),
            "f32": numpy.float32(2),
            "i32": numpy.int32(1000),
            "bf": ml_dtypes.bfloat16(1.5),
            "f8": ml_dtypes.float8_e4m3fn(1.5),
            "raw": b"\0\0\0\x40",
            "MODES": {"Add": 0},
            "CODES": {1.5: 0x3C},
            "d": vars(params).copy(),
            "c": params,
            "s": HostParams(**vars(params)),
        }
    )


def report(title: str, peer: str, calls: tuple[str, str], scope: dict[str, object]) -> None:
    try:
        ours, theirs = (eval(call, scope) for call in calls)
    except NameError:
        print(f"{title}: not measured, since its library is not installed")
        return
    assert not isinstance(ours, bytes) or ours == theirs, title
    # The best of many short rounds, taken in turn, so that a busy machine slows both alike.
    timers = [timeit.Timer(call, globals=scope) for call in calls]
    rounds = [[timer.timeit(50) * 2e7 for timer in timers] for _ in range(2000)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"{title}: {ours / theirs:.2f} times {peer} ({ours:.0f} ns against {theirs:.0f} ns)")


def main() -> None:
    scope = variables()
    for name, calls in CASES.items():
        report(f"Python pack, {name}", "struct", calls, scope)
    for name, calls in POINTER_CASES.items():
        report(f"Python pack_pointers, {name}", "ctypes", calls, scope)


if __name__ == "__main__":
    main()
