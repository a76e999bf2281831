"""Whole commands against their peers, and how time and memory grow with the input.

Needs clang-22, LLVM 22 and GEGL. Each figure is the best of several runs, in turn with its peer.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import real_kernels

import abidsl

ROOT = Path(__file__).resolve().parent.parent
ABIDSL = [sys.executable, "-m", "abidsl"]
AMD = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib"]

Command = Sequence[object]

KERNEL = """
typedef struct {{ float4 origin; int steps; short tag; }} Ray{n};
kernel void trace{n}(global const float4 *in, global float *out, local float *tile,
                     Ray{n} ray, int n) {{
  uint item = __builtin_amdgcn_workitem_id_x();
  uint i = __builtin_amdgcn_workgroup_id_x() * 64 + item;
  float4 at = ray.origin;
  for (int step = 0; step < ray.steps; ++step) {{
    float4 v = in[(i + step * {n}) % n];
    at = v.x > at.y ? at * v + {n}.5f : at / (v + ray.tag);
    tile[item] += at.x * at.w - at.z;
  }}
  out[i] = tile[item ^ {n}] + at.y;
}}
"""


def measure(command: Command) -> tuple[float, int]:
    """Seconds, and the peak bytes of its largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, process.stderr and process.stderr.read()
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def best(*commands: Command, rounds: int = 9, before: Callable[[], object] = int) -> list[float]:
    def timed(command: Command) -> float:
        before()
        return measure(command)[0]

    times = [[timed(command) for command in commands] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def against_llc(title: str, module: Path) -> None:
    layout, llc = [*ABIDSL, "layout", module], ["llc-22", "-O1", module, "-o", os.devnull]
    table, json, peer = best(layout, [*layout, "--json"], llc)
    size = module.stat().st_size / 1e6
    for form, seconds in (("layout", table), ("layout --json", json)):
        times = f"{seconds:.3f} s against {peer:.2f} s"
        print(f"{form}, {title}, {size:.2f} MB: {peer / seconds:.1f} times llc's speed ({times})")


def many_kernels_module(folder: Path, count: int = 142) -> Path:
    source, module = folder / "many.cl", folder / "many.ll"
    source.write_text("".join(KERNEL.format(n=n + 1) for n in range(count)))
    flags = [*AMD, "-cl-std=CL2.0", "-O2", "-S", "-emit-llvm"]
    subprocess.run(["clang-22", *flags, source, "-o", module], check=True)
    return module


def gegl_module(folder: Path) -> Path | None:
    """Real code: GEGL's OpenCL programs, linked until the text passes 1 MB."""
    flags = [*AMD, "-xcl", "-cl-std=CL1.2", "-O2", "-w", "-c", "-emit-llvm"]
    flags.append("-fno-discard-value-names")
    module, part = folder / "gegl.ll", folder / "part.bc"
    module.write_text("")
    for program in real_kernels.programs():
        subprocess.run(["clang-22", *flags, "-", "-o", part], input=program, check=True)
        subprocess.run(["llvm-link-22", "-S", module, "--override", part, "-o", module], check=True)
        if module.stat().st_size > 1e6:
            break
    return module if module.stat().st_size else None


def generate(folder: Path) -> None:
    output = folder / "generated"
    ours, peer = best(
        [*ABIDSL, "generate", ROOT / "specs", "-o", output],
        [sys.executable, "-c", "import yaml, jsonschema, jinja2"],
        before=lambda: shutil.rmtree(output, ignore_errors=True),
    )
    times = f"{ours:.2f} s against {peer:.2f} s"
    print(f"generate, all targets: {ours / peer:.1f} times importing its libraries ({times})")


def kernels(folder: Path, count: int) -> Command:
    parameters = "ptr addrspace(1) %a, ptr addrspace(3) %b, {{ i8, [{} x i32] }} %c, float %d"
    lines = (
        f"define amdgpu_kernel void @k{n}({parameters.format(n % 50)}) {{ ret void }}\n"
        for n in range(count)
    )
    (folder / f"k{count}.ll").write_text("".join(lines))
    return [
        *ABIDSL,
        "layout",
        folder / f"k{count}.ll",
        "--target=amdhsa-v5",
        "--cpu=gfx900",
        "--json",
    ]


def constants(folder: Path, count: int) -> Command:
    lines = (
        f"@c{n} = constant {{ i32, ptr }} {{ i32 {n}, ptr @c{n // 2} }}\n" for n in range(count)
    )
    (folder / f"c{count}.ll").write_text("".join(lines))
    return [*ABIDSL, "constants", folder / f"c{count}.ll", "--target=spir64", "--json"]


def specs(folder: Path, count: int) -> Command:
    (folder := folder / f"s{count}").mkdir()
    for n in range(count):
        (folder / f"t{n}.yaml").write_text(f"abidsl: 1\nname: t{n}\nextends: amdhsa-v5\n")
    return [*ABIDSL, "generate", folder, "-o", folder.with_suffix(".out")]


def debug_information(folder: Path, count: int) -> Command:
    """Each kernel has a struct of its own, in DWARF."""
    source, code = folder / f"d{count}.cl", folder / f"d{count}.o"
    source.write_text(
        "".join(
            f"typedef struct {{ int a[{n % 9 + 1}]; float b; }} S{n};\n"
            f"kernel void k{n}(global float *out, S{n} in, uint2 at) {{ *out = in.b; }}\n"
            for n in range(count)
        )
    )
    subprocess.run(["clang-22", *AMD, "-g", "-O1", "-c", source, "-o", code], check=True)
    return [*ABIDSL, "layout", code, "--typed", "--json"]


def growth(folder: Path) -> None:
    inputs = (kernels, 1000), (constants, 5000), (specs, 20), (debug_information, 200)
    for make, count in inputs:
        large = make(folder, 10 * count)
        small_time, large_time = best(make(folder, count), large, rounds=2)
        print(
            f"{make.__name__}, {count} to {10 * count}: {large_time / small_time:.1f} times as long"
            f" ({small_time:.2f} s, {large_time:.2f} s); peak {measure(large)[1] / 1e6:.0f} MB"
        )


def many_loads(folder: Path) -> None:
    def resident() -> str:
        children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
        pages = (
            int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in ("self", *children)
        )
        return f"{sum(pages) * resource.getpagesize() / 1e6:.0f} MB"

    readings = []
    for n in range(1, 5001):
        (folder / "one.ll").write_text(
            f"define amdgpu_kernel void @k{n}([{n} x i8] %a) {{ ret void }}\n"
            f'!note = !{{!0}}\n!0 = !{{!"{str(n) * 2000}"}}'
        )
        abidsl.load(folder / "one.ll", target="amdhsa-v5")
        if n in (100, 2500, 5000):
            readings.append(f"{resident()} after {n}")
    print(f"modules loaded in one process, with LLVM's: {', '.join(readings)}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if gegl := gegl_module(folder):
            against_llc("GEGL's kernels", gegl)
        against_llc("142 kernels", many_kernels_module(folder))
        generate(folder)
        growth(folder)
        many_loads(folder)


if __name__ == "__main__":
    main()
