"""One block as several stages declare it. Each may leave out the members that it does not read."""

import re
from bisect import bisect_right, insort
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..runtime import Argument
from ..runtime.model.shapes import Array, Encoding, Member, Scalar, Shape, Struct, Vector, target_of
from ..runtime.packing.blocks import fitted, is_open_ended, used_bytes

_NO_END = 1 << 64
_NUMBERED = re.compile(r"\bm\d+\b")
"""A stripped module's members have only these names, which say nothing."""
_FILLER = re.compile("^_|pad|unused|reserved|dummy|filler", re.IGNORECASE)


class _Field(NamedTuple):
    """A member that is no struct. Stages may group the same fields into structs differently."""

    path: str
    offset: int
    shape: Shape
    shader: str = ""

    @property
    def end(self) -> int:
        return _NO_END if is_open_ended(self.shape) else self.offset + used_bytes(self.shape)

    def __str__(self) -> str:
        stride = self.shape.stride if isinstance(self.shape, Array | Scalar) else None
        if isinstance(self.shape, Array) and self.shape.is_matrix:
            column = self.shape.element  # A row-major matrix has its stride inside each column.
            stride = column.stride if isinstance(column, Array) else stride
        step = f", stride {stride}" if stride else ""
        return f"{self.shader} has {self.path} ({self.shape.name}{step}) at {self.offset}"


class Conflict(NamedTuple):
    byte: int
    text: str
    is_only_names: bool = False


class SharedBlock:
    def __init__(self, names_may_repeat: bool = False) -> None:
        """In push constants, each stage may have a member of one name in its own range."""
        self._names_may_repeat = names_may_repeat
        self._fields: list[_Field] = []
        """By offset, with no overlap."""
        self._named: dict[str, _Field] = {}

    def conflicts(self, shader: str, block: Struct) -> Iterator[Conflict]:
        """With the declarations that were added before."""
        fields = list(_fields(block, "", 0, shader))
        paths = {field.path for field in fields}
        for field in fields:
            known = self._overlapping(field)
            if known is None:
                namesake = self._named.get(field.path)
                if namesake and not self._names_may_repeat and not _NUMBERED.search(field.path):
                    yield Conflict(field.offset, f"{namesake}, but {field}")
            elif pair := _difference(known, field):
                yield Conflict(max(known.offset, field.offset), f"{pair[0]}, but {pair[1]}")
            elif _are_named_differently(known.path, field.path):
                is_swapped = field.path in self._named or known.path in paths
                yield Conflict(field.offset, f"{known}, but {field}", not is_swapped)

    def add(self, shader: str, block: Struct) -> None:
        for field in _fields(block, "", 0, shader):
            if self._overlapping(field) is None:
                insort(self._fields, field, key=lambda each: each.offset)
                self._named.setdefault(field.path, field)

    def holds_part_of(self, member: Member) -> bool:
        return self._overlapping(_Field("", member.offset, member.shape)) is not None

    def _overlapping(self, field: _Field) -> _Field | None:
        after = bisect_right(self._fields, field.offset, key=lambda each: each.offset)
        for known in self._fields[max(after - 1, 0) : after + 1]:
            if known.offset < field.end and field.offset < known.end:
                return known
        return None


def without_fillers(arguments: list[Argument]) -> list[Argument]:
    """A stage may skip another's members with one that it never reads, and names as padding."""
    fillers = [set(filter(_FILLER.search, each.unused_members or ())) for each in arguments]
    if not any(fillers):
        return arguments
    real = SharedBlock()
    for argument, names in zip(arguments, fillers, strict=True):
        if isinstance(argument.shape, Struct):
            real.add("", _without(argument.shape, names))
    found = []
    for argument, names in zip(arguments, fillers, strict=True):
        shape = argument.shape
        if isinstance(shape, Struct):
            covering = {m.name for m in shape.members if m.name in names and real.holds_part_of(m)}
            argument = replace(argument, shape=_without(shape, covering))
        found.append(argument)
    return found


def _without(block: Struct, names: Container[str | None]) -> Struct:
    return replace(block, members=tuple(m for m in block.members if m.name not in names))


