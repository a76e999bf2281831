"""The types that a section of a spec declares."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import gcd
from typing import NamedTuple

from ...runtime import DataLayout
from ...spec import model

IMPLICIT_BLOCK = "implicit_block"
HEADER_BLOCK = "header_block"


class Types(NamedTuple):
    enums: Sequence[model.Enumeration]
    records: Sequence[model.Record]
    spec: model.Spec

    @property
    def byte_order(self) -> str:
        return DataLayout(self.spec.data_layout).byte_order

    def joined(self, other: "Types") -> "Types":
        return Types((*self.enums, *other.enums), (*self.records, *other.records), self.spec)


def record_types(spec: model.Spec) -> Types:
    return Types(spec.enums, spec.records, spec)


def implicit_types(spec: model.Spec) -> Types:
    """What a runtime puts before and after a kernel's arguments, as records."""
    header, block = spec.placement.header, spec.implicit_arguments
    records = []
    if header.size:
        doc = "What the runtime puts before a kernel's arguments."
        records.append(_record(spec, HEADER_BLOCK, doc, header.size, 1, header.fields))
    if block.size:
        doc = f"What follows a kernel's arguments, at the next multiple of {block.align} bytes."
        if block.size_attribute:
            doc += f" A kernel with {block.size_attribute} has only that many of its bytes."
        records.append(_record(spec, IMPLICIT_BLOCK, doc, block.size, block.align, block.fields))
    return Types((), records, spec)


def _record(
    spec: model.Spec, name: str, doc: str, size: int, align: int, fields: Sequence[model.Field]
) -> model.Record:
    while any(entry.name == name for entry in (*spec.records, *spec.enums)):
        name += "_struct"
    widest = max((field.element_size for field in fields), default=1)
    # A struct's size is a multiple of its alignment, and a block's need not be.
    align = gcd(size, max(align, widest))
    slots = tuple(map(_slot, _sharing(fields)))
    return model.Record(
        name=name, doc=doc, size=size, align=align, packed=align < widest, fields=slots
    )


def _sharing(fields: Sequence[model.Field]) -> Iterator[list[model.Field]]:
    """Runs of fields that overlap, because their conditions rule each other out."""
    run: list[model.Field] = []
    for field in sorted(fields, key=lambda field: field.offset):
        if run and field.offset >= max(each.end for each in run):
            yield run
            run = []
        run.append(field)
    if run:
        yield run


def _slot(run: Sequence[model.Field]) -> model.Field:
    """Overlapping fields become one member, so that nobody sets one and then the other."""
    first = run[0]
    if len(run) == 1:
        return replace(first, when=None)
    uses = " ".join(f"{each.name}, at offset {each.offset}: {each.doc}".strip() for each in run)
    slot = model.Field(
        name="_or_".join(each.name for each in run),
        doc=f"Write the one that the kernel lists. {uses}",
        offset=first.offset,
        type="u8",
        length=max(each.end for each in run) - first.offset,
    )
    forms = {(each.offset, each.type, each.length, each.lanes) for each in run}
    if len(forms) == 1:
        return replace(slot, type=first.type, length=first.length, lanes=first.lanes)
    return slot
