"""Binaries from the real compilers. Each is built once, and returned as bytes."""

import tempfile
from functools import cache
from pathlib import Path

from tests.tools import CASES, clang_opencl, run

AMDHSA = "amdgcn-amd-amdhsa"
NVPTX = "nvptx64-nvidia-cuda"


def case(prefix):
    (path,) = CASES.glob(f"{prefix}*")
    return path.read_text()


def slots(kernel):
    """As the cases' answers are written: `offset+size` for each explicit argument."""
    return " ".join(f"{argument.offset}+{argument.size}" for argument in kernel.explicit)


def _build(source, suffix, compile):
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, f"in{suffix}"), Path(folder, "out")
        path.write_bytes(source.encode() if isinstance(source, str) else source)
        compile(path, output)
        return output.read_bytes()


def _tool(source, suffix, *command):
    return _build(source, suffix, lambda path, output: run(*command, path, "-o", output))


@cache
def code_object(source, *flags, version=22):
    flags = ("-mcpu=gfx900", "-c", *flags)
    return _build(
        source, ".cl", lambda *paths: clang_opencl(*paths, AMDHSA, *flags, version=version)
    )


@cache
def llc_object(source, triple=AMDHSA, cpu="gfx900"):
    return _tool(source, ".ll", "llc-22", f"-mtriple={triple}", f"-mcpu={cpu}", "-filetype=obj")


@cache
def assembled(source):
    flags = f"-target {AMDHSA} -mcpu=gfx942 -mcode-object-version=5 -c"
    return _tool(source, ".s", "clang-22", *flags.split())


@cache
def hip_object(source):
    flags = "--offload-device-only --offload-arch=gfx942 --no-gpu-bundle-output -nogpuinc -nogpulib"
    return _tool(source, ".hip", "clang-22", "-O2", "-c", *flags.split())


@cache
def linked(*objects):
    with tempfile.TemporaryDirectory() as folder:
        for number, data in enumerate(objects):
            Path(folder, f"{number}.o").write_bytes(data)
        run("ld.lld-22", "-shared", *sorted(Path(folder).iterdir()), "-o", "out", cwd=folder)
        return Path(folder, "out").read_bytes()


@cache
def llc_ptx(source, triple=NVPTX):
    return _tool(source, ".ll", "llc-22", f"-mtriple={triple}", "-mcpu=sm_75", "-mattr=+ptx81")


@cache
def opencl_ptx(source):
    return _build(source, ".cl", lambda *paths: clang_opencl(*paths, NVPTX, "-march=sm_75", "-S"))


@cache
def cuda_ptx(source):
    flags = "--cuda-device-only --cuda-gpu-arch=sm_75 -nocudainc -nocudalib -O1 -S"
    return _tool(source, ".cu", "clang-22", *flags.split())


def ptx(body, target="sm_75", version="8.8"):
    return f".version {version}\n.target {target}\n.address_size 64\n{body}\n".encode()


@cache
def cubin(text, cpu="sm_80", *flags):
    return _tool(text, ".ptx", "ptxas", f"-arch={cpu}", *flags)


def ptxas_accepts(text):
    command = ["ptxas", "-arch=sm_90", "-", "-o", "/dev/null"]
    return run(*command, input=text.decode(), check=False).returncode == 0


@cache
def zebin(source, device="tgllp", *flags, format="zebin"):
    def compile(path, output):
        files = ["-file", path, "-output", output.name, "-output_no_suffix"]
        options = ["-device", device, "--format", format, "-options", "-cl-std=CL2.0"]
        run("ocloc", "compile", "-q", *files, *options, *flags, cwd=path.parent)

    return _build(source, ".cl", compile)
