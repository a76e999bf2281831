"""Structs and enums in C and C++, which spell them almost alike."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...spec import model
from ..naming import Naming
from ..render import Templates
from ..structs.from_records import Definitions, sure_align
from ..structs.model import Definition, Enumeration, Field, Mask, Printed, Slice
from ..structs.types import Types
from ..text import WIDTH
from . import literals

_PLAIN = {"f32": "float", "f64": "double", "bool": "bool", "char": "char"}
_PLAIN |= {"any32": "union abidsl_any32", "any64": "union abidsl_any64"}
_INT = range(-(1 << 31), 1 << 31)
"""C has no wider enumerators."""


@dataclass(frozen=True, kw_only=True)
class Dialect:
    is_cpp: bool
    indent: int
    comment: Callable[[str, int], str]
    assertion: str
    """With `{}` for the condition."""
    has_typedefs: bool = False
    is_packed: bool = False
    """Whether the file has packed all its structs."""
    has_defaults: bool = False
    """Whether a constant field has an initialiser, which makes its struct not trivial."""


CPP = Dialect(is_cpp=True, indent=2, comment=literals.comment, assertion="static_assert({});")


def print_types(
    types: Types, naming: Naming, extras: Mapping[str, str] | None = None, defaults: bool = False
) -> Printed:
    """`extras` has more text for the inside of a struct, by its record's name."""
    made = Definitions(types, naming, _enumerator, has_own_masks=False)
    text = declarations(made, replace(CPP, has_defaults=defaults), extras or {})
    return Printed(text, ("#include <cstddef>", "#include <cstdint>"))


def _enumerator(naming: Naming, enum: model.Enumeration, value: str) -> str:
    if not enum.scoped:
        return naming.enumerator(value, of="")
    if enum.flags:
        return naming.enumerator(f"{enum.name}_{value}", of="")
    return naming.enumerator(value, of=enum.name)


def named_records(made: Definitions) -> dict[str, Definition]:
    """A record that is only ever anonymous is spelled where it lies, and gets no name."""
    fields = [field for definition in made.records.values() for field in definition.fields]
    inline = {field.type for field in fields if field.is_anonymous}
    inline -= {field.type for field in fields if not field.is_anonymous}
    return {name: each for name, each in made.records.items() if each not in inline}


def declarations(made: Definitions, dialect: Dialect, extras: Mapping[str, str]) -> str:
    named = named_records(made)
    texts = [enum_text(enumeration, dialect) for enumeration in made.enumerations.values()]
    for name, definition in made.records.items():
        if name in named or name in extras:
            texts.append(struct_text(definition, dialect, extras.get(name, "")))
        if any(field.masks for field in definition.fields):
            texts.append(_masks_text(definition, dialect))
    return "\n".join(texts)


class _Line(NamedTuple):
    """A member. An anonymous struct or union has an opening and lines of its own."""

    code: str
    comment: str = ""
    inside: "Sequence[_Line]" = ()


def struct_text(definition: Definition, dialect: Dialect, extra: str = "") -> str:
    is_packed = dialect.is_packed or _needs_packing(definition)
    leaves = list(_leaves(definition, 0))
    has_constants = any(field.constant for field in definition.fields)
    body = _Body(
        replace(dialect, has_defaults=dialect.has_defaults and has_constants),
        is_packed,
        {field.name for field, _ in leaves} | {b.value.name for b in definition.bits},
    )
    opening, lines = body.of(definition, definition.tag, definition.align)
    type = definition.tag if dialect.is_cpp else f"{_keyword(definition)} {definition.tag}"
    facts = [f"sizeof({type}) == {definition.size}"]
    if dialect.is_cpp:
        facts.append(f"alignof({type}) == {definition.align}")
    facts += [
        f"offsetof({type}, {field.name}) == {offset}"
        for field, offset in leaves
        if not field.is_padding and not field.slices
    ]
    held = [field.type for field, _ in leaves if isinstance(field.type, Definition)]
    context = {
        "lowers_align": is_packed and any((each.align or 1) > 1 for each in held),
        "splits_integers": not all(_fills_whole_integers(field) for field, _ in leaves),
        "dialect": dialect,
        "definition": definition,
        "opening": opening,
        "lines": lines,
        "extra": extra,
        "packs": is_packed and not dialect.is_packed,
        "assertions": [dialect.assertion.format(fact) for fact in facts],
    }
    return _render("cpp/struct.j2", context)


