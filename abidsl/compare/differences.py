"""Where a spec's layout of a kernel and a compiler's differ, among the facts that both state."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..loading.layers import overlapped
from ..runtime import Argument, Kernel, Kind, LaunchBound, Target
from ..runtime.packing.slots import local_start, takes_block
from ..runtime.placement.bounds import bounds_from
from ..runtime.source_types.slots import HANDLES

Value = int | str | None

UNLISTED = Argument("", None, Kind.IMPLICIT, None)
"""In a compiler's answer, it stands for any implicit arguments that the answer leaves open."""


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
    knows_roles: bool = False
    """Whether the output tells which parameters a runtime fills. No compiler's does."""
    runtime_only: frozenset[str] = frozenset()
    """The names of the fields that no compiler lists."""
    spare: int | None = None
    """How many bytes of the implicit block follow the last of them."""

    @classmethod
    def of(cls, target: Target, source_kinds: bool) -> "Scope":
        fixed, aligns = target.fixed_offsets, target.min_buffer_align is not None
        own = [field for field in target.implicit.fields if field.runtime_only]
        return cls(
            fixed,
            fixed,
            source_kinds,
            target.launch_bounds,
            buffer_align=aligns,
            runtime_only=frozenset(field.name for field in own),
            spare=min((target.implicit.size - field.end for field in own), default=None),
        )


def compare_kernels(ours: Kernel, theirs: Kernel, scope: Scope, into: Comparison) -> None:
    def add(
        argument: str | None, fact: str, spec: Value, compiler: Value, rule: str | None
    ) -> None:
        into.add(Difference(ours.name, argument, fact, spec, compiler, rule))

    if len(ours.parameters) != len(theirs.parameters):
        add(None, "argument count", len(ours.parameters), len(theirs.parameters), None)
    for mine, other in zip(ours.parameters, theirs.parameters, strict=False):
        for what, spec, compiler in _meaning(mine, other, scope):
            add(mine.name, what, spec, compiler, mine.rule)
        for what, spec, compiler in _geometry(mine, other) if scope.geometry else ():
            add(mine.name, what, spec, compiler, mine.slot_rule or mine.rule)
    if scope.implicit:
        for fact in _implicit_facts(ours, theirs, scope):
            add(*fact, "implicit_arguments")
        # A runtime may pass more than the compiler counts, for the fields that it alone knows.
        if scope.spare is not None and (ours.size or 0) - scope.spare > (theirs.size or 0):
            theirs = replace(theirs, size=None, align=None, buffer_align=None)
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
    is_hidden = ours.kind in HANDLES and not (scope.source_kinds or theirs.kind in HANDLES)
    is_hidden |= ours.kind is Kind.IMPLICIT and not scope.knows_roles
    if theirs.kind is Kind.IMPLICIT and theirs.name != f"arg{theirs.index}":
        yield "name", ours.name, theirs.name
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


def _implicit_facts(
    ours: Kernel, theirs: Kernel, scope: Scope
) -> Iterator[tuple[str, str, Value, Value]]:
    listed, found = _implicit(ours), _implicit(theirs)
    missing = None if found.pop(UNLISTED.name, None) else "absent"
    is_placed = all(a.offset is not None or a.pieces or a.bound for a in theirs.parameters)
    for name in listed | found:
        if name in scope.runtime_only and name not in found:
            if other := overlapped(listed[name], theirs.arguments):
                seen: Value = f"taken by {other.name}"
            else:
                seen = "free" if is_placed else None
            yield name, "runtime-only field", "free", seen
        elif name in listed or found[name].is_used is not False:
            spec = _slot(listed[name]) if name in listed else "absent"
            yield name, "implicit argument", spec, _slot(found[name]) if name in found else missing


def _implicit(kernel: Kernel) -> dict[str, Argument]:
    return {a.name: a for a in kernel.arguments if a.index is None and not a.is_declared}


def _slot(argument: Argument) -> str:
    return f"{argument.offset}" if argument.size is None else f"{argument.offset}+{argument.size}"


def _local_start(kernel: Kernel) -> int | None:
    return None if kernel.static_local_size is None else local_start(kernel)


def _bound(lanes: tuple[int, ...] | None) -> str:
    """Lanes that are left out count as 1."""
    return ",".join(map(str, lanes)).removesuffix(",1").removesuffix(",1") if lanes else "absent"
