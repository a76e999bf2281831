"""What `abidsl bind` prints, in any language: each buffer's plan, sorted by who fills it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

from ..kernels.names import demangle, qualified_name
from ..runtime import Argument, Kernel, Source
from ..runtime.model.launch import GEOMETRY
from ..runtime.model.layout import Layout
from ..runtime.model.shapes import Encoding, Scalar
from ..runtime.packing.blocks import block_of, is_block
from ..runtime.packing.lowering import lower, require_known_version
from ..runtime.packing.plan import Place, Plan, fault
from ..runtime.packing.slots import is_bound_apart
from .scope import Scope, identifier

_LONGEST_NOTE = 60
_LONGEST_READABLE = 80
_READABLE = re.compile(r"[\w:]+(<[\w:, ]+>)?", re.ASCII)
"""An identifier keeps all of such a name. It would not tell `fill<int *>` from `fill<int>`."""


@dataclass(frozen=True)
class Bound:
    """A kernel's argument buffer, or one of its blocks."""

    stem: str
    """An identifier that no other buffer of the file has."""
    title: str
    layout: Layout
    plan: Plan
    block: str | None = None
    """The argument's name, for a block."""

    @property
    def align(self) -> int | None:
        return self.layout.buffer_align or self.layout.align

    @property
    def geometry(self) -> list[Place]:
        """Computed from the launch's sizes."""
        return [place for place in self.plan.implicit if (place.source, 0) in GEOMETRY]

    @property
    def cluster(self) -> tuple[int, ...] | None:
        """What must divide the number of groups, in each of the three dimensions."""
        group = self.plan.group
        if not group or not group.cluster or group.grid_counts_clusters:
            return None
        return (*group.cluster, 1, 1)[:3]

    @property
    def required_group(self) -> tuple[int, ...] | None:
        group = self.plan.group
        return (*group.required, 1, 1)[:3] if group and group.required else None

    @property
    def constrains_launch(self) -> bool:
        """Whether the kernel runs only with groups or clusters of one shape."""
        return bool(self.cluster or self.required_group)

    @property
    def takes_launch(self) -> bool:
        return bool(self.geometry or self.fed_by(Source.CONSTANT)) or self.constrains_launch

    @property
    def local_blocks(self) -> list[Place]:
        return [place for place in self.plan.explicit if place.block_align]

    def fed_by(self, source: Source) -> list[Place]:
        return [place for place in self.plan.implicit if place.source is source]

    @property
    def places_local_memory(self) -> bool:
        return bool(self.local_blocks or self.fed_by(Source.DYNAMIC_LOCAL_SIZE))


class Number(NamedTuple):
    """What a host needs to bind an argument that is outside any buffer."""

    stem: str
    argument: str
    what: str
    value: int


class BoundKernel(NamedTuple):
    stem: str
    title: str
    kernel: Kernel
    buffers: Sequence[Bound]
    numbers: Sequence[Number]

    @property
    def is_renamed(self) -> bool:
        """Whether a host needs a constant to find it in its module."""
        return self.stem != self.kernel.name


def bindings(kernels: Sequence[Kernel], longest: int) -> list[BoundKernel]:
    """`longest` is the length past which a kernel's name is cut."""
    own = _stems(kernels, longest)
    scope = Scope(lambda _: False, own)
    return [_bound(kernel, stem, scope) for kernel, stem in zip(kernels, own, strict=True)]


def _stems(kernels: Sequence[Kernel], longest: int) -> list[str]:
    """An identifier for each kernel. None may mean another kernel in another build.

    So one that loses part of its kernel's name, or that two kernels would share, ends in a hash of
    the whole name rather than in a number.
    """
    plain = [_stem(kernel, longest) for kernel in kernels]
    uses = Counter(stem.rstrip("_") for stem, _ in plain)
    return [
        stem
        if is_whole and uses[stem.rstrip("_")] == 1
        else f"{stem.rstrip('_')}_{sha256(ascii(kernel.name).encode()).hexdigest()[:8]}"
        for kernel, (stem, is_whole) in zip(kernels, plain, strict=True)
    ]


