"""Changes to a data layout string, judged by the sizes and alignments that it gives."""

from collections.abc import Iterator

from ...runtime import DataLayout
from ...runtime.model import types
from .changes import Change, Code, was


def compare_data_layouts(old_text: str, new_text: str, widens: bool) -> Iterator[Change]:
    """The legal integers only count where a slot rule `widens` to them."""
    old, new = DataLayout(old_text), DataLayout(new_text)
    before, after = _facts(old, new, widens), _facts(new, old, widens)
    for subject, value in before.items():
        if after[subject] != value:
            message = was(value, after[subject], subject=subject)
            yield Change(Code.DATA_LAYOUT_CHANGED, "data_layout", message)
    if before == after and set(old_text.split("-")) != set(new_text.split("-")):
        yield Change(Code.RESTATED, "data_layout", "it differs, but in no size or alignment")


def _facts(layout: DataLayout, other: DataLayout, widens: bool) -> dict[str, object]:
    """About every type that either layout mentions."""
    facts: dict[str, object] = {
        "the byte order": layout.byte_order,
        "the least alignment of a struct": layout.aggregate_align,
        "the list of legal integers": layout.legal_integers if widens else None,
    }
    for space in sorted(layout.pointers | other.pointers):
        bits, align, index = layout.pointer(space)
        indexed = f" with {index}-bit indices" if index != bits else ""
        facts[str(types.Pointer(space))] = f"{bits} bits aligned to {align}{indexed}"
    for bits in filter(None, sorted(layout.integers | other.integers)):
        facts[f"the alignment of i{bits}"] = layout.align(types.Integer(bits))
    for bits in filter(None, sorted(layout.floats | other.floats)):
        facts[f"the alignment of a {bits}-bit float"] = layout.align(types.Float("", bits))
    for bits in filter(None, sorted(layout.vectors | other.vectors)):
        facts[f"the alignment of a {bits}-bit vector"] = layout.align(types.Vector(types.i1, bits))
    return facts
