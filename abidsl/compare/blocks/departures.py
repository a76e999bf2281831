"""Where a block, as a compiler laid it out, departs from a block layout rule."""

from collections.abc import Iterator
from typing import NamedTuple

from ...kernels.module import Module
from ...runtime import BlockLayout, DataLayout, Target, shapes, types


class Departure(NamedTuple):
    member: str
    fact: str
    """`offset`, from the start of the struct that holds it, or `stride`."""
    expected: int
    actual: int


class Finding(NamedTuple):
    block: str
    follows: tuple[str, ...]
    departures: dict[str, Departure]
    """The first under each of the other rules."""


def findings(module: Module, target: Target) -> list[Finding]:
    """A block that several kernels share is listed once."""
    blocks = dict.fromkeys(
        (argument.name, argument.shape)
        for kernel in module.values()
        for argument in kernel.arguments
        if isinstance(argument.shape, shapes.Struct)
    )
    found = []
    for name, shape in blocks:
        type = type_of(shape)
        departed = {
            rule.name: first
            for rule in target.block_layouts.values()
            if (first := next(departures(rule, target.data_layout, type, shape), None))
        }
        follows = tuple(rule for rule in target.block_layouts if rule not in departed)
        found.append(Finding(name, follows, departed))
    return found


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
