"""What all encoders share, and the buffer that holds their bytes."""

import ctypes
import struct
import sys
from dataclasses import dataclass
from typing import Any

from ...model.errors import Unfit
from ..host_values import BYTES, Reader, describe, is_host_array, is_host_struct, is_numpy
from ..plan import ByteOrder, fault


@dataclass(eq=False, repr=False)
class Encoder:
    name: str
    format: str
    """For `struct`: the byte order, and the code of one operand."""

    def __post_init__(self) -> None:
        self.struct = struct.Struct(self.format)
        self.readers: dict[type, Reader] = {}  # For each class met, what gives the operand.

    def encode(self, value: Any) -> bytes:
        if isinstance(value, BYTES):
            self.readers[value.__class__] = self.unpacked
            return exact(bytes(value), self.struct.size)
        return self.struct.pack(self.operand(value))

    def operand(self, value: Any) -> Any:
        try:
            return self.readers[value.__class__](value)
        except (KeyError, AttributeError):  # Objects of one class can differ in attributes.
            return self.remember(value, self.choose(value))(value)

    def choose(self, value: Any) -> Reader:
        raise NotImplementedError

    def remember(self, value: object, reader: Reader) -> Reader:
        if len(self.readers) > 256:  # A program may make classes without end.
            self.readers.clear()
        self.readers[value.__class__] = reader
        return reader

    def unpacked(self, data: Any) -> Any:
        return self.struct.unpack(data)[0]

    def wrong(self, wanted: str, value: object) -> Unfit:
        hint = ""
        if isinstance(value, tuple | list) and len(value) == 1:
            hint = "; if it was a struct of one member, the compiler unwrapped it: give the member"
        return Unfit(f"takes {wanted}, not {describe(value)}{hint}")

    def unwrapped(self, value: Any) -> Any:
        """The operand in an array without dimensions, or in a struct that a compiler unwraps."""
        if is_host_array(value) and getattr(value, "shape", None) == ():
            return self.operand(value[()])
        if is_host_struct(value):
            data = exact(value.tobytes() if is_numpy(value) else bytes(value), self.struct.size)
            names: Any = (value.dtype.names or ()) if is_numpy(value) else value._fields_
            if len(names) == 1:
                member = value[names[0]] if is_numpy(value) else getattr(value, names[0][0])
                member = member[0] if is_host_array(member) else member
                return self.operand(0 if member is None else member)  # ctypes reads null as None.
            is_opaque = not names or isinstance(value, ctypes.Union) or len(data) > 8
            if is_opaque and self.format.startswith("<" if sys.byteorder == "little" else ">"):
                return self.unpacked(data)
        raise self.wrong(f"one {self.name}, or its bytes", value)


def byte_order(encoder: Encoder) -> ByteOrder:
    return "little" if encoder.format[0] == "<" else "big"


def exact(data: bytes, *sizes: int) -> bytes:
    if len(data) not in sizes:
        raise Unfit(f"takes {' or '.join(map(str, sizes))} bytes, not {len(data)}")
    return data


@dataclass(eq=False, repr=False)
class Buffer:
    kernel: str
    format: str
    slots: tuple[tuple[str, int, Encoder], ...]
    """The argument's name, the offset and the encoder of each write."""
    may_be_native: bool = False

    def __post_init__(self) -> None:
        """CPython converts a native long in a third of the time that it takes for a long long."""
        native = self.format[1:].replace("Q", "L").replace("q", "l")
        size = struct.calcsize(self.format)
        is_same = struct.calcsize("l") == 8 and struct.calcsize(native) == size
        is_native = self.may_be_native and is_same and sys.byteorder == "little"
        self.pack = struct.Struct(native if is_native else self.format).pack

    def encode(self, *values: object) -> bytes:
        data = bytearray(struct.calcsize(self.format))
        for (name, offset, encoder), value in zip(self.slots, values, strict=True):
            try:
                encoded = encoder.encode(value)
            except Unfit as error:
                raise fault(self.kernel, error, name, error.path) from None
            except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
                problem = f"{describe(value)} cannot be read: {error!r}"
                raise fault(self.kernel, problem, name) from error
            data[offset : offset + len(encoded)] = encoded
        return bytes(data)
