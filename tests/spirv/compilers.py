"""Compilers that write Vulkan's SPIR-V."""

import ctypes
import importlib.util
import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

from tests.tools import ROOT, missing, require, run

MAIN = "layout(local_size_x = 1) in; void main() {}"


@cache
def glslang(source, *flags, version="1.2", stage="comp"):
    """GLSL, which gets its first line here unless it has one. With `-D`, HLSL."""
    if "-D" not in flags and not source.startswith("#version"):
        source = f"#version 460\n{source}"
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "shader.spv")
        options = ["--stdin", "-S", stage, "--target-env", f"vulkan{version}", *flags]
        run("glslangValidator", *options, "-o", output, input=source)
        return output.read_bytes()


def hlsl(source, *flags):
    return glslang(source, "-D", "-e", "main", "--auto-map-bindings", *flags)


@cache
def _slang():
    """slangpy holds Slang's library, but not its command."""
    package = importlib.util.find_spec("slangpy") or missing("slangpy")
    library = ctypes.CDLL(str(next(Path(package.origin).parent.glob("libslang-compiler.so*"))))
    for name in ("spCreateSession", "spCreateCompileRequest", "spGetCompileRequestCode"):
        getattr(library, name).restype = ctypes.c_void_p
    library.spGetDiagnosticOutput.restype = ctypes.c_char_p
    return library, ctypes.c_void_p(library.spCreateSession(None))


@cache
def slang(source, *flags):
    library, session = _slang()
    request, size = ctypes.c_void_p(library.spCreateCompileRequest(session)), ctypes.c_size_t()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shader.slang")
        path.write_text(source)
        options = [path, "-target", "spirv", "-fvk-use-entrypoint-name", *flags]
        words = [str(word).encode() for word in (*options, "-o", path.with_suffix(".spv"))]
        array = (ctypes.c_char_p * len(words))(*words)
        failed = library.spProcessCommandLineArguments(request, array, len(words))
        assert not (failed or library.spCompile(request)), library.spGetDiagnosticOutput(request)
    code = library.spGetCompileRequestCode(request, ctypes.byref(size))
    data = ctypes.string_at(code, size.value)
    library.spDestroyCompileRequest(request)
    return data


def slangc():
    """Slang's command, which .ci/run takes out of slangtorch."""
    unpacked = shutil.which("slangc", path=ROOT / ".venv/slangc/slangtorch/bin")
    return Path(unpacked or require("slangc"))


@cache
def slang_reflection(source):
    """As Direct3D lays the shader out."""
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "shader.slang"), Path(folder, "reflection.json")
        path.write_text(source)
        run(slangc(), path, "-target", "hlsl", "-no-codegen", "-reflection-json", output)
        return json.loads(output.read_text())


def assembled(text):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "shader.spv")
        options = ["--target-env", "vulkan1.2", "--preserve-numeric-ids"]
        run("spirv-as", *options, "-", "-o", output, input=text)
        return output.read_bytes()
