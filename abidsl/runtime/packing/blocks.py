"""A struct argument as a layout of its own, such as a uniform block or the push constants."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..model.arguments import Argument, Kind
from ..model.errors import did_you_mean, listed
from ..model.layout import Layout
from ..model.locations import InBuffer
from ..model.shapes import Array, Member, Shape, Struct
from .plan import fault
from .type_shapes import shape_of

PUSH_GRANULE = 4
"""vkCmdPushConstants takes an offset and a size that are multiples of this."""
_UNREAD = "its layout is not known; the kernel's warnings say why"


class Range(NamedTuple):
    offset: int
    size: int


def is_block(argument: Argument) -> bool:
    """Whether it is memory that the host fills member by member, rather than a value of a call."""
    return isinstance(argument.shape, Struct) and argument.access is not None


def is_shader(kernel: Layout) -> bool:
    """Whether it takes blocks, descriptors and specialisation constants, rather than a call."""
    return kernel.stage is not None


def push_constants(kernel: Layout) -> Argument | None:
    """Of a shader. All else that it takes is bound."""
    if not is_shader(kernel):
        return None
    found = [argument for argument in kernel.arguments if argument.offset is not None]
    for argument in found:
        if argument.shape is None:
            raise fault(kernel.name, _UNREAD, argument.name)
    return found[0] if found else None


def push_range(kernel: Layout) -> Range | None:
    pushed = push_constants(kernel)
    return range_of(pushed) if pushed and pushed.size else None


def range_of(pushed: Argument) -> Range:
    """The bytes before its first member belong to other stages."""
    members = pushed.shape.members if isinstance(pushed.shape, Struct) else ()
    first = min((member.offset for member in members), default=0)
    start = first - first % PUSH_GRANULE
    return Range(start, (pushed.size or 0) - start)


def as_packed(kernel: Layout) -> Layout:
    """A shader's own buffer is the range of its push constants."""
    if not is_shader(kernel):
        return kernel
    pushed = push_constants(kernel)
    if pushed is None:
        return replace(kernel, arguments=())
    return replace(kernel, arguments=(replace(_packable(kernel, pushed), index=0),))


def _packable(kernel: Layout, argument: Argument) -> Argument:
    """Push constants state offsets from byte 0, but are packed from the start of their range."""
    if is_shader(kernel) and argument.shape is None:
        raise fault(kernel.name, _UNREAD, argument.name)
    shape = argument.shape
    if not is_block(argument) or not isinstance(shape, Struct):
        return argument
    if problem := overlap(shape):
        raise fault(kernel.name, problem, argument.name)
    if argument.offset is None:
        return argument
    start, size = range_of(argument)
    members = tuple(replace(member, offset=member.offset - start) for member in shape.members)
    return replace(argument, size=size, shape=replace(shape, size=size, members=members))


def argument_named(kernel: Layout, name: str) -> Argument:
    """By its own name, or else by that of its struct."""
    found = [argument for argument in kernel.arguments if argument.name == name]
    structs = [(a.shape.name, a) for a in kernel.arguments if isinstance(a.shape, Struct)]
    found = found or [argument for struct, argument in structs if struct == name]
    if len(found) > 1:
        raise fault(kernel.name, f"'{name}' could be any of {listed([a.name for a in found])}")
    if not found:
        names = [*dict.fromkeys([*(a.name for a in kernel.explicit), *dict(structs)])]
        hint = did_you_mean(str(name), names) or f"; it has {listed(names) or 'none'}"
        raise fault(kernel.name, f"it has no argument '{name}'{hint}")
    return found[0]


def shape_to_fill(kernel: Layout, name: str) -> Shape:
    return shape_of(_packable(kernel, argument_named(kernel, name)), kernel.data_layout)


def block_of(kernel: Layout, argument: Argument) -> Layout:
    shape = _packable(kernel, argument).shape
    if not isinstance(shape, Struct) or shape.is_union:
        raise fault(kernel.name, "it is not a struct with known members", argument.name)
    if any(member.width is not None for member in shape.members):
        raise fault(kernel.name, "it has bit fields; pack it as a dict", argument.name)
    members = tuple(
        Argument(
            name=member.name or f"m{index}",
            index=index,
            kind=Kind.VALUE,
            location=InBuffer(member.offset),
            size=member.shape.size,
            align=None,
            shape=member.shape,
        )
        for index, member in enumerate(shape.members)
    )
    name = shape.name or argument.name
    return Layout(name, members, shape.size, None, kernel.data_layout, is_typed=True)


def last_member(shape: Struct) -> Member:
    return max(shape.members, key=lambda member: (member.offset, member.shape.size))


def is_open_ended(shape: Shape) -> bool:
    """Whether it ends in an array of run-time length."""
    if isinstance(shape, Struct) and shape.members:
        return is_open_ended(last_member(shape).shape)
    return isinstance(shape, Array) and shape.count is None


def used_bytes(shape: Shape) -> int:
    """Its size without the padding at its end."""
    if isinstance(shape, Array) and shape.count:
        return shape.stride * (shape.count - 1) + used_bytes(shape.element)
    if isinstance(shape, Struct) and shape.members:
        last = last_member(shape)
        return last.offset + used_bytes(last.shape)
    return shape.size


def fitted(shape: Shape, room: int) -> Shape:
    """Under the scalar rule and HLSL's, the next value may start in this one's final padding."""
    if shape.size <= room or used_bytes(shape) > room:
        return shape
    if isinstance(shape, Struct):
        last = last_member(shape)
        trimmed = replace(last, shape=fitted(last.shape, room - last.offset))
        members = tuple(trimmed if member is last else member for member in shape.members)
        return replace(shape, size=room, members=members)
    assert isinstance(shape, Array) and shape.count
    element = fitted(shape.element, room - shape.stride * (shape.count - 1))
    return replace(shape, size=room, element=element)


def overlap(shape: Shape) -> str | None:
    """The first place where an array, which specialisation sizes, runs into what follows it."""
    if isinstance(shape, Array) and not shape.is_matrix:
        if shape.count != 1 and used_bytes(shape.element) > shape.stride:
            return f"the elements of {shape.name} overlap, since its stride stays {shape.stride}"
        return overlap(shape.element)
    if not isinstance(shape, Struct):
        return None
    for member, after in pairwise(sorted(shape.members, key=lambda member: member.offset)):
        if member.offset + used_bytes(member.shape) > after.offset:
            return (
                f"'{member.name}' ({member.shape.name}) overlaps '{after.name}', whose offset"
                f" stays {after.offset} however the shader is specialised"
            )
    return next(filter(None, (overlap(member.shape) for member in shape.members)), None)
