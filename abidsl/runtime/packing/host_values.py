"""The objects that Python users hold, recognised without importing their libraries."""

import sys
from collections.abc import Sequence
from numbers import Real
from operator import index
from typing import Any

_TYPESTR_KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}


def is_numpy(value: object) -> bool:
    return hasattr(type(value), "__array_interface__") and hasattr(type(value), "dtype")


def is_host_array(value: object) -> bool:
    """A NumPy or ctypes array."""
    kind = type(value)
    return hasattr(kind, "_length_") or (is_numpy(value) and hasattr(kind, "__array_finalize__"))


def is_host_memory(value: object) -> bool:
    """An array of any library that a kernel cannot reach. One without dimensions counts."""
    if is_host_array(value):
        return True
    is_array = hasattr(value, "is_cpu") or (hasattr(value, "shape") and not is_numpy(value))
    return is_array and not isinstance(value, memoryview) and array_address(value) is None


def raw_bytes(value: Any) -> bytes | None:
    """The bytes of a value that is already laid out: bytes, or a ctypes or NumPy struct."""
    if isinstance(value, bytes | bytearray | memoryview) or hasattr(type(value), "_fields_"):
        return bytes(value)
    if is_numpy(value) and value.dtype.kind == "V" and value.dtype.isbuiltin != 2:
        return None if value.dtype.hasobject else bytes(value.tobytes())
    return None


def typed_bytes(value: Any) -> bytes | None:
    """The bytes, in the host's order, of any NumPy or ctypes value made of numbers."""
    if is_numpy(value):
        if value.dtype.kind not in "biufcV" or value.dtype.hasobject:
            return None
        native = value if value.dtype.isnative else value.astype(value.dtype.newbyteorder("="))
        return bytes(native.tobytes())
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


def _handle(value: Any) -> int | None:
    """The number in a ctypes pointer, or in a handle of cuda.bindings such as CUdeviceptr."""
    code, kind = _ctypes_code(value), type(value)
    if code == "P" or (code is not None and hasattr(kind, "contents")):
        return int.from_bytes(bytes(value), sys.byteorder)
    return int(value) if hasattr(kind, "getPtr") and hasattr(kind, "__int__") else None


def plain(value: Any) -> Any:
    """A NumPy or ctypes scalar, or a handle, as a Python number. The rest come back as they are."""
    if is_numpy(value):
        # isbuiltin is 2 for the types that ml_dtypes adds, such as bfloat16.
        is_number = value.dtype.kind in "biuf" or value.dtype.isbuiltin == 2
        return value.item() if is_number and value.shape == () else value
    if (number := _handle(value)) is not None:
        return number
    code = _ctypes_code(value)
    if code == "c":
        return value.value[0]
    return value.value if isinstance(code, str) and code not in "zZO" else value


def as_integer(value: Any) -> int | None:
    try:
        return index(plain(value))
    except TypeError:
        return None


def as_real(value: Any) -> Any:
    """A number with an exact ratio, or None."""
    number = plain(value)
    is_real = isinstance(number, Real) and hasattr(number, "as_integer_ratio")
    return number if is_real and not isinstance(number, bool) and _handle(value) is None else None


def is_device_array(value: object) -> bool:
    if hasattr(value, "data_ptr") or hasattr(value, "__cuda_array_interface__"):
        return True
    return not is_numpy(value) and hasattr(getattr(value, "data", None), "ptr")


def array_address(value: Any) -> int | None:
    """The address of an array that a kernel can reach."""
    # PyTorch has both, but its __cuda_array_interface__ raises for a tensor that needs gradients.
    if callable(getattr(value, "data_ptr", None)):
        pageable = getattr(value, "is_cpu", False) is True and not value.is_pinned()
        return None if pageable else as_integer(value.data_ptr())
    match getattr(value, "__cuda_array_interface__", None):
        case {"data": [address, *_]}:
            return 0 if address is None else as_integer(address)
    return allocation_address(getattr(value, "data", None))  # CuPy on ROCm has no interface.


def allocation_address(value: Any) -> int | None:
    """Of CuPy's MemoryPointer or TextureObject, or of a Buffer of cuda.core."""
    if hasattr(type(value), "is_device_accessible"):
        return as_integer(value.handle) if value.is_device_accessible else None
    return as_integer(value.ptr) if hasattr(value, "ptr") else None


def element_key(value: Any) -> Any:
    """What says the type of a device array's elements: a dtype, a typestr, or None."""
    if hasattr(value, "data_ptr") or not hasattr(value, "__cuda_array_interface__"):
        return getattr(value, "dtype", None)
    return value.__cuda_array_interface__.get("typestr")


def element_name(key: object) -> str:
    """As NumPy calls it, such as float32. It is empty for a struct, or when nothing says."""
    text = "" if key is None else str(key).rpartition(".")[2]
    if text[:1] in tuple("<>|=") and text[2:].isdigit():
        kind = _TYPESTR_KINDS.get(text[1])
        return f"{kind}{8 * int(text[2:])}" if kind else "bool" * (text[1] == "b")
    return text if text.isidentifier() else ""


def as_sequence(value: Any) -> Sequence[object] | None:
    if isinstance(value, Sequence):
        return None if isinstance(value, str | bytes | bytearray | memoryview) else value
    return value if is_host_array(value) and getattr(value, "shape", None) != () else None


def describe(value: object) -> str:
    """A short phrase for a message, whatever the value's size."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"an integer of {value.bit_length()} bits"
    if value is None or type(value) in (bool, int, float):
        return repr(value)
    kind = type(value)
    library = kind.__module__.partition(".")[0]
    return f"a {library}.{kind.__name__}" if library == "numpy" else f"a {kind.__name__}"