def _needs_packing(definition: Definition) -> bool:
    """One pragma holds for a struct and for the anonymous ones inside it."""
    inner = (field.type for field in definition.fields if field.is_anonymous)
    return definition.is_packed or any(
        _needs_packing(each) for each in inner if isinstance(each, Definition)
    )


def _fills_whole_integers(storage: Field) -> bool:
    """Microsoft's ABI lets no other member, and no other type, into a bit field's integer."""
    size, left = 0, 0
    for field, width in storage.slices:
        if not left:
            size, left = field.size, 8 * field.size
        if field.size != size or width > left:
            return False
        left -= width
    return not left


def _leaves(definition: Definition, start: int) -> Iterator[tuple[Field, int]]:
    """Its members and those of its anonymous members, with their offsets."""
    for field in definition.fields:
        if field.is_anonymous and isinstance(field.type, Definition):
            yield from _leaves(field.type, start + field.offset)
        else:
            yield field, start + field.offset


def _keyword(definition: Definition) -> str:
    return "union" if definition.is_union else "struct"


class _Body:
    """The inside of one named struct."""

    def __init__(self, dialect: Dialect, is_packed: bool, names: set[str]) -> None:
        self._dialect, self._is_packed, self._names = dialect, is_packed, names
        self._paddings: set[str] = set()

    def of(self, definition: Definition, tag: str, align: int | None) -> tuple[str, list[_Line]]:
        """Its opening and its lines."""
        fields = [field for field in definition.fields if self._is_packed or not field.is_implied]
        if self._is_packed:
            fields = [replace(field, align=None) for field in fields]
        attribute = ""
        if align and align > self._sure_align(fields):
            # A bit field takes no `alignas`, and packing would undo that of any other member.
            if self._is_packed or fields[0].slices or fields[0].is_anonymous:
                form = "alignas({})" if self._dialect.is_cpp else "__attribute__((aligned({})))"
                attribute = form.format(align)
            else:
                fields[0] = replace(fields[0], align=align)
        opening = " ".join(filter(None, (_keyword(definition), attribute, tag)))
        is_plain = bool(tag) and not definition.is_union
        return opening, [line for field in fields for line in self._lines(field, is_plain)]

    def _sure_align(self, fields: Sequence[Field]) -> int:
        if self._is_packed:
            return 1
        return max(field.align or sure_align(field) for field in fields)

    def _lines(self, field: Field, can_initialise: bool) -> Iterator[_Line]:
        if field.slices:
            yield from map(self._bit_field, field.slices)
        elif field.is_anonymous and isinstance(field.type, Definition):
            align = None if self._is_packed else field.type.align
            opening, inside = self.of(field.type, "", align)
            if _is_extension(field.type):
                opening = f"__extension__ {opening}"
            yield _Line(opening, field.doc, inside)
        else:
            field = self._renamed(field) if field.is_padding else field
            code = declaration(field, self._dialect, self._names)
            if field.align:
                code = f"alignas({field.align}) {code}"
            if self._dialect.has_defaults and can_initialise:
                code += f" = {_number(field.constant)}" if field.constant else " = {}"
            is_said = field.note == type_of(field, self._dialect).rpartition(" ")[2]
            yield _Line(f"{code};", field.doc or ("" if is_said else field.note))

    def _renamed(self, padding: Field) -> Field:
        """Anonymous members count their offsets from their own starts."""
        name = padding.name
        while name in self._paddings:
            name += "_"
        self._paddings.add(name)
        return replace(padding, name=name)

    def _bit_field(self, each: Slice) -> _Line:
        field = each.field
        if not self._dialect.is_cpp:  # The sign of an enum's bit field depends on the compiler.
            field = replace(field, enumeration=None)
        code = declaration(field, self._dialect, self._names).rstrip()
        return _Line(f"{code} : {each.width};", field.doc)


