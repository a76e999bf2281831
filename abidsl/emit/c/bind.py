"""`abidsl bind` for C: a struct for each buffer, and functions that fill what a launch implies."""

import keyword
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

from ...runtime import Kernel, Source
from ...runtime.model.launch import FORMULAS
from ...runtime.packing.plan import Place
from ..backend import BindOptions
from ..bound import Bound, bindings
from ..cpp.literals import comment, string
from ..cpp.structs import Dialect, declaration, enum_text, struct_text, type_of
from ..render import Templates
from ..scope import Scope
from ..structs.from_shapes import Builder, Structs
from ..structs.model import Definition, Field
from . import macros, names
from .table import table

_LONGEST_STEM = 160
_LONGEST_STRING = 1000  # Characters, of up to four bytes each. C promises 4,095 bytes.
_DIALECT = Dialect(False, 2, comment, "ABIDSL_ASSERT({});", is_packed=True)


class Assignment(NamedTuple):
    member: str
    type: str
    value: str
    limit: str | None
    """The macro for the member's largest value, when `value` can exceed it."""


class LocalBlock(NamedTuple):
    members: Sequence[str]
    type: str
    parameter: str
    align: int


@dataclass(frozen=True)
class View:
    bound: Bound
    tag: str
    constants: dict[str, int]
    structs: Structs
    enumerations: Sequence[str]
    tail_element: str | None
    """The typedef for an element of the array of run-time length."""
    set_launch: str | None
    from_launch: Sequence[Assignment]
    set_local: str | None
    blocks: Sequence[LocalBlock]
    dynamic_size: Sequence[Assignment]


def write(kernels: Sequence[Kernel], options: BindOptions) -> str:
    bound_kernels = bindings(kernels, _LONGEST_STEM)
    file = Scope(_is_reserved)
    buffers = [bound for kernel in bound_kernels for bound in kernel.buffers]
    wanted = (bound.stem if bound.block else f"{bound.stem}_args" for bound in buffers)
    tags = iter(file.claim_all(wanted))
    untyped = Builder(file.claim, _is_reserved)
    views = []
    for kernel in bound_kernels:
        # A typed kernel shares no struct, so that no name depends on the file's other kernels.
        typed = Builder(file.claim, _is_reserved, f"{kernel.stem}_")
        builder = typed if kernel.kernel.is_typed else untyped
        views += [_view(bound, next(tags), file, builder) for bound in kernel.buffers]
    definitions = [definition for view in views for definition in view.structs.definitions]
    context = {
        "views": views,
        "numbered": [
            (k.title, {file.claim(f"{n.stem}_{n.what}"): n.value for n in k.numbers})
            for k in bound_kernels
            if k.numbers
        ],
        "symbols": {
            file.claim(f"{k.stem}_name"): string(k.kernel.name)
            for k in bound_kernels
            if k.is_renamed
        },
        "has_long_strings": any(len(kernel.name) > _LONGEST_STRING for kernel in kernels),
        "table": table(options.table, bound_kernels, file) if options.table else None,
        "hidden_macros": macros.hidden(definitions),
        "byte_orders": sorted({kernel.data_layout.byte_order for kernel in kernels}),
        "needs_unions": any(f.type in ("any32", "any64") for d in definitions for f in d.fields),
        "needs_bits": any(definition.bits for definition in definitions),
        "formulas": FORMULAS,
        "claim": file.claim,
    }
    body = _render("c/bind_body.h.j2", context)
    # Two headers that differ then clash, where one would otherwise be skipped in silence.
    code = [line.partition("//")[0] for line in body.splitlines()]
    guard = f"ABIDSL_BIND_{sha256(ascii(code).encode()).hexdigest()[:12].upper()}"
    return _render("c/bind.h.j2", {"banner": options.banner, "guard": guard, "body": body})


def _is_reserved(name: str) -> bool:
    """A name that only some programs define as a macro stays, for the programs that do not."""
    is_taken = names.is_reserved(name) and name not in names.MACROS
    return is_taken or keyword.iskeyword(name) or name.lower().startswith("abidsl_")


def _struct_text(definition: Definition) -> str:
    """An enum's member is a plain integer, which takes any number in C++ too."""
    return struct_text(macros.with_second_names(_without_enums(definition), _is_reserved), _DIALECT)


def _without_enums(definition: Definition) -> Definition:
    fields = []
    for field in definition.fields:
        if field.is_anonymous and isinstance(field.type, Definition):
            field = replace(field, type=_without_enums(field.type))
        fields.append(replace(field, enumeration=None))
    return replace(definition, fields=fields)


def _type(type: str | Definition) -> str:
    return type_of(Field(type, 0), _DIALECT)


def _view(bound: Bound, tag: str, file: Scope, builder: Builder) -> View:
    plan = bound.plan
    constants = {file.claim(f"{tag}_size"): plan.size}
    constants |= {file.claim(f"{tag}_align"): bound.align} if bound.align else {}
    structs = builder.build(bound, tag)
    enumerations = []
    for each in structs.enumerations:
        values = [(file.claim(f"{each.tag}_{name}"), value) for name, value in each.values]
        enumerations.append(enum_text(replace(each, values=values), _DIALECT))
    tail_element = None
    if tail := structs.tail:
        name = file.claim(f"{tag}_{tail.name}_element")
        tail_element = declaration(replace(tail.element, name=name, enumeration=None), _DIALECT)
        constants[file.claim(f"{tag}_{tail.name}_offset")] = tail.offset
        constants[file.claim(f"{tag}_{tail.name}_stride")] = tail.element.size

    def assign(places: Sequence[Place]) -> list[Assignment]:
        return [_assignment(place, name) for place in places for name in structs.names[place.key]]

    from_launch = assign([*bound.geometry, *bound.fed_by(Source.CONSTANT)])
    parameters = Scope(_is_reserved, ["dynamic_local_bytes"])
    blocks = [
        LocalBlock(
            structs.names[place.key],
            f"uint{8 * place.size}_t",
            parameters.claim(f"{next(iter(structs.names[place.key]), place.key)}_bytes"),
            place.block_align or 1,
        )
        for place in bound.local_blocks
    ]
    sets_local = bool(plan.size and bound.places_local_memory)
    if sets_local:
        constants[file.claim(f"{tag}_static_local_size")] = plan.static_local_size or 0
    return View(
        bound,
        tag,
        constants,
        structs,
        enumerations,
        tail_element,
        file.claim(f"{tag}_set_launch") if bound.takes_launch else None,
        from_launch,
        file.claim(f"{tag}_set_local") if sets_local else None,
        blocks,
        assign(bound.fed_by(Source.DYNAMIC_LOCAL_SIZE)),
    )


def _assignment(place: Place, member: str) -> Assignment:
    bits = 8 * place.size
    if place.source is Source.CONSTANT:
        return Assignment(member, f"uint{bits}_t", f"{place.constant % (1 << bits)}u", None)
    lane = "" if place.source is Source.DIMENSIONS else f"[{place.lane}]"
    limit = f"UINT{bits}_MAX" if bits < 64 else None
    return Assignment(member, f"uint{bits}_t", f"launch.{place.source}{lane}", limit)


_render = Templates({"comment": comment, "struct": _struct_text, "type": _type}).render
