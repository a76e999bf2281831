"""Packing in Python, beside the hand-written `struct` call that gives the same bytes."""

import ctypes
import struct
import subprocess
import sysconfig
import tempfile
import timeit
from dataclasses import dataclass
from pathlib import Path

import numpy

import abidsl
from abidsl.emit.backend import BindOptions
from abidsl.emit.python import bind

NVCC = Path(sysconfig.get_path("purelib")) / "nvidia/cu13/bin/nvcc"
CUDA = """
struct Params { const float *source; int width, height; float alpha; };
extern "C" __global__ void saxpy(float *x, float *y, float a, int n) { y[n] += a * x[n]; }
extern "C" __global__ void blur(Params p, float *out) { *out = p.source[p.width] * p.alpha; }
"""
PLAIN = b"""target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %a, ptr %b, ptr %c, ptr %d, i32 %e, i32 %f, i32 %g, i32 %h) {
  ret void
}
"""
EXAMPLE = Path(__file__).resolve().parent.parent / "examples/saxpy.ll"
ADDRESS = 0x7F00_1234_5000
SAXPY = struct.Struct("<QQfi")


def forward(x: int, y: int, a: float, n: int) -> bytes:
    return SAXPY.pack(x, y, a, n)


class Tensor:
    """What packing reads of PyTorch's."""

    is_cpu, dtype = False, "torch.float32"

    def __init__(self) -> None:
        self.address = ADDRESS

    def data_ptr(self) -> int:
        return self.address


class DeviceArray:
    """Like CuPy's and Numba's, it builds the interface each time."""

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        return {"shape": (1000,), "typestr": "<f4", "data": (ADDRESS, False), "version": 3}


@dataclass
class Params:
    source: int
    width: int
    height: int
    alpha: float


class Mirror(ctypes.Structure):
    _fields_ = (*((n, ctypes.c_void_p) for n in "abcd"), *((n, ctypes.c_int) for n in "efgh"))


NUMBERS = "p, p, p, p, 1, -2, 3, 1000"
TENSORS = "S.pack(x.data_ptr(), x.data_ptr(), a, 1000)"
ARRAYS = "S.pack({0}, {0}, a, 1000)".format("y.__cuda_array_interface__['data'][0]")
GEOMETRY = "g[0] // l[0], 1, 1, l[0], 1, 1, g[0] % l[0], 0, 0, 0, 0, 0, len(g)"
CASES = {
    "plain numbers": (f"plain.pack({NUMBERS})", f"N.pack({NUMBERS})"),
    "a ctypes struct, for comparison": (f"bytes(Mirror({NUMBERS}))", f"N.pack({NUMBERS})"),
    "data_ptr() and numpy.float32, on a cubin": ("cubin.pack(x, x, a, 1000)", TENSORS),
    "data_ptr() and numpy.float32, through bind": ("pack_saxpy(x, x, a, 1000)", TENSORS),
    "__cuda_array_interface__, on a cubin": ("cubin.pack(y, y, a, 1000)", ARRAYS),
    "__cuda_array_interface__, through bind": ("pack_saxpy(y, y, a, 1000)", ARRAYS),
    "a function that only passes keywords on, for comparison": (
        "forward(x=p, y=p, a=2.0, n=1000)",
        "S.pack(p, p, 2.0, 1000)",
    ),
    "typed, with keywords": ("typed.pack(x=p, y=p, a=2.0, n=1000)", "S.pack(p, p, 2.0, 1000)"),
    "typed, with keywords and tensors": ("typed.pack(x=x, y=x, a=a, n=1000)", TENSORS),
    "typed, with a struct as a dict": (
        "blur.pack(d, p)",
        "B.pack(d['source'], d['width'], d['height'], d['alpha'], p)",
    ),
    "typed, with a struct as a dataclass": (
        "blur.pack(c, p)",
        "B.pack(c.source, c.width, c.height, c.alpha, p)",
    ),
    "AMD, with a reused Launch": (
        "amd.pack(2.0, p, p, 1000, launch=launch)",
        f"A.pack(2.0, p, p, 1000, {GEOMETRY})",
    ),
}


def variables() -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cu").write_text(CUDA)
        subprocess.run([NVCC, "-G", "-cubin", "-arch=sm_80", "k.cu"], cwd=folder, check=True)
        module = abidsl.load(Path(folder, "k.cubin").read_bytes())
    scope: dict[str, object] = {}
    exec(bind.write([module["saxpy"]], BindOptions("")), scope)
    params = Params(ADDRESS, 640, 480, 0.5)
    return scope | {
        "plain": abidsl.load(PLAIN, cpu="sm_80")["k"],
        "cubin": module["saxpy"],
        "typed": module["saxpy"].typed(),
        "blur": module["blur"].typed(),
        "amd": abidsl.load(EXAMPLE)["saxpy"],
        "launch": abidsl.Launch(1024, 64),
        "g": (1024,),
        "l": (64,),
        "Mirror": Mirror,
        "N": struct.Struct("<4Q4i"),
        "S": SAXPY,
        "B": struct.Struct("<Qiif4xQ"),
        "A": struct.Struct("<f4xQQi4x3I6H16x3QH190x"),
        "p": ADDRESS,
        "x": Tensor(),
        "y": DeviceArray(),
        "a": numpy.float32(2),
        "d": vars(params).copy(),
        "c": params,
        "forward": forward,
    }


def main() -> None:
    scope = variables()
    for name, calls in CASES.items():
        assert len({eval(call, scope) for call in calls}) == 1, name
        # The best of many short rounds, taken in turn, so that a busy machine slows both alike.
        timers = [timeit.Timer(call, globals=scope) for call in calls]
        rounds = [[timer.timeit(1000) * 1e6 for timer in timers] for _ in range(200)]
        ours, by_hand = map(min, zip(*rounds, strict=True))
        times = f"{ours:.0f} ns against {by_hand:.0f} ns"
        print(f"Python pack, {name}: {ours / by_hand:.2f} times struct ({times})")


if __name__ == "__main__":
    main()
