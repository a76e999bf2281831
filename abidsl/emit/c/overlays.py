"""Members that lie in another's padding. In C they share an anonymous union with it."""

from collections.abc import Sequence
from dataclasses import replace

from ..structs.model import Definition, Field


def overlaid(definition: Definition) -> Definition:
    if definition.is_union:
        return definition
    return replace(definition, fields=_overlaid(definition.fields))


def _overlaid(fields: Sequence[Field]) -> list[Field]:
    """The fields lie end to end, but for their overhangs."""
    made, position = [], 0
    while position < len(fields):
        first = fields[position]
        end, reach = position + 1, first.offset + first.size + first.overhang
        while end < len(fields) and fields[end].offset < reach:
            reach = max(reach, fields[end].offset + fields[end].size + fields[end].overhang)
            end += 1
        covered = fields[position + 1 : end]
        made.append(_union(first, covered, reach - first.offset) if covered else first)
        position = end
    return made


def _union(first: Field, covered: Sequence[Field], size: int) -> Field:
    name = f"padding_{first.offset}"
    skipped = Field("u8", first.size, (first.size,), name, is_padding=True)
    moved = [replace(each, offset=each.offset - first.offset) for each in covered]
    others = Field(Definition("", size, [skipped, *_overlaid(moved)]), size, is_anonymous=True)
    union = Definition("", size, [replace(first, offset=0), others], is_union=True)
    return Field(union, size, offset=first.offset, is_anonymous=True)
