"""How C++17 spells the tables' values and the spec's tests."""

from collections.abc import Iterable
from enum import Enum
from functools import lru_cache

from .. import runtime as rt
from ..runtime.model import types
from ..spec.conditions import Condition, Key, Test
from ..spec.names import camel
from .conditions import Dialect, translate
from .text import cpp_comment, cpp_string

# Each takes one value. {no} and {equals} turn it round when it is negated.
_TESTS = {
    Key.TYPE: "p.type.kind {equals} TypeKind::{name}",
    Key.POINTER_TO: "{no}p.points_to(AddressSpace::{name})",
    Key.BITS: "p.bits() {equals} {value}",
    Key.BITS_ABOVE: "p.bits() {above} {value}",
    Key.EMPTY: "{no}p.is_empty()",
    Key.HOLDS: "{no}p.holds({value})",
    Key.ATTRIBUTE: "{no}p.has_attribute({value})",
    Key.TYPE_NAME: "{no}matches(p.type_name, {value})",
    Key.DECLARED_TYPE: "{no}matches(p.declared_type, {value})",
    Key.QUALIFIER: "{no}p.has_qualifier({value})",
    Key.ACCESS: "p.access {equals} Access::{name}",
    Key.IMAGE: "{no}p.is_image()",
    Key.ANNOTATION: "{no}p.parameter.annotations.contains({value})",
    Key.PASSED_TO: "{no}p.is_passed_to({value})",
    Key.FUNCTION_ATTRIBUTE: "{no}k.function.attributes.contains({value})",
    Key.NAMED_METADATA: "{no}k.function.named_metadata.contains({value})",
    Key.MODULE_CALLS: "{no}k.function.module_calls.contains({value})",
    Key.LISTED_WITH: "k.function.listed_with.text() {equals} {value}",
    Key.LINKAGE: "k.function.linkage {equals} {value}",
    Key.ADDRESS_TAKEN: "{no}k.function.address_taken",
    Key.PROCESSOR: "k.family {equals} {value}",
    Key.USES_DYNAMIC_LOCAL: "{no}k.function.uses_dynamic_local",
}
_SLOT_WAYS = {"size": "Measure", "api_size": "Measure", "align": "Alignment"}


def _alternatives(test: Test, negated: bool) -> list[str]:
    no, equals, above = ("!", "!=", "<=") if negated else ("", "==", ">")
    values = (" ".join(map(str, test.values)),) if test.key is Key.LISTED_WITH else test.values
    return [
        _TESTS[test.key].format(
            no=no, equals=equals, above=above, value=literal(value), name=camel(str(value))
        )
        for value in values or ("",)
    ]


_ANY_PARAMETER = "k.any_parameter([&]([[maybe_unused]] const Passed &p) {{ return {}; }})"
_DIALECT = Dialect("&&", "||", "!", _ANY_PARAMETER, _alternatives)


def condition(when: Condition, indent: int) -> str:
    return ("\n" + " " * indent).join(translate(when, _DIALECT))


@lru_cache(maxsize=4096, typed=True)
def literal(value: object) -> str:
    """An expression for a scalar. None is an empty optional, view or enumerator."""
    match value:
        case None:
            return "{}"
        case Enum():
            return f"{type(value).__name__}::{camel(value.value)}"
        case str():
            return cpp_string(value)
        case bool():
            return str(value).lower()
        case int():
            return _integer(value)
        case types.Integer():
            return (
                f"types::{value}" if hasattr(types, str(value)) else f"types::integer({value.bits})"
            )
        case types.Pointer():
            return f"types::pointer({value.address_space})"
        case types.Vector():
            return f"types::vector({literal(value.element)}, {value.count})"
        case types.Array():
            return f"types::array({literal(value.element)}, {value.count})"
    raise TypeError(f"C++ has no literal for {value!r}")


def _integer(value: int) -> str:
    if value < 0:
        return f"({value + 1} - 1)" if value == -(1 << 63) else str(value)
    return hex(value) if value >> 16 else str(value)


def bits(value: int) -> str:
    """The lowest 64 bits of any integer."""
    return _integer(value % (1 << 64))


def words(values: Iterable[str]) -> str:
    return cpp_string(" ".join(values))


def changes(answer: rt.Verdict | rt.Slot) -> list[tuple[str, str]]:
    """The members, after `rule`, that differ from their defaults, each with its expression."""
    changed = []
    for name, value in list(answer._asdict().items())[1:]:
        if value == answer._field_defaults[name]:
            continue
        text = literal(value)
        if way := _SLOT_WAYS.get(name):
            text = f"{way}::{camel(value)}" if isinstance(value, str) else f"Amount<{way}>({text})"
        changed.append((name, text))
    return changed


def scalar_type(field: rt.Field) -> str:
    return f"std::{'' if field.signed else 'u'}int{8 * field.size}_t"


def initializer(field: rt.Field) -> str:
    """What follows a record member's name."""
    spare = 1 << 8 * field.size
    value = field.constant % spare
    text = _integer(value - spare if field.signed and value >= spare // 2 else value)
    if field.length is None:
        return f" = {text}"
    return f"[{field.length}] = {{{', '.join([text] * field.length if value else [])}}}"


FILTERS = {
    "cpp": literal,
    "cpp_bits": bits,
    "cpp_changes": changes,
    "cpp_comment": cpp_comment,
    "cpp_condition": condition,
    "cpp_initializer": initializer,
    "cpp_scalar_type": scalar_type,
    "cpp_words": words,
}
