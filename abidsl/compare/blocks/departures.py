"""Where a block, as a compiler laid it out, departs from a block layout rule."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...runtime import BlockLayout, DataLayout, Kernel, Target, shapes, types

_PERIOD = 256
"""A multiple of any rule's alignments."""


class Departure(NamedTuple):
    member: str
    fact: str
    """`offset`, from the start of the struct that holds it, or `stride`."""
    expected: int
    actual: int

    def sentence(self, rule: str) -> str:
        return f"{self.member} has {self.fact} {self.actual}, where {rule} gives {self.expected}"


class Finding(NamedTuple):
    block: str
    follows: tuple[str, ...]
    departures: dict[str, Departure]
    """The first under each of the other rules."""


def findings(kernels: Iterable[Kernel], target: Target, are_stages: bool = False) -> list[Finding]:
    """A block that several kernels share is listed once.

    A stage skips the members that only other stages read, and a specialised array may be shorter
    than its room. So such a block may have gaps, if it follows no rule without them.
    """
    blocks: dict[tuple[str, shapes.Struct], bool] = {}
    for kernel in kernels:
        for argument in kernel.arguments:
            if isinstance(argument.shape, shapes.Struct):
                is_pushed, is_specialized = argument.offset is not None, bool(kernel.specialized)
                blocks[argument.name, argument.shape] = are_stages or is_pushed or is_specialized
    found = []
    for (name, shape), may_have_gaps in blocks.items():
        finding = _finding(name, shape, target, departures)
        if may_have_gaps and not finding.follows:
            finding = _finding(name, shape, target, _departures_between_gaps)
        found.append(finding)
    return found


def _finding(
    name: str, shape: shapes.Struct, target: Target, compare: Callable[..., Iterator[Departure]]
) -> Finding:
    type, departed = type_of(shape), {}
    for rule in target.block_layouts.values():
        if first := next(compare(rule, target.data_layout, type, shape), None):
            departed[rule.name] = first
    follows = tuple(rule for rule in target.block_layouts if rule not in departed)
    return Finding(name, follows, departed)


def _departures_between_gaps(
    rule: BlockLayout, scalars: DataLayout, type: types.Struct, shape: shapes.Struct
) -> Iterator[Departure]:
    """Each member must be where the rule would put it, were the gap before it a member too."""
    end = 0
    for member, inner in sorted(zip(shape.members, type.members, strict=True), key=_offset):
        skipped, rest = divmod(max(end, member.offset), _PERIOD)
        filler = [types.Vector(types.i8, rest)] if rest else []
        placed = rule.footprint(scalars, types.structure([*filler, inner])).offsets[-1]
        expected = skipped * _PERIOD + placed
        if member.offset != expected:
            yield Departure(str(member.name), "offset", expected, member.offset)
        yield from departures(rule, scalars, inner, member.shape, str(member.name))
        end = member.offset + rule.footprint(scalars, inner).size


def _offset(pair: tuple[shapes.Member, types.Type]) -> int:
    return pair[0].offset


def departures(
    rule: BlockLayout, scalars: DataLayout, type: types.Type, shape: shapes.Shape, path: str = ""
) -> Iterator[Departure]:
    """A member's inside comes before the offsets that it moves."""
    expected = rule.footprint(scalars, type)
    if isinstance(type, types.Struct) and isinstance(shape, shapes.Struct):
        for member, inner, offset in zip(
            shape.members, type.members, expected.offsets, strict=True
        ):
            name = f"{path}.{member.name}".removeprefix(".")
            if member.offset != offset:
                yield Departure(name, "offset", offset, member.offset)
            yield from departures(rule, scalars, inner, member.shape, name)
    elif isinstance(type, types.Array) and isinstance(shape, shapes.Array):
        if not shape.is_matrix:
            yield from departures(rule, scalars, type.element, shape.element, f"{path}[]")
        if (stride := _stride(shape)) != expected.stride:
            yield Departure(path, "stride", expected.stride, stride)


def _stride(array: shapes.Array) -> int:
    """A row-major matrix has it between the elements of each column."""
    column = array.element
    return column.stride if array.is_matrix and isinstance(column, shapes.Array) else array.stride


def type_of(shape: shapes.Shape) -> types.Type:
    """Only sizes bear on a rule, so every scalar becomes an integer."""
    match shape:
        case shapes.Struct():
            return types.structure(type_of(member.shape) for member in shape.members)
        case shapes.Array(element=shapes.Vector() | shapes.Array() as column, is_matrix=True):
            lane, is_row_major = (
                types.Integer(8 * column.element.size),
                isinstance(column, shapes.Array),
            )
            return types.matrix(lane, shape.count or 1, column.count or 1, is_row_major)
        case shapes.Array():
            return types.Array(type_of(shape.element), shape.count or 0)
        case shapes.Vector():
            return types.Vector(types.Integer(8 * shape.element.size), shape.count)
    return types.Integer(8 * shape.size)
