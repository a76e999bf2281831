"""A module as tables for people, with the padding shown."""

from collections.abc import Iterator

from ..columns import align, printable
from ..module import Module
from ..names import demangle
from ..runtime import Argument, Kernel, Source

_Row = tuple[str, str, str, str, str, str, str]

_HEADINGS = ("offset", "size", "align", "name", "kind", "type", "rule")
_LONGEST_TYPE = 48
_LONGEST_NAME = 256


def module_text(module: Module) -> str:
    parts = [_kernel_text(kernel, module.target) for kernel in module.values()]
    if module.variables:
        rows = [(variable.name, ", ".join(variable.annotations)) for variable in module.variables]
        parts.append("annotated globals\n" + align(rows, indent="  "))
    return "\n\n".join(parts)


def _kernel_text(kernel: Kernel, target: str) -> str:
    facts = [", ".join(filter(None, [target, kernel.cpu]))]
    if kernel.size is None:
        facts.append("the consumer chooses the offsets")
    else:
        facts.append(
            f"{kernel.size} bytes" + (f", aligned to {kernel.align}" if kernel.align else "")
        )
    if kernel.static_local_size:
        facts.append(f"{kernel.static_local_size} bytes of static local memory")
    facts += [f"{name} {' x '.join(map(str, n))}" for name, n in kernel.launch_bounds.items()]
    title = printable(f"{demangle(kernel.name)}: {'; '.join(facts)}")
    if dispatch := _dispatch(kernel):
        title += "\n  " + printable(dispatch)
    rows = list(_rows(kernel))
    return f"{title}\n{align([_HEADINGS, *rows], right=(0, 1, 2), indent='  ')}" if rows else title


def _dispatch(kernel: Kernel) -> str:
    """A count of zero says nothing that a reader looks for."""
    facts = ((name, value) for name, value in kernel.dispatch.known().items() if value)
    return "; ".join(name if value is True else f"{name} {value}" for name, value in facts)


def _rows(kernel: Kernel) -> Iterator[_Row]:
    """By offset, and then whatever has none."""
    placed: list[tuple[int, int, _Row]] = []
    loose = []
    for argument in (*kernel.header, *kernel.arguments):
        for piece in argument.pieces:
            name = f"{argument.name}+{piece.source_offset}"
            placed.append(
                (piece.offset, piece.size, _row(argument, piece.offset, piece.size, name))
            )
        if not argument.pieces:
            row = _row(argument, argument.offset, argument.size, argument.name)
            if argument.offset is None:
                loose.append(row)
            else:
                placed.append((argument.offset, argument.size or 0, row))
    end = 0
    for offset, size, row in sorted(placed, key=lambda entry: entry[0]):
        if offset > end:
            yield _padding(end, offset)
        yield row
        end = max(end, offset + size)
    if kernel.size and kernel.size > end:
        yield _padding(end, kernel.size)
    yield from loose


def _padding(start: int, end: int) -> _Row:
    return str(start), str(end - start), "", "(padding)", "", "", ""


def _row(argument: Argument, offset: int | None, size: int | None, name: str) -> _Row:
    name, type = _shorten(name, _LONGEST_NAME), _shorten(str(argument.type or ""), _LONGEST_TYPE)
    details = (argument.address_space, argument.access, argument.image)
    kind = " ".join(filter(None, (argument.kind, *details)))
    return _number(offset), _number(size), _number(argument.align), name, kind, type, _why(argument)


def _shorten(text: str, longest: int) -> str:
    """Every row is as wide as the widest."""
    return text if len(text) <= longest else text[: longest - 3] + "..."


def _number(value: int | None) -> str:
    return "-" if value is None else str(value)


def _why(argument: Argument) -> str:
    if argument.source:
        return f"= {argument.constant if argument.source is Source.CONSTANT else argument.source}"
    return ", ".join(dict.fromkeys(filter(None, (argument.rule, argument.slot_rule))))
