"""`abidsl bind` for C: a struct for each buffer, and functions that fill what a launch implies."""

import keyword
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

from ...runtime import Kernel, Source
from ...runtime.model.launch import FORMULAS
from ...runtime.packing.plan import Place
from ..backend import BindOptions
from ..binding import subjects
from ..bound import Bound, Subject, Value, row_types
from ..bound_names import LONGEST_STEM
from ..cpp.literals import comment, string
from ..cpp.structs import Dialect, declaration, enum_text, struct_text, type_of
from ..render import Templates
from ..scope import Scope
from ..structs.from_shapes import Builder, Structs
from ..structs.model import Definition, Field
from . import macros, names
from .computations import Computations, operands
from .overlays import overlaid
from .table import table

_LONGEST_STRING = 1000  # Characters, of up to four bytes each. C promises 4,095 bytes.
_DIALECT = Dialect(
    is_cpp=False, indent=2, comment=comment, assertion="ABIDSL_ASSERT({});", is_packed=True
)


class Assignment(NamedTuple):
    members: Sequence[str]
    type: str
    value: str
    limit: str | None
    """The macro for the member's largest value, when `value` can exceed it."""
    call: str | None = None
    """What sets `value`, if that is a variable for a formula."""


class LocalBlock(NamedTuple):
    members: Sequence[str]
    type: str
    parameter: str
    align: int
    holds_size: bool
    least_size: int


@dataclass(frozen=True)
class Functions:
    """Those of a buffer. One that it has no use for has no name."""

    bound: Bound
    tag: str
    set_launch: str | None
    from_launch: Sequence[Assignment]
    set_local: str | None
    blocks: Sequence[LocalBlock]
    local_sizes: Sequence[Assignment]
    check: str | None
    multiples: Sequence[tuple[str, int]]


@dataclass(frozen=True)
class Section:
    """What is printed for a buffer or a value."""

    title: str
    constants: dict[str, int]
    enumerations: Sequence[str]
    definitions: Sequence[Definition]
    typedef: str | None = None
    about_typedef: str = ""
    functions: Functions | None = None


def write(kernels: Sequence[Kernel], options: BindOptions) -> str:
    bound = subjects(kernels, options, LONGEST_STEM)
    file = Scope(_is_reserved_in_file)
    computations = Computations(file)
    sections = list(_sections(bound, file, computations))
    definitions = [definition for section in sections for definition in section.definitions]
    context = {
        "sections": sections,
        "numbered": [
            (each.title, {file.claim(f"{n.stem}_{n.what}"): n.value for n in each.numbers})
            for each in bound
            if each.numbers
        ],
        "symbols": {
            file.claim(f"{each.stem}_name"): string(each.symbol or "")
            for each in bound
            if each.is_renamed
        },
        "row_types": row_types(bound),
        "tables": [
            (file.claim(f"{each.stem}_{rows.name}"), rows) for each in bound for rows in each.tables
        ],
        "has_long_strings": any(len(each.symbol or "") > _LONGEST_STRING for each in bound),
        "table": table(options.table, bound, file, computations) if options.table else None,
        "hidden_macros": macros.hidden(definitions),
        "byte_orders": sorted({each.data_layout.byte_order for each in bound}),
        "needs_unions": any(f.type in ("any32", "any64") for d in definitions for f in d.fields),
        "needs_bits": any(definition.bits for definition in definitions),
        "needs_geometry": any(buffer.takes_launch for each in bound for buffer in each.buffers),
        "computations": computations,
        "formulas": FORMULAS,
        "claim": file.claim,
    }
    body = _render("c/bind_body.h.j2", context)
    # Two headers that differ then clash, where one would otherwise be skipped in silence.
    code = [line.partition("//")[0] for line in body.splitlines()]
    guard = f"ABIDSL_BIND_{sha256(ascii(code).encode()).hexdigest()[:12].upper()}"
    return _render("c/bind.h.j2", {"banner": options.banner, "guard": guard, "body": body})


def _sections(
    bound: Sequence[Subject], file: Scope, computations: Computations
) -> Iterator[Section]:
    buffers = [buffer for subject in bound for buffer in subject.buffers]
    tags = iter(file.claim_all(b.stem if b.block else f"{b.stem}_args" for b in buffers))
    untyped = Builder(file.claim, _is_reserved)
    for subject in bound:
        # A typed kernel shares no struct, so that no name depends on the file's other kernels.
        typed = Builder(file.claim, _is_reserved, f"{subject.stem}_")
        builder = typed if subject.is_typed else untyped
        for buffer in subject.buffers:
            yield _buffer_section(buffer, next(tags), file, builder, computations)
        for value in subject.values:
            section = _value_section(value, file, builder)
            if section.definitions or section.enumerations or section.typedef:
                yield section


