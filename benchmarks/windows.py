"""Each job that needs no outside compiler, run by Windows' Python under wine and by this one.

    python benchmarks/windows.py [FOLDER]

The two must print the same and write the same files. It needs Debian's wine64, micromamba,
and what the tests need. FOLDER keeps the downloads for the next run.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import unified_diff
from itertools import islice
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.containers.builds import hip, windows_library  # noqa: E402

RELEASE = ROOT / "tests" / "release"
WINE = Path("/usr/lib/wine")
OLD_RPDS = "rpds-py==0.18.*"
"""Later ones call a function that wine 8 lacks."""

JOBS = """
layout inputs/saxpy.ll --svg saxpy.svg
layout inputs/saxpy.ll --svg saxpy.svg
layout inputs/amdhsa.bc --json
layout inputs/quote.cubin --json
layout inputs/quote.ptx --cpu sm_80
layout inputs/tgllp.zebin
layout inputs/light.spv
layout inputs/pump.ll --target specs/own/traced.yaml
layout - --json < inputs/amdhsa.o
layout invalid.ll
layout deep.ll
layout Größe.ll
modules large.dll
layout large.dll --cpu gfx900 --kernel fill<float>
extract large.dll --cpu gfx900 --kernel wide -o wide.hsaco
extract large.dll --cpu gfx900 --kernel wide -o -
constants inputs/pump.ll --target amdhsa-v5 --all
pipes inputs/pump.ll --target amdhsa-v5 -o fast.ll
decode inputs/quote.hex --hex --layout inputs/quote.cubin
bind inputs/quote-debug.ll --cpu sm_80 -o quote.h
bind inputs/quote-debug.ll --cpu sm_80 -o quote.rs
bind inputs/quote-debug.ll --cpu sm_80 -o quote.py
verify inputs/saxpy.ll --target amdhsa-v5 --cpu gfx942
verify inputs/quote.ll inputs/quote.cubin --cpu sm_80
conform amdhsa-v5 --kernels 2 --seed 1 --cpu gfx900
diff inputs/pump.ll inputs/pump.ll --old-target amdhsa-v5 --new-target specs/own/traced.yaml
diff clover-r600 specs/own/clover-1d.yaml
diff specs/own specs/own
init mine --extends amdhsa-v5
init near --extends specs/own/orrery.yaml
init far --extends ELSEWHERE/specs/own/orrery.yaml -o ../far
validate specs/own mine.yaml near.yaml ../far
show specs/own/orrery.yaml
targets
schema --layout
generate specs/own/orrery.yaml -o out
generate specs/own/orrery.yaml -o out --check
generate specs/own/orrery.yaml -o out --only c
generate ELSEWHERE/specs/own/orrery.yaml -o ../far/out --only c --depfile ../far/out.d
generate --target amdhsa-v5 --section implicit_arguments --only cpp -o snippet
"""
"""ELSEWHERE is a folder that Windows sees on another drive."""
PACKING = """
import abidsl, ctypes
kernel = abidsl.load("inputs/saxpy.ll")["saxpy"]
launch = abidsl.Launch(global_size=256, local_size=64)
print(kernel.pack(2.0, 0x1000, ctypes.c_void_p(0x2000), 7, launch=launch).hex())
abidsl.stop_llvm()
print(abidsl.load("inputs/quote.ll", cpu="sm_80")["quote"].size)
"""


def install(folder: Path) -> None:
    if not (folder / "python" / "python.exe").exists():
        create = ["micromamba", "create", "-qy", "--platform", "win-64", "-c", "conda-forge"]
        subprocess.run([*create, "-p", folder / "python", "python=3.11"], check=True)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    with tempfile.TemporaryDirectory() as wheels:
        subprocess.run([*pip, "wheel", "--no-deps", "-w", wheels, ROOT], check=True)
        flags = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:"]
        flags += ["--upgrade", "--target", str(folder / "python" / "Lib" / "site-packages")]
        subprocess.run([*pip, "install", *flags, *Path(wheels).iterdir(), OLD_RPDS], check=True)


def prepare(folder: Path) -> None:
    for name in ("inputs", "specs"):
        shutil.copytree(RELEASE / name, folder / name)
    (folder / "invalid.ll").write_text("define void @f() {\n  %a = add i8 %a, 1\n  ret void\n}\n")
    (folder / "deep.ll").write_text("@g = external global " + "[1 x " * 200_000)
    kernel = (folder / "inputs" / "saxpy.ll").read_text().replace("@saxpy", '@"größe_λ"')
    (folder / "Größe.ll").write_text(kernel, newline="\r\n")
    library = windows_library(hip("--offload-arch=gfx900 --target=x86_64-pc-windows-msvc"))
    (folder / "large.dll").write_bytes(library + bytes(17 << 20))


def outcome(command: list[str], folder: Path, environment: dict[str, str]) -> list[object]:
    drive = "Z:" if "drive_c" in folder.parts else ""
    command = [word.replace("ELSEWHERE", f"{drive}{RELEASE}") for word in command]
    given = b""
    if "<" in command:
        command, given = command[:-2], (folder / command[-1]).read_bytes()
    done = subprocess.run(command, input=given, capture_output=True, cwd=folder, env=environment)
    is_binary = command[-1] == "-"
    return [done.returncode, done.stdout if is_binary else plain(done.stdout), plain(done.stderr)]


def plain(text: bytes) -> bytes:
    """Without Windows' line endings and paths."""
    return text.replace(b"\r\n", b"\n").replace(b"\\", b"/")


