"""The rows of generated tables: runtime values, made from the model's entries."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any, Generic, TypeVar, cast, get_args, get_type_hints

from .. import runtime as rt
from ..spec import model
from ..spec.conditions import Condition

_Value = TypeVar("_Value")

RULES = ("kind_of", "slot_of", "has_implicit", "is_listed", "is_inserted")
"""The functions that a target's conditions become."""


@dataclass(frozen=True)
class Row(Generic[_Value]):
    """A runtime value, with what the spec says about it."""

    value: _Value
    doc: str = ""
    when: Condition | None = None


@dataclass(frozen=True)
class Named:
    """It stands for a table or a function that the generated file defines elsewhere."""

    name: str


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


def filling(value: str | int, lane: int) -> dict[str, Any]:
    """A spec's `value`, as the runtime's `source`, `lane` and `constant`."""
    if isinstance(value, int):
        return {"source": rt.Source.CONSTANT, "lane": lane, "constant": value}
    return {"source": rt.Source(value), "lane": lane}


def field_rows(spec: model.Spec, fields: Iterable[model.Field]) -> tuple[Row[rt.Field], ...]:
    """One for each lane, by offset."""
    spaces = {space.name: space.number for space in spec.address_spaces}
    rows = []
    for field in sorted(fields, key=lambda field: field.offset):
        for lane, name in enumerate(field.lane_names):
            value = like(
                rt.Field,
                field,
                name=name,
                offset=field.offset + lane * field.lane_size,
                size=field.element_size,
                **filling(field.value, lane),
                points_to=spaces.get(field.points_to or ""),
                signed=field.type.startswith("i"),
                bits=tuple(like(rt.BitField, bits) for bits in field.bits),
            )
            rows.append(Row(value, "" if lane else field.doc, field.when))
    return tuple(sorted(rows, key=lambda row: row.value.offset))
