"""The table of formats: how each is recognised, and which module reads it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NamedTuple

from ..module import Module
from ..runtime import Error, Target
from .binary.containers import advice
from .variables import Symbol


class Format(NamedTuple):
    kind: str
    start: bytes
    """A pattern for the first bytes."""
    reader: str | None = None
    """A module with `read(data, cpu)` and `symbols(data)`. Only the one in use is imported."""
    takes_target: bool = False
    """The file holds no offsets, so a target lays it out: `read(data, cpu, target)`."""


def _elf(machine: int) -> bytes:
    return rb"\x7fELF.{14}" + re.escape(machine.to_bytes(2, "little"))


# Assembly starts with a directive, and LLVM IR never does.
_DIRECTIVE = rb"(?:\xef\xbb\xbf)?(?:\s++|(?://|[;#])[^\n]*+|/\*.*?\*/)*+\."

FORMATS = (
    Format("patch_tokens", rb"CTNI|\x7fELF.{12}\x04\xff"),
    Format("cubin", _elf(190), ".cubin.kernels"),
    Format("zebin", _elf(205), ".zebin.kernels"),
    Format("amdgpu", _elf(224), ".amdgpu.kernels"),
    Format("host", rb"\x7fELF"),
    Format("offload_bundle", rb"__CLANG_OFFLOAD_BUNDLE__|CCOB"),
    Format("offload_package", rb"\x10\xff\x10\xad"),
    Format("fat_binary", rb"\x50\xed\x55\xba"),
    Format("archive", rb"!<(?:arch|thin)>\n"),
    Format("spirv", rb"\x03\x02\x23\x07|\x07\x23\x02\x03", ".spirv.kernels", takes_target=True),
    Format("ptx", _DIRECTIVE + rb"(?:version|target|address_size|visible|entry)\b", ".ptx.kernels"),
    Format("assembly", _DIRECTIVE),
)
"""The first that matches wins."""


def identify(data: bytes) -> str | None:
    """The kind of a compiler's output, or None for anything else."""
    return next((f.kind for f in FORMATS if re.match(f.start, data, re.DOTALL)), None)


def read(data: bytes, name: str, cpu: str | None = None, target: Target | None = None) -> Module:
    """The kernels of one module. `name` is for messages."""
    with _reader(data, name) as (format, reader):
        module: Module = reader.read(data, cpu, *[target] * format.takes_target)
        return module.built()


def symbols(data: bytes, name: str) -> dict[str, Symbol]:
    """The initial contents of a module's global variables."""
    with _reader(data, name) as (_, reader):
        return dict(reader.symbols(data))


@contextmanager
def _reader(data: bytes, name: str) -> Iterator[tuple[Format, Any]]:
    kind = identify(data)
    format = next((format for format in FORMATS if format.kind == kind), None)
    try:
        if format is None or format.reader is None:
            raise Error(advice(kind, data, name))
        yield format, import_module(format.reader, __package__)
    except Error as error:
        raise Error(f"{name}: {error}") from None
    except MemoryError:
        raise Error(f"{name}: there is not enough memory to read it") from None