def declaration(field: Field, dialect: Dialect, members: Collection[str] = ()) -> str:
    """`members` are the names beside it."""
    name = field.name + "".join(f"[{extent}]" for extent in field.extents)
    volatile = "volatile " if field.is_volatile else ""
    if field.pointer:
        return f"{'const void' if field.pointer == 'const' else 'void'} *{volatile}{name}"
    return f"{volatile}{type_of(field, dialect, members)} {name}"


def type_of(field: Field, dialect: Dialect, members: Collection[str] = ()) -> str:
    enumeration = field.enumeration
    if isinstance(field.type, Definition):
        keyword, tag = _keyword(field.type), field.type.tag
    elif enumeration and _is_member_type(enumeration, dialect):
        keyword, tag = "enum", enumeration.tag
    else:
        return _scalar(field.type, dialect)
    is_bare = dialect.is_cpp or dialect.has_typedefs
    # In C++, a member hides a type that has its name.
    return tag if is_bare and tag not in members else f"{keyword} {tag}"


def _is_extension(anonymous: Definition) -> bool:
    """Standard C++ has anonymous unions of named members, and no anonymous structs."""
    return not anonymous.is_union or any(field.is_anonymous for field in anonymous.fields)


def _is_member_type(enumeration: Enumeration, dialect: Dialect) -> bool:
    """Flags that are combined are no value of their enum, and a C enum is always an int."""
    if enumeration.is_flags:
        return False
    fits = all(value in _INT for _, value in enumeration.values)
    return dialect.is_cpp or (enumeration.size == 4 and fits)


def _scalar(type: str, dialect: Dialect) -> str:
    if type in _PLAIN:
        return _PLAIN[type]
    name = f"uint{type[1:]}_t" if type.startswith("u") else f"int{type[1:]}_t"
    return f"std::{name}" if dialect.is_cpp else name


def enum_text(enumeration: Enumeration, dialect: Dialect) -> str:
    values = [
        (name, _number(value, enumeration.is_flags), value) for name, value in enumeration.values
    ]
    context = {
        "dialect": dialect,
        "enumeration": enumeration,
        "type": _scalar(enumeration.type, dialect),
        "values": [(name, text) for name, text, n in values if dialect.is_cpp or n in _INT],
        "wide": [(name, text) for name, text, n in values if not dialect.is_cpp and n not in _INT],
        "is_member_type": _is_member_type(enumeration, dialect),
    }
    return _render("cpp/enum.j2", context)


def _masks_text(definition: Definition, dialect: Dialect) -> str:
    masks: list[tuple[Mask, str]] = [
        (mask, _scalar(f"u{8 * field.size}", dialect))
        for field in definition.fields
        for mask in field.masks
    ]
    return _render("cpp/masks.j2", {"dialect": dialect, "masks": masks})


def _number(value: int, is_bits: bool = False) -> str:
    return hex(value) if is_bits and value >= 0 else literals.literal(value)


def _commented(line: _Line, dialect: Dialect, depth: int) -> str:
    """With its comment beside it if there is room, and otherwise above."""
    indent = depth * dialect.indent
    code = " " * indent + line.code + (" {" if line.inside else "")
    beside = dialect.comment(line.comment, 0)
    if beside.count("\n") == 1 and len(code) + len(beside) < WIDTH:
        return f"{code}  {beside}"
    return f"{dialect.comment(line.comment, indent)}{code}\n"


_render = Templates({"commented": _commented}).render
