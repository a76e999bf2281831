"""Sizes, alignments and member offsets under an LLVM data layout string."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from .errors import Error
from .types import Array, Float, Integer, Opaque, Pointer, Struct, Type, Vector

MAX_TYPE_BYTES = 1 << 32
NO_SIZE = "its type has no size"
TOO_LARGE = "its type is larger than the limit of 4 GiB"

_SIZED = re.compile(r"([pifva])(\d{0,8})((?::\d{1,8}){1,4})", re.ASCII)
_LEGAL = re.compile(r"n\d{1,8}(:\d{1,8})*", re.ASCII)
_IGNORED = re.compile(r"[SPAG]\d+|F[in]\d+|m:\w|ni(:\d+)+", re.ASCII)


class PointerShape(NamedTuple):
    bits: int
    align: int
    index_bits: int
    """The width at which address arithmetic wraps."""


class _Shape(NamedTuple):
    size: int
    align: int
    offsets: tuple[int, ...] = ()


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def power_of_two_ceiling(value: int) -> int:
    return 1 << (value - 1).bit_length() if value else 0


class DataLayout:
    """All results are bytes, unless the name says bits."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.byte_order: Literal["little", "big"] = "little"
        # LLVM's defaults, which a layout string only amends (LangRef, "Data Layout").
        self.pointers = {0: PointerShape(64, 8, 64)}
        self.integers = {8: 1, 16: 2, 32: 4, 64: 4}
        self.floats = {16: 2, 32: 4, 64: 8, 128: 16}
        self.vectors = {64: 8, 128: 16}
        self.aggregate_align = 1
        self.legal_integers: tuple[int, ...] = ()
        for item in text.split("-") if text else ():
            self._amend(item)

    def _amend(self, item: str) -> None:
        if item in ("e", "E"):
            self.byte_order = "little" if item == "e" else "big"
        elif _LEGAL.fullmatch(item):
            self.legal_integers = tuple(sorted(map(int, item[1:].split(":"))))
        elif sized := _SIZED.fullmatch(item):
            self._amend_sized(item, sized[1], int(sized[2] or 0), sized[3][1:].split(":"))
        elif not _IGNORED.fullmatch(item):
            raise Error(f"'{item}' is not part of a data layout")

    def _amend_sized(self, item: str, letter: str, key: int, words: list[str]) -> None:
        numbers = [int(word) for word in words]
        if letter == "p" and (len(numbers) < 2 or not numbers[0]):
            raise Error(f"'{item}' needs a pointer's size and alignment")
        bits = numbers[1] if letter == "p" else numbers[0]
        if bits % 8 or bits & (bits - 1) or (not bits and letter != "a"):
            raise Error(f"'{item}' has an alignment that is not a power of two of bytes")
        if letter == "p":
            index_bits = numbers[3] if len(numbers) == 4 else numbers[0]
            self.pointers[key] = PointerShape(numbers[0], bits // 8, index_bits)
        elif letter == "a":
            self.aggregate_align = bits // 8 or 1
        else:
            {"i": self.integers, "f": self.floats, "v": self.vectors}[letter][key] = bits // 8

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DataLayout) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"DataLayout({self.text!r})"

    def pointer(self, address_space: int) -> PointerShape:
        return self.pointers.get(address_space) or self.pointers[0]

    def bits(self, type: Type) -> int:
        match type:
            case Integer() | Float():
                return type.bits
            case Pointer():
                return self.pointer(type.address_space).bits
            case Vector():
                return self.bits(type.element) * type.count
            case Array():
                return 8 * self.size(type)
            case Struct():
                return 8 * _shape(self, type).offsets[-1]
            case Opaque():
                raise Error(NO_SIZE)

    def store_size(self, type: Type) -> int:
        """The bytes that a store writes: 12 for `<3 x i32>`."""
        return (self.bits(type) + 7) // 8

    def size(self, type: Type) -> int:
        """The distance between array elements: 16 for `<3 x i32>`."""
        return _shape(self, type).size

    def align(self, type: Type) -> int:
        return _shape(self, type).align

    def offsets(self, type: Struct) -> tuple[int, ...]:
        return _shape(self, type).offsets[:-1]

    def gep_offset(self, type: Type, indices: Iterable[int]) -> int:
        """The bytes that `getelementptr type, ptr p, indices...` adds to `p`."""
        offset = 0
        for step, index in enumerate(indices):
            if step == 0:
                offset += index * self.size(type)
            elif isinstance(type, Struct):
                if not 0 <= index < len(type.members):
                    raise Error(f"index {index} is outside a struct of {len(type.members)} members")
                offset += _shape(self, type).offsets[index]
                type = type.members[index]
            elif isinstance(type, Array):
                type = type.element
                offset += index * self.size(type)
            elif isinstance(type, Vector) and self.bits(type.element) % 8 == 0:
                type = type.element
                offset += index * self.store_size(type)
            else:
                raise Error(f"index {step} steps into {type}, which has no addressable members")
        return offset


@lru_cache(maxsize=4096)
def _shape(layout: DataLayout, type: Type) -> _Shape:
    """A struct's offsets end with its size before `aggregate_align` applies."""
    offsets: list[int] = []
    if isinstance(type, Array):
        element = _shape(layout, type.element)
        end, align = element.size * type.count, element.align
    elif isinstance(type, Struct):
        end, align = 0, 1
        for member in type.members:
            shape = _shape(layout, member)
            if not type.packed:
                end, align = round_up(end, shape.align), max(align, shape.align)
            offsets.append(end)
            end += shape.size
        offsets.append(round_up(end, align))
        if not type.packed:
            align = max(align, layout.aggregate_align)
    else:
        end, align = layout.store_size(type), _scalar_align(layout, type)
    if end > MAX_TYPE_BYTES:
        raise Error(TOO_LARGE)
    return _Shape(round_up(end, align), align, tuple(offsets))


def _scalar_align(layout: DataLayout, type: Type) -> int:
    if isinstance(type, Pointer):
        return layout.pointer(type.address_space).align
    if isinstance(type, Integer):
        wider = [bits for bits in layout.integers if bits >= type.bits]
        return layout.integers[min(wider, default=max(layout.integers))]
    table = layout.floats if isinstance(type, Float) else layout.vectors
    return table.get(layout.bits(type)) or power_of_two_ceiling(layout.store_size(type))
