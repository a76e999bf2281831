"""Pointers and handles, and the checks on the device arrays that stand for them."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...model.errors import Unfit
from ..host_values import Reader, describe, is_host_array, number_reader
from .dlpack import dlpack_view, in_host_memory
from .integers import Integer

_KINDS = {"b": "bool", "i": "int{}", "u": "uint{}", "f": "float{}", "c": "complex{}", "V": "void{}"}


@dataclass(eq=False, repr=False)
class Address(Integer):
    elements: tuple[str, ...] = ()
    """The element types of the arrays that it takes. Without any, it takes all."""
    is_written: bool = False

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
            return lambda array: self.checked(array, *dlpack_view(array))
        if hasattr(getattr(value, "data", None), "ptr"):  # CuPy on ROCm has no interface.
            return self.held
        if value is None:
            raise Unfit("takes an address or a device array, not None; a null pointer is 0")
        if isinstance(number_reader(value)(value), bool | float | str):
            raise self.wrong("an address or a device array", value)
        return super().reader(value)

    def checked(
        self, array: Any, address: Any, element: object, shape: Any, strides: Any, is_read_only: Any
    ) -> int:
        """The address, if the kernel can use the array. Strides count elements."""
        name = element_name(element)
        if name.startswith("big-endian") and not self.format.startswith(">"):
            problem = f"{describe(array)} is big-endian"
        elif name and self.elements and name not in self.elements:
            problem = f"takes an array of {self.elements[0]}, not of {name}"
        elif strides and not is_dense(shape, strides):
            problem = f"{describe(array)} is not contiguous"
        elif is_read_only and self.is_written:
            problem = f"{describe(array)} is read-only, and {self.name} is not const"
        elif not address and 0 not in shape:
            problem = f"{describe(array)} has no storage"
        else:
            return self.indexed(address or 0)
        raise Unfit(f"{problem}; if that is meant, give its address")

    def tensor(self, tensor: Any) -> int:
        if getattr(tensor, "is_cpu", False) and not tensor.is_pinned():
            raise in_host_memory(tensor)
        try:
            address = tensor.data_ptr()
        except RuntimeError as error:
            raise Unfit(f"{describe(tensor)} has no storage: {error}") from None
        # A view without storage gives its offset for an address.
        if hasattr(tensor, "storage_offset") and hasattr(tensor, "element_size"):
            address = 0 if address == tensor.storage_offset() * tensor.element_size() else address
        if hasattr(tensor, "is_contiguous") and not tensor.is_contiguous():
            raise Unfit(f"{describe(tensor)} is not contiguous; if that is meant, give its address")
        if hasattr(tensor, "is_conj") and tensor.is_conj():
            raise Unfit(f"{describe(tensor)} is only marked as conjugated; call resolve_conj()")
        address = 0 if getattr(tensor, "is_meta", False) else address
        dtype, shape = getattr(tensor, "dtype", None), getattr(tensor, "shape", ())
        return self.checked(tensor, address, dtype, shape, None, False)

    def tensor_reader(self, first: Any) -> Reader:
        """It asks a tensor only what can differ from those of its type that have passed."""
        has_type, has_place = hasattr(first, "dtype"), hasattr(first, "is_cpu")
        has_strides = hasattr(first, "is_contiguous")
        least = 1 << 40 if hasattr(first, "storage_offset") else 1
        passed: set[object] = set()

        def read(tensor: Any) -> int:
            dtype = tensor.dtype if has_type else None
            if dtype in passed and not (has_place and tensor.is_cpu):
                try:
                    address: int = tensor.data_ptr()
                    if address >= least and (not has_strides or tensor.is_contiguous()):
                        return address
                except RuntimeError:
                    pass
            address = self.tensor(tensor)
            if "complex" not in str(dtype):
                passed.add(dtype)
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
            if strides:
                strides = [stride / element_size(typestr) for stride in strides]
            shape = found.get("shape", ())
            address = self.checked(array, address, typestr, shape, strides, is_read_only)
            passed.add(typestr)
            return address

        return read

    def allocation(self, buffer: Any) -> int:
        """Of a Buffer of cuda.core."""
        if not buffer.is_device_accessible:
            raise in_host_memory(buffer)
        return int(buffer.handle)

    def held(self, array: Any) -> int:
        strides = [stride / array.dtype.itemsize for stride in getattr(array, "strides", ())]
        return self.checked(array, array.data.ptr, array.dtype.str, array.shape, strides, False)


def is_dense(shape: Sequence[int], strides: Sequence[float]) -> bool:
    """Whether its elements lie end to end, in C's order."""
    step = 1
    for extent, stride in zip(reversed(shape), reversed(strides), strict=True):
        if extent != 1 and stride != step:
            return 0 in shape
        step *= extent
    return True


def element_size(typestr: str) -> int:
    digits = re.search(r"\d+", typestr)
    return int(digits[0]) if digits else struct.calcsize(typestr)


def element_name(key: object) -> str:
    """NumPy's name for a dtype or a typestr. It is empty for hip-python's untyped bytes."""
    text = str(key).rpartition(".")[2]
    if key is None or text in ("B", "b"):
        return ""
    if text in tuple("hHiIlLqQefd"):  # hip-python keeps whatever spelling it was given.
        kind = "f" if text in "efd" else "iu"[text.isupper()]
        text = f"{kind}{struct.calcsize(text)}"
    found = re.fullmatch(r"([<>|=]?)([biufcV])(\d+)", text)
    if not found:
        return text
    name = _KINDS[found[2]].format(8 * int(found[3]))
    return f"big-endian {name}" if found[1] == ">" and found[3] != "1" else name
