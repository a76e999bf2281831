"""A captured buffer as named values beside their bytes, with its padding examined."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from ..display import columns
from ..runtime import Kernel, Record, Source
from ..runtime.model.errors import listed
from ..runtime.model.shapes import Array, Encoding, Scalar, Shape, Struct, Vector
from ..runtime.packing.decoding import shape_mask, used_bits
from ..runtime.packing.lowering import lower
from ..runtime.packing.members import is_anonymous, parts, span, stored_size
from ..runtime.packing.plan import Place
from ..runtime.packing.record_packing import named_members

_BYTES_PER_LINE = 16
_MAX_RUNS_NAMED = 8
_PRINTED_IN_HEX = 1 << 256


class Span(NamedTuple):
    offset: int
    size: int


class _Row(NamedTuple):
    offset: int
    size: int
    name: str
    value: str


@dataclass(frozen=True)
class Capture:
    data: bytes
    values: Mapping[str, object]
    rows: Sequence[_Row]
    stray: Sequence[Span]
    """Where padding is not zero."""
    warnings: Sequence[str]

    def document(self) -> dict[str, object]:
        return {
            "format": 1,
            "values": {name: _json(value) for name, value in self.values.items()},
            "nonzero_padding": [
                {"offset": at, "size": size, "bytes": self.data[at : at + size].hex()}
                for at, size in self.stray
            ],
            "warnings": list(self.warnings),
        }

    def table(self) -> str:
        lines = [("offset", "bytes", "name", "value")]
        for offset, size, name, value in _with_padding(self.rows, self.data):
            chunk = self.data[offset : offset + size]
            if size > _BYTES_PER_LINE and not any(chunk):
                lines.append((str(offset), f"00 x {size}", name, value))
                continue
            for start in range(0, size or 1, _BYTES_PER_LINE):
                shown = chunk[start : start + _BYTES_PER_LINE].hex(" ")
                lines.append((str(offset + start), shown, *(("", "") if start else (name, value))))
        # The last column needs no padding, and one long value would widen every line.
        aligned = columns.align([(*line[:3], "|") for line in lines], right=[0]).split("\n")
        pairs = zip(aligned, lines, strict=True)
        return "\n".join((text[:-1] + columns.printable(line[3])).rstrip() for text, line in pairs)


def of_kernel(kernel: Kernel, data: bytes, module_warnings: Sequence[str] = ()) -> Capture:
    plan, values = lower(kernel), kernel.unpack(data)
    rows = [row for place in plan.places for row in _place_rows(place, values[place.key])]
    constants = {p.key: (p.constant, p.size) for p in plan.places if p.source is Source.CONSTANT}
    return _capture(data, used_bits(plan, len(data)), values, rows, constants, [*module_warnings])


def of_record(record: Record, data: bytes) -> Capture:
    values = record.unpack(data)
    rows: list[_Row] = []
    for name, member, runs in named_members(record, record.shape):
        shape, value = member.shape, values[name]
        if not isinstance(shape, Scalar):
            rows += _shape_rows(shape, name, member.offset, value)
            continue
        is_plain = isinstance(value, int) and not shape.enumerators and shape.size == 8
        text = _number(value, is_address=True) if is_plain else _text(shape, value)
        if runs:
            text += f" ({', '.join(f'{bits.name}={values[key]}' for key, bits in runs.items())})"
        rows.append(_Row(member.offset, span(member), name, text))
    constants = {
        field.name: (field.constant, field.size)
        for field in record.fields
        if field.source is Source.CONSTANT
    }
    return _capture(data, shape_mask(record.shape, record.byte_order), values, rows, constants, [])


def _capture(
    data: bytes,
    used: bytes,
    values: Mapping[str, Any],
    rows: list[_Row],
    constants: Mapping[str, tuple[int, int]],
    warnings: list[str],
) -> Capture:
    for name, (constant, size) in constants.items():
        found = values[name] if isinstance(values[name], tuple) else (values[name],)
        if any((number - constant) % (1 << 8 * size) for number in found):
            warnings.append(f"{name} is {values[name]}, but it should always be {constant}")
    stray, offset = [], 0
    for is_stray, run in groupby(bool(b & ~mask) for b, mask in zip(data, used, strict=False)):
        size = sum(1 for _ in run)
        if is_stray:
            stray.append(Span(offset, size))
        offset += size
    if stray:
        runs = [f"{at}+{size}" for at, size in stray]
        warnings.append(f"non-zero padding at {listed(runs, _MAX_RUNS_NAMED)}")
    if len(data) > len(used):
        warnings.append(f"only the first {len(used)} of the {len(data)} bytes are decoded")
    return Capture(data[: len(used)], values, sorted(rows, key=lambda r: r[:2]), stray, warnings)


def _place_rows(place: Place, value: object) -> Iterator[_Row]:
    shape, pieces = place.shape, place.pieces or ()
    is_untyped = isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN
    is_handle = place.kind not in ("value", "unknown") and isinstance(shape, Scalar)
    if place.is_split or len(pieces) > 1:
        for position, piece in enumerate(pieces):
            name = f"{place.key} from byte {piece.source_offset}"
            yield _Row(piece.offset, piece.size, name, "" if position else _text(shape, value))
    elif pieces and not (is_untyped or is_handle or place.extension or place.source):
        yield from _shape_rows(shape, place.key, pieces[0].offset, value)
    elif pieces:
        is_address = place.kind != "local_buffer" and (place.kind == "buffer" or place.size == 8)
        text = _number(value, is_address) if isinstance(value, int) else _text(shape, value)
        yield _Row(pieces[0].offset, place.size, place.key, text)


def _shape_rows(shape: Shape, name: str, at: int, value: Any) -> Iterator[_Row]:
    if isinstance(shape, Scalar | Vector):
        yield _Row(at, stored_size(shape), name, _text(shape, value))
    elif isinstance(shape, Array) and isinstance(shape.element, Scalar):
        if shape.stride == shape.element.size:
            yield _Row(at, shape.stride * len(value), name, _text(shape, value))
        else:
            yield from _member_rows(shape, name, at, value)
    elif isinstance(shape, Struct) or shape.stride:
        yield from _member_rows(shape, name, at, value)


def _member_rows(shape: Array | Struct, name: str, at: int, value: Any) -> Iterator[_Row]:
    for position, (step, member) in enumerate(parts(shape, len(value))):
        if isinstance(value, dict):
            item = value if is_anonymous(member) else value[member.name]
        else:
            item = value[position]
        if member.width is None:
            yield from _shape_rows(member.shape, name + step, at + member.offset, item)
        else:
            yield _Row(at + member.offset, span(member), name + step, _text(member.shape, item))


def _with_padding(rows: Sequence[_Row], data: bytes) -> Iterator[_Row]:
    end = 0
    for row in (*rows, _Row(len(data), 0, "", "")):
        if row.offset > end:
            flag = "NOT ZERO" if any(data[end : row.offset]) else ""
            yield _Row(end, row.offset - end, "(padding)", flag)
        end = max(end, row.offset + row.size)
        if row.name:
            yield row


def _number(value: int, is_address: bool) -> str:
    return hex(value) if value >= _PRINTED_IN_HEX or (is_address and value > 0xFFFF) else str(value)


def _text(shape: Shape | None, value: object) -> str:
    if isinstance(value, tuple):
        element = shape.element if isinstance(shape, Array | Vector) else None
        return f"[{', '.join(_text(element, item) for item in value)}]"
    if isinstance(value, bool) or not isinstance(value, int):
        return str(_json(value)).lower() if isinstance(value, bool) else str(_json(value))
    if not isinstance(shape, Scalar):
        return _number(value, is_address=False)
    text = _number(value, shape.encoding is Encoding.ADDRESS)
    if name := next((name for name, number in shape.enumerators if number == value), None):
        return f"{text} ({name})"
    if shape.encoding is Encoding.SIGNLESS and 1 < shape.width <= 256 and value >> shape.width - 1:
        return f"{text} ({value - (1 << shape.width)})"
    return text


def _json(value: object) -> object:
    """What JSON's numbers cannot hold becomes a string."""
    if isinstance(value, tuple):
        return [_json(item) for item in value]
    if isinstance(value, dict):
        return {name: _json(item) for name, item in value.items()}
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, Fraction):
        return f"{value.numerator:#x}p-{value.denominator.bit_length() - 1}"
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return hex(value) if isinstance(value, int) and value >= _PRINTED_IN_HEX else value
