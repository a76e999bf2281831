"""A captured buffer as named values beside their bytes, with its padding examined."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from .. import columns
from ..runtime import DataLayout, Kernel, Kind, Record, Source
from ..runtime.model.types import Array, Integer, Pointer, Struct, Type, Vector
from ..runtime.packing.decoding import readable_buffer, used_bits
from ..runtime.packing.record_packing import bit_fields
from ..runtime.packing.slots import Place

_BYTES_PER_LINE = 16
_MAX_RUNS_NAMED = 8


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
        return "\n".join((text[:-1] + line[3]).rstrip() for text, line in pairs)


def of_kernel(kernel: Kernel, data: bytes, module_warnings: Sequence[str] = ()) -> Capture:
    buffer, layout = readable_buffer(kernel, data), kernel.data_layout
    values = kernel.unpack(data)
    places = (*buffer.explicit, *buffer.implicit)
    rows = [row for place in places for row in _place_rows(layout, place, values[place.key])]
    warnings = list(module_warnings)
    constants = {
        p.key: (p.argument.constant, p.size) for p in places if p.source is Source.CONSTANT
    }
    return _capture(data, used_bits(layout, buffer), values, rows, constants, warnings)


def of_record(record: Record, data: bytes) -> Capture:
    values = record.unpack(data)
    mask = bytearray(record.size)
    rows = []
    for field in record.fields:
        size = field.end - field.offset
        mask[field.offset : field.end] = b"\xff" * size
        value = values[field.name]
        text = _number(value, field.size == 8) if field.length is None else _text(None, value)
        bits = ", ".join(f"{bits.name}={values[name]}" for name, bits in bit_fields(field).items())
        rows.append(_Row(field.offset, size, field.name, f"{text} ({bits})" if bits else text))
    constants = {
        field.name: (field.constant, field.size)
        for field in record.fields
        if field.source is Source.CONSTANT
    }
    return _capture(data, bytes(mask), values, rows, constants, [])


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
        named = ", ".join(f"{at}+{size}" for at, size in stray[:_MAX_RUNS_NAMED])
        warnings.append(f"non-zero padding at {named}{', ...' * (len(stray) > _MAX_RUNS_NAMED)}")
    if len(data) > len(used):
        warnings.append(f"only the first {len(used)} of the {len(data)} bytes are decoded")
    return Capture(data[: len(used)], values, sorted(rows, key=lambda r: r[:2]), stray, warnings)


def _place_rows(layout: DataLayout, place: Place, value: object) -> Iterator[_Row]:
    if place.argument.pieces:
        for position, piece in enumerate(place.pieces):
            text = "" if position else _text(place.type, value)
            yield _Row(
                piece.offset, piece.size, f"{place.key} from byte {piece.source_offset}", text
            )
    elif place.pieces and place.type and not place.extension and not place.source:
        yield from _typed_rows(layout, place.type, place.key, place.pieces[0].offset, value)
    elif place.pieces:
        kind = place.argument.kind
        is_address = kind is not Kind.LOCAL_BUFFER and (kind is Kind.BUFFER or place.size == 8)
        text = _number(value, is_address) if isinstance(value, int) else _text(place.type, value)
        yield _Row(place.pieces[0].offset, place.size, place.key, text)


def _typed_rows(layout: DataLayout, type: Type, name: str, at: int, value: Any) -> Iterator[_Row]:
    if isinstance(type, Struct):
        for index, offset in enumerate(layout.offsets(type)):
            member = type.members[index]
            yield from _typed_rows(layout, member, f"{name}[{index}]", at + offset, value[index])
    elif isinstance(type, Array) and isinstance(type.element, Struct | Array | Vector):
        stride = layout.size(type.element)
        for index, item in enumerate(value if stride else ()):
            yield from _typed_rows(
                layout, type.element, f"{name}[{index}]", at + index * stride, item
            )
    else:
        yield _Row(at, layout.store_size(type), name, _text(type, value))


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
    return hex(value) if value >> 256 > 0 or (is_address and value > 0xFFFF) else str(value)


def _text(type: Type | None, value: object) -> str:
    if isinstance(value, tuple):
        element = type.element if isinstance(type, Array | Vector) else None
        return f"[{', '.join(_text(element, item) for item in value)}]"
    if not isinstance(value, int):
        return str(_json(value))
    text = _number(value, isinstance(type, Pointer))
    if isinstance(type, Integer) and 1 < type.bits <= 256 and value >> (type.bits - 1):
        return f"{text} ({value - (1 << type.bits)})"
    return text


def _json(value: object) -> object:
    """What JSON's numbers cannot hold becomes a string."""
    if isinstance(value, tuple):
        return [_json(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, Fraction):
        return f"{value.numerator:#x}p-{value.denominator.bit_length() - 1}"
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return hex(value) if isinstance(value, int) and value >> 256 > 0 else value
