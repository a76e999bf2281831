"""The modules of a file, through any nesting of containers."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import count

from ...runtime import Error
from .. import registry
from ..facts import Facts
from ..llvm_process import BITCODE_MAGICS
from .parts import Allowance, Packed, Part

MAX_NESTING = 6
MAX_OVERLAP = 8
"""Parts can share bytes. At each level of nesting they may add up to this many times the file."""

_PEEK, _WINDOW = 4096, 1 << 16


@dataclass(frozen=True, eq=False)
class Member:
    """One module of a file."""

    index: int
    group: int
    part: Part

    @property
    def size(self) -> int:
        content = self.part.content
        return content.size if isinstance(content, Packed) else len(content)

    @cached_property
    def kind(self) -> str:
        content = self.part.content
        return self.part.kind or _kind(
            content.read(min(content.size, _PEEK)) if isinstance(content, Packed) else content
        )

    @cached_property
    def cpu(self) -> str | None:
        """An archive does not label its members, or not as people name them, so they are asked."""
        if self.part.origin and self.is_laid_out:
            with suppress(Error):
                facts = registry.read_facts(self.data(), "")
                if isinstance(facts, Facts) and facts.kernels:
                    return facts.cpu or self.part.cpu
        return self.part.cpu

    @property
    def is_laid_out(self) -> bool:
        format = registry.BY_KIND.get(self.kind)
        return bool(format and format.reader and not format.takes_target)

    def data(self) -> memoryview:
        content = self.part.content
        if self.part.kind in ("lto_ir", "unknown") and isinstance(content, Packed):
            return memoryview(b"")  # It is not read, and NVIDIA scrambles what it compressed.
        data = content.read(content.size) if isinstance(content, Packed) else content
        if self.part.kind == "ptx":  # A fat binary pads it.
            return data[: max(len(data) - 64, 0) + len(bytes(data[-64:]).rstrip(b"\0"))]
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

    def __str__(self) -> str:
        facts = ", ".join(filter(None, (self.part.cpu, self.part.origin)))
        return f"module {self.index}" + (f" ({facts})" if facts else "")


def is_container(data: memoryview | bytes) -> bool:
    format = registry.BY_KIND.get(registry.identify(data) or "")
    return bool(format and format.container)


def members(data: memoryview | bytes, name: str) -> list[Member]:
    """In the file's order. A file that is no container is its own only module."""
    with registry.naming(name):
        walk = _Walk(len(data))
        parts = walk.parts(Part(memoryview(data)), 0, 0)
        return [Member(index, group, part) for index, (group, part) in enumerate(parts)]


class _Walk:
    def __init__(self, size: int) -> None:
        self._allowance, self._groups = Allowance(size), count(1)
        self._left = [MAX_OVERLAP * size] * (MAX_NESTING + 1)

    def parts(self, part: Part, group: int, depth: int) -> Iterator[tuple[int, Part]]:
        if isinstance(part.content, Packed):
            yield group, part
            return
        self._left[depth] -= len(part.content)
        if self._left[depth] < 0:
            raise Error(f"its parts overlap past the limit of {MAX_OVERLAP} times its size")
        kind = part.kind or _kind(part.content)
        format = registry.BY_KIND.get(kind)
        if not format or not format.container:
            # An archive holds files of all sorts.
            if kind != "unknown" or not part.origin or part.cpu:
                yield group, part._replace(kind=kind)
            return
        if depth == MAX_NESTING:
            raise Error(f"its containers nest deeper than the limit of {MAX_NESTING}")
        reader = import_module(format.container, registry.__package__)
        with registry.naming(part.origin) if part.origin else nullcontext():
            for inner in reader.groups(part.content, self._allowance):
                number = next(self._groups)
                for each in inner:
                    origin = each.origin or part.origin
                    for found in self.parts(each, number, depth + 1):
                        yield found[0], found[1]._replace(origin=found[1].origin or origin)


def _kind(data: memoryview) -> str:
    return registry.identify(data) or ("bitcode" if data[:4] in BITCODE_MAGICS else "unknown")
