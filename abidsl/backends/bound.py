"""What `abidsl bind` prints, in any language: each buffer's plan, sorted by who fills it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..names import demangle, short_name
from ..runtime import Kernel, Source
from ..runtime.model.launch import GEOMETRY
from ..runtime.model.layout import Layout
from ..runtime.model.locations import Binding
from ..runtime.model.shapes import Encoding, Scalar
from ..runtime.packing.blocks import block_of, is_block
from ..runtime.packing.lowering import lower, require_known_version
from ..runtime.packing.plan import Place, Plan, fault
from ..runtime.packing.slots import is_bound_apart
from .scope import Scope, stems

_LONGEST_NOTE = 60


@dataclass(frozen=True)
class Bound:
    """A kernel's argument buffer, or one of its blocks."""

    stem: str
    """An identifier that no other buffer of the file has."""
    title: str
    layout: Layout
    plan: Plan
    is_block: bool = False

    @property
    def align(self) -> int | None:
        return self.layout.buffer_align or self.layout.align

    @property
    def geometry(self) -> list[Place]:
        """Computed from the launch's sizes."""
        return [place for place in self.plan.implicit if (place.source, 0) in GEOMETRY]

    @property
    def local_blocks(self) -> list[Place]:
        return [place for place in self.plan.explicit if place.block_align]

    def fed_by(self, source: Source) -> list[Place]:
        return [place for place in self.plan.implicit if place.source is source]

    @property
    def places_local_memory(self) -> bool:
        return bool(self.local_blocks or self.fed_by(Source.DYNAMIC_LOCAL_SIZE))


class Descriptor(NamedTuple):
    stem: str
    set: int
    binding: int


class Bindings(NamedTuple):
    buffers: Sequence[Bound]
    descriptors: Sequence[Descriptor]


def bindings(kernels: Sequence[Kernel], longest: int) -> Bindings:
    """`longest` is the length past which a kernel's name is cut."""
    names = [kernel.name for kernel in kernels]
    spelled = [short_name(k.name) if k.is_typed else k.name for k in kernels]
    own = stems(names, spelled, longest)
    scope = Scope(lambda _: False, own)
    buffers: list[Bound] = []
    descriptors = []
    for kernel, stem in zip(kernels, own, strict=True):
        parts = [a for a in kernel.explicit if is_block(a) or is_bound_apart(a)]
        if not parts:
            name = demangle(kernel.name) if kernel.is_typed else kernel.name
            title = f"Kernel {name}, on {kernel.cpu}." if kernel.cpu else f"Kernel {name}."
            buffers.append(Bound(stem, title, kernel, _plan(kernel)))
        for argument in parts:
            block = block_of(kernel, argument) if is_block(argument) else None
            part = scope.claim(f"{stem}_{block.name if block else argument.name}")
            if block:
                title = f"Block {block.name} of kernel {kernel.name}."
                buffers.append(Bound(part, title, block, lower(block), is_block=True))
            if isinstance(at := argument.location, Binding) and at.number is not None:
                descriptors.append(Descriptor(part, at.set or 0, at.number))
    return Bindings(buffers, descriptors)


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
        if place.size not in (1, 2, 4, 8) or place.is_split:
            raise fault(kernel.name, "it is computed, but is not one integer", place.name)
    return plan


def _left_to_caller(places: Sequence[Place]) -> Iterator[Place]:
    for place in places:
        is_dynamic = place.source is Source.DYNAMIC_LOCAL_SIZE
        yield replace(place, source=Source.SUPPLIED) if is_dynamic else place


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
