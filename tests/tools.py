"""The real compilers that give the tests their answers, and abidsl's own command."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests" / "cases"
WARNINGS = ["-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]

WHEEL_TOOLS = Path(sysconfig.get_path("purelib")) / "nvidia" / "cu13" / "bin"
_RUNS = {"cargo": "rustc", "cmake": "make", "meson": "ninja"}


def missing(what):
    """Skip on a user's machine. CI installs everything, so there it is a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def require(name):
    """The path of a program."""
    if name in _RUNS:
        require(_RUNS[name])
    return shutil.which(name, path=WHEEL_TOOLS) or shutil.which(name) or missing(name)


def run(program, *arguments, check=True, **options):
    """Run a program, by name or path, and return the finished process with its output as text."""
    command = [require(str(program)), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert not check or done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done


def abidsl(*arguments, check=True, **options):
    return run(sys.executable, "-m", "abidsl", *arguments, check=check, **options)


def clang_opencl(source, output, triple, *flags, version=22):
    """Compile OpenCL C. Flags such as `-S -emit-llvm` or `-c` choose the output."""
    nogpulib = [] if triple.startswith("spir") else ["-nogpulib"]
    fixed = ["-target", triple, "-cl-std=CL2.0", "-O2", *nogpulib]
    run(f"clang-{version}", *fixed, *flags, source, "-o", output)
    return output
