"""The modules of a file, through any nesting of containers."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import count

from ...runtime import Error
from .. import registry
from ..elf.tables import Elf
from ..llvm_process import BITCODE_MAGICS
from ..span import Span
from .parts import Allowance, Packed, Part

MAX_NESTING = 6
MAX_PADDING = 64
"""The NULs that a fat binary may put after PTX."""

_WINDOW = 1 << 16
_ABI_VERSION_AT = 8
"""In an ELF header."""


@dataclass(frozen=True, eq=False)
class Member:
    """One module of a file."""

    index: int
    group: int
    part: Part

    @property
    def size(self) -> int:
        return len(self._span())

    @cached_property
    def kind(self) -> str:
        return self.part.kind or _kind(self._span())

    @cached_property
    def cpu(self) -> str | None:
        """An archive does not label its members, or not as people name them, so they are asked."""
        is_labelled = self.part.cpu and self.part.kind != "zebin"
        if self.part.origin and not is_labelled and self.is_laid_out:
            with suppress(Error):
                facts = registry.read_facts(self.data(), "")
                if facts.kernels:
                    return facts.cpu or self.part.cpu
        return self.part.cpu

    @property
    def is_laid_out(self) -> bool:
        format = registry.BY_KIND.get(self.kind)
        return bool(format and format.reader and not format.takes_target)

    @property
    def is_machine_code(self) -> bool:
        return self.is_laid_out and self.kind != "ptx"

    def needs_linking(self) -> bool:
        if self.kind in ("cubin", "amdgpu"):
            return not Elf(self._span()).linked
        return self.kind == "bitcode"

    def data(self) -> memoryview:
        if self.part.kind in ("lto_ir", "unknown") and isinstance(self.part.content, Packed):
            return memoryview(b"")  # It is not read, and NVIDIA scrambles what it compressed.
        data = self._span()[:]
        if self.part.kind == "ptx":
            tail = bytes(data[-MAX_PADDING:])
            return data[: len(data) - len(tail) + len(tail.rstrip(b"\0"))]
        return data

    def names(self) -> Collection[str]:
        """Its kernels, where they can be listed without a target."""
        return registry.read_facts(self.data(), str(self)).names if self.is_laid_out else ()

    def may_hold(self, words: Sequence[str]) -> bool:
        """Searching for a kernel's name is much faster than listing the kernels."""
        if not self.is_laid_out and self.kind != "spirv":
            return True
        data, wanted = self.data(), [word.encode() for word in words]
        overlap = max(map(len, wanted))
        windows = (bytes(data[at : at + _WINDOW + overlap]) for at in range(0, len(data), _WINDOW))
        return any(word in window for window in windows for word in wanted)

    def _span(self) -> Span:
        content = self.part.content
        return content.span if isinstance(content, Packed) else content

    def __str__(self) -> str:
        facts = ", ".join(filter(None, (self.part.cpu, self.part.origin)))
        return f"module {self.index}" + (f" ({facts})" if facts else "")


def is_container(data: Span) -> bool:
    format = registry.BY_KIND.get(registry.identify(data) or "")
    return bool(format and format.container)


def members(data: Span, name: str) -> list[Member]:
    """In the file's order. A file that is no container is its own only module."""
    with registry.naming(name):
        walk = _Walk(len(data))
        parts = walk.parts(Part(data), 0, 0)
        return [Member(index, group, part) for index, (group, part) in enumerate(parts)]


class _Walk:
    def __init__(self, size: int) -> None:
        self._allowance, self._groups = Allowance(size), count(1)

    def parts(self, part: Part, group: int, depth: int) -> Iterator[tuple[int, Part]]:
        if isinstance(part.content, Packed):
            yield group, part
            return
        self._allowance.visit(depth, len(part.content))
        kind = part.kind or _kind(part.content)
        format = registry.BY_KIND.get(kind)
        if not format or not format.container:
            if kind == "cubin" and part.abi_version is None:
                part = part._replace(abi_version=part.content[:16][_ABI_VERSION_AT])
            # An archive holds files of all sorts.
            if kind != "unknown" or not part.origin or part.cpu:
                yield group, part._replace(kind=kind)
            return
        if depth == MAX_NESTING:
            raise Error(f"its containers nest deeper than the limit of {MAX_NESTING}")
        reader = import_module(format.container, registry.__package__)
        with registry.naming(part.origin) if part.origin else nullcontext():
            for inner in reader.groups(part.content, self._allowance):
                # A container that is one processor's build belongs with the other builds.
                number = group if part.cpu else next(self._groups)
                for each in inner:
                    origin = each.origin or part.origin
                    for found in self.parts(each, number, depth + 1):
                        yield found[0], found[1]._replace(origin=found[1].origin or origin)


def _kind(data: Span) -> str:
    return registry.identify(data) or ("bitcode" if data[:4] in BITCODE_MAGICS else "unknown")
