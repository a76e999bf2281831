"""A module as tables for people, with the padding shown."""

from collections.abc import Iterator, Sequence

from ..display.columns import align, printable
from ..kernels.module import Module
from ..kernels.names import demangle
from ..kernels.variable import Variable
from ..runtime import Argument, Kernel, Source
from ..runtime.packing.blocks import is_shader
from . import shaders
from .members import listed_members
from .pointees import pointee_tables

_Row = tuple[str, ...]

_HEADINGS = ("offset", "size", "align", "name", "kind", "type", "rule", "source type")
_LONGEST_TYPE = 48
_LONGEST_NAME = 256


def module_text(module: Module) -> str:
    parts = [_kernel_text(kernel, module.target) for kernel in module.values()]
    if module.variables:
        parts.append(_variables_text(module.variables))
    # A shader's table already has the blocks behind its addresses.
    shapes = [
        a.shape for kernel in module.values() if not is_shader(kernel) for a in kernel.explicit
    ]
    shapes += (variable.known_shape for variable in module.variables)
    parts += pointee_tables(filter(None, shapes))
    if module.annotated:
        rows = [(name, ", ".join(marks)) for name, marks in module.annotated.items()]
        parts.append("annotated globals\n" + align(rows, indent="  "))
    return "\n\n".join(parts)


def _variables_text(variables: Sequence[Variable]) -> str:
    rows = [("offset", "size", "align", "name", "space", "type")]
    for variable in variables:
        name = _shorten(demangle(variable.name), _LONGEST_NAME)
        shape = variable.known_shape
        type = _shorten(shape.name if shape else str(variable.type or ""), _LONGEST_TYPE)
        size, alignment = str(variable.size), str(variable.align)
        rows.append(("", size, alignment, name, variable.address_space or "", type))
        for member in listed_members(shape):
            path = _shorten(f"  {name}{member.path}", _LONGEST_NAME)
            rows.append((str(member.offset), str(member.size), "", path, "", member.type))
    return "variables\n" + align(rows, right=(0, 1, 2), indent="  ")


def _kernel_text(kernel: Kernel, target: str) -> str:
    facts = [", ".join(filter(None, [target, kernel.cpu]))]
    if kernel.is_indirect:
        facts.append("it takes an array with a pointer to each argument")
    elif kernel.size is None and not is_shader(kernel):
        facts.append("the consumer chooses the offsets")
    elif not is_shader(kernel):
        facts.append(
            f"{kernel.size} bytes" + (f", aligned to {kernel.align}" if kernel.align else "")
        )
    else:
        facts += shaders.headline(kernel)
    if kernel.static_local_size:
        facts.append(f"{kernel.static_local_size} bytes of static local memory")
    facts += [f"{name} {' x '.join(map(str, n))}" for name, n in kernel.launch_bounds.items()]
    if build := kernel.build:
        facts.append(f"from module {build.module} ({build.kind} for {build.cpu})")
    title = printable(f"{demangle(kernel.name)}: {'; '.join(facts)}")
    if dispatch := _dispatch(kernel):
        title += "\n  " + printable(dispatch)
    if is_shader(kernel):
        cells = [[_shorten(cell, _LONGEST_NAME) for cell in row] for row in shaders.rows(kernel)]
        return f"{title}\n{align([shaders.HEADINGS, *cells], right=(0, 1), indent='  ')}"
    rows = [_HEADINGS, *_rows(kernel)]
    if not any(row[-1] for row in rows[1:]):
        rows[0] = (*_HEADINGS[:-1], "")
    elif not any(row[5] or row[6] for row in rows[1:]):  # A binary says little of its own.
        rows = [(*row[:5], row[-1]) for row in rows]
    return f"{title}\n{align(rows, right=(0, 1, 2), indent='  ')}" if rows[1:] else title


def _dispatch(kernel: Kernel) -> str:
    """A count of zero says nothing that a reader looks for."""
    facts = ((name, value) for name, value in kernel.dispatch.known().items() if value)
    return "; ".join(name if value is True else f"{name} {value}" for name, value in facts)


def _rows(kernel: Kernel) -> Iterator[_Row]:
    """By offset, and then whatever has none."""
    placed: list[tuple[int, int, list[_Row]]] = []
    loose = []
    for argument in (*kernel.header, *kernel.arguments):
        for piece in argument.pieces:
            name = f"{argument.name}+{piece.source_offset}"
            row = _row(argument, piece.offset, piece.size, name)
            placed.append((piece.offset, piece.size, [row]))
        if not argument.pieces:
            rows = [_row(argument, argument.offset, argument.size, argument.name)]
            rows += _member_rows(argument) if argument.size else ()
            if argument.offset is None:
                loose += rows
            else:
                placed.append((argument.offset, argument.size or 0, rows))
    end = 0
    for offset, size, rows in sorted(placed, key=lambda entry: entry[0]):
        if offset > end:
            yield _padding(end, offset)
        yield from rows
        end = max(end, offset + size)
    if kernel.size and kernel.size > end:
        yield _padding(end, kernel.size)
    yield from loose


def _member_rows(argument: Argument) -> Iterator[_Row]:
    """Where the argument has no offset, theirs count from its start."""
    start, end = argument.offset or 0, 0
    sign = "+" if argument.offset is None else ""

    def row(offset: int, size: int, name: str, type: str = "") -> _Row:
        name, type = _shorten(name, _LONGEST_NAME), _shorten(type, _LONGEST_NAME)
        return f"{sign}{start + offset}", str(size), "", f"  {name.lstrip()}", "", "", "", type

    for member in listed_members(argument.shape):
        if member.offset > end:
            yield row(end, member.offset - end, "(padding)")
        yield row(member.offset, member.size, member.path, member.type)
        end = max(end, member.offset + member.size)
    if argument.shape and 0 < end < argument.shape.size:
        yield row(end, argument.shape.size - end, "(padding)")


def _padding(start: int, end: int) -> _Row:
    return str(start), str(end - start), "", "(padding)", "", "", "", ""


def _row(argument: Argument, offset: int | None, size: int | None, name: str) -> _Row:
    name, type = _shorten(name, _LONGEST_NAME), _shorten(str(argument.type or ""), _LONGEST_TYPE)
    details = (argument.address_space, argument.access, argument.image)
    kind = " ".join(filter(None, (argument.kind, *details)))
    numbers = _number(offset), _number(size), _number(argument.align)
    declared = _shorten(argument.shape.name, _LONGEST_NAME) if argument.shape else ""
    return *numbers, name, kind, type, _why(argument), declared


def _shorten(text: str, longest: int) -> str:
    """Every row is as wide as the widest."""
    return text if len(text) <= longest else text[: longest - 3] + "..."


def _number(value: int | None) -> str:
    return "-" if value is None else str(value)


def _why(argument: Argument) -> str:
    if argument.pointee_size is not None:
        return f"= {argument.pointee_size} bytes of local memory"
    if argument.source:
        return f"= {argument.constant if argument.source is Source.CONSTANT else argument.source}"
    return ", ".join(dict.fromkeys(filter(None, (argument.rule, argument.slot_rule))))
