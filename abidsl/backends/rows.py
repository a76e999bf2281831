"""The rows of generated tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from .. import runtime as rt
from ..spec import model
from ..spec.conditions import Condition

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Row(Generic[_Value]):
    """A runtime value, with what the spec says about it."""

    value: _Value
    doc: str = ""
    when: Condition | None = None


def field_rows(fields: Iterable[model.Field]) -> tuple[Row[rt.Field], ...]:
    """One for each lane, by offset."""
    rows = []
    for field in sorted(fields, key=lambda field: field.offset):
        constant = field.value if isinstance(field.value, int) else None
        for lane, name in enumerate(field.lane_names):
            value = rt.Field(
                name,
                field.offset + lane * field.lane_size,
                field.element_size,
                rt.Source(str(field.value)) if constant is None else rt.Source.CONSTANT,
                lane,
                constant or 0,
                field.type.startswith("i"),
                field.length,
                tuple(rt.BitField(bits.name, bits.shift, bits.width) for bits in field.bits),
            )
            rows.append(Row(value, "" if lane else field.doc, field.when))
    return tuple(sorted(rows, key=lambda row: row.value.offset))
