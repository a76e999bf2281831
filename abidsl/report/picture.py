"""A module's argument buffers as one SVG picture."""

from collections.abc import Iterator
from itertools import islice

from ..display.byte_map import ByteMap, Group, Span, draw
from ..kernels.module import Module
from ..kernels.names import demangle
from ..runtime import Argument, Kernel, Kind, Source
from ..runtime.packing.blocks import is_shader
from . import shaders
from .members import listed_members

MAX_KERNELS = 16
"""Drawn in one picture. The rest are counted in a note."""
_MAX_REFUSALS = 4

_GROUPS = {
    Kind.VALUE: shaders.VALUE,
    Kind.BUFFER: Group("buffer", 0),
    Kind.LOCAL_BUFFER: Group("local buffer", 5),
    Kind.IMPLICIT: Group("implicit", 2),
    Kind.UNKNOWN: Group("kind unknown", 6),
}


def module_svg(module: Module) -> str:
    maps: list[ByteMap] = []
    for kernel in islice(module.values(), MAX_KERNELS):
        if is_shader(kernel):
            maps += shaders.maps(kernel, f"{kernel.name}: {module.target}")
        else:
            maps.append(_kernel_map(kernel, module.target))
    return draw(maps, f"The argument buffers of kernels for {module.target}", _notes(module))


def _notes(module: Module) -> Iterator[str]:
    if len(module) > MAX_KERNELS:
        yield f"{len(module) - MAX_KERNELS} more kernels are not drawn; choose one with --kernel"
    for name, reason in islice(module.errors.items(), _MAX_REFUSALS):
        yield f"{name} is refused: {reason}"
    if len(module.errors) > _MAX_REFUSALS:
        yield f"{len(module.errors) - _MAX_REFUSALS} more kernels are refused"
    if not module and not module.errors:
        yield f"there are no kernels for {module.target}"


def _kernel_map(kernel: Kernel, target: str) -> ByteMap:
    facts = [target, kernel.cpu, None if kernel.size is None else f"{kernel.size} bytes"]
    return ByteMap(
        f"{demangle(kernel.name)}: {', '.join(filter(None, facts))}",
        kernel.size or 0,
        [span for argument in (*kernel.header, *kernel.arguments) for span in _spans(argument)],
        "the consumer chooses the offsets" if kernel.size is None else "not in the buffer",
    )


def _spans(argument: Argument) -> Iterator[Span]:
    group = _GROUPS.get(argument.kind, shaders.HANDLE)
    for piece in argument.pieces:
        yield Span(f"{argument.name}+{piece.source_offset}", piece.offset, piece.size, group)
    if not argument.pieces:
        whole = Span(argument.name, argument.offset, argument.size or 0, group, _detail(argument))
        yield from _member_spans(argument, group) or [whole]


def _member_spans(argument: Argument, group: Group) -> list[Span]:
    """Bit fields that share a byte are drawn as one. A union's members lie over one another."""
    if argument.offset is None:
        return []
    spans: list[Span] = []
    start = end = 0
    for member in listed_members(argument.shape):
        name, detail = argument.name + member.path, member.type
        if member.offset < end and not member.in_union:
            name, detail = f"{spans.pop().name}, {member.path}", ""
        else:
            start = end = member.offset
        end = max(end, member.offset + member.size)
        spans.append(Span(name, argument.offset + start, end - start, group, detail))
    return spans


def _detail(argument: Argument) -> str:
    if argument.source:
        return f"= {argument.constant}" if argument.source is Source.CONSTANT else ""
    if argument.kind in _GROUPS and argument.shape:
        return " ".join(filter(None, (argument.address_space, argument.shape.name)))
    if argument.kind in _GROUPS:
        return argument.address_space or str(argument.type or "")
    return " ".join(filter(None, (argument.access, argument.image or argument.kind)))
