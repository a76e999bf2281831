"""Integers, bools, enums and bit fields."""

import sys
from dataclasses import dataclass
from operator import index
from typing import Any

from ...model.errors import Unfit, did_you_mean, listed
from ..host_values import (
    BYTES,
    Reader,
    describe,
    handle_reader,
    is_host_array,
    is_host_struct,
    is_numpy,
    number_reader,
)
from .base import Encoder, byte_order, exact


@dataclass(eq=False, repr=False)
class Integer(Encoder):
    low: int
    high: int

    def choose(self, value: Any) -> Reader:
        if is_host_array(value) or is_host_struct(value):
            return self.unwrapped
        read = self.reader(value)
        return read if self.is_checked_by_struct() else lambda other: self.fit(read(other))

    def reader(self, value: Any) -> Reader:
        # Some front ends pass pointers as integers, and a one-element array converts to its item.
        if self.high >> 32 and is_device_array(value):
            raise Unfit("takes an integer, not a device array; give its address or its item")
        read = handle_reader(value) or number_reader(value)
        return read if isinstance(read(value), int) else self.indexed

    def indexed(self, value: Any) -> int:
        try:
            return index(value)
        except TypeError:
            raise self.wrong("an integer", value) from None

    def is_checked_by_struct(self) -> bool:
        return self.high - self.low + 1 == 1 << 8 * self.struct.size

    def operand(self, value: Any) -> int:
        number: int = super().operand(value)
        return self.fit(number) if self.is_checked_by_struct() else number

    def fit(self, number: int) -> int:
        """A negative number becomes its two's complement, unless the format is signed."""
        if 0 <= number <= self.high:
            return number
        if self.low <= number < 0:
            return number if self.format.endswith(tuple("bhiq")) else number - 2 * self.low
        limits = f"{self.low} to {self.high}"
        raise Unfit(f"{describe(number)} is outside the range of {self.name}, {limits}")


def is_device_array(value: object) -> bool:
    return any(
        hasattr(value, key) for key in ("data_ptr", "__cuda_array_interface__", "__dlpack__")
    )


@dataclass(eq=False, repr=False)
class Enumeration(Integer):
    enumerators: tuple[tuple[str, int], ...]

    def reader(self, value: Any) -> Reader:
        if not isinstance(value, str):
            return super().reader(value)
        numbers = dict(self.enumerators)
        if value not in numbers:
            hint = did_you_mean(value, numbers) or f"; it has {listed(list(numbers))}"
            raise Unfit(f"{self.name} has no enumerator '{value[:80]}'{hint}")
        return numbers.__getitem__


@dataclass(eq=False, repr=False)
class Stored(Encoder):
    """An integer whose bytes `struct` has no code for: very wide, or followed by padding."""

    integer: Integer
    length: int

    def encode(self, value: Any) -> bytes:
        is_native = self.struct.size > 8 and byte_order(self) == sys.byteorder
        if isinstance(value, BYTES) or (is_native and is_host_struct(value)):
            return exact(value.tobytes() if is_numpy(value) else bytes(value), self.struct.size)
        number = self.integer.operand(value)
        return self.struct.pack(number.to_bytes(self.length, byte_order(self)))


@dataclass(eq=False, repr=False)
class Extended(Encoder):
    """An integer that grows to fill a wider slot."""

    narrow: Encoder
    bits: int
    is_signed: bool

    def encode(self, value: Any) -> bytes:
        if isinstance(value, BYTES) and len(bytes(value)) == self.struct.size:
            return bytes(value)
        order = byte_order(self)
        number = int.from_bytes(self.narrow.encode(value)[: (self.bits + 7) // 8], order)
        if number >> self.bits:
            raise Unfit(f"its bytes hold {number}, which is outside the range of {self.name}")
        if self.is_signed and number >> (self.bits - 1):
            number -= 1 << self.bits
        return number.to_bytes(self.struct.size, order, signed=self.is_signed)


@dataclass(eq=False, repr=False)
class Multiple(Encoder):
    """An integer or an address that the compiler assumed to be divisible."""

    whole: Encoder
    step: int

    def encode(self, value: Any) -> bytes:
        data = self.whole.encode(value)
        number = self.struct.unpack(data)[0]
        if number % self.step:
            shown = number if abs(number) < 1 << 32 else hex(number)
            raise Unfit(f"it was compiled for a multiple of {self.step}, which {shown} is not")
        return data
