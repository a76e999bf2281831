"""Where a spec's layout of a kernel and a compiler's differ, among the facts that both state."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..runtime import Argument, Encoding, Kernel, Kind, Target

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
    bounds: tuple[str, ...] = ()
    """The launch bounds that the spec reads."""

    @classmethod
    def of(cls, target: Target, source_kinds: bool) -> "Scope":
        bounds = (key.name for key in target.annotation_keys if key.encoding is Encoding.COUNT)
        return cls(target.fixed_offsets, target.fixed_offsets, source_kinds, tuple(bounds))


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
    add(None, "static local size", ours.static_local_size, theirs.static_local_size, None)
    for name in scope.bounds:
        if name in ours.launch_bounds or name in theirs.launch_bounds:
            add(name, "launch bound", _bound(ours, name), _bound(theirs, name), "annotations")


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


def _bound(kernel: Kernel, name: str) -> str:
    """Lanes that are left out count as 1."""
    if name not in kernel.launch_bounds:
        return "absent"
    return ",".join(map(str, kernel.launch_bounds[name])).removesuffix(",1").removesuffix(",1")
