"""Opening a library, beside cuobjdump; how the time grows; and a large library under a memory cap.

It downloads the nvidia-cusparse wheel, unless it is given the path of a libcusparse.so.12.
Times are processor times, the best of several runs in turn with their peer.
"""

import json
import os
import resource
import struct
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import zstandard
from speed import ABIDSL, AMD, KERNEL, Command

CUOBJDUMP = Path(sysconfig.get_path("purelib"), "nvidia", "cu13", "bin", "cuobjdump")
CAP = 400_000_000
PROCESSORS = ("gfx803", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx900")


def seconds(command: Command, folder: Path, cap: int = resource.RLIM_INFINITY) -> float:
    process = subprocess.Popen(
        [*map(str, command)],
        stdout=subprocess.DEVNULL,
        cwd=folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)),
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime


def best(*commands: Command, rounds: int = 5) -> list[float]:
    def timed(command: Command) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return seconds(command, Path(folder))

    times = [[timed(command) for command in commands] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def download(wheel: str, folder: Path) -> Path:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*pip, folder, wheel], check=True)
    return max(folder.rglob("*.so*"), key=lambda path: path.stat().st_size)


def against_cuobjdump(library: Path) -> None:
    layout = [*ABIDSL, "layout", library, "--cpu", "sm_90", "--json"]
    kernels = json.loads(subprocess.run(layout, capture_output=True, check=True).stdout)["kernels"]
    one = [*layout, "--kernel", kernels[len(kernels) // 2]["name"]]
    *ours, peer = best(layout, one, [CUOBJDUMP, "-xelf", "all", "-arch", "sm_90", library])
    for work, time in zip((f"all {len(kernels)} kernels", "one kernel"), ours, strict=True):
        times = f"{time:.2f} s against {peer:.2f} s"
        print(f"{library.name}, {work}: {time / peer:.1f} times the extraction ({times})")


def code_object(folder: Path) -> bytes:
    """Twenty kernels and a table, 1 MB in all. `xxxxx` in their names makes copies distinct."""
    kernels = "".join(KERNEL.format(n=n + 1) for n in range(20)).replace("trace", "trace_xxxxx_")
    (folder / "k.cl").write_text(f"{kernels} constant char table[950000] = {{1}};")
    flags = [*AMD, "-cl-std=CL2.0", "-O2", "-c"]
    subprocess.run(["clang-22", *flags, "k.cl", "-o", "k.o"], cwd=folder, check=True)
    return (folder / "k.o").read_bytes()


def bundles(path: Path, code: bytes, count: int, compressed: bool = False) -> Command:
    """As a linker joins them, each with a module for eight processors. Only the last is read."""
    ids = [f"hipv4-amdgcn-amd-amdhsa--{cpu}".encode() for cpu in PROCESSORS]
    table = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(ids))
    for number, id in enumerate(ids):
        table += struct.pack("<QQQ", 4096 + number * len(code), len(code), len(id)) + id
    with path.open("wb") as file:
        for number in range(count):
            data = table.ljust(4096, b"\0") + code.replace(b"xxxxx", b"%05d" % number) * len(ids)
            if compressed:
                # The noise keeps the file within the limit on how much it may grow.
                packed = zstandard.compress(data + os.urandom(100_000))
                sizes = 32 + len(packed), len(data) + 100_000
                data = struct.pack("<4sHHQQ8x", b"CCOB", 3, 1, *sizes) + packed
            file.write(data)
    return [*ABIDSL, "layout", path, "--cpu", PROCESSORS[-1], "--json"]


def large(folder: Path) -> None:
    code = code_object(folder)
    count = 1_300_000_000 // (len(code) * len(PROCESSORS)) + 1
    for form, compressed in (("plain", False), ("compressed", True)):
        small = bundles(folder / "small", code, count // 10, compressed)
        whole = bundles(folder / "large", code, count, compressed)
        before, after = best(small, whole, rounds=2)
        one = seconds([*whole, "--kernel", f"trace_{count - 1:05}_7"], folder, CAP)
        print(
            f"1.3 GB of bundles, {form}: {after / before:.1f} times as long as a tenth"
            f" ({after:.2f} s); one kernel in {one:.2f} s under a cap of {CAP // 10**6} MB"
        )


def main(library: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        against_cuobjdump(
            Path(library).resolve() if library else download("nvidia-cusparse", folder)
        )
        large(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
