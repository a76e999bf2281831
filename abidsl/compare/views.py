"""Two compilers' or authors' views of the same types, compared member by member."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from ..runtime.model.shapes import Array, Encoding, Member, Scalar, Shape, Struct, target_of
from ..runtime.packing.floats import FLOATS
from ..runtime.packing.leaves import INTEGERS, MAX_LEAVES, OPAQUE, leaves
from ..runtime.packing.members import is_anonymous
from ..runtime.source_types.pointees import is_unexplained


class Finding(NamedTuple):
    user: str
    """The first kernel, variable or record that led to it."""
    place: str
    """A parameter, or a struct's name and its member, as in `Job.count`."""
    text: str


class Views:
    """Each pair of structs is compared once, however many kernels and pointers lead to it.

    A subclass says what its two sides are called, and may say which members belong together.
    """

    sides: tuple[str, str]

    def __init__(self) -> None:
        self._differences: dict[tuple[str, str], Finding] = {}
        self._uncompared: dict[tuple[str, str], Finding] = {}
        self._seen: dict[tuple[int, int], tuple[Shape, Shape]] = {}
        """It holds the shapes too, so that no other object takes their ids."""
        self._waiting = deque[tuple[str, Shape, Shape]]()
        self._user = ""

    @property
    def differences(self) -> list[Finding]:
        return list(self._differences.values())

    @property
    def uncompared(self) -> list[Finding]:
        return list(self._uncompared.values())

    def compare(self, user: str, place: str, ours: Shape, theirs: Shape) -> None:
        self._user = user
        self._waiting.append((place, ours, theirs))
        while self._waiting:
            self._shapes(*self._waiting.popleft())

    def differ(self, place: str, text: str, user: str = "") -> None:
        self._differences.setdefault((place, text), Finding(user or self._user, place, text))

    def skip(self, place: str, text: str, user: str = "") -> None:
        self._uncompared.setdefault((place, text), Finding(user or self._user, place, text))

    def contrast(self, place: str, verb: str, ours: object, theirs: object) -> None:
        self.differ(place, f"{verb} {ours} {self.sides[0]}, and {theirs} {self.sides[1]}")

    def paired(self, ours: Struct, theirs: Struct) -> Iterator[tuple[Member | None, Member | None]]:
        raise NotImplementedError

    def enumerators(self, place: str, ours: Scalar, theirs: Scalar) -> None:
        values = dict(theirs.enumerators)
        for name, value in ours.enumerators:
            if (values.get(name, value) - value) % (1 << ours.width):
                self.contrast(f"{place}: {name}", "it is", value, values[name])

    def _shapes(self, place: str, ours: Shape, theirs: Shape) -> None:
        if isinstance(ours, Struct) and isinstance(theirs, Struct):
            if (id(ours), id(theirs)) not in self._seen:
                self._seen[id(ours), id(theirs)] = ours, theirs
                self._structs(ours.name if _is_named(ours) else place, ours, theirs)
        elif isinstance(ours, Array) and isinstance(theirs, Array):
            if ours.count == theirs.count:
                self._shapes(f"{place}[]", ours.element, theirs.element)
            else:
                self.contrast(place, "it is", *_told_apart(ours, theirs))
        elif is_unexplained(ours) or is_unexplained(theirs):
            if ours.size and theirs.size and ours.size != theirs.size:
                self.contrast(place, "its size is", ours.size, theirs.size)
            else:
                side = self.sides[0] if is_unexplained(ours) else self.sides[1]
                self.skip(place, f"what it holds is not described {side}")
        elif ours.size != theirs.size or not _has_same_scalars(ours, theirs):
            self.contrast(place, "it is", *_told_apart(ours, theirs))
        elif isinstance(ours, Scalar) and isinstance(theirs, Scalar):
            pair = id(ours.enumerators), id(theirs.enumerators)
            if ours.enumerators and theirs.enumerators and pair not in self._seen:
                self._seen[pair] = ours, theirs
                self.enumerators(ours.name if _is_named(ours) else place, ours, theirs)
            first, second = target_of(ours), target_of(theirs)
            if first and second and (first.size or second.size):
                self._waiting.append((f"*{place}", first, second))

    def _structs(self, name: str, ours: Struct, theirs: Struct) -> None:
        for first, second in self.paired(ours, theirs):
            if first and second:
                place = f"{name}.{second.name}"
                if _bits(first) != _bits(second):
                    self.contrast(place, "it is at", _position(first), _position(second))
                self._shapes(place, first.shape, second.shape)
            elif only := first or second:
                side = self.sides[0] if first else self.sides[1]
                self.differ(f"{name}.{only.name}", f"it is only {side}, at {_position(only)}")
        if ours.size != theirs.size:
            self.contrast(name, "its size is", ours.size, theirs.size)


def flat_members(struct: Struct, start: int = 0) -> Iterator[Member]:
    """Those of an anonymous member count as its holder's. Whatever holds nothing is left out."""
    for member in struct.members:
        offset = start + member.offset
        if is_anonymous(member) and isinstance(member.shape, Struct):
            yield from flat_members(member.shape, offset)
        elif next(leaves(member.shape), None):
            yield Member(member.name, offset, member.shape, member.width, member.shift)


def _is_named(shape: Shape) -> bool:
    return re.match(r"\w", shape.name) is not None


def _bits(member: Member) -> tuple[int, int | None]:
    """nvcc describes a bit field that fills its type as a plain member."""
    is_whole = member.width == 8 * member.shape.size and not member.shift
    return 8 * member.offset + member.shift, None if is_whole else member.width


def _position(member: Member) -> str:
    if member.width is None:
        return f"byte {member.offset}"
    first = 8 * member.offset + member.shift
    return f"bits {first} to {first + member.width - 1}"


def _told_apart(ours: Shape, theirs: Shape) -> tuple[str, str]:
    """A typedef can keep its name."""

    def in_full(shape: Shape) -> str:
        encoding = f"{shape.encoding}, " if isinstance(shape, Scalar) else ""
        return f"{shape.name} ({encoding}{shape.size} bytes)"

    if ours.name == theirs.name:
        return in_full(ours), in_full(theirs)
    return ours.name, theirs.name


def _has_same_scalars(ours: Shape, theirs: Shape) -> bool:
    """One side can spell a vector as an array, or wrap a number in a struct."""
    for first, second in islice(zip_longest(leaves(ours), leaves(theirs)), MAX_LEAVES):
        if first is None or second is None:
            return False
        if (first.start, first.width) != (second.start, second.width):
            return False
        if not (
            _stands_for(first.scalar, second.scalar) or _stands_for(second.scalar, first.scalar)
        ):
            return False
    return True


def _stands_for(one: Scalar, other: Scalar) -> bool:
    if one.encoding is other.encoding or one.encoding in OPAQUE:
        return True
    if one.encoding is Encoding.SIGNLESS or one.enumerators:  # A compiler chooses an enum's sign.
        return other.encoding in INTEGERS
    if one.encoding is Encoding.UNSIGNED:
        is_small_float = other.encoding in FLOATS and other.size <= 2
        return is_small_float or other.encoding in (Encoding.ADDRESS, Encoding.BOOL)
    return False
