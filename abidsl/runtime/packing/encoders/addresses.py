"""Pointers and handles, and the checks on the device arrays that stand for them."""

import math
import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from inspect import ismethod
from typing import Any

from ...model.errors import Unfit
from ..host_values import Reader, describe, is_host_array, is_numpy, number_reader
from .dlpack import dlpack_view, in_host_memory
from .integers import Integer

_KINDS = {"b": "bool", "i": "int{}", "u": "uint{}", "f": "float{}", "c": "complex{}", "V": "void{}"}


@dataclass(eq=False, repr=False)
class Address(Integer):
    elements: tuple[str, ...] = ()
    """The element types of the arrays that it takes. Without any, it takes all."""
    is_written: bool = False
    reach: int = 0
    """The most bytes that it can address, if it was compiled with narrow offsets."""

    def __post_init__(self) -> None:
        super().__post_init__()
        # Of the last tensor that passed. Printed code takes its like without a call.
        self.kind: type | None = None
        self.dtype: object = None
        self.is_flat, self.least = False, 0

    def choose(self, value: Any) -> Reader:
        if is_host_array(value):
            raise in_host_memory(value)
        return super().choose(value)

    def is_checked_by_struct(self) -> bool:
        return self.high + 1 == 1 << 8 * self.struct.size

    def reader(self, value: Any) -> Reader:
        if hasattr(value, "data_ptr"):
            return self.tensor_reader(value) if hasattr(type(value), "data_ptr") else self.tensor
        if hasattr(value, "__cuda_array_interface__"):
            return self.interface_reader()
        if hasattr(value, "is_device_accessible"):
            return self.allocation
        if hasattr(value, "__dlpack__"):
            return self.exported
        if not is_numpy(value) and hasattr(getattr(value, "data", None), "ptr"):
            return self.held  # CuPy on ROCm has no interface.
        if value is None:
            raise Unfit("takes an address or a device array, not None; a null pointer is 0")
        if isinstance(number_reader(value)(value), bool | float | str):
            raise self.wrong("an address or a device array", value)
        return super().reader(value)

    def checked(
        self, array: Any, address: Any, element: object, shape: Any, dense: bool, is_read_only: Any
    ) -> int:
        """The address, if the kernel can use the array."""
        name = element_name(element)
        if name.startswith("big-endian") and not self.format.startswith(">"):
            problem = f"{describe(array)} is big-endian"
        elif name and self.elements and name not in self.elements:
            problem = f"takes an array of {self.elements[0]}, not of {name}"
        elif not dense:
            problem = f"{describe(array)} is not contiguous"
        elif is_read_only and self.is_written:
            problem = f"{describe(array)} is read-only, and {self.name} is not const"
        elif self.reach and math.prod(shape) * element_bytes(name) > self.reach:
            problem = f"it was compiled for arrays of at most {self.reach} bytes"
        elif not address and 0 not in shape:
            problem = f"{describe(array)} has no storage"
        else:
            return address if type(address) is int else self.indexed(address or 0)
        raise Unfit(f"{problem}; if that is meant, give its address")

    def tensor(self, tensor: Any) -> int:
        if getattr(tensor, "is_cpu", False) and not tensor.is_pinned():
            raise in_host_memory(tensor)
        try:
            address = 0 if getattr(tensor, "is_meta", False) else tensor.data_ptr()
        except RuntimeError as error:
            raise Unfit(f"{describe(tensor)} has no storage: {error}") from None
        if hasattr(tensor, "is_conj") and tensor.is_conj():
            raise Unfit(f"{describe(tensor)} is only marked as conjugated; call resolve_conj()")
        dense = not hasattr(tensor, "is_contiguous") or tensor.is_contiguous()
        dtype, shape = getattr(tensor, "dtype", None), getattr(tensor, "shape", ())
        if hasattr(tensor, "storage_offset") and hasattr(tensor, "element_size"):
            address = 0 if is_mere_offset(tensor, address) else address
        return self.checked(tensor, address, dtype, shape, dense, False)

    def tensor_reader(self, first: Any) -> Reader:
        """It asks a tensor only what can differ from those of its class that have passed."""
        has_type, has_place = hasattr(first, "dtype"), hasattr(first, "is_cpu")
        is_flat = not hasattr(first, "is_contiguous")
        if is_flat and not has_type and not has_place and ismethod(first.data_ptr):
            method: Reader = type(first).data_ptr
            return method
        is_view = hasattr(first, "storage_offset") and hasattr(first, "element_size")
        least = 1 << 40 if is_view else 1  # No view lies that far into its storage.
        passed: set[object] = set()

        def read(tensor: Any) -> Any:
            dtype = tensor.dtype if has_type else None
            is_far = self.reach and getattr(tensor, "nbytes", math.inf) > self.reach
            if dtype in passed and not is_far and not (has_place and tensor.is_cpu):
                try:
                    address = tensor.data_ptr()
                    is_stored = address >= least or (
                        is_view and not is_mere_offset(tensor, address)
                    )
                    if is_stored and (is_flat or tensor.is_contiguous()):
                        return address
                except RuntimeError:
                    pass
            address = self.tensor(tensor)
            if "complex" not in str(dtype):
                passed.add(dtype)
                if has_type and has_place and (not self.reach or hasattr(tensor, "nbytes")):
                    self.kind, self.dtype = tensor.__class__, dtype
                    self.is_flat, self.least = is_flat, least
            return address

        return read

    def interface_reader(self) -> Reader:
        passed: set[object] = set()

        def read(array: Any) -> Any:
            found = array.__cuda_array_interface__
            (address, is_read_only), typestr = found["data"], found.get("typestr")
            strides = found.get("strides")
            if typestr in passed and address and not strides and not is_read_only:
                return address
            shape = found.get("shape", ())
            dense = not strides or is_dense(shape, strides, element_size(typestr))
            address = self.checked(array, address, typestr, shape, dense, is_read_only)
            if not self.reach and "V" not in str(typestr):  # Records can differ inside.
                passed.add(typestr)
            return address

        return read

    def allocation(self, buffer: Any) -> int:
        """Of a Buffer of cuda.core."""
        if not buffer.is_device_accessible:
            raise in_host_memory(buffer)
        return int(buffer.handle)

    def exported(self, array: Any) -> int:
        address, element, shape, strides, is_read_only = dlpack_view(array)
        dense = not strides or is_dense(shape, strides, 1)
        return self.checked(array, address, element, shape, dense, is_read_only)

    def held(self, array: Any) -> int:
        dtype, strides = array.dtype, getattr(array, "strides", None)
        dense = not strides or is_dense(array.shape, strides, dtype.itemsize)
        return self.checked(array, array.data.ptr, dtype.str, array.shape, dense, False)