def _is_reserved_in_file(name: str) -> bool:
    return _is_reserved(name) or name in macros.KNOWN


def _is_reserved(name: str) -> bool:
    """A name that only some programs define as a macro stays, for the programs that do not."""
    is_taken = names.is_reserved(name) and name not in names.MACROS
    return is_taken or keyword.iskeyword(name) or name.lower().startswith("abidsl_")


def _struct_text(definition: Definition) -> str:
    """An enum's member is a plain integer, which takes any number in C++ too."""
    named = macros.with_second_names(_without_enums(definition), _is_reserved)
    return struct_text(overlaid(named), _DIALECT)


def _without_enums(definition: Definition) -> Definition:
    fields = []
    for field in definition.fields:
        if field.is_anonymous and isinstance(field.type, Definition):
            field = replace(field, type=_without_enums(field.type))
        fields.append(replace(field, enumeration=None))
    return replace(definition, fields=fields)


def _type(type: str | Definition) -> str:
    return type_of(Field(type, 0), _DIALECT)


def _enumerations(structs: Structs, file: Scope) -> Iterator[str]:
    for each in structs.enumerations:
        values = [(file.claim(f"{each.tag}_{name}"), value) for name, value in each.values]
        yield enum_text(replace(each, values=values), _DIALECT)


def _typedef(type: Field, name: str) -> str:
    return declaration(replace(type, name=name, enumeration=None), _DIALECT)


def _value_section(value: Value, file: Scope, builder: Builder) -> Section:
    structs, type = builder.build_value(value.shape, value.stem)
    section = Section(value.title, {}, list(_enumerations(structs, file)), structs.definitions)
    if value.is_pointee:
        return section
    constants = {file.claim(f"{value.stem}_size"): value.shape.size}
    return replace(
        section, constants=constants, typedef=_typedef(type, file.claim(f"{value.stem}_type"))
    )


def _buffer_section(
    bound: Bound, tag: str, file: Scope, builder: Builder, computations: Computations
) -> Section:
    constants = {file.claim(f"{tag}_size"): bound.plan.size}
    if bound.align:
        constants[file.claim(f"{tag}_align")] = bound.align
    structs = builder.build(bound, tag)
    enumerations = list(_enumerations(structs, file))
    typedef, about = None, ""
    if tail := structs.tail:
        typedef = _typedef(tail.element, file.claim(f"{tag}_{tail.name}_element"))
        about = f"The block ends in any number of these, from offset {tail.offset}."
        constants[file.claim(f"{tag}_{tail.name}_offset")] = tail.offset
        constants[file.claim(f"{tag}_{tail.name}_stride")] = tail.element.size
    functions = _functions(bound, tag, file, structs, computations)
    if functions.set_local:
        constants[file.claim(f"{tag}_static_local_size")] = bound.plan.static_local_size or 0
    return Section(
        bound.title, constants, enumerations, structs.definitions, typedef, about, functions
    )


def _functions(
    bound: Bound, tag: str, file: Scope, structs: Structs, computations: Computations
) -> Functions:
    members = structs.names

    def assignment(position: int, place: Place) -> Assignment:
        bits = 8 * place.size
        limit = f"UINT{bits}_MAX" if bits < 64 else None
        made = Assignment(members[place.key], f"uint{bits}_t", f"value{position}", limit)
        if place.formula:
            return made._replace(call=computations.call(bound.stem, place, f"&{made.value}"))
        if place.source is Source.CONSTANT:
            return made._replace(value=f"{place.constant % (1 << bits)}u", limit=None)
        return made._replace(value=operands(place)[0])

    parameters = Scope(_is_reserved_in_file, ["dynamic_local_bytes"])
    blocks = [
        LocalBlock(
            members[place.key],
            f"uint{8 * place.size}_t",
            parameters.claim(f"{next(iter(members[place.key]), place.key)}_bytes"),
            place.block_align or 1,
            place.holds_size,
            place.least_block_size,
        )
        for place in bound.local_blocks
    ]
    sets_local = bound.plan.size and (blocks or bound.local_sizes)
    return Functions(
        bound,
        tag,
        file.claim(f"{tag}_set_launch") if bound.takes_launch else None,
        [assignment(*pair) for pair in enumerate(bound.from_launch)],
        file.claim(f"{tag}_set_local") if sets_local else None,
        blocks,
        [assignment(*pair) for pair in enumerate(bound.local_sizes)],
        file.claim(f"{tag}_check") if bound.multiples else None,
        [(name, divisor) for place, divisor in bound.multiples for name in members[place.key]],
    )


_render = Templates({"comment": comment, "struct": _struct_text, "type": _type}).render
