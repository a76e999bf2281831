"""The objects that Python users hold, recognised without importing their libraries.

A reader is a function that serves every value of one class, so a class is examined only once.
"""

import ctypes
import sys
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

Reader = Callable[[Any], Any]

BYTES = (bytes, bytearray, memoryview)
_TENSOR_MAP_SIZE = 128


def is_numpy(value: object) -> bool:
    return hasattr(type(value), "__array_interface__") and hasattr(type(value), "dtype")


def is_host_array(value: object) -> bool:
    """A NumPy or ctypes array."""
    return hasattr(type(value), "_length_") or hasattr(type(value), "__array_finalize__")


def is_host_struct(value: Any) -> bool:
    """A ctypes struct, or a NumPy record or array of records. ml_dtypes' types are numbers."""
    if is_numpy(value):
        return value.dtype.kind == "V" and value.dtype.isbuiltin != 2 and not value.dtype.hasobject
    return hasattr(type(value), "_fields_")


def number_reader(value: Any) -> Reader:
    """For the Python number in a NumPy or ctypes scalar. Any other value stays as it is."""
    if is_numpy(value) and value.dtype.kind in "biufV" and isinstance(value.item(), int | float):
        return type(value.item())
    code = getattr(type(value), "_type_", None)
    if code == "c":
        return lambda char: char.value[0]
    return attrgetter("value") if code in tuple("?bBhHiIlLqQfdg") else lambda same: same


def handle_reader(value: Any) -> Reader | None:
    """For the address in a pointer of ctypes, CuPy, cuda.bindings or hip-python."""
    if isinstance(value, ctypes.c_void_p):
        return lambda pointer: pointer.value or 0
    if hasattr(type(value), "contents"):
        return lambda pointer: int.from_bytes(pointer, sys.byteorder)
    if hasattr(value, "__int__") and (hasattr(value, "getPtr") or hasattr(value, "as_c_void_p")):
        return int
    return attrgetter("ptr") if hasattr(value, "ptr") else None


def is_tensor_map(value: object) -> bool:
    """A CUtensorMap from cuda.bindings, which gives the struct's address but not its size."""
    return type(value).__name__ in ("CUtensorMap", "CUtensorMap_st") and hasattr(value, "getPtr")


def tensor_map_bytes(value: Any) -> bytes:
    return ctypes.string_at(value.getPtr(), _TENSOR_MAP_SIZE)


def typed_bytes(value: Any) -> bytes | None:
    """The bytes of a NumPy or ctypes value. Numbers come in the host's order."""
    if is_host_struct(value):
        return bytes(value.tobytes() if is_numpy(value) else value)
    if is_numpy(value):
        if value.dtype.kind not in "biufcV" or value.dtype.hasobject:
            return None
        return bytes(value.astype(value.dtype.newbyteorder("=")).tobytes())
    if getattr(type(value), "_type_", None) in (None, "z", "Z", "O"):
        return tensor_map_bytes(value) if is_tensor_map(value) else None
    data, step = bytes(value), memoryview(value).itemsize
    if is_swapped(value):
        return b"".join(data[start : start + step][::-1] for start in range(0, len(data), step))
    return data


def is_swapped(value: Any) -> bool:
    """Whether a ctypes value is in the other byte order."""
    return memoryview(value).format.startswith(">" if sys.byteorder == "little" else "<")


def as_sequence(value: Any) -> Sequence[object] | None:
    if isinstance(value, Sequence):
        return None if isinstance(value, (str, *BYTES)) else value
    return value if is_host_array(value) and getattr(value, "shape", None) != () else None


def describe(value: object) -> str:
    """A short phrase for a message, whatever the value's size."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"an integer of {value.bit_length()} bits"
    if value is None or type(value) in (bool, int, float):
        return repr(value)
    return f"a numpy.{type(value).__name__}" if is_numpy(value) else f"a {type(value).__name__}"
