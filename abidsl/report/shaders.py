"""What the table, the picture and the JSON say of a shader."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ..display.byte_map import ByteMap, Group, Span
from ..kernels.descriptors import declarator
from ..runtime import Argument, InBuffer, Kernel
from ..runtime.model.shapes import Array, Scalar, Shape, Struct
from ..runtime.model.stages import Stage
from ..runtime.packing.blocks import is_open_ended, range_of
from .members import MAX_LISTED

HEADINGS = ("offset", "size", "name", "type", "where")

VALUE = Group("value", 1)
_LATER = Group("further elements", 6)
HANDLE = Group("image, sampler, pipe or queue", 3)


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


def shader_keys(kernel: Kernel) -> dict[str, object]:
    """Those of its layout JSON, beyond the plain ones."""
    keys: dict[str, object] = {}
    if kernel.size and kernel.push_range:
        keys["push_range"] = list(kernel.push_range)
    if kernel.specialized is not None:
        keys["specialization"] = [
            {"constant_id": id, "bytes": data.hex()} for id, data in kernel.specialized
        ]
    return keys


def headline(kernel: Kernel) -> Iterator[str]:
    """A compute shader goes without saying."""
    if kernel.stage is not Stage.COMPUTE:
        yield f"{kernel.stage} stage"
    if kernel.size and kernel.push_range:
        yield f"push range of {kernel.push_range.size} bytes at {kernel.push_range.offset}"


def rows(kernel: Kernel) -> Iterator[tuple[str, ...]]:
    for argument in kernel.arguments:
        start, size = _start(argument), ""
        if isinstance(argument.shape, Struct) or argument.size:
            size = str((argument.size or 0) - start)
        if argument.shape and is_open_ended(argument.shape):
            size += "+"
        where = _where(argument) + _given(kernel, argument)
        yield str(start or ""), size, declarator(argument), _type(argument), where
        for part in _listed(argument.shape, start):
            size = "-" if part.size is None else str(part.size)
            yield str(part.offset), size, f"  {part.path or '(padding)'}", part.type, ""


def maps(kernel: Kernel, title: str) -> Iterator[ByteMap]:
    """One for each block, after one that lists all else."""
    others = [a for a in kernel.arguments if not isinstance(a.shape, Struct)]
    spans = [
        Span(declarator(a), None, a.size or 0, VALUE if a.size else HANDLE, _summary(a))
        for a in others
    ]
    yield ByteMap(title, 0, spans, "not in a block")
    for argument in kernel.arguments:
        if isinstance(argument.shape, Struct):
            spans = list(_spans(_listed(argument.shape, _start(argument))))
            yield ByteMap(
                f"{declarator(argument)}: {_summary(argument)}", argument.shape.size, spans
            )


def _spans(parts: list[_Part]) -> Iterator[Span]:
    """An array of run-time length is drawn with two elements."""
    for path, offset, size, type, stride, is_opened in parts:
        if path and not is_opened and size is not None:
            yield Span(path, offset, size, VALUE, type)
        elif path:
            if not is_opened:
                yield Span(f"{path}[0]", offset, stride, VALUE, type)
            rest = stride if size is None else size - stride
            if rest > 0:
                yield Span(f"{path}[1] and on", offset + stride, rest, _LATER, type)


def _start(argument: Argument) -> int:
    """The bytes before a push range are no padding, since they are another stage's."""
    return 0 if argument.offset is None else range_of(argument).offset


def _given(kernel: Kernel, argument: Argument) -> str:
    data = next((data for id, data in kernel.specialized or () if id == argument.constant_id), None)
    if data is None:
        return ""
    alone = (replace(argument, index=0, location=InBuffer(0)),)
    values = Kernel(kernel.name, alone, len(data), None, kernel.data_layout).unpack(data)
    return f", specialised to {_number(values[argument.name])}"


def _number(value: object) -> str:
    return str(value).lower()


def _type(argument: Argument) -> str:
    name = argument.shape.name if argument.shape else "not known"
    return ", ".join(filter(None, (name, argument.image_format)))


def _where(argument: Argument) -> str:
    place = facts = ""
    if argument.constant_id is not None:
        place = f"constant_id {argument.constant_id}: "
        facts = "" if argument.default is None else f", default {_number(argument.default)}"
    elif argument.binding is not None:
        place = f"set {argument.set}, binding {argument.binding}: "
    if argument.access and argument.bound:
        facts = f", {argument.access}"
    if argument.input_attachment is not None:
        facts += f", index {argument.input_attachment}"
    if argument.is_used is False:
        facts += ", unused"
    return f"{place}{argument.rule or argument.kind}{facts}"


def _summary(argument: Argument) -> str:
    return f"{_type(argument)}; {_where(argument)}"


def _listed(shape: Shape | None, first: int) -> list[_Part]:
    if not isinstance(shape, Struct):
        return []
    found = list(islice(_parts(shape, "", 0, shape.size, first), MAX_LISTED + 1))
    if len(found) > MAX_LISTED:
        start = found[-1].offset
        found[-1] = _Part("(more members)", start, max(0, shape.size - start))
    return found


def _parts(struct: Struct, path: str, start: int, size: int, end: int = 0) -> Iterator[_Part]:
    for member in sorted(struct.members, key=lambda member: member.offset):
        if member.offset > end:
            yield _Part("", start + end, member.offset - end)
        shape, name, at = member.shape, f"{path}.{member.name}", start + member.offset
        end = member.offset + shape.size
        if isinstance(shape, Struct):
            yield from _parts(shape, name, at, shape.size)
        elif isinstance(shape, Array):
            yield from _array_parts(shape, name, at)
        elif isinstance(shape, Scalar) and shape.stride:
            yield _Part(name, at, shape.size, f"{shape.name}, stride {shape.stride}")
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
    if isinstance(element, Scalar) and element.stride:
        type += f", to targets of stride {element.stride}"
    size = None if array.count is None else array.size
    if not isinstance(element, Struct):
        yield _Part(path, start, size, type, array.stride)
    else:
        yield _Part(path, start, size, type, strides[-1], is_opened=True)
        yield from _parts(element, first, start, min(strides[-1], size or strides[-1]))