def merged_block(blocks: Sequence[Struct]) -> Struct:
    """Every member of blocks that agree, under the first name that it has."""
    if all(block == blocks[0] for block in blocks):
        return blocks[0]
    members = _covering([member for block in blocks for member in block.members])
    if members is None:
        fields = [field for block in blocks for field in _fields(block, "", 0, "")]
        flat = [Member(f.path.replace(".", "_"), f.offset, f.shape) for f in fields]
        members = _covering(flat) or []
    for index, (member, following) in enumerate(pairwise(list(members))):
        room = following.offset - member.offset
        members[index] = replace(member, shape=fitted(member.shape, room))
    names: set[str | None] = set()
    for index, member in enumerate(members):
        if member.name in names:
            members[index] = replace(member, name=f"{member.name}_{member.offset}")
        names.add(members[index].name)
    return Struct(blocks[0].name, max(block.size for block in blocks), tuple(members))


def _covering(members: list[Member]) -> list[Member] | None:
    """Those that hold every field once, by offset. None if structs overlap only in part."""

    def offsets(member: Member) -> set[int]:
        return {field.offset for field in _fields(member.shape, "", member.offset, "")}

    chosen: list[Member] = []
    covered: set[int] = set()
    for member in sorted(members, key=lambda member: -len(offsets(member))):
        if not offsets(member) <= covered:
            chosen.append(member)
            covered |= offsets(member)
    chosen.sort(key=lambda member: member.offset)
    if any(a.offset + used_bytes(a.shape) > b.offset for a, b in pairwise(chosen)):
        return None
    return chosen


def _fields(shape: Shape, path: str, offset: int, shader: str) -> Iterator[_Field]:
    if not isinstance(shape, Struct):
        yield _Field(path, offset, shape, shader)
        return
    for member in sorted(shape.members, key=lambda member: member.offset):
        inner = f"{path}.{member.name}".removeprefix(".")
        yield from _fields(member.shape, inner, offset + member.offset, shader)


def _difference(first: _Field, second: _Field) -> tuple[_Field, _Field] | None:
    """The innermost fields that differ. It looks behind addresses, which may form cycles."""
    pending, seen = [(first, second)], set()
    for a, b in pending:
        if a.offset != b.offset:
            return a, b
        if (id(a.shape), id(b.shape)) in seen:
            continue
        seen.add((id(a.shape), id(b.shape)))
        inside = _inside(a, b)
        if inside is None:
            return a, b
        pending += inside
    return None


def _inside(a: _Field, b: _Field) -> list[tuple[_Field, _Field]] | None:
    """The pairs that must agree for these two to, or None if these differ."""
    x, y = a.shape, b.shape
    if isinstance(x, Struct) or isinstance(y, Struct):
        left, right = (list(_fields(f.shape, f.path, f.offset, f.shader)) for f in (a, b))
        return list(zip(left, right, strict=True)) if len(left) == len(right) else None
    if isinstance(x, Array) and isinstance(y, Array):
        if (x.count, x.stride) != (y.count, y.stride):
            return None
        return [(_step(a, "[0]", a.offset, x.element), _step(b, "[0]", b.offset, y.element))]
    if isinstance(x, Vector) and isinstance(y, Vector):
        return [] if (x.count, x.element) == (y.count, y.element) else None
    if not isinstance(x, Scalar) or not isinstance(y, Scalar):
        return None
    if x.encoding is Encoding.BYTES or y.encoding is Encoding.BYTES:
        return []  # A target whose layout is not known.
    # Shaders often hold an address that they do not follow as a uint64_t.
    encodings = {x.encoding, y.encoding}
    if x.size != y.size or (
        len(encodings) > 1 and encodings != {Encoding.ADDRESS, Encoding.UNSIGNED}
    ):
        return None
    if x.stride and y.stride and x.stride != y.stride:
        return None
    behind_a, behind_b = target_of(x), target_of(y)
    if behind_a and behind_b:
        return [(_step(a, "[0]", 0, behind_a), _step(b, "[0]", 0, behind_b))]
    return []


def _step(field: _Field, step: str, offset: int, shape: Shape) -> _Field:
    return _Field(field.path + step, offset, shape, field.shader)


def _are_named_differently(a: str, b: str) -> bool:
    """HLSL often wraps a whole block in a struct, which only lengthens each path."""
    if _NUMBERED.search(a) or _NUMBERED.search(b):
        return False
    return not (f".{a}".endswith(f".{b}") or f".{b}".endswith(f".{a}"))
