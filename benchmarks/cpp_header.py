"""What including one plain header adds to a compile, and how often `layout` allocates."""

import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parent / "build" / "generated" / "cpp"
FLAGS = ["-std=c++17", f"-I{INCLUDE}"]
COMPILERS = ("g++", "clang++-22")
ROUNDS = 9


def generate() -> None:
    command = [sys.executable, "-m", "abidsl", "generate", "-o", str(INCLUDE.parent)]
    subprocess.run(command, cwd=HERE.parent, check=True, stdout=subprocess.DEVNULL)


def compile_seconds(compiler: str, source: str) -> float:
    """CPU time, which a busy machine disturbs least."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [compiler, *FLAGS, "-O2", "-c", "-xc++", "-", "-o", "/dev/null"]
    subprocess.run(command, input=source, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def allocations(compiler: str) -> tuple[int, int]:
    """Those of `layout`, and those of a vector in the same program."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "allocations"
        subprocess.run([compiler, *FLAGS, HERE / "cpp_allocations.cpp", "-o", program], check=True)
        ours, control = map(int, subprocess.check_output([program]).split())
    return ours, control


def main() -> None:
    generate()
    largest = max((INCLUDE / "gpuabi").glob("*.hpp"), key=lambda header: header.stat().st_size)
    sources = ["", f"#include <gpuabi/{largest.name}>\n", "#include <string>\n#include <vector>\n"]
    for compiler in filter(shutil.which, COMPILERS):
        rounds = [[compile_seconds(compiler, source) for source in sources] for _ in range(ROUNDS)]
        empty, ours, peer = (min(times) for times in zip(*rounds, strict=True))
        print(
            f"{compiler}: including {largest.name} adds {ours - empty:.2f} s,"
            f" {(ours - empty) / (peer - empty):.1f} times <string> and <vector>"
        )
        print(f"{compiler}: layout of 8 arguments allocates {allocations(compiler)[0]} times")


if __name__ == "__main__":
    main()
