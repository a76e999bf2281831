"""Packing four pointers and four ints, against a hand-filled C struct."""

import os
import subprocess
import tempfile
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
        names = ["C++ bind's struct", "C++ pack<constexpr layout>", "C++ pack(run-time layout)"]
        report("a hand-filled struct", names, cpp_seconds(kernel, folder))


if __name__ == "__main__":
    main()
