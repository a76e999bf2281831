"""Changes to the source type of an argument. Its members are followed by name."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from ...runtime.model.shapes import Array, Encoding, Member, Scalar, Shape, Struct
from ...runtime.packing.leaves import INTEGERS, OPAQUE, Leaf, leaves
from .changes import Code, Finding, Impact, was
from .values import MAX_SCALARS

_MOST_FINDINGS = 8
"""For one argument. One new member can move all the others."""


def has_members(shape: Shape | None) -> bool:
    """A struct that only a mangled name speaks of has its members from IR, without names."""
    return isinstance(shape, Struct) and any(m.name or has_members(m.shape) for m in shape.members)


@lru_cache(maxsize=256)
def is_complete(shape: Shape | None) -> bool:
    """Whether the source gives a name and a type to all that it holds."""
    if not shape or not _is_described(shape):
        return False
    found = islice(leaves(_trimmed(shape, shape)[0]), MAX_SCALARS)
    return not any(leaf.scalar.encoding in OPAQUE for leaf in found)


@lru_cache(maxsize=256)
def member_changes(old: Shape, new: Shape) -> list[Finding]:
    if old == new or not (_is_described(old) and _is_described(new)):
        return []
    before, after = (list(islice(leaves(s), MAX_SCALARS + 1)) for s in _trimmed(old, new))
    if max(len(before), len(after)) > MAX_SCALARS:
        return [(Code.ARGUMENT_RETYPED, "its type changed, and has too many members to compare")]
    found = sorted(_findings(before, after), key=lambda pair: pair[0].impact is not Impact.BINARY)
    return found[:_MOST_FINDINGS]


def paired_members(old: Struct, new: Struct) -> Iterator[tuple[Member, Member]]:
    """By name, or else by offset."""
    old_names = {member.name for member in old.members if member.name}
    by_name = {member.name: member for member in new.members if member.name}
    by_offset = {m.offset: m for m in reversed(new.members) if m.name not in old_names}
    for member in old.members:
        later = by_name.get(member.name or "") or by_offset.pop(member.offset, None)
        if later:
            yield member, later


def _trimmed(old: Shape, new: Shape) -> tuple[Shape, Shape]:
    """Where an array keeps its length and its stride, its first element stands for all."""
    if isinstance(old, Array) and isinstance(new, Array):
        if old.count and (old.count, old.stride) == (new.count, new.stride):
            first, second = _trimmed(old.element, new.element)
            return replace(old, element=first, count=1), replace(new, element=second, count=1)
    elif isinstance(old, Struct) and isinstance(new, Struct):
        before, after = {}, {}
        for a, b in paired_members(old, new):
            before[id(a)], after[id(b)] = _trimmed(a.shape, b.shape)
        return _with_shapes(old, before), _with_shapes(new, after)
    return old, new


def _with_shapes(struct: Struct, shapes: dict[int, Shape]) -> Struct:
    members = (replace(m, shape=shapes.get(id(m), m.shape)) for m in struct.members)
    return replace(struct, members=tuple(members))


def _is_described(shape: Shape) -> bool:
    if isinstance(shape, Scalar):
        return shape.encoding not in OPAQUE
    return has_members(shape) or not isinstance(shape, Struct) or not shape.members


def _findings(before: list[Leaf], after: list[Leaf]) -> Iterator[Finding]:
    left = {leaf.path: leaf for leaf in after}
    same = {leaf.path: left.pop(leaf.path) for leaf in before if leaf.path in left}
    by_start = {leaf.start: leaf for leaf in reversed(left.values())}
    for old in before:
        new = same.get(old.path) or by_start.pop(old.start, None)
        if new:
            left.pop(new.path, None)
        if not new:
            # The bytes of a union's other members are still there.
            code = Code.ARGUMENT_REGROUPED if old.in_union else Code.ARGUMENT_RETYPED
            yield code, f"{_subject(old)} ({_placed(old)}) is gone"
        elif (old.start, old.width) != (new.start, new.width) or _differ(old.scalar, new.scalar):
            yield Code.ARGUMENT_RETYPED, _retyped(old, new)
        elif old.path != new.path:
            code = Code.RENAMED if old.path and new.path else Code.ARGUMENT_REGROUPED
            yield code, f"{_subject(old)} is now {_subject(new)}"
        if new:
            yield from _enumerators(old, new)
    for new in left.values():
        if not new.in_union:
            yield Code.ARGUMENT_RETYPED, f"{_subject(new)} ({_placed(new)}) is new"


def _differ(old: Scalar, new: Scalar) -> bool:
    """What only one side knows is no change, and neither is a type's name."""
    encodings = {old.encoding, new.encoding}
    if encodings & {*OPAQUE}:
        return False
    if len(encodings) > 1:
        return not (Encoding.SIGNLESS in encodings and encodings <= {*INTEGERS})
    a, b = old.pointee, new.pointee
    if isinstance(a, Scalar) and isinstance(b, Scalar) and a.link and b.link:
        return False  # Their members are known, and are compared apart.
    if a and b and a.size and b.size and a.size != b.size:
        return True
    return isinstance(a, Scalar) and isinstance(b, Scalar) and _differ(a, b)


def _enumerators(old: Leaf, new: Leaf) -> Iterator[Finding]:
    values = dict(new.scalar.enumerators)
    for name, value in old.scalar.enumerators if values and old.scalar != new.scalar else ():
        if name not in values:
            yield Code.RENAMED, f"{_subject(old)} has lost its enumerator {name}"
        elif (values[name] - value) % (1 << old.width):
            yield Code.ARGUMENT_RETYPED, was(value, values[name], subject=f"enumerator {name}")


def _retyped(old: Leaf, new: Leaf) -> str:
    if not old.path and not new.path:
        spellings = _spelling(old.scalar), _spelling(new.scalar)
        if old.scalar.name != new.scalar.name:
            spellings = old.scalar.name, new.scalar.name
        return was(*spellings, subject="its type")
    renamed = "" if old.path == new.path else f"{_subject(new)}, "
    return was(_placed(old), renamed + _placed(new), subject=_subject(old))


def _spelling(scalar: Scalar) -> str:
    """A typedef can keep its name."""
    inner = scalar.pointee or scalar
    facts = f"{inner.size} bytes"
    if isinstance(inner, Scalar):
        facts = f"{inner.encoding}, {facts}"
    return f"{scalar.name} ({facts})" if inner is scalar else f"{scalar.name} (to {facts})"


def _subject(leaf: Leaf) -> str:
    return f"member {leaf.path.lstrip('.')}" if leaf.path else "the value"


def _placed(leaf: Leaf) -> str:
    if leaf.start % 8 or leaf.width != 8 * leaf.scalar.size:
        return f"{leaf.scalar.name} at bits {leaf.start} to {leaf.end - 1}"
    return f"{leaf.scalar.name} at byte {leaf.start // 8}"
