"""What an array says of itself through DLPack. The layouts are those of dlpack.h."""

import ctypes
import struct
from typing import Any

from ...model.errors import Unfit
from ..host_values import describe

_REACHABLE = (2, 3, 10, 11, 13, 14)  # CUDA's and ROCm's memory, pinned or managed too; oneAPI's.
_TYPE_CODES = {0: "int{}", 1: "uint{}", 2: "float{}", 4: "bfloat{}", 5: "complex{}", 6: "bool"}
_TYPE_CODES |= {10: "float8_e4m3fn", 11: "float8_e4m3fnuz", 12: "float8_e5m2"}
_TYPE_CODES |= {13: "float8_e5m2fnuz", 14: "float8_e8m0fnu"}


def in_host_memory(array: object) -> Unfit:
    return Unfit(f"{describe(array)} is host memory; pass a device array or its address")


def dlpack_view(array: Any) -> tuple[int, str, tuple[int, ...], tuple[int, ...] | None, bool]:
    """Its address, element type, shape and strides in elements, and whether it is read-only."""
    try:
        if array.__dlpack_device__()[0] not in _REACHABLE:
            raise in_host_memory(array)
        try:
            capsule = array.__dlpack__(max_version=(1, 0), copy=False)
        except TypeError:  # Before version 1.
            capsule = array.__dlpack__()
    except (BufferError, RuntimeError, ValueError) as error:
        raise Unfit(f"{describe(array)} gives no address: {error}") from None
    name = _capsule_name(capsule)
    start, flags = _capsule_pointer(capsule, name), 0
    if name == b"dltensor_versioned":
        start, (flags,) = start + 32, struct.unpack("24xQ", ctypes.string_at(start, 32))
    fields = struct.unpack("P8xiBB2xPPQ", ctypes.string_at(start, 48))
    data, rank, code, bits, shape, strides, offset = fields
    shape, strides = (
        struct.unpack(f"{rank}q", ctypes.string_at(at, 8 * rank)) if at else ()
        for at in (shape, strides)
    )
    element = _TYPE_CODES.get(code, f"DLPack's type {code}").format(bits)
    return data and data + offset, element, shape, strides, bool(flags & 1)


_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
