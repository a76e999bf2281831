"""How Python spells the tables' values and the spec's tests."""

import inspect
from collections.abc import Mapping
from enum import Enum
from functools import cache
from typing import Any

from ..runtime.model import types
from ..spec.conditions import Condition, Key, Test
from ..spec.names import camel, upper
from .conditions import Dialect, translate
from .text import python_comment, python_docstring, python_string

_WIDTH = 100

# Tests that take all their values in one call.
_CALLS = {
    Key.POINTER_TO: "p.points_to({})",
    Key.EMPTY: "p.is_empty()",
    Key.HOLDS: "p.holds({})",
    Key.TYPE_NAME: "rt.matches(p.type_name, {})",
    Key.DECLARED_TYPE: "rt.matches(p.declared_type, {})",
    Key.IMAGE: "p.is_image()",
    Key.PASSED_TO: "p.is_passed_to({})",
    Key.ADDRESS_TAKEN: "k.function.address_taken",
    Key.USES_DYNAMIC_LOCAL: "k.function.uses_dynamic_local",
}
# Tests of whether a collection holds a value.
_COLLECTIONS = {
    Key.QUALIFIER: "p.qualifiers",
    Key.ANNOTATION: "p.annotations",
    Key.FUNCTION_ATTRIBUTE: "k.function.attributes",
    Key.MODULE_CALLS: "k.function.module_calls",
    Key.NAMED_METADATA: "k.function.named_metadata",
}
# Tests of whether something is one of the values.
_SUBJECTS = {
    Key.BITS: "p.bits",
    Key.ACCESS: "p.access",
    Key.LINKAGE: "k.function.linkage",
    Key.PROCESSOR: "k.family",
}


def _alternatives(test: Test, negated: bool) -> list[str]:
    key, values = test.key, [literal(value) for value in test.values]
    no, equals = ("not ", "!=") if negated else ("", "==")
    if key is Key.POINTER_TO:
        values = [f"AddressSpace.{upper(str(name))}" for name in test.values]
    if key in _CALLS:
        return [no + _CALLS[key].format(", ".join(values))]
    if key in _COLLECTIONS:
        return [f"{value} {no}in {_COLLECTIONS[key]}" for value in values]
    if key in _SUBJECTS:
        comparison = f"{no}in {literal(test.values)}" if values[1:] else f"{equals} {values[0]}"
        return [f"{_SUBJECTS[key]} {comparison}"]
    if key is Key.TYPE:
        classes = " | ".join(f"rt.types.{camel(str(name))}" for name in test.values)
        return [f"{no}isinstance(p.type, {classes})"]
    if key is Key.BITS_ABOVE:
        return [f"p.bits {'<=' if negated else '>'} {values[0]}"]
    if key is Key.LISTED_WITH:
        return [f"tuple(k.function.listed_with) {equals} {literal(test.values)}"]
    return [f"{no}p.has_attribute({value})" for value in values]


_DIALECT = Dialect("and", "or", "not ", "any({} for p in k.parameters)", _alternatives)


def condition(when: Condition, indent: int) -> str:
    lines = translate(when, _DIALECT)
    return _broken("(", lines, ")", indent, separator="") if lines[1:] else lines[0]


def literal(value: object, indent: int | None = None) -> str:
    """An expression for a runtime value. Given an indent, long ones get one item per line."""
    if isinstance(value, Enum):
        return f"rt.{type(value).__name__}.{value.name}"
    if isinstance(value, str):
        return python_string(value)
    if value is None or isinstance(value, int):
        return hex(value) if value and value >= 1 << 16 else repr(value)
    if isinstance(value, types.Integer) and hasattr(types, str(value)):
        return f"rt.types.{value}"
    opening, items, closing = _parts(value)
    flat = ", ".join(label + literal(item) for label, item in items)
    flat += "," if type(value) is tuple and len(items) == 1 else ""
    if indent is None or indent + len(opening + flat) < _WIDTH:
        return opening + flat + closing
    lines = [label + literal(item, indent + 4) for label, item in items]
    return _broken(opening, lines, closing, indent, separator=",")


def _parts(value: object) -> tuple[str, list[tuple[str, object]], str]:
    """A container's brackets and labelled items. Fields at their defaults are left out."""
    if type(value) is tuple:
        return "(", [("", item) for item in value], ")"
    if isinstance(value, Mapping):
        return "{", [(f"{literal(key)}: ", item) for key, item in value.items()], "}"
    kind: type = type(value)
    labelled = ((label, getattr(value, name), default) for name, label, default in _keys(kind))
    items = [(label, item) for label, item, default in labelled if item not in (default, {})]
    module = "rt.types" if isinstance(value, types.Type) else "rt"
    return f"{module}.{kind.__name__}(", items, ")"


@cache
def _keys(kind: Any) -> list[tuple[str, str, object]]:
    """A table's parameters, each with its label in a call and its default."""
    keys: list[tuple[str, str, object]] = []
    for name, parameter in inspect.signature(kind).parameters.items():
        is_plain = not keys and parameter.default is parameter.empty
        keys.append((name, "" if is_plain else f"{name}=", parameter.default))
    return keys


def _broken(opening: str, lines: list[str], closing: str, indent: int, separator: str) -> str:
    body = "".join(f"{' ' * (indent + 4)}{line}{separator}\n" for line in lines)
    return f"{opening}\n{body}{' ' * indent}{closing}"


FILTERS = {
    "py": literal,
    "py_condition": condition,
    "py_comment": python_comment,
    "py_docstring": python_docstring,
}
