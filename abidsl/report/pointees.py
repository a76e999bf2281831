"""The structs behind a module's pointers, as tables. Each comes once, however it is reached."""

from collections.abc import Iterable, Iterator

from ..display.columns import align, printable
from ..runtime.model.shapes import Shape, Struct
from ..runtime.source_types.pointees import reachable
from .members import listed_members

_HEADINGS = ("offset", "size", "name", "source type")
_LONGEST_CELL = 256


def pointee_tables(shapes: Iterable[Shape]) -> Iterator[str]:
    structs = (shape for shape in reachable(shapes) if isinstance(shape, Struct) and shape.members)
    # Each module of a library has its own copy of a struct.
    yield from dict.fromkeys(map(_table, structs))


def _table(struct: Struct) -> str:
    rows: list[tuple[str, ...]] = [_HEADINGS]
    end = 0
    for member in listed_members(struct):
        if member.offset > end:
            rows.append((str(end), str(member.offset - end), "(padding)", ""))
        name, type = member.path.lstrip(". ")[:_LONGEST_CELL], member.type[:_LONGEST_CELL]
        rows.append((str(member.offset), str(member.size), name, type))
        end = max(end, member.offset + member.size)
    if end < struct.size:
        rows.append((str(end), str(struct.size - end), "(padding)", ""))
    title = printable(f"{struct.name}: behind a pointer; {struct.size} bytes")
    return f"{title}\n{align(rows, right=(0, 1), indent='  ')}"
