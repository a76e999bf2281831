"""Slots whose type the file does not explain, so that the value's own type has to."""

import ctypes
import sys
from dataclasses import dataclass
from typing import Any

from ...model.errors import Unfit
from ..host_values import (
    BYTES,
    Reader,
    as_sequence,
    describe,
    is_host_array,
    is_host_struct,
    is_numpy,
    is_swapped,
    is_tensor_map,
    tensor_map_bytes,
    typed_bytes,
)
from .addresses import Address
from .base import Encoder, byte_order, exact
from .integers import Integer, is_device_array


def own_bytes(encoder: Encoder, value: Any) -> bytes | None:
    """Of a value that has a type of its own."""
    data = bytes(value) if isinstance(value, BYTES) else typed_bytes(value)
    is_raw = isinstance(value, BYTES) or is_host_struct(value)
    if data is not None and not is_raw and byte_order(encoder) != sys.byteorder:
        raise Unfit(f"its type is not known and it is {byte_order(encoder)}-endian; pass raw bytes")
    return data


def copier(encoder: Encoder, value: Any) -> Reader | None:
    """For such a value. Every scalar of a class has the same size and order."""

    def copy(other: Any) -> Any:
        data = own_bytes(encoder, other)
        if data is None:
            raise encoder.wrong("a value that is made of numbers", other)
        return encoder.unpacked(exact(data, encoder.struct.size))

    if own_bytes(encoder, value) is None:
        return None
    copy(value)
    if is_tensor_map(value):
        return tensor_map_bytes
    if is_numpy(value):
        return copy if is_host_array(value) or is_host_struct(value) else encoder.unpacked
    return encoder.unpacked if hasattr(value, "_objects") and not is_swapped(value) else copy


@dataclass(eq=False, repr=False)
class Opaque(Encoder):
    """A type that has only a name. It may hold a float, so it takes no bare number."""

    def choose(self, value: Any) -> Reader:
        if read := copier(self, value):
            return read
        raise Unfit(f"{self.name} takes raw bytes only, or a NumPy or ctypes value of its size")


@dataclass(eq=False, repr=False)
class Untyped(Address):
    """A slot of which only the size is known. It has the size of a C integer."""

    may_point: bool = False
    may_be_value: bool = False
    """Whether the file says that it is passed by value, even if it has a pointer's size."""

    def choose(self, value: Any) -> Reader:
        if isinstance(value, int):
            return self.fit
        if self.may_point and not self.may_be_value and is_host_array(value):
            raise Unfit(
                f"{describe(value)} is host memory, and this may be a pointer; "
                "pass a device array, or memoryview(value) to pass it by value"
            )
        if read := copier(self, value):
            return read
        if isinstance(value, float) or as_sequence(value):
            raise unknown_type(self, value)
        if not self.may_point and (is_device_array(value) or hasattr(value, "ptr")):
            size = self.struct.size
            raise Unfit(f"its {size} bytes are not a pointer, but it is given a device array")
        return super().choose(value)


@dataclass(eq=False, repr=False)
class UntypedBytes(Encoder):
    """A slot of which only the size is known, and which `struct` has no integer for."""

    def choose(self, value: Any) -> Reader:
        size = self.struct.size
        if isinstance(value, int) and size == 16:
            wide = Integer("i128", "", -1 << 127, (1 << 128) - 1)
            return lambda number: wide.fit(number).to_bytes(size, byte_order(self))
        if not size and type(value) in (tuple, list):
            return lambda items: exact(bytes(len(items)), 0)
        if read := copier(self, value):
            return read if is_tensor_map(value) else lambda other: read(unless_extended(other))
        raise unknown_type(self, value)


def unless_extended(value: Any) -> Any:
    """x86's long double has the size of an fp128, and another format."""
    kind = getattr(value, "dtype", type(value))
    while hasattr(kind, "_length_"):
        kind = kind._type_
    if getattr(kind, "char", None) == "g" or getattr(kind, "_type_", None) == "g":
        one = int.from_bytes(ctypes.c_longdouble(1), sys.byteorder)
        if ctypes.sizeof(ctypes.c_longdouble) > 8 and one != 0x3FFF << 112:
            raise Unfit("a long double is x86_fp80 here, which no GPU reads; pass raw bytes")
    return value


def unknown_type(encoder: Encoder, value: object) -> Unfit:
    size = encoder.struct.size
    if isinstance(value, float):
        return Unfit(
            f"its type is not known, so the format of a float is open; give its {size} bytes "
            "as a NumPy or ctypes value (numpy.float32, ctypes.c_float) or from struct.pack"
        )
    return Unfit(
        f"its type is not known, so it takes {size} raw bytes or a NumPy or ctypes value "
        f"of that size, not {describe(value)}"
    )
