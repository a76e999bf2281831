"""Handing packed bytes over: into a caller's buffer, or as an array of pointers."""

import ctypes
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..model.arguments import Argument
from .host_values import as_integer, describe
from .plan import Plan, fault


def write_into(kernel: str, buffer: Any, offset: object, data: bytes) -> None:
    """As `struct.pack_into` has it: a negative offset counts from the end."""
    try:
        view = memoryview(buffer).cast("B")
    except (TypeError, ValueError):
        view = memoryview(b"")
    with view:
        if view.readonly:
            raise fault(kernel, f"it needs a writable, contiguous buffer, not {describe(buffer)}")
        start = as_integer(offset)
        if start is None:
            raise fault(kernel, f"the offset must be an integer, not {describe(offset)}")
        first = start + len(view) if start < 0 else start
        if not 0 <= first <= len(view) - len(data):
            place = f"at offset {describe(start)} of a buffer of {len(view)}"
            raise fault(kernel, f"its {len(data)} bytes do not fit {place}")
        view[first : first + len(data)] = data


def declared_plan(plan: Plan, parameters: Sequence[Argument]) -> Plan:
    """Without the implicit arguments that the driver adds. It still wants the declared ones."""
    names = {parameter.name for parameter in parameters if parameter.index is None}
    return replace(plan, implicit=tuple(place for place in plan.implicit if place.name in names))


def pointers_into(plan: Plan, parameters: Sequence[Argument], data: bytes) -> Any:
    """They point into a copy of `data`, which lives as long as the array does."""
    storage = ctypes.create_string_buffer(data)
    start, addresses = ctypes.addressof(storage), []
    passed, implicit = iter(plan.explicit), {place.name: place for place in plan.implicit}
    for parameter in parameters:
        place = implicit.get(parameter.name) if parameter.index is None else next(passed, None)
        if place is None or place.pieces is None or place.is_split:
            problem = "it has no single slot, so no pointer can stand for it; use pack"
            raise fault(plan.kernel, problem, parameter.name)
        addresses.append(start + (place.pieces[0].offset if place.pieces else 0))
    pointers: Any = (ctypes.c_void_p * len(addresses))(*addresses)
    pointers._storage = storage
    return pointers
