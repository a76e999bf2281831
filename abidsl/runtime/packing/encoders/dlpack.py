"""What an array says of itself through DLPack. The layouts are those of dlpack.h."""

import ctypes
import struct
from typing import Any

from ...model.errors import Unfit
from ..host_values import describe

_REACHABLE = (2, 3, 10, 11, 13, 14)  # CUDA's and ROCm's memory, pinned or managed too; oneAPI's.
_ELEMENTS = {0: "int{}", 1: "uint{}", 2: "float{}", 4: "bfloat{}", 5: "complex{}", 6: "bool"}
_ELEMENTS |= {10: "float8_e4m3fn", 11: "float8_e4m3fnuz", 12: "float8_e5m2"}
_ELEMENTS |= {13: "float8_e5m2fnuz", 14: "float8_e8m0fnu"}
_TENSOR = struct.Struct("P8xiBB2xPPQ")
_WORDS = ctypes.c_int64 * 64  # As many as NumPy has dimensions. Only those that exist are read.
_POINTER_OF = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def in_host_memory(array: object) -> Unfit:
    return Unfit(f"{describe(array)} is host memory; pass a device array or its address")


def dlpack_view(array: Any) -> tuple[int, str, list[int], list[int], bool]:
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
    try:
        start = _POINTER_OF(capsule, b"dltensor_versioned") + 32
        is_read_only = bool(_WORDS.from_address(start - 8)[0] & 1)
    except ValueError:
        start, is_read_only = _POINTER_OF(capsule, b"dltensor"), False
    data, rank, code, bits, shape, strides, offset = _TENSOR.unpack_from(_WORDS.from_address(start))
    shape = _WORDS.from_address(shape)[:rank] if rank else []
    strides = _WORDS.from_address(strides)[:rank] if strides else []
    element = _ELEMENTS.get(code, "another type").format(bits)
    return data + offset if data else 0, element, shape, strides, is_read_only