def _stem(kernel: Kernel, longest: int) -> tuple[str, bool]:
    if not kernel.is_typed or demangle(kernel.name) == kernel.name:
        return identifier(kernel.name[:longest]), len(kernel.name) <= longest
    text = qualified_name(kernel.name).replace("(anonymous namespace)::", "")
    is_whole = len(text) <= _LONGEST_READABLE and _READABLE.fullmatch(text) is not None
    return identifier(text[:_LONGEST_READABLE]), is_whole


def _bound(kernel: Kernel, stem: str, scope: Scope) -> BoundKernel:
    name = demangle(kernel.name) if kernel.is_typed else kernel.name
    title = f"Kernel {name}, on {kernel.cpu}." if kernel.cpu else f"Kernel {name}."
    parts = [a for a in kernel.explicit if is_block(a) or is_bound_apart(a)]
    buffers, numbers = [], []
    if not parts or len(parts) < len(kernel.arguments):
        buffers.append(Bound(stem, title, kernel, _plan(kernel)))
    # A block goes by its variable's name, since Slang makes up the names of their types.
    for argument in parts:
        part = scope.claim(f"{stem}_{argument.name}")
        if is_block(argument):
            block = block_of(kernel, argument)
            about = f"Block {argument.name} ({block.name}) of kernel {name}."
            buffers.append(Bound(part, about, block, lower(block), argument.name))
        numbers += [Number(part, argument.name, *pair) for pair in _numbers(argument)]
    return BoundKernel(stem, title, kernel, buffers, numbers)


def _numbers(argument: Argument) -> Iterator[tuple[str, int]]:
    for what in ("set", "binding", "count", "constant_id"):
        if (value := getattr(argument, what)) is not None:
            yield what, value


def _plan(kernel: Kernel) -> Plan:
    """Where only a compiler knows the static size, the caller places local memory."""
    plan = lower(kernel)
    require_known_version(kernel)
    if plan.static_local_size is None:
        explicit = tuple(replace(place, block_align=None) for place in plan.explicit)
        plan = replace(plan, explicit=explicit, implicit=tuple(_left_to_caller(plan.implicit)))
    for place in plan.implicit:
        if place.source is Source.SUPPLIED:
            continue
        if (place.source, 0) in GEOMETRY and (place.source, place.lane) not in GEOMETRY:
            raise fault(kernel.name, "it is read in a dimension past the third", place.name)
        is_whole = getattr(place.shape, "width", 8 * place.size) == 8 * place.size
        if place.size not in (1, 2, 4, 8) or place.is_split or not is_whole:
            raise fault(kernel.name, "it is computed, but is not one integer", place.name)
    return plan


def _left_to_caller(places: Sequence[Place]) -> Iterator[Place]:
    for place in places:
        is_dynamic = place.source is Source.DYNAMIC_LOCAL_SIZE
        yield replace(place, source=Source.SUPPLIED) if is_dynamic else place


def symbol_bytes(name: str) -> bytes:
    """A reader keeps the bytes of a symbol that is not UTF-8 as surrogates."""
    return name.encode(errors="surrogateescape")


def is_text(name: str) -> bool:
    return symbol_bytes(name).decode(errors="replace") == name


def is_local_buffer(bound: Bound, place: Place) -> bool:
    """It holds even where the caller places the block."""
    return any(a.name == place.name and a.pointee_align for a in bound.layout.explicit) or (
        place.kind == "local_buffer"
    )


def summary(place: Place) -> str:
    """What a slot holds, for a comment."""
    shape = place.shape
    if place.source:
        return "supplied by the caller" if place.source is Source.SUPPLIED else "implicit"
    if place.block_align or place.kind == "local_buffer":
        return "offset of a local block"
    if isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN:
        return "type unknown"
    name = place.kind if shape.name.startswith("a ") else shape.name
    return name if len(name) <= _LONGEST_NOTE else f"{name[: _LONGEST_NOTE - 3]}..."
