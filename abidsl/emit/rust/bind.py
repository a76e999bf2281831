"""`abidsl bind` for Rust: a module for each kernel, with a struct for each of its buffers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from ...lower.formulas import function_of
from ...lower.tree import Failure
from ...runtime import Kernel, Source
from ...runtime.model.launch import FORMULAS
from ...runtime.packing.plan import Place
from ..backend import BindOptions
from ..binding import subjects
from ..bound import Bound, Subject, Value, facts_read, row_types
from ..bound_names import LONGEST_STEM, is_text, symbol_bytes
from ..naming import Naming
from ..render import Templates
from ..scope import Scope, identifier
from ..structs.from_shapes import Builder, Structs
from ..structs.model import Definition, Field
from ..text import WIDTH, wrapped
from . import literals, names, structs
from .printer import RustPrinter

_SUPPORT = {"Any32", "Any64", "Launch", "LocalMemory", "Refusal", "Value"}
_SUPPORT |= {"Descriptor", "MapEntry", "PushRange", "abidsl_any", "abidsl_bytes"}
_WHOLE_LAUNCH = {
    Source.DIMENSIONS: "launch.dimensions",
    Source.DYNAMIC_LOCAL_SIZE: "dynamic",
    Source.LOCAL_BLOCKS_SIZE: "end - start - dynamic",
}
_BUILT_IN = re.compile(r"core|std|alloc|clippy|rustfmt|bool|char|str|[iuf](8|16|32|64|128|size)")
_DIALECT = structs.Dialect("", "super::Refusal", "super::Refusal::Range")


class Assignment(NamedTuple):
    fields: Sequence[Field]
    value: str
    """A u64, unless it is a constant."""
    limit: str | None
    is_constant: bool = False


class LocalBlock(NamedTuple):
    name: str
    fields: Sequence[Field]
    align: int
    holds_size: bool
    least_size: int


@dataclass(frozen=True)
class View:
    bound: Bound
    structs: Structs
    own: Definition
    from_launch: Sequence[Assignment]
    blocks: Sequence[LocalBlock]
    local_sizes: Sequence[Assignment]
    multiples: Sequence[tuple[Field, int]]


class ValueView(NamedTuple):
    value: Value
    structs: Structs
    alias: str | None
    type: Field


class Module(NamedTuple):
    subject: Subject
    views: Sequence[View]
    values: Sequence[ValueView]

    @property
    def definitions(self) -> list[Definition]:
        made = [view.structs for view in self.views] + [value.structs for value in self.values]
        return [definition for each in made for definition in each.definitions]


def write(kernels: Sequence[Kernel], options: BindOptions) -> str:
    bound = subjects(kernels, options, LONGEST_STEM)
    module_names = Scope(_is_reserved_module).claim_all(each.stem for each in bound)
    modules = [_module(subject) for subject in bound]
    views = [view for module in modules for view in module.views]
    definitions = [definition for module in modules for definition in module.definitions]
    fields = [field for definition in definitions for field in definition.fields]
    # An alias or an array's element can be the only use of a type.
    fields += [value.type for module in modules for value in module.values]
    fields += [view.structs.tail.element for view in views if view.structs.tail]
    byte_order = bound[0].data_layout.byte_order
    context = {
        "banner": wrapped(options.banner, WIDTH - 3),
        "order": "be" if byte_order == "big" else "le",
        "support": structs.support_text(definitions, byte_order, _DIALECT, fields),
        "needs_any": any(field.type in ("any32", "any64") for field in fields),
        "needs_refusal": any(d.bits for d in definitions) or any(v.multiples for v in views),
        "needs_launch": any(view.bound.takes_launch for view in views),
        "needs_local": any(view.blocks or view.local_sizes for view in views),
        "row_types": row_types(bound),
        "formulas": FORMULAS,
        "modules": list(map(_module_text, module_names, modules)),
    }
    return _render("rust/bind.rs.j2", context)


def _module_text(name: str, module: Module) -> str:
    scope = Scope(names.is_reserved, ["NAME"])

    def constant(*words: str) -> str:
        return scope.claim(names.snake_case("_".join(filter(None, words))).upper())

    printer = RustPrinter(Naming(names.CONVENTIONS))
    functions = [
        function_of(_function_name(position), place.formula, Failure.FLAG)
        for view in module.views
        for position, place in enumerate(view.bound.from_launch)
        if place.formula
    ]
    context = {
        "functions": printer.functions(*functions),
        "builtins": printer.builtins,
        "name": name,
        "subject": module.subject,
        "module": module,
        "numbers": {constant(n.argument, n.what): n for n in module.subject.numbers},
        "tables": {constant(rows.name): rows for rows in module.subject.tables},
    }
    return _render("rust/bind_module.rs.j2", context)


def _is_reserved_module(name: str) -> bool:
    return names.is_reserved_type(name) or name in _SUPPORT or bool(_BUILT_IN.fullmatch(name))


def _module(subject: Subject) -> Module:
    types = Scope(names.is_reserved_type)

    def claim(wanted: str) -> str:
        return types.claim(names.camel_case(identifier(wanted)))

    builder = Builder(claim, names.is_reserved)
    tags = [claim(bound.block or "Args") for bound in subject.buffers]
    views = [
        _view(bound, tag, builder.build(bound, tag))
        for bound, tag in zip(subject.buffers, tags, strict=True)
    ]
    values = []
    for value in subject.values:
        made, type = builder.build_value(value.shape, value.name or "Value")
        alias = None if value.is_pointee else claim(f"{value.name}_type")
        values.append(ValueView(value, made, alias, type))
    return Module(subject, views, values)


def _view(bound: Bound, tag: str, made: Structs) -> View:
    def assign(places: Sequence[Place]) -> list[Assignment]:
        return [_assignment(n, place, made.fields_of(place)) for n, place in enumerate(places)]

    blocks = [
        LocalBlock(
            place.name,
            made.fields_of(place),
            place.block_align or 1,
            place.holds_size,
            place.least_block_size,
        )
        for place in bound.local_blocks
    ]
    multiples = [(f, divisor) for place, divisor in bound.multiples for f in made.fields_of(place)]
    from_launch, local_sizes = assign(bound.from_launch), assign(bound.local_sizes)
    if not made.definitions or made.definitions[-1].tag != tag:  # Rust has empty structs.
        made.definitions.append(Definition(tag, 0, ()))
    about = "The kernel's whole argument buffer."
    if bound.block:
        about = f"The block {structs.code(bound.block)}."
    made.definitions[-1] = replace(made.definitions[-1], doc=about)
    return View(bound, made, made.definitions[-1], from_launch, blocks, local_sizes, multiples)


def _function_name(position: int) -> str:
    """For the formula of a value from the launch. Only a kernel's own buffer has such values."""
    return f"formula_{position}"


def _assignment(position: int, place: Place, fields: Sequence[Field]) -> Assignment:
    if place.source is Source.CONSTANT:
        span = 1 << 8 * place.size
        least = -span // 2 if str(fields[0].type).startswith("i") else 0
        return Assignment(
            fields, str((place.constant - least) % span + least), None, is_constant=True
        )
    value = ", ".join(
        _WHOLE_LAUNCH.get(source, f"launch.{source}[{lane}]") for source, lane in facts_read(place)
    )
    if place.formula:
        value = f"{_function_name(position)}({value}).ok_or(super::Refusal::Range)?"
    return Assignment(fields, value, f"u{8 * place.size}::MAX as u64" if place.size < 8 else None)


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
        "camel_case": names.camel_case,
        "name_constant": _name_constant,
    }
).render
