"""The members of a struct argument, as the table and the picture list them."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..runtime.model.shapes import Member, Shape, Struct
from ..runtime.packing.members import is_anonymous, is_named, memory_order, parts, span

MAX_LISTED = 256
"""Of one argument. The rest are shown as one."""


class Listed(NamedTuple):
    path: str
    """As in `.shape.rank`."""
    offset: int
    size: int
    type: str
    """With the bits of a bit field."""
    in_union: bool = False


def listed_members(shape: Shape | None) -> list[Listed]:
    """By offset. Structs and unions are opened, and an array stays whole."""
    if not isinstance(shape, Struct) or not is_named(shape):
        return []
    found = list(islice(_members(shape, "", 0, False), MAX_LISTED + 1))
    if len(found) > MAX_LISTED:
        start = found[-1].offset
        found[-1] = Listed(" (more members)", start, shape.size - start, "")
    return sorted(found, key=lambda member: member.offset)


def _members(shape: Struct, path: str, start: int, in_union: bool) -> Iterator[Listed]:
    in_union |= shape.is_union
    for step, member in sorted(parts(shape), key=lambda part: memory_order(part[1])):
        inner, at = member.shape, start + member.offset
        if isinstance(inner, Struct) and (inner.members or is_anonymous(member)):
            yield from _members(inner, path + step, at, in_union)
        else:
            yield Listed(path + step, at, span(member), _type(member), in_union)


def _type(member: Member) -> str:
    if member.width is None:
        return member.shape.name
    bits = f"bits {member.shift} to {member.shift + member.width - 1}"
    return f"{member.shape.name}, {bits if member.width > 1 else f'bit {member.shift}'}"
