"""Structs and enums in Rust, which needs no `unsafe` for them: a union is bytes with accessors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...display.columns import printable
from ...spec import model
from ..naming import Naming
from ..render import Templates
from ..scope import Scope
from ..structs.from_records import Definitions
from ..structs.model import Bits, Definition, Enumeration, Field, Printed
from ..structs.types import Types
from . import literals, names

_ITEMS = frozenset(
    """
    ALIGN ARRAY_OFFSET ARRAY_STRIDE SIZE ZERO check clone default from_bytes from_launch into load
    load_element new set_launch set_local size_with store store_with to_bytes
    """.split()  # noqa: SIM905
)
"""What a struct or an enum may have as its own constant or method."""


@dataclass(frozen=True)
class Dialect:
    attributes: str = ""
    """For each item."""
    refusal: str = "abidsl_bytes::OutOfRange"
    """The type of the error from a bit field's setter."""
    out_of_range: str = "abidsl_bytes::OutOfRange"


def print_types(types: Types, naming: Naming) -> Printed:
    """It comes with the module `abidsl_bytes` and the macro `layout!`, so a file has it once."""
    made = Definitions(types, naming, _enumerator, has_own_masks=True)
    definitions = list(made.records.values())
    if not definitions and not made.enumerations:
        return Printed("")
    style = ", nonstandard_style" if naming.is_styled else ""
    dialect = Dialect(f"#[allow(dead_code, missing_docs{style})]\n#[rustfmt::skip]\n")
    in_packed = _held_by_packed(definitions)
    texts = [support_text(definitions, types.byte_order, dialect)]
    texts += [enum_text(each, dialect) for each in made.enumerations.values()]
    texts += [struct_text(each, dialect, each in in_packed) for each in definitions]
    return Printed("\n".join(texts))


def _enumerator(naming: Naming, enum: model.Enumeration, value: str) -> str:
    return naming.constant(value, of=enum.name)


def _held_by_packed(definitions: Sequence[Definition]) -> set[Definition]:
    held: set[Definition] = set()
    for definition in reversed(definitions):
        if (definition.is_packed or definition in held) and not definition.is_union:
            held |= {f.type for f in definition.fields if isinstance(f.type, Definition)}
    return held


def support_text(
    definitions: Sequence[Definition], byte_order: str, dialect: Dialect, more: Sequence[Field] = ()
) -> str:
    """What the text of these structs, and of any more fields, needs before it."""
    fields = [*more, *(field for each in definitions for field in each.fields)]
    context = {
        "order": "be" if byte_order == "big" else "le",
        "has_bool": any(field.type == "bool" for field in fields),
        "has_overlaps": any(each.has_overlaps for each in definitions),
        "has_bits": any(each.bits for each in definitions),
        "has_own_error": dialect.refusal == Dialect.refusal,
    }
    return _render("rust/bytes.j2", context)


def _is_reserved(name: str) -> bool:
    return name in _ITEMS or names.is_reserved(name)


def enum_text(enumeration: Enumeration, dialect: Dialect) -> str:
    scope = Scope(_is_reserved)
    claimed = scope.claim_all(name for name, _ in enumeration.values)
    values = [(name, value) for name, (_, value) in zip(claimed, enumeration.values, strict=True)]
    context = {"dialect": dialect, "enumeration": enumeration, "values": values}
    return _render("rust/enum.j2", context)


class _Accessor(NamedTuple):
    getter: str
    setter: str
    value: Field
    bits: Bits | None


def struct_text(
    definition: Definition, dialect: Dialect, is_in_packed: bool = False, is_checked: bool = False
) -> str:
    """Rust cannot both pack and align a struct, nor put an aligned one in a packed one.

    A struct that `is_checked` has a method `check`, which `to_bytes` insists on.
    """
    if definition.is_packed:
        representation = "C, packed"
    elif definition.align and not is_in_packed:
        representation = f"C, align({definition.align})"
    else:
        representation = "C"
    context = {
        "dialect": dialect,
        "definition": definition,
        "is_checked": is_checked,
        "representation": representation,
        "is_exact": definition.align is not None and not _has_floats(definition),
        "accessors": list(_accessors(definition)),
        "masks": [(mask, f"u{8 * f.size}") for f in definition.fields for mask in f.masks],
    }
    return _render("rust/struct.j2", context)


def _has_floats(definition: Definition) -> bool:
    types = () if definition.is_union else [field.type for field in definition.fields]
    return any(
        _has_floats(each) if isinstance(each, Definition) else each in ("f32", "f64")
        for each in types
    )


def _accessors(definition: Definition) -> Iterator[_Accessor]:
    """For each member of a union, and each bit field."""
    storage = {bits.storage for bits in definition.bits}
    members: list[tuple[Field, Bits | None]] = [
        (field, None)
        for field in definition.fields
        if definition.is_union and not field.is_padding and field.name not in storage
    ]
    for bits in definition.bits:
        members.append(
            (bits.value, replace(bits, storage="bytes") if definition.is_union else bits)
        )
    masks = [mask for field in definition.fields for mask in field.masks]
    taken = [name for mask in masks for name in (mask.shift_name, mask.mask_name)]
    scope = Scope(_is_reserved, taken)
    getters = scope.claim_all(field.name for field, _ in members)
    for getter, (field, bits_or_none) in zip(getters, members, strict=True):
        yield _Accessor(getter, scope.claim(f"set_{field.name}"), field, bits_or_none)


def type_of(field: Field) -> str:
    if field.enumeration:
        text = field.enumeration.tag
    elif isinstance(field.type, Definition):
        text = field.type.tag
    elif field.type.startswith("any"):
        text = f"super::{field.type.title()}"
    else:
        text = "u8" if field.type == "char" else field.type
    for extent in reversed(field.extents):
        text = f"[{text}; {extent}]"
    return text


def code(text: str) -> str:
    """For a doc comment, where rustdoc would otherwise read links and HTML in a user's text."""
    plain = printable(text).replace("`", "'").strip()
    return f"`{plain or ' '}`"


def _about(field: Field) -> str:
    """Its doc comment, if there is anything to say."""
    parts = [field.doc]
    if field.note and not field.doc and not field.enumeration:
        parts.append(f"{code(field.note)}.")
    if field.is_volatile:
        parts.append("Use volatile reads and writes.")
    return literals.doc(" ".join(parts), 4)


_render = Templates(
    {"type": type_of, "about": _about, "doc": literals.doc, "number": literals.number}
).render