def files(folder: Path) -> dict[Path, bytes]:
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in found}


@contextmanager
def wine(prefix: Path) -> Iterator[dict[str, str]]:
    """The environment of a server that stays up, since starting one takes longer than a job."""
    environment = os.environ | {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all"}
    quiet = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    prefix.mkdir(exist_ok=True)
    subprocess.run([WINE / "wineserver64", "--persistent"], check=True, **quiet)
    try:
        subprocess.run([WINE / "wine64", "wineboot"], check=True, **quiet)
        yield environment
    finally:
        subprocess.run([WINE / "wineserver64", "--kill"], **quiet)


def compare(cache: Path, work: Path, environment: dict[str, str]) -> int:
    windows = cache / "wine" / "drive_c" / "abidsl"
    shutil.rmtree(windows, ignore_errors=True)
    pythons = {
        work / "linux" / "my work": [sys.executable],
        windows / "my work": [str(WINE / "wine64"), str(cache / "python" / "python.exe")],
    }
    prepare(work / "start")
    for folder in pythons:
        shutil.copytree(work / "start", folder)
    jobs = [["-m", "abidsl", *shlex.split(line)] for line in JOBS.strip().splitlines()]
    faults = 0
    for job in [*jobs, ["-c", PACKING]]:
        ours, theirs = (outcome([*run, *job], at, environment) for at, run in pythons.items())
        is_same = ours == theirs and b"Traceback" not in ours[-1]
        print("same" if is_same else "DIFFERENT", f"(status {ours[0]}):", *job[2:], flush=True)
        if not is_same:
            faults += 1
            lines = (str(each).split("\\n") for each in (ours, theirs))
            print(*islice(unified_diff(*lines, "Linux", "Windows", n=0, lineterm=""), 40), sep="\n")
    ours, theirs = map(files, pythons)
    for path in sorted(ours.keys() | theirs.keys()):
        if ours.get(path) != theirs.get(path):
            faults += 1
            print("DIFFERENT file:", path)
    print(f"{len(jobs) + 1} jobs and {len(ours)} files: {faults} differ")
    return faults


def main(kept: str | None = None) -> bool:
    with tempfile.TemporaryDirectory() as work:
        cache = Path(kept or work).resolve()
        install(cache)
        with wine(cache / "wine") as environment:
            return compare(cache, Path(work), environment) > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
