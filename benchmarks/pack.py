"""Packing four pointers and four ints, against a bare struct.Struct and a hand-filled C struct."""

import ctypes
import os
import struct
import subprocess
import tempfile
import timeit
from pathlib import Path

import abidsl
from abidsl.backends.backend import BindOptions
from abidsl.backends.c import bind

HERE = Path(__file__).resolve().parent
IR = """target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %a, ptr %b, ptr %c, ptr %d, i32 %e, i32 %f, i32 %g, i32 %h) {
  ret void
}
"""


class Mirror(ctypes.Structure):
    _fields_ = (*((n, ctypes.c_void_p) for n in "abcd"), *((n, ctypes.c_int) for n in "efgh"))


def python_seconds(kernel: abidsl.Kernel) -> list[float]:
    """The best of many short rounds, taken in turn, so that a busy machine slows all alike."""
    scope = {
        "bare": struct.Struct("<4Q4i"),
        "kernel": kernel,
        "Mirror": Mirror,
        "p": 0x7F00_1234_5000,
    }
    values = "p, p, p, p, 1, -2, 3, 1000"
    calls = [f"bare.pack({values})", f"kernel.pack({values})", f"bytes(Mirror({values}))"]
    assert len({eval(call, scope) for call in calls}) == 1
    timers = [timeit.Timer(call, globals=scope) for call in calls]
    rounds = [[timer.timeit(2000) / 2000 for timer in timers] for _ in range(200)]
    return [min(times) for times in zip(*rounds, strict=True)]


def cpp_seconds(kernel: abidsl.Kernel, folder: Path) -> list[float]:
    (folder / "bound.h").write_text(bind.write([kernel], BindOptions("")))
    includes = [f"-I{folder}", f"-I{HERE.parent / 'generated' / 'cpp'}"]
    compiler, program = os.environ.get("CXX", "c++"), folder / "pack"
    flags = ["-std=c++17", "-O2", *includes]
    subprocess.run([compiler, *flags, HERE / "pack.cpp", "-o", program], check=True)
    return [float(line) for line in subprocess.check_output([program], text=True).split()]


def report(peer: str, names: list[str], seconds: list[float]) -> None:
    for name, taken in zip(names, seconds[1:], strict=True):
        times = f"{taken * 1e9:.1f} ns against {seconds[0] * 1e9:.1f} ns"
        print(f"{name}: {taken / seconds[0]:.2f} times {peer} ({times})")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "k.ll").write_text(IR)
        kernel = abidsl.load(folder / "k.ll", cpu="sm_80")["k"]
        report(
            "struct.Struct.pack", ["Python kernel.pack", "Python ctypes"], python_seconds(kernel)
        )
        names = ["C++ bind's struct", "C++ pack<constexpr layout>", "C++ pack(run-time layout)"]
        report("a hand-filled struct", names, cpp_seconds(kernel, folder))


if __name__ == "__main__":
    main()
