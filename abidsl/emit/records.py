"""A spec's records as the runtime's tables and as LLVM's types, with the routes to them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import prod

from .. import runtime as rt
from ..runtime.model import types
from ..runtime.model.data_layout import round_up
from ..spec import model
from ..spec.records import held_first, record_shapes
from .rows import Named, Row, field_rows, like

_SCALARS = re.compile(r"(?:<\s*(\d+)\s*x\s*)?i(\d+)")


@dataclass(frozen=True)
class Member:
    """A member of a record, as users' templates see it. Padding has no field."""

    name: str
    offset: int
    size: int
    field: Row[rt.Field] | None = None


@dataclass(frozen=True)
class RecordView:
    record: rt.Record
    doc: str
    fields: tuple[Row[rt.Field], ...]
    members: tuple[Member, ...]
    routes: dict[str, Row[rt.Route]]

    @property
    def commented(self) -> rt.Record:
        """To be printed: its fields and routes are rows."""
        shape = shape_name(self.record.name)
        return like(rt.Record, self.record, fields=self.fields, routes=self.routes, shape=shape)


def shape_name(record: str) -> Named:
    return Named(f"shape_of_{record}", is_private=True)


def record_view(spec: model.Spec, entry: model.Record, layout: rt.DataLayout) -> RecordView:
    fields = field_rows(spec, _flat_fields(entry))
    held = held_first(spec.records, [entry])
    inner_bits = {
        (record.name, name): tuple(like(rt.BitField, bits) for bits in field.bits)
        for record in held
        if record is not entry or record.union
        for field in record.fields
        if field.bits
        for name in field.lane_names
    }
    routes = {route.name: Row(route_of(spec, route), route.doc) for route in entry.routes}
    struct, indices = _struct([field.value for field in fields], entry.size, layout)
    record = rt.Record(
        entry.name,
        entry.size,
        entry.align,
        tuple(field.value for field in fields),
        struct,
        indices,
        entry.type_name or f"{spec.name}.{entry.name}",
        layout.byte_order,
        record_shapes(spec, [entry])[entry.name],
        entry.version,
        entry.function_attribute,
        {name: route.value for name, route in routes.items()},
        inner_bits,
    )
    return RecordView(record, entry.doc, fields, tuple(_members(fields, entry.size)), routes)


def _flat_fields(record: model.Record) -> Iterator[model.Field]:
    """As LLVM sees them: a nested record is bytes, a union is its largest field, and the bytes of
    bit fields are a gap."""
    fields = [field for field in record.fields if not field.width]
    if record.union:
        fields = sorted(fields, key=lambda field: field.end, reverse=True)[:1]
    for field in fields:
        length = prod(field.dimensions) if field.dimensions else None
        if field.record:
            yield replace(field, type="u8", record=None, extents=(), length=field.lane_size)
        elif field.is_integer or field.is_float:
            yield replace(field, extents=(), length=length)
        else:
            yield replace(field, type="u8", extents=(), length=length)


def _struct(
    fields: list[rt.Field], size: int, layout: rt.DataLayout
) -> tuple[types.Struct, dict[str, int]]:
    """Each gap gets a member, so that the offsets hold in a module with no data layout too."""
    align = layout.align
    widest = max([layout.aggregate_align, *(align(field.type) for field in fields)])
    packed = bool(size % widest) or any(field.offset % align(field.type) for field in fields)
    members: list[types.Type] = []
    indices, end = {}, 0
    for field in fields:
        if end < field.offset:
            members.append(types.Array(types.i8, field.offset - end))
        indices[field.name] = len(members)
        members.append(field.type)
        end = field.end
    if round_up(end, 1 if packed else widest) < size:
        members.append(types.Array(types.i8, size - end))
    return types.structure(members, packed), indices


def route_of(spec: model.Spec, route: model.Route) -> rt.Route:
    space = next(s.number for s in spec.address_spaces if s.name == route.address_space)
    base = route.base
    return rt.Route(
        space,
        _read(base, space) if isinstance(base, model.Read) else rt.Link(base.record, base.field),
        route.clear_low_bits,
        _read(route.index, space) if route.index else None,
    )


def _members(fields: Iterable[Row[rt.Field]], size: int) -> Iterator[Member]:
    end = 0
    for row in fields:
        field = row.value
        if end < field.offset:
            yield Member(f"padding_{end}", end, field.offset - end)
        yield Member(field.name, field.offset, field.end - field.offset, row)
        end = field.end
    if end < size:
        yield Member(f"padding_{end}", end, size - end)


def _read(read: model.Read, space: int) -> rt.Read:
    view = _read_type(read.view, space) if read.view else None
    return like(rt.Read, read, returns=_read_type(read.returns, space), view=view)


def _read_type(text: str, space: int) -> types.Integer | types.Pointer | types.Vector:
    if not (found := _SCALARS.match(text)):
        return types.Pointer(space)
    integer = types.Integer(int(found[2]))
    return types.Vector(integer, int(found[1])) if found[1] else integer
