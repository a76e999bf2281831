"""Changes to what pointers point to, at any depth.

Types refer to each other in cycles, and many kernels share them. So each pair of types is compared
once, and passes what it found back to whatever leads to it.
"""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...runtime.model.shapes import Array, Encoding, Scalar, Shape, Struct, Vector, target_of
from .changes import Code, Finding, Impact, was
from .members import member_changes, paired_members

_MOST_SUCCESSORS = 64
"""New types that one old type is compared with. Two cycles of unlike lengths meet in every way."""


@dataclass(eq=False)
class _Pair:
    old: Shape
    new: Shape
    own: list[Finding] = field(default_factory=list)
    reached: dict[Code, str] = field(default_factory=dict)
    """The nearest finding of each code, in it or behind it."""
    is_blind: bool = False
    """Whether it leads to a type whose members a build does not give."""
    holders: list["_Pair"] = field(default_factory=list)


class Pointees:
    def __init__(self) -> None:
        self._pairs: dict[tuple[int, int, bool], _Pair] = {}
        self._successors: Counter[int] = Counter()

    def changes(self, old: Shape, new: Shape) -> list[Finding]:
        """Each changed type is described in full once. Later, the nearest change stands for it."""
        root, fresh = self._explore(old, new)
        found = [finding for pair in fresh for finding in pair.own]
        target = self._pairs.get((id(target_of(old)), id(target_of(new)), True))
        direct = target.own if target else []
        return list(dict.fromkeys([*direct, *found, *root.reached.items()]))

    def is_blind(self, old: Shape, new: Shape) -> bool:
        return self._explore(old, new)[0].is_blind

    def _explore(self, old: Shape, new: Shape) -> tuple[_Pair, list[_Pair]]:
        """The pair, and those behind it that were not known yet."""
        fresh: list[_Pair] = []
        root = self._pair(old, new, False, fresh)
        for pair in fresh:  # The list grows.
            for before, after, is_target in _parts(pair):
                is_new = is_target and (id(before), id(after), True) not in self._pairs
                if is_new and self._successors[id(before)] >= _MOST_SUCCESSORS:
                    text = f"{before.name} became too many different types to compare"
                    pair.own.append((Code.POINTEE_CHANGED, text))
                    continue
                part = self._pair(before, after, is_target, fresh)
                part.holders.append(pair)
                _inherit(pair, part)
            pair.reached.update(reversed(pair.own))
        waiting = deque(fresh)
        while waiting:
            part = waiting.popleft()
            waiting += (holder for holder in part.holders if _inherit(holder, part))
        return root, fresh

    def _pair(self, old: Shape, new: Shape, is_target: bool, fresh: list[_Pair]) -> _Pair:
        key = (id(old), id(new), is_target)
        if key not in self._pairs:
            pair = self._pairs[key] = _Pair(old, new)
            fresh.append(pair)
            if is_target:
                self._successors[id(old)] += 1
                pair.is_blind = _is_bare(old) or _is_bare(new)
                pair.own = [] if pair.is_blind else list(_target_changes(old, new))
        return self._pairs[key]


def _inherit(holder: _Pair, part: _Pair) -> bool:
    """Whether the holder learned anything."""
    before = (len(holder.reached), holder.is_blind)
    holder.reached = part.reached | holder.reached
    holder.is_blind |= part.is_blind
    return before != (len(holder.reached), holder.is_blind)


def _parts(pair: _Pair) -> Iterator[tuple[Shape, Shape, bool]]:
    """What the two hold or point to, and whether it lies behind a pointer."""
    old, new = pair.old, pair.new
    if isinstance(old, Struct) and isinstance(new, Struct):
        yield from ((a.shape, b.shape, False) for a, b in paired_members(old, new))
    elif isinstance(old, Array) and isinstance(new, Array):
        yield old.element, new.element, False
    elif (before := target_of(old)) and (after := target_of(new)):
        yield before, after, True


def _is_bare(target: Shape) -> bool:
    """Whether only its name is known."""
    return isinstance(target, Scalar) and target.encoding is Encoding.BYTES


def _target_changes(old: Shape, new: Shape) -> Iterator[Finding]:
    """What is no struct or array on either side counts as part of its pointer's type."""
    if isinstance(old, Scalar) and isinstance(new, Scalar) and old.enumerators == new.enumerators:
        return
    if old.size != new.size and old.size and new.size:
        yield Code.POINTEE_CHANGED, was(old.size, new.size, subject=f"the size of {old.name}")
    # A mangled name makes a vector of what debug information gives as a struct, such as int3.
    has_names = isinstance(old, Vector) == isinstance(new, Vector)
    for code, text in member_changes(old, new):
        if code.impact is Impact.BINARY:
            yield Code.POINTEE_CHANGED, f"in {old.name}, {text}"
        elif has_names:
            yield code, f"in {old.name}, {text}"
