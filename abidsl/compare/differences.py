"""Where a spec's layout of a kernel and a compiler's differ, among the facts that both state."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..runtime import Argument, Kernel, Kind, LaunchBound, Target
from ..runtime.packing.slots import local_start, takes_block
from ..runtime.placement.bounds import bounds_from

Value = int | str | None

_SOURCE_KINDS = (Kind.IMAGE, Kind.SAMPLER, Kind.PIPE, Kind.QUEUE)


@dataclass(frozen=True)
class Difference:
    subject: str
    """The name of a kernel, or of a variable."""
    argument: str | None
    fact: str
    spec: Value
    compiler: Value
    rule: str | None = None


@dataclass
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    compared: Counter[str] = field(default_factory=Counter)
    """How often each fact was compared."""
    unknown: Counter[str] = field(default_factory=Counter)
    """How often the spec stated a fact, and the compiler's output did not."""
    unstated: set[str] = field(default_factory=set)
    """The keys that the spec would need for facts that the compiler's output has."""

    def add(self, pair: Difference) -> None:
        if pair.spec is None:
            return
        (self.unknown if pair.compiler is None else self.compared)[pair.fact] += 1
        if pair.compiler not in (None, pair.spec):
            self.differences.append(pair)


@dataclass(frozen=True)
class Scope:
    implicit: bool = True
    """Whether the spec vouches for the implicit arguments, and so for the total."""
    geometry: bool = True
    """Whether it vouches for sizes and alignments."""
    source_kinds: bool = True
    """Whether the output tells an OpenCL image, sampler, pipe or queue from a plain pointer."""
    bounds: tuple[LaunchBound, ...] = ()
    """The launch bounds that the spec reads."""
    annotations: bool = True
    """Whether the output repeats every bound that an annotation states, unchanged."""
    buffer_align: bool = False
    """Whether the spec says how a launcher must align the buffer."""

    @classmethod
    def of(cls, target: Target, source_kinds: bool) -> "Scope":
        fixed, aligns = target.fixed_offsets, target.min_buffer_align is not None
        return cls(fixed, fixed, source_kinds, target.launch_bounds, buffer_align=aligns)


def compare_kernels(ours: Kernel, theirs: Kernel, scope: Scope, into: Comparison) -> None:
    def add(
        argument: str | None, fact: str, spec: Value, compiler: Value, rule: str | None
    ) -> None:
        into.add(Difference(ours.name, argument, fact, spec, compiler, rule))

    if len(ours.explicit) != len(theirs.explicit):
        add(None, "argument count", len(ours.explicit), len(theirs.explicit), None)
    for mine, other in zip(ours.explicit, theirs.explicit, strict=False):
        for fact, spec, compiler in _meaning(mine, other, scope):
            add(mine.name, fact, spec, compiler, mine.rule)
        for fact, spec, compiler in _geometry(mine, other) if scope.geometry else ():
            add(mine.name, fact, spec, compiler, mine.slot_rule or mine.rule)
    if scope.implicit:
        listed, found = _implicit(ours), _implicit(theirs)
        for name in listed | found:
            slots = listed.get(name, "absent"), found.get(name, "absent")
            add(name, "implicit argument", *slots, "implicit_arguments")
        add(None, "total size", ours.size, theirs.size, None)
        add(None, "total alignment", ours.align, theirs.align, None)
        if scope.buffer_align:
            add(None, "buffer alignment", ours.buffer_align, theirs.buffer_align, None)
        elif (theirs.buffer_align or 0) > (theirs.align or theirs.buffer_align or 0):
            into.unstated.add("placement.buffer_align")
    add(None, "static local size", ours.static_local_size, theirs.static_local_size, None)
    has_blocks = all(any(map(takes_block, side.explicit)) for side in (ours, theirs))
    if scope.geometry and has_blocks and (ours.first_local_offset or theirs.first_local_offset):
        add(None, "first local offset", _local_start(ours), _local_start(theirs), "local_memory")
    limits, kept = bounds_from(ours.group), bounds_from(theirs.group)
    for bound in scope.bounds:
        name, marked = bound.name, ours.launch_bounds.get(bound.annotation or "")
        if scope.annotations and bound.annotation and (marked or name in theirs.launch_bounds):
            pair = _bound(marked), _bound(theirs.launch_bounds.get(name))
            add(name, "launch bound", *pair, "annotations")
        elif name in limits or name in kept:
            # Some formats have no place for a limit, so their silence says nothing.
            compiler = _bound(kept[name]) if name in kept else None
            add(name, "launch bound", _bound(limits.get(name)), compiler, "launch_bounds")
    into.unstated |= {f"launch_bounds.{n}" for n in kept.keys() - {b.name for b in scope.bounds}}


def _meaning(ours: Argument, theirs: Argument, scope: Scope) -> Iterator[tuple[str, Value, Value]]:
    is_hidden = ours.kind in _SOURCE_KINDS and not (
        scope.source_kinds or theirs.kind in _SOURCE_KINDS
    )
    yield "kind", ours.kind, None if is_hidden or theirs.kind is Kind.UNKNOWN else theirs.kind
    yield "address space", ours.address_space, theirs.address_space
    yield "access", ours.access, theirs.access
    yield "pointee alignment", ours.pointee_align, theirs.pointee_align


def _geometry(ours: Argument, theirs: Argument) -> Iterator[tuple[str, Value, Value]]:
    yield "offset", _offset(ours), _offset(theirs)
    yield "size", ours.size, theirs.size
    yield "alignment", ours.align, theirs.align


def _offset(argument: Argument) -> Value:
    return "no slot" if argument.bound else argument.offset


def _implicit(kernel: Kernel) -> dict[str, str]:
    found = (argument for argument in kernel.arguments if argument.index is None)
    return {a.name: f"{a.offset}" if a.size is None else f"{a.offset}+{a.size}" for a in found}


def _local_start(kernel: Kernel) -> int | None:
    return None if kernel.static_local_size is None else local_start(kernel)


def _bound(lanes: tuple[int, ...] | None) -> str:
    """Lanes that are left out count as 1."""
    return ",".join(map(str, lanes)).removesuffix(",1").removesuffix(",1") if lanes else "absent"
