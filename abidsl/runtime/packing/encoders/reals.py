"""Floating-point numbers. Each is rounded once."""

import math
import numbers
import struct
import sys
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ...model.errors import Unfit
from ..floats import Float8, float8_magnitudes, float_bits
from ..host_values import Reader, describe, is_host_array, is_host_struct, is_numpy, number_reader
from .base import Encoder, byte_order

_SINGLE = struct.Struct("<f")
_SINGLE_BITS = struct.Struct("<I")


@dataclass(eq=False, repr=False)
class Real(Encoder):
    """A half, a float or a double, which `struct` rounds."""

    def encode(self, value: Any) -> bytes:
        try:
            return super().encode(value)
        except OverflowError:
            shown = describe(float(value) if isinstance(value, float) else value)
            raise Unfit(f"{shown} is too large for {self.name}") from None

    def unpacked(self, data: Any) -> Any:
        (number,) = self.struct.unpack(data)
        if number != number:
            raise Unfit("a NaN could lose its payload as an operand")
        return number

    def choose(self, value: Any) -> Reader:
        if is_host_array(value) or is_host_struct(value):
            return self.unwrapped
        read = number_reader(value)
        is_exact = isinstance(read(value), numbers.Real) and hasattr(
            read(value), "as_integer_ratio"
        )
        if isinstance(read(value), bool) or not is_exact:
            raise self.wrong("a real number", value)
        if self.format[-1] == "e" and type(value).__name__ == "bfloat16":
            raise Unfit("takes a half, not a bfloat16; convert it first if that is meant")
        is_narrow = getattr(value, "itemsize", 8) <= 4 or getattr(value, "_type_", None) == "f"
        if isinstance(read(value), float) and (is_narrow or self.format[-1] != "f"):
            return read
        return self.narrowed if type(value) is int else lambda other: self.narrowed(read(other))

    def narrowed(self, number: Any) -> Any:
        """A double. Unless that is the format, an inexact one is odd, and so never a false tie."""
        nearest = float(number)
        if nearest != number and not math.isnan(nearest):
            if math.isinf(nearest):
                raise OverflowError
            if self.format[-1] != "d" and not nearest / math.ulp(nearest) % 2:
                nearest = math.nextafter(nearest, math.inf if number > nearest else -math.inf)
        if not -1e38 < nearest < 1e38 and self.format[-1] == "f":
            self.struct.pack(nearest)  # A native format would let it overflow without a word.
        return nearest


@dataclass(eq=False, repr=False)
class Rounded(Real):
    """A format that `struct` lacks, so that its operand is its bits."""

    dtype: str
    """The name of the class in ml_dtypes whose bits it copies."""

    def choose(self, value: Any) -> Reader:
        if is_host_array(value) or is_host_struct(value):
            return self.unwrapped
        if is_numpy(value) and type(value).__name__ == self.dtype:
            return self.unpacked if byte_order(self) == sys.byteorder else self.swapped
        read, bits = super().choose(value), self.bits
        return bits if type(value) is float else lambda other: bits(read(other))

    def swapped(self, value: Any) -> Any:
        return self.unpacked(value.tobytes()[::-1])

    def bits(self, number: Any) -> Any:
        raise NotImplementedError


class BFloat(Rounded):
    def bits(self, number: float) -> int:
        """It is the upper half of a float. Only a tie there can come from rounding twice."""
        single: int = _SINGLE_BITS.unpack(_SINGLE.pack(number))[0]
        if single & 0xFFFF == 0x8000 or not -1e38 < number < 1e38:
            return float_bits(number, 8, 7)
        return (single + 0x8000) >> 16


class Quad(Rounded):
    def narrowed(self, number: Any) -> Any:
        return number

    def bits(self, number: Any) -> bytes:
        return float_bits(number, 15, 112).to_bytes(16, byte_order(self))


@dataclass(eq=False, repr=False)
class Quarter(Rounded):
    """An 8-bit float. As in the vendors' headers, a larger finite number becomes the largest."""

    form: Float8

    def __post_init__(self) -> None:
        super().__post_init__()
        magnitudes = float8_magnitudes(self.form)
        # The largest number that rounds to each code but the last.
        self.limits = magnitudes[:-1]
        if self.form.fraction_bits:
            for code, (below, above) in enumerate(pairwise(magnitudes)):
                tie = (below + above) / 2
                self.limits[code] = math.nextafter(tie, 0) if code % 2 else tie

    def bits(self, number: float) -> int:
        if 0 < number < math.inf:
            return bisect_left(self.limits, number)
        if math.isfinite(number):
            code = bisect_left(self.limits, abs(number))
        elif math.isnan(number):
            code = self.form.nan
        elif self.form.infinity is not None:
            code = self.form.infinity
        else:
            raise Unfit(f"the vendors differ on what {number} is in {self.name}; give its bytes")
        # Where 0x80 is the NaN, there is no negative zero.
        has_sign = self.form.fraction_bits and (code or self.form.nan != 0x80)
        return code | 0x80 if has_sign and math.copysign(1, number) < 0 else code
