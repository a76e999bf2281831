"""The objects that Python users hold, recognised without importing their libraries.

`abidsl bind` copies most of these functions into its output, so they raise nothing of ours.
"""

import sys
from collections.abc import Sequence
from numbers import Real
from operator import index
from typing import Any

from ..model.errors import Error


def is_host_array(value: object) -> bool:
    """A NumPy or ctypes array."""
    kind = type(value)
    return hasattr(kind, "_length_") or (_is_numpy(value) and hasattr(kind, "__array_finalize__"))


def _is_numpy(value: object) -> bool:
    return hasattr(type(value), "__array_interface__") and hasattr(type(value), "dtype")


def raw_bytes(value: Any) -> bytes | None:
    """The bytes of a value that is already laid out: bytes, or a ctypes or NumPy struct."""
    if isinstance(value, bytes | bytearray | memoryview) or hasattr(type(value), "_fields_"):
        return bytes(value)
    if _is_numpy(value) and value.dtype.name.startswith(("void", "record")):
        return None if value.dtype.hasobject else bytes(value.tobytes())
    return None


def typed_bytes(value: Any) -> bytes | None:
    """The bytes, in the host's order, of any NumPy or ctypes value made of numbers."""
    if _is_numpy(value):
        numeric = value.dtype.kind in "biufcV" and not value.dtype.hasobject
        return bytes(value.astype(value.dtype.newbyteorder("=")).tobytes()) if numeric else None
    if _ctypes_code(value) in (None, "z", "Z", "O"):
        return None
    data, view = bytes(value), memoryview(value)
    if not view.format.startswith(">" if sys.byteorder == "little" else "<"):
        return data
    starts = range(0, len(data), view.itemsize)
    return b"".join(data[start : start + view.itemsize][::-1] for start in starts)


def _ctypes_code(value: object) -> object:
    """The format letter of a ctypes scalar, or the element type of an array or a pointer."""
    return getattr(type(value), "_type_", None)


def _is_ctypes_pointer(value: object) -> bool:
    code = _ctypes_code(value)
    return code == "P" or (code is not None and hasattr(type(value), "contents"))


def plain(value: Any) -> Any:
    """A NumPy or ctypes scalar as a Python number. Anything else comes back as it is."""
    if _is_ctypes_pointer(value):
        return int.from_bytes(bytes(value), sys.byteorder)
    code = _ctypes_code(value)
    if code == "c":
        return value.value[0]
    if isinstance(code, str) and code not in "zZO":
        return value.value
    if _is_numpy(value) and value.shape == () and value.dtype.kind in "biuf":
        return value.item()
    return value


def integer(value: Any) -> int | None:
    try:
        return index(plain(value))
    except TypeError:
        return None


def real(value: Any) -> Any:
    """A number with an exact ratio, or None."""
    number = plain(value)
    is_real = isinstance(number, Real) and hasattr(number, "as_integer_ratio")
    return None if not is_real or isinstance(number, bool) or _is_ctypes_pointer(value) else number


def has_address(value: object) -> bool:
    return hasattr(value, "data_ptr") or hasattr(value, "__cuda_array_interface__")


def device_address(value: Any) -> int | None:
    """The address of an array that a kernel can reach."""
    # PyTorch has both, but its __cuda_array_interface__ raises for a tensor that needs gradients.
    if callable(getattr(value, "data_ptr", None)):
        pageable = getattr(value, "is_cpu", False) is True and not value.is_pinned()
        return None if pageable else integer(value.data_ptr())
    match getattr(value, "__cuda_array_interface__", None):
        case {"data": [address, *_]}:
            return 0 if address is None else integer(address)
    return None


def elements(value: Any) -> Sequence[object] | None:
    if isinstance(value, Sequence):
        return None if isinstance(value, str | bytes | bytearray | memoryview) else value
    return value if is_host_array(value) and getattr(value, "shape", None) != () else None


def captured(data: Any) -> bytes:
    """The bytes of anything that has the buffer protocol."""
    try:
        return bytes(memoryview(data))
    except (TypeError, ValueError):
        raise Error(f"unpack takes bytes, not {describe(data)}") from None


def describe(value: object) -> str:
    """A short phrase for a message, whatever the value's size."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"an integer of {value.bit_length()} bits"
    if value is None or type(value) in (bool, int, float):
        return repr(value)
    kind = type(value)
    library = kind.__module__.partition(".")[0]
    return f"a {library}.{kind.__name__}" if library == "numpy" else f"a {kind.__name__}"
