"""Following pointers through a kernel's types, which can lead back to where they started."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from ..model.errors import Error, did_you_mean, listed
from ..model.layout import Layout
from ..model.prototype import Prototype
from ..model.shapes import Array, Encoding, Scalar, Shape, Struct, Vector, target_of
from ..packing.blocks import argument_named
from ..packing.leaves import OPAQUE
from ..packing.members import is_anonymous
from ..packing.type_shapes import shape_of

_STEP = re.compile(r"\.|->")


def pointers_in(shape: Shape) -> Iterator[Scalar]:
    """In the order of declaration. An array counts once."""
    if isinstance(shape, Struct):
        for member in shape.members:
            yield from pointers_in(member.shape)
    elif isinstance(shape, Array | Vector):
        yield from pointers_in(shape.element)
    elif shape.pointee:
        yield shape


def reachable(shapes: Iterable[Shape]) -> Iterator[Shape]:
    """Whatever their pointers lead to, the nearest first. Each object comes once."""
    waiting, seen = deque(shapes), set[int]()
    while waiting:
        for pointer in pointers_in(waiting.popleft()):
            target = target_of(pointer)
            if target and id(target) not in seen:
                seen.add(id(target))
                waiting.append(target)
                yield target


def is_same_throughout(one: Shape, other: Shape) -> bool:
    """Equality, and the same behind every pointer where both shapes know what is there."""
    waiting, seen = [(one, other)], set[tuple[int, int]]()
    while waiting:
        first, second = waiting.pop()
        if first is second or (id(first), id(second)) in seen:
            continue
        seen.add((id(first), id(second)))
        if first != second and not (is_unexplained(first) or is_unexplained(second)):
            return False
        if first == second:
            pairs = zip(pointers_in(first), pointers_in(second), strict=True)
            waiting += ((target_of(a) or a, target_of(b) or b) for a, b in pairs)
    return True


def is_same_prototype(one: Prototype, other: Prototype) -> bool:
    if list(one.parameters) != list(other.parameters):
        return False
    pairs = zip(one.parameters, other.parameters, strict=True)
    return all(is_same_throughout(first.shape, second.shape) for first, second in pairs)


def is_unexplained(shape: Shape | None) -> bool:
    return isinstance(shape, Scalar) and shape.encoding in OPAQUE


def pointed_to(kernel: Layout, path: str) -> Shape:
    """By a path such as `*job.next->data`, which starts at an argument and ends at a pointer."""
    place, *members = _STEP.split(path.lstrip("* "))
    shape = shape_of(argument_named(kernel, place), kernel.data_layout)
    try:
        for name in members:
            shape = _member(_struct(shape, place), name, place)
            place += f".{name}"
        for _ in range(path.count("*")):
            while isinstance(shape, Array):
                shape = shape.element
            shape, place = _target(shape, place), f"*{place}"
    except Error as error:
        raise Error(f"kernel '{kernel.name}': {error}") from None
    return shape


def _target(pointer: Shape, place: str) -> Shape:
    target = target_of(pointer)
    if isinstance(pointer, Scalar) and pointer.encoding in (Encoding.ADDRESS, Encoding.UNKNOWN):
        if (
            target is None
            or is_unexplained(target)
            or (isinstance(target, Scalar) and not target.size)
        ):
            raise Error(
                f"the file does not lay out what '{place}' points to; build it with debug"
                " information, or take the types from a build that has it"
            )
        return target
    raise Error(f"'{place}' is {pointer.name}, which is no pointer")


def _struct(shape: Shape, place: str) -> Struct:
    while not isinstance(shape, Struct):
        shape = shape.element if isinstance(shape, Array | Vector) else _target(shape, place)
    return shape


def _member(struct: Struct, name: str, place: str) -> Shape:
    members = dict(named_members(struct))
    if name not in members:
        hint = did_you_mean(name, members) or f"; it has {listed(list(members)) or 'none'}"
        raise Error(f"'{place}' has no member '{name}'{hint}")
    return members[name]


def named_members(struct: Struct) -> Iterator[tuple[str, Shape]]:
    for member in struct.members:
        if is_anonymous(member) and isinstance(member.shape, Struct):
            yield from named_members(member.shape)
        elif member.name:
            yield member.name, member.shape