def is_mere_offset(tensor: Any, address: int) -> bool:
    """A view without storage gives its offset for an address."""
    return bool(address == tensor.storage_offset() * tensor.element_size())


def is_dense(shape: Sequence[int], strides: Sequence[int], step: int) -> bool:
    """Whether its elements lie `step` apart, in C's order."""
    for axis in range(len(shape) - 1, -1, -1):
        if strides[axis] != step and shape[axis] != 1:
            return 0 in shape
        step *= shape[axis]
    return True


def element_bytes(name: str) -> int:
    bits = re.search(r"\d+", name)
    return int(bits[0]) // 8 if bits else 1


def element_size(typestr: str) -> int:
    digits = re.search(r"\d+", typestr)
    return int(digits[0]) if digits else struct.calcsize(typestr)


@lru_cache(maxsize=256, typed=True)
def element_name(key: object) -> str:
    """NumPy's name for a dtype or a typestr. It is empty for hip-python's untyped bytes."""
    text = str(key).rpartition(".")[2]
    if key is None or text in ("B", "b"):
        return ""
    if text in tuple("hHiIlLqQefd"):  # hip-python keeps whatever spelling it was given.
        kind = "u" if text.isupper() else "i"
        text = f"{'f' if text in 'efd' else kind}{struct.calcsize(text)}"
    found = re.fullmatch(r"([<>|=]?)([biufcV])(\d+)", text)
    if not found:
        return text
    name = _KINDS[found[2]].format(8 * int(found[3]))
    return f"big-endian {name}" if found[1] == ">" and found[3] != "1" else name
