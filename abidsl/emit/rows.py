"""The rows of generated tables: runtime values, made from the model's entries."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any, Generic, TypeVar, cast, get_args, get_type_hints

from .. import runtime as rt
from ..lower.fields import lanes
from ..spec import model
from ..spec.conditions import Condition

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Row(Generic[_Value]):
    """A runtime value, with what the spec says about it."""

    value: _Value
    doc: str = ""
    when: Condition | None = None


@dataclass(frozen=True)
class Named:
    """It stands for a table that the generated file defines elsewhere."""

    name: str
    is_private: bool = False


def like(kind: type[_Value], entry: object, /, **given: Any) -> _Value:
    """What is not given comes from the entry's attribute of the same name, if it has one."""
    parameters, enums = _described(cast(Any, kind))
    shared = (name for name in parameters if name not in given and hasattr(entry, name))
    values = {name: getattr(entry, name) for name in shared}
    for name, enum in enums.items():
        if words := values.get(name):
            values[name] = enum(words) if isinstance(words, str) else tuple(map(enum, words))
    return kind(**values, **given)


def rows_like(kind: type[_Value], entries: Iterable[model.Documented]) -> tuple[Row[_Value], ...]:
    return tuple(Row(like(kind, entry), entry.doc) for entry in entries)


def members(value: Any) -> list[tuple[str, Any, Any]]:
    """A runtime value's members in order, each as its name, its value and its default."""
    parameters, _ = _described(value.__class__)
    return [(name, getattr(value, name), each.default) for name, each in parameters.items()]


@cache
def _described(kind: Any) -> tuple[Mapping[str, inspect.Parameter], dict[str, type[Enum]]]:
    """A class's parameters; and those that hold enumerators, where the model has words."""
    return inspect.signature(kind).parameters, {
        name: option
        for name, hint in get_type_hints(kind, localns=vars(rt)).items()
        for option in (hint, *get_args(hint))
        if isinstance(option, type) and issubclass(option, Enum)
    }


def field_rows(spec: model.Spec, fields: Iterable[model.Field]) -> tuple[Row[rt.Field], ...]:
    """One for each lane, by offset."""
    return tuple(Row(*lane) for lane in lanes(spec, fields))
