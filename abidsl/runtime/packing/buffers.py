"""Handing packed bytes over: into a caller's buffer, or as an array of pointers."""

import ctypes
from typing import Any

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


def pointers_into(plan: Plan, data: bytes) -> Any:
    """They point into a copy of `data`, which lives as long as the array does."""
    storage = ctypes.create_string_buffer(data)
    start, addresses = ctypes.addressof(storage), []
    for place in plan.explicit:
        if place.pieces is None or place.is_split:
            problem = "it has no single slot, so no pointer can stand for it; use pack"
            raise fault(plan.kernel, problem, place.name)
        addresses.append(start + (place.pieces[0].offset if place.pieces else 0))
    pointers: Any = (ctypes.c_void_p * len(addresses))(*addresses)
    pointers._storage = storage
    return pointers
