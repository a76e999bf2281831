"""A shader's table and picture: each binding, and the inside of each block."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..display.byte_map import ByteMap, Group, Span
from ..runtime import Argument, Kernel
from ..runtime.model.shapes import Array, Shape, Struct
from .members import MAX_LISTED

HEADINGS = ("offset", "size", "name", "type", "where")

_MEMBER = Group("value", 1)
_LATER = Group("further elements", 6)
_HANDLE = Group("image, sampler, pipe or queue", 3)


class _Part(NamedTuple):
    path: str
    """Empty for padding."""
    offset: int
    size: int | None
    """None for an array of run-time length."""
    type: str = ""
    stride: int = 0
    is_opened: bool = False
    """Whether the members of its first element follow."""


def rows(kernel: Kernel) -> Iterator[tuple[str, ...]]:
    for argument in kernel.arguments:
        size = f"{argument.size or 0}{'+' * _is_unsized(argument.shape)}"
        has_size = isinstance(argument.shape, Struct) or argument.size
        yield "", size if has_size else "", _name(argument), _type(argument), _where(argument)
        for part in _listed(argument.shape):
            size = "-" if part.size is None else str(part.size)
            yield str(part.offset), size, f"  {part.path or '(padding)'}", part.type, ""


def maps(kernel: Kernel, title: str) -> Iterator[ByteMap]:
    """One for each block, after one that lists all else."""
    others = [a for a in kernel.arguments if not isinstance(a.shape, Struct)]
    spans = [
        Span(_name(a), None, a.size or 0, _MEMBER if a.size else _HANDLE, _summary(a))
        for a in others
    ]
    yield ByteMap(title, 0, spans, "not in a block")
    for argument in kernel.arguments:
        if isinstance(argument.shape, Struct):
            spans = list(_spans(_listed(argument.shape)))
            yield ByteMap(f"{_name(argument)}: {_summary(argument)}", argument.shape.size, spans)


def _spans(parts: list[_Part]) -> Iterator[Span]:
    """An array of run-time length is drawn with two elements."""
    for path, offset, size, type, stride, is_opened in parts:
        if path and not is_opened and size is not None:
            yield Span(path, offset, size, _MEMBER, type)
        elif path:
            if not is_opened:
                yield Span(f"{path}[0]", offset, stride, _MEMBER, type)
            rest = stride if size is None else size - stride
            if rest > 0:
                yield Span(f"{path}[1] and on", offset + stride, rest, _LATER, type)


def _name(argument: Argument) -> str:
    return argument.name + ("" if argument.count is None else f"[{argument.count or ''}]")


def _type(argument: Argument) -> str:
    name = argument.shape.name if argument.shape else None
    return ", ".join(filter(None, (name, argument.image_format)))


def _where(argument: Argument) -> str:
    place = facts = ""
    if argument.constant_id is not None:
        place = f"constant_id {argument.constant_id}: "
        facts = "" if argument.default is None else f", default {str(argument.default).lower()}"
    elif argument.binding is not None:
        place = f"set {argument.set}, binding {argument.binding}: "
    if argument.access and argument.bound:
        facts = f", {argument.access}"
    return (
        f"{place}{argument.rule or argument.kind}{facts}{', unused' * (argument.is_used is False)}"
    )


def _summary(argument: Argument) -> str:
    return f"{_type(argument)}; {_where(argument)}"


def _is_unsized(shape: Shape | None) -> bool:
    members = shape.members if isinstance(shape, Struct) else ()
    return any(isinstance(m.shape, Array) and m.shape.count is None for m in members)


def _listed(shape: Shape | None) -> list[_Part]:
    if not isinstance(shape, Struct):
        return []
    found = list(islice(_parts(shape, "", 0, shape.size), MAX_LISTED + 1))
    if len(found) > MAX_LISTED:
        start = found[-1].offset
        found[-1] = _Part("(more members)", start, max(0, shape.size - start))
    return found


def _parts(struct: Struct, path: str, start: int, size: int) -> Iterator[_Part]:
    end = 0
    for member in sorted(struct.members, key=lambda member: member.offset):
        if member.offset > end:
            yield _Part("", start + end, member.offset - end)
        shape, name, at = member.shape, f"{path}.{member.name}", start + member.offset
        end = member.offset + shape.size
        if isinstance(shape, Struct):
            yield from _parts(shape, name, at, shape.size)
        elif isinstance(shape, Array):
            yield from _array_parts(shape, name, at)
        else:
            yield _Part(name, at, shape.size, shape.name)
    if size > end:
        yield _Part("", start + end, size - end)


def _array_parts(array: Array, path: str, start: int) -> Iterator[_Part]:
    strides, first = [], path
    element: Shape = array
    while isinstance(element, Array):
        # The columns of a row-major matrix interleave, so the stride to show is that of its rows.
        is_row_major = element.is_matrix and isinstance(element.element, Array)
        strides += [] if is_row_major else [element.stride]
        element, first = element.element, f"{first}[0]"
    type = f"{array.name}, stride {' and '.join(map(str, strides))}"
    size = None if array.count is None else array.size
    if not isinstance(element, Struct):
        yield _Part(path, start, size, type, array.stride)
    else:
        yield _Part(path, start, size, type, strides[-1], is_opened=True)
        yield from _parts(element, first, start, min(strides[-1], size or strides[-1]))
