"""A spec's records and enums in C."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from ...spec import model
from ..cpp.structs import Dialect, declarations, named_records
from ..naming import Naming
from ..render import Templates
from ..structs.from_records import Definitions
from ..structs.model import Definition, Printed
from ..structs.types import Types
from . import literals

_BIT_FIELDS = """\
#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION __cl_clang_bitfields : enable
#endif

"""


def print_types(types: Types, naming: Naming) -> Printed:
    """The text needs `uint32_t` and its like, `bool`, `alignas`, `offsetof` and `static_assert`."""
    made = Definitions(types, naming, _enumerator, has_own_masks=False)
    assertion = 'static_assert({}, "");'
    dialect = Dialect(
        is_cpp=False,
        indent=3,
        comment=literals.comment,
        assertion=assertion,
        has_typedefs=naming.is_styled,
    )
    text = declarations(made, dialect, {})
    if types.byte_order == "big":
        text += _packers(made, naming)
    if any(definition.bits for definition in made.records.values()):
        text = _BIT_FIELDS + text
    return Printed(text)


def _enumerator(naming: Naming, enum: model.Enumeration, value: str) -> str:
    return naming.constant(value, of=enum.name if enum.scoped else "")


class _Copy(NamedTuple):
    """Some elements that lie end to end, at the same offset in a struct and in its bytes."""

    offset: int
    size: int
    length: int
    packer: str | None
    """The function for an element that is a record, and not a number."""
    type: str


def _packers(made: Definitions, naming: Naming) -> str:
    """A union gets none, nor does what holds one, since only its user knows which member is set."""
    functions: dict[Definition, str] = {}
    copies = {}
    for name, definition in named_records(made).items():
        if not _has_union(definition):
            functions[definition] = naming.function(name, "pack")
            copies[definition] = list(_copies(definition, 0, functions))
    if not functions:
        return ""
    # It is named after a record, so that two snippets of one target do not both define it.
    store = naming.function(next(iter(made.records)), "store", own=True)
    return _render("c/big_endian.j2", {"functions": functions, "copies": copies, "store": store})


def _has_union(definition: Definition) -> bool:
    held = (field.type for field in definition.fields)
    return definition.is_union or any(isinstance(t, Definition) and _has_union(t) for t in held)


def _copies(definition: Definition, start: int, packers: dict[Definition, str]) -> Iterator[_Copy]:
    for field in definition.fields:
        offset, count = start + field.offset, prod(field.extents)
        if isinstance(field.type, str):
            if not field.is_padding:
                yield _Copy(offset, field.size // count, count, None, "")
        elif field.is_anonymous:
            yield from _copies(field.type, offset, packers)
        else:
            yield _Copy(offset, field.type.size, count, packers[field.type], field.type.tag)


_render = Templates({}).render
