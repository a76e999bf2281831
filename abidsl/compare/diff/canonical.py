"""A spec in a form where equal means the same: sets are sorted, and fields have one lane each."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any

from ...runtime import Source
from ...runtime.model.formulas import Formula, Operator, substituted
from ...spec import model
from ...spec.conditions import AllOf, AnyOf, Key, Test

Renames = Mapping[tuple[type, str], str]
"""New names, by the kind of entry and its old name."""

_SETS = {
    (model.Detect, "triple"),
    (model.Detect, "module_flag"),
    (model.Image, "access"),
    (model.Annotation, "key"),
    (model.Annotation, "marks"),
    (model.Family, "names"),
    (model.Reservation, "cpus"),
    (model.Enumeration, "values"),
    (model.Placement, "inline"),
    (model.Constants, "address_spaces"),
    (AllOf, "operands"),
    (AnyOf, "operands"),
}
# Attributes and tests that hold the names of entries.
_REFERENCES: dict[object, type] = {
    (model.Slot, "as_pointer_to"): model.AddressSpace,
    (model.Field, "points_to"): model.AddressSpace,
    (model.Field, "record"): model.Record,
    (model.Field, "enum"): model.Enumeration,
    (model.BitField, "enum"): model.Enumeration,
    (model.LeadingField, "points_to"): model.AddressSpace,
    (model.TrailingField, "points_to"): model.AddressSpace,
    (model.Route, "address_space"): model.AddressSpace,
    (model.LocalMemory, "address_space"): model.AddressSpace,
    (model.Constants, "address_spaces"): model.AddressSpace,
    (model.Kernels, "annotation"): model.Annotation,
    (model.LaunchBound, "annotation"): model.Annotation,
    (model.Origin, "name"): model.Family,
    (model.Limit, "processor"): model.Family,
    (model.Family, "name"): model.Family,
    Key.POINTER_TO: model.AddressSpace,
    Key.ANNOTATION: model.Annotation,
    Key.PROCESSOR: model.Family,
}
_ONE_VALUE = (
    Source.SUPPLIED,
    Source.DIMENSIONS,
    Source.DYNAMIC_LOCAL_SIZE,
    Source.LOCAL_BLOCKS_SIZE,
)
_COMMUTATIVE = (Operator.SUM, Operator.PRODUCT, Operator.MIN, Operator.MAX)


def canonical(value: Any, renames: Renames) -> Any:
    """References follow `renames`, so that a rename is reported once and not at each use."""
    if not is_dataclass(value) or isinstance(value, type):
        return value
    changed: dict[str, Any] = {}
    for name in (field.name for field in fields(value) if field.compare):
        attribute, item = (type(value), name), getattr(value, name)
        is_set, kind = attribute in _SETS, _REFERENCES.get(attribute)
        if isinstance(value, Test) and name == "values":
            is_set, kind = value.key is not Key.LISTED_WITH, _REFERENCES.get(value.key)
        items: list[Any] = [
            renames.get((kind, part), part) if kind else canonical(part, renames)
            for part in (item if isinstance(item, tuple) else (item,))
        ]
        if name == "fields":
            items = [lane for field in items for lane in _lanes(field)]
        elif is_set:
            items = sorted(set(items), key=_order)
        elif isinstance(value, Formula) and value.operator in _COMMUTATIVE:
            items.sort(key=_order)
        changed[name] = tuple(items) if isinstance(item, tuple) else items[0]
    return replace(value, **changed)


def _order(value: object) -> str:
    """Like `repr`, but without positions."""
    if is_dataclass(value):
        parts = tuple(getattr(value, field.name) for field in fields(value) if field.compare)
        return type(value).__name__ + _order(parts)
    return f"({','.join(map(_order, value))})" if isinstance(value, tuple) else str(value)


def _lanes(field: model.Field) -> Iterator[model.Field]:
    for lane, name in enumerate(field.lane_names):
        value = field.value
        if isinstance(value, str) and value not in _ONE_VALUE:
            value = f"{value}[{lane}]"
        elif isinstance(value, Formula):
            value = canonical(substituted(value, partial(_in_lane, lane)), {})
        offset = field.offset + lane * field.lane_size
        yield replace(field, name=name, offset=offset, lanes=(), value=value)


def _in_lane(lane: int, fact: str) -> str:
    """A fact that names no dimension is in its field's own."""
    if fact in _ONE_VALUE or fact.endswith(("_x", "_y", "_z")) or lane > 2:
        return fact
    return f"{fact}_{'xyz'[lane]}"
