"""Reading DWARF against pyelftools, and how comparing types grows. Times are the processor's.

Needs g++ and clang-22.
"""

import io
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from elftools.elf.elffile import ELFFile

from abidsl.formats.source_types.dwarf import Dwarf

HOST_PROGRAM = """
#include <iostream>
#include <regex>
int main() { std::cout << std::regex_match("a", std::regex("a+")); }
"""
HIP_RUNTIME = """
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, struct Stream *);
"""
HIP = "clang-22 -x hip --offload-arch=gfx900 -nogpuinc -nogpulib -g -O1 -c"


def reading(folder: Path) -> None:
    program = folder / "program"
    subprocess.run(
        ["g++", "-g", "-xc++", "-", "-o", program], input=HOST_PROGRAM.encode(), check=True
    )
    data, start = program.read_bytes(), time.process_time()
    Dwarf(data)
    middle = time.process_time()
    for unit in ELFFile(io.BytesIO(data)).get_dwarf_info().iter_CUs():
        list(unit.iter_DIEs())
    ratio = (time.process_time() - middle) / (middle - start)
    print(f"finding a program's functions in its DWARF: {ratio:.1f} times as fast as pyelftools")


def tangle(folder: Path, count: int, changed: int | None = None) -> Path:
    """Each kernel takes a struct of its own, whose pointers lead to all the others."""
    lines = [HIP_RUNTIME, *(f"struct S{n};" for n in range(count))]
    for n in range(count):
        pointers = f"S{(n + 1) % count} *next; S{(7 * n + 3) % count} *other;"
        lines.append(f"struct S{n} {{ {'float' if n == changed else 'int'} a; {pointers} }};")
        lines.append(f'extern "C" __attribute__((global)) void k{n}(S{n} s, S{n} *p) {{}}')
    source, built = folder / "tangle.hip", folder / f"tangle-{count}-{changed}.o"
    source.write_text("\n".join(lines))
    flags = [*HIP.split(), "-fno-eliminate-unused-debug-types"]
    subprocess.run([*flags, source, "-o", built], check=True)
    return built


def seconds(status: int, *words: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, "-m", "abidsl", *map(str, words)], capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == status, done.stderr
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def growth(folder: Path) -> None:
    diff, verify = [], []
    for count in (200, 2000):
        old, new = tangle(folder, count), tangle(folder, count, count // 2)
        diff.append(seconds(1, "diff", old, new))
        verify.append(seconds(0, "verify", old))
    for name, (small, large) in (("diff", diff), ("verify", verify)):
        times = f"{large / small:.1f} times as long ({small:.2f} s, {large:.2f} s)"
        print(f"{name}, 200 to 2,000 kernels and structs: {times}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        reading(Path(name))
        growth(Path(name))


if __name__ == "__main__":
    main()
