"""Changes to the type of a value, judged by where each scalar inside it lies."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, zip_longest

from ...runtime import DataLayout
from ...runtime.model import types
from .changes import Code, was

MAX_SCALARS = 65_536
"""Of a value whose type changed. Past it, the change counts as breaking without a closer look."""
_LONGEST_TYPE = 60

_Scalar = tuple[int, types.Type, str]
"""Its offset, its type, and the members that lead to it."""


@lru_cache(maxsize=256)
def type_change(
    old: types.Type, old_layout: DataLayout, new: types.Type, new_layout: DataLayout
) -> tuple[Code, str] | None:
    if old == new and old_layout == new_layout:
        return None
    summary = was(_brief(old), _brief(new), subject="its type")
    both = zip_longest(_scalars(old, old_layout, 0, ""), _scalars(new, new_layout, 0, ""))
    for before, after in islice(both, MAX_SCALARS):
        if not (before and after) or before[:2] != after[:2]:
            is_nested = any(scalar and scalar[2] for scalar in (before, after))
            detail = f"{_field(before)} is now {_field(after)}"
            return Code.ARGUMENT_RETYPED, detail if is_nested else summary
    if next(both, None):
        return Code.ARGUMENT_RETYPED, f"{summary}; it has too many fields to compare"
    return None if old == new else (Code.ARGUMENT_REGROUPED, f"{summary}, with the same bytes")


def _scalars(type: types.Type, layout: DataLayout, start: int, path: str) -> Iterator[_Scalar]:
    if isinstance(type, types.Struct):
        for index, offset in enumerate(layout.offsets(type)):
            yield from _scalars(type.members[index], layout, start + offset, f"{path}.{index}")
    elif isinstance(type, types.Array):
        step = layout.size(type.element)
        for index in range(type.count if step else 0):
            yield from _scalars(type.element, layout, start + step * index, f"{path}[{index}]")
    elif isinstance(type, types.Vector) and layout.bits(type.element) % 8 == 0:
        step = layout.store_size(type.element)
        yield from ((start + step * n, type.element, f"{path}[{n}]") for n in range(type.count))
    else:
        yield start, type, path


def _field(scalar: _Scalar | None) -> str:
    if scalar is None:
        return "padding"
    offset, type, path = scalar
    subject = "field " + path.lstrip(".") if path else "the value"
    return f"{subject} ({type} at byte {offset})"


def _brief(type: types.Type) -> str:
    text = str(type)
    return text if len(text) <= _LONGEST_TYPE else text[: _LONGEST_TYPE - 3] + "..."
