"""A record's bytes from named values, and back."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import isnan
from typing import Any, NamedTuple

from ..model.errors import Error, Unfit, did_you_mean
from ..model.fields import BitField, Field
from ..model.formulas import evaluate, launch_fact
from ..model.launch import Launch
from ..model.records import RecordLayout
from ..model.shapes import Array, Encoding, Member, Scalar, Shape, Struct
from ..model.sources import Source
from .decoding import shape_mask, shape_value
from .encoding import encode
from .host_values import BYTES, as_sequence
from .members import is_anonymous, span
from .plan import ByteOrder
from .supplied import by_lane, check_launch, from_launch, lane_groups

_UNSIGNED = Scalar("", 8, Encoding.UNSIGNED)


def bit_fields(field: Field) -> dict[str, BitField]:
    """By the name that pack and unpack know each by."""
    return {f"{field.name}_{bits.name}": bits for bits in field.bits}


def named_members(
    record: RecordLayout, struct: Struct, start: int = 0
) -> Iterator[tuple[str, Member, dict[str, BitField]]]:
    """With those of anonymous members, and each with the runs of its bits by name."""
    for member in struct.members:
        name, offset = str(member.name), start + member.offset
        if isinstance(member.shape, Struct) and is_anonymous(member):
            yield from named_members(record, member.shape, offset)
        else:
            runs = {f"{name}_{bits.name}": bits for bits in record.bits_of(struct.name, name)}
            yield name, replace(member, offset=offset), runs


def pack(record: RecordLayout, launch: Launch | None, values: Mapping[str, object]) -> bytes:
    check_launch(launch)
    known = _names(record, record.shape)
    groups = lane_groups((field.name, field.lane) for field in record.fields)
    groups = tuple(group for group in groups if group[0] not in known)
    try:
        given = by_lane(values, groups)
        supplied = by_lane(launch.supplied, groups) if launch else {}
    except Unfit as error:
        raise Error(f"record '{record.name}': {error}") from None
    for name in given:
        if name not in known:
            hint = did_you_mean(name, sorted([*known, *(group[0] for group in groups)]))
            raise Error(f"record '{record.name}' has no field '{name}'{hint}")
    made = _Bytes(record)
    defaults = _defaults(record, launch, supplied, given)
    try:
        for part in _struct_parts(record, record.shape, 0, "", defaults):
            made.write(part)
        made.forget_defaults()
        # A NaN and a bool do not tell all their bits, so they give way to values that do.
        for part in sorted(_struct_parts(record, record.shape, 0, "", given), key=_is_inexact):
            made.write(part)
    except Unfit as error:
        raise Error(f"record '{record.name}', field '{error.path[1:]}': {error}") from None
    return bytes(made.data)


def _names(record: RecordLayout, struct: Struct) -> set[str]:
    return {key for name, _, runs in named_members(record, struct) for key in (name, *runs)}


def _defaults(
    record: RecordLayout,
    launch: Launch | None,
    supplied: Mapping[str, object],
    given: Mapping[str, object],
) -> dict[str, object]:
    """For the fields that are not given. Only those of the record itself can have a source."""

    def fact(name: str) -> int:
        return from_launch(launch, *launch_fact(name))

    defaults = {
        name: supplied[name]
        for name, _, _ in named_members(record, record.shape)
        if name in supplied and name not in given
    }
    for field in record.fields:
        has_all_bits = field.bits and all(name in given for name in bit_fields(field))
        if field.source is Source.SUPPLIED or field.name in given:
            continue
        try:
            if field.source is Source.CONSTANT:
                defaults[field.name] = field.constant
            elif has_all_bits and not launch:
                defaults[field.name] = 0
            elif field.formula:
                defaults[field.name] = evaluate(field.formula, fact)
            else:
                defaults[field.name] = from_launch(launch, field.source, field.lane)
        except Error as error:
            raise Error(f"record '{record.name}', field '{field.name}': {error}") from None
    return defaults


class _Part(NamedTuple):
    """A value that is written in one piece."""

    path: str
    member: Member
    """At its offset in the whole record."""
    value: object
    run: BitField | None = None


def _struct_parts(
    record: RecordLayout, struct: Struct, start: int, path: str, given: Mapping[str, object]
) -> Iterator[_Part]:
    """A field that is left out, or is None, has no part, and neither has a gap."""
    for name, member, runs in named_members(record, struct, start):
        if given.get(name) is not None:
            yield from _parts(record, _Part(f"{path}.{name}", member, given[name]))
        for key, run in runs.items():
            if key in given:
                yield _Part(f"{path}.{key}", member, given[key], run)


def _parts(record: RecordLayout, whole: _Part) -> Iterator[_Part]:
    path, member, value, _ = whole
    shape = member.shape
    is_listed = isinstance(shape, Array) and not isinstance(value, BYTES)
    items = as_sequence(value) if is_listed else None
    if isinstance(shape, Struct) and isinstance(value, Mapping):
        known = _names(record, shape)
        for name in value:
            if name not in known:
                hint = did_you_mean(str(name), sorted(known))
                raise _unfit(path, f"'{shape.name}' has no field {name!r}{hint}")
        yield from _struct_parts(record, shape, member.offset, path, value)
    elif isinstance(shape, Array) and items is not None and len(items) == shape.count:
        for position, item in enumerate(items):
            element = Member(None, member.offset + position * shape.stride, shape.element)
            yield from _parts(record, _Part(f"{path}[{position}]", element, item))
    else:
        yield whole


def _unfit(path: str, problem: str) -> Unfit:
    error = Unfit(problem)
    error.path = path
    return error


def _is_inexact(part: _Part) -> bool:
    shape = part.member.shape
    is_bool = isinstance(shape, Scalar) and shape.encoding is Encoding.BOOL
    return (is_bool and part.member.width is None) or _is_nan(part.value)


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and isnan(value)


class _Bytes:
    """A record's. Values can share bits, in a union or in a word, as long as they agree."""

    def __init__(self, record: RecordLayout) -> None:
        self.data, self._written = bytearray(record.size), bytearray(record.size)
        self._order = record.byte_order

    def forget_defaults(self) -> None:
        """What has been written so far may be replaced."""
        self._written = bytearray(len(self.data))

    def write(self, part: _Part) -> None:
        if _is_inexact(part) and self._holds(part):
            return
        try:
            value, mask = self._encoded(part)
        except Unfit as error:
            raise _unfit(part.path + error.path, str(error)) from None
        room = slice(part.member.offset, part.member.offset + len(mask))
        old, new, used, written = (
            int.from_bytes(each, "little")
            for each in (self.data[room], value, mask, self._written[room])
        )
        changed = (old ^ new) & used
        if changed & written:
            problem = "it shares bits with another value, and they disagree; give one of them"
            raise _unfit(part.path, problem)
        self._written[room] = (written | used).to_bytes(len(mask), "little")
        self.data[room] = (old ^ changed).to_bytes(len(mask), "little")

    def _holds(self, part: _Part) -> bool:
        """Whether other values have already made its bytes read as it."""
        room = slice(part.member.offset, part.member.offset + part.member.shape.size)
        found = shape_value(part.member.shape, bytes(self.data[room]), 0, self._order)
        is_same = _is_nan(found) if _is_nan(part.value) else found == part.value
        return all(self._written[room]) and is_same

    def _encoded(self, part: _Part) -> tuple[bytes, bytes]:
        """With the mask of the bits that it takes."""
        _, member, value, run = part
        shape, order = member.shape, self._order
        if run:
            return _bits(_UNSIGNED, run, shape.size, order, value)
        if member.width is not None and isinstance(shape, Scalar):
            own = BitField("", member.shift, member.width)
            return _bits(shape, own, span(member), "little", value)
        return encode(_as_address(shape, value), value, order), shape_mask(shape, order)


