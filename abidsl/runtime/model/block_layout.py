"""Sizes, alignments, strides and offsets under a block layout rule."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from .data_layout import MAX_TYPE_BYTES, TOO_LARGE, DataLayout
from .errors import Error, did_you_mean
from .types import Array, Matrix, Struct, Type, Vector


class Footprint(NamedTuple):
    size: int
    align: int
    stride: int = 0
    """Between an array's elements, a matrix's columns, or a row-major matrix's rows."""
    offsets: tuple[int, ...] = ()
    """Of a struct's members."""


class BlockSteps(NamedTuple):
    """A target's generated arithmetic."""

    vector: Callable[[BlockLayout, Footprint, int], Footprint]
    repeated: Callable[[BlockLayout, Footprint, int, int], Footprint]
    member_offset: Callable[[BlockLayout, int, Footprint], int]
    finished: Callable[[BlockLayout, int, int], Footprint]


class BlockLayout(NamedTuple):
    """docs/spec-reference.md explains each key. The data layout gives only the scalars."""

    name: str
    steps: BlockSteps
    whole_vectors: bool
    min_array_align: int
    min_matrix_align: int
    min_struct_align: int
    final_padding: bool
    boundary: int

    def footprint(self, scalars: DataLayout, type: Type) -> Footprint:
        match type:
            case Vector():
                lane = self.footprint(scalars, type.element)
                return _checked(self.steps.vector(self, lane, type.count))
            case Matrix(Vector(element, rows), columns, row_major=True):
                row = Vector(element, columns)
                return self._repeated(scalars, row, rows, self.min_matrix_align)
            case Array():
                least = self.min_matrix_align if isinstance(type, Matrix) else self.min_array_align
                return self._repeated(scalars, type.element, type.count, least)
            case Struct():
                return self._struct(scalars, type)
        if not isinstance(type, Type):
            raise Error(f"{type!r} is not a type")
        return Footprint(scalars.size(type), scalars.align(type))

    def _repeated(self, scalars: DataLayout, type: Type, count: int, least: int) -> Footprint:
        return _checked(self.steps.repeated(self, self.footprint(scalars, type), count, least))

    def _struct(self, scalars: DataLayout, type: Struct) -> Footprint:
        if type.packed:
            raise Error("a block cannot hold a packed struct")
        offsets, end, align = [], 0, self.min_struct_align
        for member in type.members:
            footprint = self.footprint(scalars, member)
            offsets.append(self.steps.member_offset(self, end, footprint))
            end, align = offsets[-1] + footprint.size, max(align, footprint.align)
        return _checked(self.steps.finished(self, end, align)._replace(offsets=tuple(offsets)))


def _checked(footprint: Footprint) -> Footprint:
    if footprint.size > MAX_TYPE_BYTES:
        raise Error(TOO_LARGE)
    return footprint


def find_block_layout(rules: Mapping[str, BlockLayout], name: str) -> BlockLayout:
    if name not in rules:
        hint = did_you_mean(str(name), rules) or f"; the rules are {', '.join(rules)}"
        raise Error(f"no block layout is named '{name}'{hint}")
    return rules[name]
