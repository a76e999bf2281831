"""Sizes, alignments, strides and offsets under a block layout rule."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from .data_layout import MAX_TYPE_BYTES, TOO_LARGE, DataLayout, power_of_two_ceiling, round_up
from .errors import Error, did_you_mean
from .types import Array, Matrix, Struct, Type, Vector


class VectorAlign(StrEnum):
    POWER_OF_TWO = "power_of_two"
    ELEMENT = "element"


class Footprint(NamedTuple):
    size: int
    align: int
    stride: int = 0
    """Between an array's elements, a matrix's columns, or a row-major matrix's rows."""
    offsets: tuple[int, ...] = ()
    """Of a struct's members."""


class BlockLayout(NamedTuple):
    """docs/spec-reference.md explains each key. The data layout gives only the scalars."""

    name: str
    vector_align: VectorAlign = VectorAlign.POWER_OF_TWO
    min_array_align: int = 1
    min_matrix_align: int = 1
    min_struct_align: int = 1
    final_padding: bool = True

    def footprint(self, scalars: DataLayout, type: Type) -> Footprint:
        match type:
            case Vector():
                size = type.count * scalars.size(type.element)
                is_whole = self.vector_align is VectorAlign.POWER_OF_TWO
                align = power_of_two_ceiling(size) if is_whole else scalars.align(type.element)
                return _checked(Footprint(size, align))
            case Matrix(Vector(lane, rows), columns, row_major=True):
                return self._repeated(scalars, Vector(lane, columns), rows, self.min_matrix_align)
            case Array():
                least = self.min_matrix_align if isinstance(type, Matrix) else self.min_array_align
                return self._repeated(scalars, type.element, type.count, least)
            case Struct():
                return self._struct(scalars, type)
        if not isinstance(type, Type):
            raise Error(f"{type!r} is not a type")
        return Footprint(scalars.size(type), scalars.align(type))

    def _repeated(self, scalars: DataLayout, type: Type, count: int, least: int) -> Footprint:
        element = self.footprint(scalars, type)
        align = max(element.align, least)
        stride = round_up(element.size, align)
        trimmed = 0 if self.final_padding or not count else stride - element.size
        return _checked(Footprint(stride * count - trimmed, align, stride))

    def _struct(self, scalars: DataLayout, type: Struct) -> Footprint:
        if type.packed:
            raise Error("a block cannot hold a packed struct")
        offsets, end, align = [], 0, self.min_struct_align
        for member in type.members:
            footprint = self.footprint(scalars, member)
            offsets.append(round_up(end, footprint.align))
            end, align = offsets[-1] + footprint.size, max(align, footprint.align)
        size = round_up(end, align) if self.final_padding else end
        return _checked(Footprint(size, align, 0, tuple(offsets)))


def _checked(footprint: Footprint) -> Footprint:
    if footprint.size > MAX_TYPE_BYTES:
        raise Error(TOO_LARGE)
    return footprint


def find_block_layout(rules: Mapping[str, BlockLayout], name: str) -> BlockLayout:
    if name not in rules:
        hint = did_you_mean(str(name), rules) or f"; the rules are {', '.join(rules)}"
        raise Error(f"no block layout is named '{name}'{hint}")
    return rules[name]
