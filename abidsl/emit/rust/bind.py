"""`abidsl bind` for Rust: a module for each kernel, with a struct for each of its buffers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from ...runtime import Kernel, Source
from ...runtime.model.launch import FORMULAS
from ...runtime.packing.plan import Place
from ..backend import BindOptions
from ..bound import Bound, BoundKernel, bindings, is_text, symbol_bytes
from ..render import Templates
from ..scope import Scope, identifier
from ..structs.from_shapes import Builder, Structs
from ..structs.model import Definition, Field
from ..text import WIDTH, wrapped
from . import literals, names, structs

_LONGEST_STEM = 160
_SUPPORT = {"Any32", "Any64", "Launch", "LocalMemory", "Refusal", "Value"}
_SUPPORT |= {"abidsl_any", "abidsl_bytes"}
_BUILT_IN = re.compile(r"core|std|alloc|clippy|rustfmt|bool|char|str|[iuf](8|16|32|64|128|size)")
_DIALECT = structs.Dialect("", "super::Refusal", "super::Refusal::Range")


class Assignment(NamedTuple):
    field: Field
    value: str
    checked: str | None
    """The operands of a check of its range, if it needs one."""


class LocalBlock(NamedTuple):
    name: str
    fields: Sequence[Field]
    align: int


@dataclass(frozen=True)
class View:
    bound: Bound
    structs: Structs
    own: Definition
    from_launch: Sequence[Assignment]
    blocks: Sequence[LocalBlock]
    dynamic_size: Sequence[Assignment]


def write(kernels: Sequence[Kernel], options: BindOptions) -> str:
    bound_kernels = bindings(kernels, _LONGEST_STEM)
    module_names = Scope(_is_reserved_module).claim_all(k.stem for k in bound_kernels)
    views = [_views(kernel) for kernel in bound_kernels]
    every = [view for each in views for view in each]
    definitions = [definition for view in every for definition in view.structs.definitions]
    types = {f.type for d in definitions for f in d.fields if isinstance(f.type, str)}
    byte_order = kernels[0].data_layout.byte_order
    context = {
        "banner": wrapped(options.banner, WIDTH - 3),
        "order": "be" if byte_order == "big" else "le",
        "needs_any": bool(types & {"any32", "any64"}),
        "support": structs.support_text(definitions, byte_order, _DIALECT),
        "needs_bits": any(definition.bits for definition in definitions),
        "needs_launch": any(view.bound.takes_launch for view in every),
        "needs_local": any(view.blocks or view.dynamic_size for view in every),
        "formulas": FORMULAS,
        "modules": list(map(_module, module_names, bound_kernels, views)),
    }
    return _render("rust/bind.rs.j2", context)


def _module(name: str, kernel: BoundKernel, views: Sequence[View]) -> str:
    scope = Scope(names.is_reserved, ["NAME"])
    numbers = {
        scope.claim(f"{names.snake_case(n.argument)}_{n.what}".upper()): n for n in kernel.numbers
    }
    context = {"name": name, "kernel": kernel, "views": views, "numbers": numbers}
    return _render("rust/bind_module.rs.j2", context)


def _is_reserved_module(name: str) -> bool:
    return names.is_reserved_type(name) or name in _SUPPORT or bool(_BUILT_IN.fullmatch(name))


def _views(kernel: BoundKernel) -> list[View]:
    types = Scope(names.is_reserved_type)

    def claim(wanted: str) -> str:
        return types.claim(names.camel_case(identifier(wanted)))

    builder = Builder(claim, names.is_reserved)
    tags = [claim(bound.block or "Args") for bound in kernel.buffers]
    return [
        _view(bound, tag, builder.build(bound, tag))
        for bound, tag in zip(kernel.buffers, tags, strict=True)
    ]


def _view(bound: Bound, tag: str, made: Structs) -> View:
    def assign(places: Sequence[Place]) -> list[Assignment]:
        return [_assignment(place, each) for place in places for each in made.fields_of(place)]

    from_launch = assign([*bound.geometry, *bound.fed_by(Source.CONSTANT)])
    dynamic_size = assign(bound.fed_by(Source.DYNAMIC_LOCAL_SIZE))
    blocks = [
        LocalBlock(place.name, made.fields_of(place), place.block_align or 1)
        for place in bound.local_blocks
    ]
    if not made.definitions or made.definitions[-1].tag != tag:  # Rust has empty made.
        made.definitions.append(Definition(tag, 0, ()))
    about = "The kernel's whole argument buffer."
    if bound.block:
        about = f"The block {structs.code(bound.block)}."
    made.definitions[-1] = replace(made.definitions[-1], doc=about)
    return View(bound, made, made.definitions[-1], from_launch, blocks, dynamic_size)


def _assignment(place: Place, field: Field) -> Assignment:
    type, span = str(field.type), 1 << 8 * place.size
    if place.source is Source.CONSTANT:
        least = -span // 2 if type.startswith("i") else 0
        return Assignment(field, str((place.constant - least) % span + least), None)
    if place.source is Source.DYNAMIC_LOCAL_SIZE:
        value = "dynamic"
    elif place.source is Source.DIMENSIONS:
        value = "launch.dimensions"
    else:
        value = f"launch.{place.source}[{place.lane}]"
    if type == "u64":
        return Assignment(field, value, None)
    limit = f"{value}, u{8 * place.size}::MAX as u64" if place.size < 8 else None
    return Assignment(field, f"{value} as {type}", limit)


def _name_constant(name: str) -> str:
    """Its type and its value. A symbol need not be UTF-8, and a `str` must."""
    if is_text(name):
        return f"&str = {literals.string(name)}"
    data = symbol_bytes(name)
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\x{b:02x}" for b in data)
    return f'&[u8] = b"{"".join(plain)}"'


_render = Templates(
    {
        "type": structs.type_of,
        "code": structs.code,
        "struct": partial(structs.struct_text, dialect=_DIALECT),
        "enum": partial(structs.enum_text, dialect=_DIALECT),
        "name_constant": _name_constant,
    }
).render
