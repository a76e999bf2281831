"""Handing packed bytes over: into a caller's buffer, or as an array of pointers."""

import ctypes
import struct
from collections.abc import Sequence
from dataclasses import replace
from operator import index
from typing import Any, Protocol

from ..model.arguments import Argument
from ..model.data_layout import round_up
from ..model.launch import Launch
from ..model.locations import Piece
from .compiling import Ending, compile_pack
from .host_values import describe
from .plan import Place, Plan, fault

_MOST_ALIGN = 128
"""That of a CUtensorMap, the strictest among the types of CUDA's and HIP's headers."""

_POINTERS = """\
_storage, _pointers = _Storage(), _Pointers()
_start = _addressof(_storage)
{write}
_fill(_pointers, 0, {addresses})
_pointers.kept = _storage, _given
return _pointers"""


class PackPointers(Protocol):
    def __call__(self, /, *values: object, launch: Launch | None = None, **named: Any) -> Any: ...


def write_into(kernel: str, buffer: Any, offset: Any, data: bytes) -> None:
    """As `struct.pack_into` has it: a negative offset counts from the end."""
    try:
        view = memoryview(buffer).cast("B")
    except (TypeError, ValueError):
        view = memoryview(b"")
    with view:
        if view.readonly:
            raise fault(kernel, f"it needs a writable, contiguous buffer, not {describe(buffer)}")
        try:
            start = index(offset)
        except TypeError:
            raise fault(kernel, f"the offset must be an integer, not {describe(offset)}") from None
        first = start + len(view) if start < 0 else start
        if not 0 <= first <= len(view) - len(data):
            place = f"at offset {describe(start)} of a buffer of {len(view)}"
            raise fault(kernel, f"its {len(data)} bytes do not fit {place}")
        view[first : first + len(data)] = data


def compile_pointers(plan: Plan, parameters: Sequence[Argument]) -> PackPointers:
    """The array keeps the values' bytes alive, and the arrays whose addresses they hold."""
    own, offsets, align = _apart(plan, parameters)
    write = "_storage.raw = _data"
    if align > ctypes.alignment(ctypes.c_void_p):
        write = f"_start += -_start % {align}\n_memmove(_start, _data, {own.size})"
    body = {"__slots__": ("kept",), "_type_": ctypes.c_void_p, "_length_": len(offsets)}
    scope = {
        "_Storage": ctypes.c_char * (own.size + align),
        "_Pointers": type("Pointers", (ctypes.c_void_p * len(offsets),), body),
        "_addressof": ctypes.addressof,
        "_memmove": ctypes.memmove,
        "_fill": struct.Struct(f"{len(offsets)}P").pack_into,
    }
    addresses = ", ".join(f"_start + {offset}" for offset in offsets)
    return compile_pack(own, Ending(_POINTERS.format(write=write, addresses=addresses), scope))


def _apart(plan: Plan, parameters: Sequence[Argument]) -> tuple[Plan, list[int], int]:
    """A plan for the declared parameters alone, their offsets in it, and its alignment.

    The driver adds the other implicit arguments. A binary does not give alignments, so each value
    gets the largest that its size allows.
    """
    passed, by_name = iter(plan.explicit), {place.name: place for place in plan.implicit}
    explicit: list[Place] = []
    implicit: list[Place] = []
    offsets, end, most = [], 0, 1
    for parameter in parameters:
        place = by_name.get(parameter.name) if parameter.index is None else next(passed, None)
        if place is None or place.pieces is None or (place.is_split and not parameter.is_flattened):
            problem = "it has no single slot, so no pointer can stand for it; use pack"
            raise fault(plan.kernel, problem, parameter.name)
        # Each part of a flattened value is a parameter of its own to the driver.
        parts = parameter.pieces if parameter.is_flattened else (Piece(0, place.size, 0),)
        align = min(max(part.size & -part.size or 1 for part in parts), _MOST_ALIGN)
        start = round_up(end, align)
        offsets += [start + part.source_offset for part in parts]
        end, most = start + place.size, max(most, align)
        moved = replace(place, pieces=(Piece(start, place.size, 0),))
        (implicit if parameter.index is None else explicit).append(moved)
    own = replace(plan, size=end, explicit=tuple(explicit), implicit=tuple(implicit))
    return own, offsets, most
