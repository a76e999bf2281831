"""Numba's description of an array, which one device array fills."""

import math
import struct
from dataclasses import dataclass
from typing import Any

from ...model.errors import Unfit
from ..host_values import Reader, describe, is_host_array
from .addresses import Address, element_bytes, element_size, is_dense
from .base import Encoder
from .dlpack import dlpack_view, in_host_memory
from .integers import is_device_array


@dataclass(eq=False, repr=False)
class Strided(Encoder):
    members: Encoder
    """For a caller who gives the members themselves."""
    data: Address
    rank: int
    order: str
    """C or F if the kernel assumes that the elements lie end to end in that order, or else A."""
    item_size: int
    """It is 0 for records, whose size the kernel's name does not give."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.row = struct.Struct(f"{self.format[0]}16xqqQ{2 * self.rank}q").pack

    def choose(self, value: Any) -> Reader:
        if is_host_array(value):
            raise in_host_memory(value)
        if not is_device_array(value):
            return self.members.encode
        if hasattr(value, "data_ptr"):
            return self.tensor
        return self.interface if hasattr(value, "__cuda_array_interface__") else self.exported

    def tensor(self, tensor: Any) -> bytes:
        if not hasattr(tensor, "stride"):
            raise Unfit(f"{describe(tensor)} does not give its strides")
        address, size = self.data.operand(tensor), tensor.element_size()
        strides = [stride * size for stride in tensor.stride()]
        return self.described(tensor, address, size, tensor.shape, strides)

    def interface(self, array: Any) -> bytes:
        found = array.__cuda_array_interface__
        (address, is_read_only), typestr, shape = found["data"], found["typestr"], found["shape"]
        address = self.data.checked(array, address, typestr, shape, True, is_read_only)
        return self.described(array, address, element_size(typestr), shape, found.get("strides"))

    def exported(self, array: Any) -> bytes:
        address, element, shape, strides, is_read_only = dlpack_view(array)
        address = self.data.checked(array, address, element, shape, True, is_read_only)
        size = element_bytes(element)
        return self.described(array, address, size, shape, [stride * size for stride in strides])

    def described(self, array: Any, address: int, size: int, shape: Any, strides: Any) -> bytes:
        """Strides count bytes. An array without any is in C's order."""
        if len(shape) != self.rank:
            raise Unfit(f"takes an array of {self.rank} dimensions, not of {len(shape)}")
        if self.item_size and size != self.item_size:
            raise Unfit(f"takes elements of {self.item_size} bytes, not of {size}")
        if not strides:
            strides = [size * math.prod(shape[axis + 1 :]) for axis in range(self.rank)]
        step = -1 if self.order == "F" else 1
        if self.order != "A" and not is_dense(shape[::step], strides[::step], size):
            raise Unfit(f"{describe(array)} is not contiguous in the order {self.order}")
        return self.row(math.prod(shape), size, address, *shape, *strides)


class AnyStrides(Address):
    """The pointer in such a description, beside which the strides stand."""

    def checked(
        self, array: Any, address: Any, element: object, shape: Any, dense: bool, is_read_only: Any
    ) -> int:
        return super().checked(array, address, element, shape, True, is_read_only)
