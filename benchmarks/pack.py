"""Packing four pointers and four ints, against a hand-filled struct in C++ and in Rust."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import cpp_header

import abidsl
from abidsl.emit.backend import BindOptions
from abidsl.emit.c import bind as c_bind
from abidsl.emit.rust import bind as rust_bind

HERE = Path(__file__).resolve().parent
IR = """target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %a, ptr %b, ptr %c, ptr %d, i32 %e, i32 %f, i32 %g, i32 %h) {
  ret void
}
"""


def cpp_seconds(kernel: abidsl.Kernel, folder: Path) -> list[float]:
    (folder / "bound.h").write_text(c_bind.write([kernel], BindOptions("", "all")))
    cpp_header.generate()
    includes = [f"-I{folder}", f"-I{cpp_header.INCLUDE}"]
    compiler, program = os.environ.get("CXX", "c++"), folder / "pack"
    flags = ["-std=c++17", "-O2", *includes]
    subprocess.run([compiler, *flags, HERE / "pack.cpp", "-o", program], check=True)
    return printed_seconds(program)


def rust_seconds(kernel: abidsl.Kernel, folder: Path) -> list[float]:
    (folder / "bound.rs").write_text(rust_bind.write([kernel], BindOptions("")))
    source = shutil.copy(HERE / "pack.rs", folder)
    # Each function gets the same alignment, so that only its body differs.
    flags = ["--edition=2021", "-O", "-Cllvm-args=-align-all-functions=6"]
    subprocess.run(["rustc", *flags, source, "-o", folder / "pack"], check=True)
    return printed_seconds(folder / "pack")


def printed_seconds(program: Path) -> list[float]:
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
        names.append("C bind's table, from void **")
        report("a hand-filled struct", names, cpp_seconds(kernel, folder))
        report("a hand-filled struct", ["Rust bind's to_bytes"], rust_seconds(kernel, folder))


if __name__ == "__main__":
    main()