def _bits(
    shape: Scalar, run: BitField, size: int, order: ByteOrder, value: object
) -> tuple[bytes, bytes]:
    """A run of bits in an integer of `size` bytes, with its mask."""
    field = replace(shape, name=f"a {run.width}-bit field", size=8, bits=run.width)
    mask = (1 << run.width) - 1
    bits = int.from_bytes(encode(field, value, "little"), "little") & mask
    return (bits << run.shift).to_bytes(size, order), (mask << run.shift).to_bytes(size, order)


def _holds_struct(shape: Shape) -> bool:
    return _holds_struct(shape.element) if isinstance(shape, Array) else isinstance(shape, Struct)


def _as_address(shape: Shape, value: object) -> Shape:
    """A spec need not say which 64-bit fields are addresses, so each takes a device array."""
    if not isinstance(shape, Scalar) or shape.size != 8 or shape.enumerators:
        return shape
    if shape.encoding in (Encoding.UNSIGNED, Encoding.ADDRESS):
        encoding = Encoding.UNSIGNED if isinstance(value, int) else Encoding.ADDRESS
        return replace(shape, encoding=encoding)
    return shape


def unpack(record: RecordLayout, data: bytes) -> dict[str, Any]:
    """A runtime may copy less than the record's size, so the data need only cover its fields."""
    needed = max((member.offset + span(member) for member in record.shape.members), default=0)
    if len(data) < needed:
        raise Error(f"record '{record.name}' needs {needed} bytes, but {len(data)} are given")
    values = shape_value(record.shape, data, 0, record.byte_order)
    return dict(_with_runs(record, record.shape, values))


def _with_runs(record: RecordLayout, shape: Shape, value: Any) -> Any:
    if isinstance(shape, Array) and _holds_struct(shape):
        return tuple(_with_runs(record, shape.element, item) for item in value)
    if not isinstance(shape, Struct):
        return value
    values = {}
    for name, member, runs in named_members(record, shape):
        values[name] = _with_runs(record, member.shape, value[name])
        for key, bits in runs.items():
            values[key] = value[name] >> bits.shift & ((1 << bits.width) - 1)
    return values
