"""Running the real compilers: LLVM's back end, from llvmlite or as llc, and NVIDIA's ptxas."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

from ..formats import llvm_process
from ..runtime import Error, matches

MAX_SECONDS = 600
"""For one run of llc or ptxas."""

_PTXAS_WHEEL = "nvidia-cuda-nvcc"
_COMPLAINT = re.compile(r"(?:error|fatal|LLVM ERROR) *: +(.+)|(Assertion .+ failed)")
_UNKNOWN_CPU = re.compile(r"'[^'\n]*' is not a recognized processor")


class Rejection(Error):
    """A compiler ran, and refused its input or crashed on it."""


@dataclass(frozen=True)
class Toolchain:
    llc: str | None = None
    """None stands for the back end in llvmlite."""
    ptxas: str | None = None
    oracle: tuple[str, ...] = ()
    """A user's command, which answers in place of the others."""

    @classmethod
    def find(
        cls, llc: str | None = None, ptxas: str | None = None, oracle: str | None = None
    ) -> "Toolchain":
        """The named programs. By default, ptxas is the one on PATH or else in NVIDIA's wheel."""
        return cls(
            None if llc is None else _program(llc),
            (shutil.which("ptxas") or _wheel_ptxas()) if ptxas is None else _program(ptxas),
            () if oracle is None else _command(oracle),
        )

    def with_llvmlites_llc(self) -> "Toolchain | None":
        """With an llc on PATH that has the major version of llvmlite's LLVM, if there is one."""
        major = llvmlite_major()
        for program in filter(None, map(shutil.which, (f"llc-{major}", "llc"))):
            found = replace(self, llc=program)
            with suppress(Error):
                if found.back_end_version().startswith(f"llc {major}."):
                    return found
        return None

    def back_end_version(self) -> str:
        if self.oracle:
            return shlex.join(self.oracle)
        if self.llc is None:
            return f"llvmlite {metadata.version('llvmlite')}"
        return tool_version("llc", self.llc, r"LLVM version (\S+)")

    def ptxas_version(self) -> str:
        return tool_version("ptxas", self.ptxas or "ptxas", r", V([0-9.]+)")

    def compile(self, text: str, triple: str, cpu: str, features: str, assembly: bool) -> bytes:
        """Without optimisation, which changes no layout."""
        if self.llc is not None:
            kind = f"-filetype={'asm' if assembly else 'obj'}"
            return self.run_llc(text, triple, cpu, "-O0", f"-mattr={features}", kind)
        try:
            return llvm_process.emit(text, triple, cpu, features, assembly)
        except Error as error:
            raise Rejection(str(error).partition("\n")[0]) from None

    def run_llc(self, text: str, triple: str, cpu: str, *options: str) -> bytes:
        assert self.llc is not None
        command = [self.llc, f"-mtriple={triple}", f"-mcpu={cpu}", *options, "-o", "-"]
        return run_tool("llc", command, text.encode(errors="replace"))

    def assemble(self, ptx: bytes, cpu: str, relocatable: bool = False) -> bytes:
        assert self.ptxas is not None
        with tempfile.TemporaryDirectory(prefix="abidsl-") as folder:
            source, cubin = Path(folder, "kernels.ptx"), Path(folder, "kernels.cubin")
            source.write_bytes(ptx.removeprefix(b"\xef\xbb\xbf"))
            options = ["-O0", f"-arch={cpu}"]
            if relocatable:
                options.append("-c")
            run_tool("ptxas", [self.ptxas, *options, str(source), "-o", str(cubin)])
            if not cubin.exists():
                raise Error(f"{self.ptxas} wrote no cubin; is it ptxas?")
            return cubin.read_bytes()


def default_features(cpu: str) -> str:
    """A PTX version with the larger limit on arguments, unless the processor needs one anyway."""
    return "+ptx81" if matches(cpu, "sm_*") and not matches(cpu, "sm_88", "sm_1??*") else ""


def llvmlite_major() -> int:
    from llvmlite import binding  # It loads LLVM, which is otherwise left to a child process.

    return int(binding.llvm_version_info[0])


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise Error(f"{name}: there is no such program, or it cannot be run")


def _command(text: str) -> tuple[str, ...]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise Error(f"cannot split the command {text!r}: {error}") from None
    _program(words[0] if words else "''")
    return tuple(words)


def _wheel_ptxas() -> str | None:
    try:
        files = metadata.files(_PTXAS_WHEEL) or []
    except metadata.PackageNotFoundError:
        return None
    return next((str(file.locate()) for file in files if file.name == "ptxas"), None)


def tool_version(role: str, program: str, pattern: str) -> str:
    try:
        said = run_tool(role, [program, "--version"]).decode(errors="replace")
    except Rejection as rejection:
        raise Error(f"{program} --version fails: {rejection}") from None
    if found := re.search(pattern, said):
        return f"{role} {found[1]}"
    raise Error(f"{program} does not tell its version as {role} does")


def run_tool(
    role: str, command: Sequence[str], given: bytes = b"", variables: Mapping[str, str] = {}
) -> bytes:
    # Naming the frames of a crash takes LLVM far longer than compiling.
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1", "LLVM_DISABLE_CRASH_REPORT": "1"}
    environment |= variables
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, timeout=MAX_SECONDS, env=environment
        )
    except subprocess.TimeoutExpired:
        raise Rejection(f"{role} passed its limit of {MAX_SECONDS} s") from None
    except OSError as error:
        raise Error(f"{command[0]}: cannot run: {error.strerror}") from None
    said = done.stderr.decode(errors="replace")
    if unknown := _UNKNOWN_CPU.search(said):  # llc only warns, and takes a generic one.
        raise Rejection(f"{role}: {unknown[0]}")
    if not done.returncode:
        return done.stdout
    if complaint := _COMPLAINT.search(said):
        raise Rejection(f"{role}: {(complaint[1] or complaint[2])[:400]}")
    how = f"signal {-done.returncode}" if done.returncode < 0 else f"status {done.returncode}"
    last = said.strip().rpartition("\n")[2][:400] if done.returncode > 0 else ""
    stopped = f"{role} stopped with {how}"
    raise Rejection(f"{stopped}: {last}" if last else stopped)
