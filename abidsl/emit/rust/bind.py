"""`abidsl bind` for Rust: a module for each kernel, with a struct for each of its buffers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...display.columns import printable
from ...runtime import Kernel, Source
from ...runtime.model.launch import FORMULAS
from ...runtime.packing.plan import Place
from ..backend import BindOptions
from ..bound import Bound, BoundKernel, bindings
from ..render import Templates
from ..scope import Scope, identifier
from ..structs import Builder, Definition, Field, Structs
from ..text import WIDTH, wrapped
from . import names

_LONGEST_STEM = 160
_SUPPORT = {"Any32", "Any64", "Bits", "Launch", "LocalMemory", "Refusal", "Value", "abidsl_any"}
_PRIMITIVE = re.compile(r"core|std|alloc|bool|str|[iuf](8|16|32|64|128|size)")
_UNFORMATTED = ("//", "pub const NAME")
_METHODS = ("new", "to_bytes", "from_bytes", "store", "load", "clone", "default", "into")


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
    context = {
        "banner": wrapped(options.banner, WIDTH - 3),
        "order": "be" if kernels[0].data_layout.byte_order == "big" else "le",
        "needs_any": bool(types & {"any32", "any64"}),
        "needs_bits": any(definition.bits for definition in definitions),
        "needs_launch": any(view.from_launch for view in every),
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
    text = _render("rust/bind_module.rs.j2", context)
    # Only a very long name makes a line that rustfmt would break.
    code = (line for line in text.splitlines() if not line.lstrip().startswith(_UNFORMATTED))
    if any(len(line) > WIDTH for line in code):
        return text.replace("\npub mod ", "\n#[rustfmt::skip]\npub mod ", 1)
    return text


def _is_reserved_module(name: str) -> bool:
    return names.is_reserved_type(name) or name in _SUPPORT or bool(_PRIMITIVE.fullmatch(name))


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


def _view(bound: Bound, tag: str, structs: Structs) -> View:
    def assign(places: Sequence[Place]) -> list[Assignment]:
        return [_assignment(place, each) for place in places for each in structs.fields_of(place)]

    from_launch = assign([*bound.geometry, *bound.fed_by(Source.CONSTANT)])
    dynamic_size = assign(bound.fed_by(Source.DYNAMIC_LOCAL_SIZE))
    blocks = [
        LocalBlock(place.name, structs.fields_of(place), place.block_align or 1)
        for place in bound.local_blocks
    ]
    if not structs.definitions or structs.definitions[-1].tag != tag:  # Rust has empty structs.
        structs.definitions.append(Definition(tag, 0, ()))
    return View(bound, structs, structs.definitions[-1], from_launch, blocks, dynamic_size)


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


def _type(field: Field) -> str:
    if field.enumeration:
        text = field.enumeration.tag
    elif isinstance(field.type, Definition):
        text = field.type.tag
    else:
        text = f"super::{field.type.title()}" if field.type.startswith("any") else field.type
    for extent in reversed(field.extents):
        text = f"[{text}; {extent}]"
    return text


def _accessors(definition: Definition) -> dict[str, tuple[str, str]]:
    """The getter and the setter of each bit field, and of each member of a union."""
    storage = {bits.storage for bits in definition.bits}
    members = [f for f in definition.fields if not f.is_padding and f.name not in storage]
    own = [f.name for f in (*members * definition.is_union, *(b.value for b in definition.bits))]
    scope = Scope(_METHODS.__contains__)
    getters = scope.claim_all(own)
    return {
        name: (getter, scope.claim(f"set_{name}"))
        for name, getter in zip(own, getters, strict=True)
    }


def _enumerators(values: Sequence[tuple[str, int]]) -> list[tuple[str, int]]:
    claimed = Scope(lambda name: names.is_reserved(name) or name in ("ZERO", "SIZE", *_METHODS))
    pairs = zip(claimed.claim_all(name for name, _ in values), values, strict=True)
    return [(name, value) for name, (_, value) in pairs]


def _code(text: str) -> str:
    """For a doc comment, where rustdoc would otherwise read links and HTML in a user's text."""
    return f"`{printable(text).replace('`', chr(39)).strip() or ' '}`"


def _string(text: str) -> str:
    plain = (c if " " <= c <= "~" and c not in '"\\' else f"\\u{{{ord(c):x}}}" for c in text)
    return f'"{"".join(plain)}"'


_render = Templates(
    {
        "type": _type,
        "accessors": _accessors,
        "enumerators": _enumerators,
        "code": _code,
        "rust_string": _string,
    }
).render
