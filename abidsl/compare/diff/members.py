"""Changes to the source type of an argument. Its members are followed by name."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from ...kernels.module import Module
from ...loading.typed import typed_where_known
from ...runtime.model.shapes import Encoding, Scalar, Shape, Struct
from ...runtime.source_types.leaves import INTEGERS, OPAQUE, Leaf, leaves
from .changes import Code, Impact, was
from .values import MAX_SCALARS

_MOST_FINDINGS = 8
"""For one argument. One new member can move all the others."""

_Finding = tuple[Code, str]


def has_members(shape: Shape | None) -> bool:
    """A struct that only a mangled name speaks of has its members from IR, without names."""
    return isinstance(shape, Struct) and any(m.name or has_members(m.shape) for m in shape.members)


@lru_cache(maxsize=256)
def is_complete(shape: Shape | None) -> bool:
    """Whether the source gives a name and a type to all that it holds."""
    if not shape or not _is_described(shape):
        return False
    return not any(leaf.scalar.encoding in OPAQUE for leaf in islice(leaves(shape), MAX_SCALARS))


def with_source_types(old: Module, new: Module) -> tuple[Module, Module]:
    """A kernel gets its types only if both builds have them, since they can regroup its slots."""
    sides = [(module, typed_where_known(module)) for module in (old, new)]
    both = {name for name in old if all(name in t.kernels and t[name].is_typed for _, t in sides)}
    first, second = (
        replace(typed, kernels={name: (typed if name in both else plain)[name] for name in plain})
        for plain, typed in sides
    )
    return first, second


@lru_cache(maxsize=256)
def member_changes(old: Shape, new: Shape) -> list[_Finding]:
    if old == new or not (_is_described(old) and _is_described(new)):
        return []
    before, after = (list(islice(leaves(shape), MAX_SCALARS + 1)) for shape in (old, new))
    if max(len(before), len(after)) > MAX_SCALARS:
        return [(Code.ARGUMENT_RETYPED, "its type changed, and has too many members to compare")]
    found = sorted(_findings(before, after), key=lambda pair: pair[0].impact is not Impact.BINARY)
    return found[:_MOST_FINDINGS]


def _is_described(shape: Shape) -> bool:
    if isinstance(shape, Scalar):
        return shape.encoding not in OPAQUE
    return has_members(shape) or not isinstance(shape, Struct) or not shape.members


def _findings(before: list[Leaf], after: list[Leaf]) -> Iterator[_Finding]:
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
    if a and b and a.size and b.size and a.size != b.size:
        return True
    return isinstance(a, Scalar) and isinstance(b, Scalar) and _differ(a, b)


def _enumerators(old: Leaf, new: Leaf) -> Iterator[_Finding]:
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
    encoding = f"{inner.encoding}, " if isinstance(inner, Scalar) else ""
    return f"{scalar.name} ({'to ' * (inner is not scalar)}{encoding}{inner.size} bytes)"


def _subject(leaf: Leaf) -> str:
    return f"member {leaf.path.lstrip('.')}" if leaf.path else "the value"


def _placed(leaf: Leaf) -> str:
    if leaf.start % 8 or leaf.width != 8 * leaf.scalar.size:
        return f"{leaf.scalar.name} at bits {leaf.start} to {leaf.end - 1}"
    return f"{leaf.scalar.name} at byte {leaf.start // 8}"
