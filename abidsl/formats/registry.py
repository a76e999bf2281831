"""The table of formats: how each is recognised, and which module reads it."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NamedTuple

from ..runtime import Error
from .elf.tables import Bytes
from .facts import Facts
from .span import Span
from .variables import Symbol


class Format(NamedTuple):
    """Its modules are named, not imported, so that a command loads only what its input needs."""

    kind: str
    what: str
    start: bytes | None
    """A pattern for the first bytes."""
    reader: str | None = None
    """A module with `read(data, cpu)` and `symbols(data)`."""
    takes_target: bool = False
    """The file holds no offsets, so loading/ lays it out for a target, and it has no `read`."""
    container: str | None = None
    """A module with `groups(data, allowance)`, which yields what the file holds."""
    advice: str = ""
    """For a format that is not read."""
    mark: bytes | None = None
    """A pattern that the file must also hold somewhere, where its start is another format's too."""


def _elf(machine: int) -> bytes:
    return rb"\x7fELF.{14}" + re.escape(machine.to_bytes(2, "little"))


def _container(kind: str, what: str, start: bytes, module: str) -> Format:
    return Format(kind, what, start, container=f".containers.{module}")


# Assembly starts with a directive, and LLVM IR never does.
_DIRECTIVE = rb"(?:\xef\xbb\xbf)?(?>\s++|(?://|[;#])[^\n]*+|/\*.*?\*/)*+\."
_PTX = _DIRECTIVE + rb"(?:version|target|address_size|visible|entry)\b"
_AMD_TARGET = re.compile(
    rb'\.amdgcn_target[ \t]+"(amdg[\w.]{1,20}-amd-amdhsa)-\w{0,20}-([\w:+-]{1,80})"'
)

_INTEL_PROGRAM = rb"\x7fELF.{12}\x04\xff"
# A program or library; an object for x86-64 or Arm64; or one with a header for many sections.
_WINDOWS = rb"MZ.\0|\x64[\x86\xaa].{14}\0\0|\0\0\xff\xff\x02\0.{6}\xc7\xa1\xba\xd1"
_HEAD = 1 << 16

FORMATS = (
    Format(
        "intel_cpu",
        "x86 code from Intel's OpenCL or SYCL compiler, and no GPU code",
        _INTEL_PROGRAM,
        advice="give the SPIR-V, or build for a GPU, as with -fsycl-targets=spir64_gen",
        mark=rb"\.ocl\.obj\0",
    ),
    Format(
        "patch_tokens",
        "an Intel patch-token binary",
        rb"CTNI|" + _INTEL_PROGRAM,
        advice="compile its source to a zebin with:\n"
        "  ocloc compile -file SOURCE -device DEVICE --format zebin",
    ),
    Format("cubin", "the machine code", _elf(190), ".cubin.kernels"),
    Format("zebin", "the machine code", _elf(205), ".zebin.kernels"),
    Format("amdgpu", "the machine code", _elf(224), ".amdgpu.kernels"),
    _container("host", "a host file", rb"\x7fELF", "host"),
    _container("bundle", "a clang offload bundle", rb"__CLANG_OFFLOAD_BUNDLE__|CCOB", "bundle"),
    _container("package", "an LLVM offload package", rb"\x10\xff\x10\xad", "package"),
    _container("fat_binary", "an NVIDIA fat binary", rb"\x50\xed\x55\xba", "fat_binary"),
    _container("archive", "an archive", rb"!<arch>\n", "archive"),
    _container("kpack", "a ROCm kpack archive", rb"KPAK", "kpack"),
    _container("pocl", "a PoCL program binary", rb"poclbin\0", "pocl"),
    _container("windows", "a host file for Windows", _WINDOWS, "windows"),
    Format(
        "host_bitcode",
        "a host's bitcode",
        rb"BC\xc0\xde|\xde\xc0\x17\x0b",
        container=".containers.host_bitcode",
        mark=rb"__hip_fatbin_wrapper|__cuda_fatbin_wrapper|llvm\.embedded\.object",
    ),
    Format("thin_archive", "a thin archive", rb"!<thin>\n", advice="give the files that it names"),
    Format(
        "mach_o",
        "a program or library for macOS",
        rb"\xcf\xfa\xed\xfe",
        advice="it is not searched for GPU code, so give its fat binary or bundle",
    ),
    Format("spirv", "the SPIR-V", rb"\x03\x02\x23\x07|\x07\x23\x02\x03", ".spirv.kernels", True),
    Format("ptx", "the PTX", _PTX, ".ptx.kernels"),
    Format(
        "assembly",
        "assembly, but neither PTX nor for amdhsa",
        _DIRECTIVE,
        advice="give the LLVM IR or the binary",
    ),
    Format("lto_ir", "NVIDIA's LTO IR", None, advice="it has no layout until it is linked"),
    Format("unknown", "of an unknown format", None, advice="give LLVM IR, a binary or a library"),
)
"""The first that matches wins."""
BY_KIND = {format.kind: format for format in FORMATS}


def identify(data: Bytes | Span) -> str | None:
    """The kind of a compiler's output, or None for anything else."""
    head = data[:_HEAD] if isinstance(data, Span) else data
    for format in FORMATS:
        starts_so = format.start and re.match(format.start, head, re.DOTALL)
        if starts_so and (not format.mark or _holds(data, format.mark)):
            return format.kind
    return None


def _holds(data: Bytes | Span, mark: bytes) -> bool:
    windows = (data[at : at + 2 * _HEAD] for at in range(0, len(data), _HEAD))
    return any(re.search(mark, window) for window in windows)


def read_facts(data: Bytes, name: str, cpu: str | None = None, kind: str | None = None) -> Facts:
    """What one module says. `name` is for messages, and a container may give `kind`."""
    format = BY_KIND[kind or identify(data) or "unknown"]
    with naming(name):
        reader = _reader(format, data, name)
        if format.takes_target:
            raise Error(f"{format.what} holds no offsets until a target lays it out")
        facts: Facts = reader.read(data, cpu)
        return facts


def symbols(data: Bytes, name: str) -> dict[str, Symbol]:
    """The initial contents of a module's global variables."""
    with naming(name):
        return dict(_reader(BY_KIND[identify(data) or "unknown"], data, name).symbols(data))


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Puts the place before an error's message."""
    try:
        yield
    except Error as error:
        error.args = (f"{place}: {error}",)
        raise
    except MemoryError:
        raise Error(f"{place}: there is not enough memory to read it") from None


def _reader(format: Format, data: Bytes, name: str) -> Any:
    if format.reader:
        return import_module(format.reader, __package__)
    if format.kind == "assembly" and (target := _AMD_TARGET.search(data)):
        file = shlex.quote(f"./{name}" if name.startswith(("-", "@")) else name)
        flags = f"-x assembler -target {target[1].decode()} -mcpu={target[2].decode()}"
        raise Error(
            f"this is AMD assembly; assemble it with:\n  clang {flags} -c {file} -o device.o"
        )
    raise Error(f"this is {format.what}; {format.advice or 'a single module is needed here'}")
