"""A spec's records and enums as definitions, in one language's names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...runtime.model.data_layout import round_up
from ...spec import model
from ...spec.records import held_first, in_memory_order
from ..naming import Naming
from ..scope import Scope
from .model import Bits, Definition, Enumeration, Field, Mask, Slice, byte_array, padding
from .types import Types

_ALIGNED_EVERYWHERE = 4
"""32-bit x86 aligns no number to more."""


EnumeratorNaming = Callable[[Naming, model.Enumeration, str], str]
"""Gives the identifier of an enum's value, by the rule of one language."""


class Definitions:
    def __init__(
        self, types: Types, naming: Naming, enumerator: EnumeratorNaming, has_own_masks: bool
    ) -> None:
        """With `has_own_masks`, a struct holds its constants, so their names leave out its own."""
        self._naming, self._has_own_masks = naming, has_own_masks
        self.enumerations = {
            enum.name: Enumeration(
                naming.type(enum.name),
                enum.type,
                [(enumerator(naming, enum, name), value) for name, value in enum.values],
                enum.doc,
                enum.flags,
                enum.scoped and not enum.flags,
            )
            for enum in types.enums
        }
        self.records: dict[str, Definition] = {}
        """Each follows those that it holds."""
        for record in held_first(types.records):
            self.records[record.name] = self._definition(record)

    def _definition(self, record: model.Record) -> Definition:
        tag = self._naming.type(record.name)
        lanes = [
            (field, made)
            for field in in_memory_order(record)
            for made in self._lanes(record, field)
        ]
        scope = Scope(lambda _: False, [tag, *(made.name for _, made in lanes)])
        fields: list[Field] = []
        bits: list[Bits] = []
        for position, (field, made) in enumerate(lanes):
            if not field.width:
                fields.append(made)
                continue
            is_last = record.union or position + 1 == len(lanes)
            end = _padded_end(record, field, None if is_last else lanes[position + 1][0])
            if record.union or not fields or not _continues(fields[-1], field):
                start = _storage_start(record, field, fields)
                fields.append(
                    replace(byte_array(0), name=scope.claim(f"bits_{start}"), offset=start)
                )
            fields[-1] = storage = _with_bit_field(fields[-1], made, field, end)
            shift = field.bit_range.start - 8 * storage.offset
            bits.append(Bits(made, storage.name, shift, field.width))
        fields = list(_padded(record, fields, scope))
        return Definition(
            tag, record.size, fields, bits, record.union, record.packed, record.align, record.doc
        )

    def _lanes(self, record: model.Record, field: model.Field) -> Iterator[Field]:
        enumeration = self.enumerations.get(field.enum or "")
        note = enumeration.tag if enumeration else ""
        # A launch fills a plain integer, and an enum of another width would change the layout.
        if enumeration and (field.value != "supplied" or enumeration.type != field.type):
            enumeration = None
        for lane, name in enumerate(field.lane_names):
            yield Field(
                self.records[field.record] if field.record else field.type,
                field.lane_size,
                field.dimensions,
                self._naming.member(name, of=record.name),
                field.offset + lane * field.lane_size,
                note,
                "" if lane else field.doc,
                is_anonymous=field.anonymous,
                is_volatile=field.volatile,
                pointer=field.pointer,
                enumeration=enumeration,
                constant=field.value if isinstance(field.value, int) else 0,
                masks=[self._mask(record, name, bits) for bits in field.bits],
            )

    def _mask(self, record: model.Record, field: str, bits: model.BitField) -> Mask:
        def constant(what: str) -> str:
            if self._has_own_masks:
                return self._naming.constant(field, bits.name, what, of=record.name)
            return self._naming.constant(record.name, field, bits.name, what)

        doc = bits.doc
        if bits.enum:
            doc = f"{doc} It holds a {self.enumerations[bits.enum].tag}.".lstrip()
        return Mask(constant("shift"), constant("mask"), bits.shift, bits.width, doc)


def _padded_end(record: model.Record, field: model.Field, following: model.Field | None) -> int:
    """The bit up to which a bit field is padded. Compilers agree on an integer that is filled."""
    end = min(8 * field.end, 8 * record.size)
    if following is None:
        return end
    if 8 * following.offset >= field.bit_range.stop:
        return min(end, 8 * following.offset)
    return min(end, following.bit_range.start)


def _continues(storage: Field, field: model.Field) -> bool:
    return bool(storage.slices) and storage.offset + storage.size >= field.offset


def _storage_start(record: model.Record, field: model.Field, before: Sequence[Field]) -> int:
    if record.union:
        return 0
    end = before[-1].offset + before[-1].size if before else 0
    if record.natural_padding and field.offset - end < field.element_size:
        return end
    return max(end, field.offset)


def _with_bit_field(storage: Field, value: Field, field: model.Field, end: int) -> Field:
    """`end` is the bit of the record up to which the storage then reaches."""
    spare = Field("u8" if field.type == "bool" else field.type, field.element_size)
    slices = list(storage.slices)
    reached = 8 * storage.offset + sum(each.width for each in slices)
    while reached < 8 * field.offset:
        slices.append(Slice(Field("u8", 1), 8))
        reached += 8
    bits = field.bit_range
    added = [
        Slice(spare, bits.start - reached),
        Slice(value, len(bits)),
        Slice(spare, end - bits.stop),
    ]
    slices += [each for each in added if each.width]
    size = round_up(end, 8) // 8 - storage.offset
    note = f"{storage.note}, {value.name}" if storage.note else f"bit fields: {value.name}"
    return replace(storage, size=size, extents=(size,), note=note, slices=slices)


def _padded(record: model.Record, fields: Sequence[Field], scope: Scope) -> Iterator[Field]:
    is_natural = record.natural_padding and not record.packed
    end = 0
    for field in fields:
        if end < field.offset:
            align = _align_that_skips(end, field, record.align) if is_natural else None
            yield replace(padding(end, field.offset, scope), is_implied=align is not None)
            if align and align > sure_align(field):
                field = replace(field, align=align)
        yield field
        end = max(end, field.offset + field.size)
    if end < record.size:
        tail = padding(0 if record.union else end, record.size, scope)
        yield replace(tail, is_implied=is_natural and round_up(end, record.align) == record.size)


def _align_that_skips(end: int, field: Field, most: int) -> int | None:
    """The alignment that takes a member from `end` to its offset, if C can state one."""
    align = _natural_align(field)
    while align <= most and not field.slices:
        if round_up(end, align) == field.offset:
            return None if field.is_anonymous and align > sure_align(field) else align
        align *= 2
    return None


def _natural_align(field: Field) -> int:
    if isinstance(field.type, Definition):
        return field.type.align or 1
    if field.slices:
        return max(each.field.size for each in field.slices if each.field.name)
    return 1 if field.type in ("bool", "char") else int(field.type[1:]) // 8


def sure_align(field: Field) -> int:
    """What every C compiler aligns it to without being told."""
    if isinstance(field.type, Definition):
        return _natural_align(field)
    return min(_natural_align(field), _ALIGNED_EVERYWHERE)
