"""IEEE 754 binary formats, with one rounding: to nearest, ties to even."""

import math
from fractions import Fraction
from typing import Any

from ..model.shapes import Encoding

FORMATS = {
    Encoding.HALF: (5, 10),
    Encoding.BFLOAT: (8, 7),
    Encoding.FLOAT: (8, 23),
    Encoding.DOUBLE: (11, 52),
    Encoding.FP128: (15, 112),
}
"""The bits of exponent and of fraction."""


def float_bits(value: Any, exponent_bits: int, fraction_bits: int) -> int:
    """The nearest value's bits. A finite value that rounds to infinity raises OverflowError."""
    infinity = ((1 << exponent_bits) - 1) << fraction_bits
    try:
        numerator, denominator = value.as_integer_ratio()
    except (OverflowError, ValueError):
        numerator = 0
        bits = infinity if value == value else infinity | 1 << (fraction_bits - 1)
    else:
        bits = _nearest(abs(numerator), denominator, exponent_bits, fraction_bits)
        if bits >= infinity:
            raise OverflowError
    negative = numerator < 0 if numerator else math.copysign(1, value) < 0
    return negative << (exponent_bits + fraction_bits) | bits


def _nearest(numerator: int, denominator: int, exponent_bits: int, fraction_bits: int) -> int:
    if not numerator:
        return 0
    least = 2 - (1 << (exponent_bits - 1))
    exponent = numerator.bit_length() - denominator.bit_length()
    if numerator << max(-exponent, 0) < denominator << max(exponent, 0):
        exponent -= 1
    exponent = max(exponent, least)
    shift = fraction_bits - exponent
    unit = denominator << max(-shift, 0)
    units, rest = divmod(numerator << max(shift, 0), unit)
    units += 2 * rest + (units & 1) > unit
    # The leading one of a normal number, and any carry out of it, land in the exponent.
    return ((exponent - least) << fraction_bits) + units


def float_value(bits: int, exponent_bits: int, fraction_bits: int) -> float | Fraction:
    """The exact value: a Fraction where no Python float equals it."""
    sign = -1 if bits >> (exponent_bits + fraction_bits) else 1
    biased, units = divmod(bits % (1 << (exponent_bits + fraction_bits)), 1 << fraction_bits)
    if biased == (1 << exponent_bits) - 1:
        return math.copysign(math.nan if units else math.inf, sign)
    units += bool(biased) << fraction_bits
    exponent = max(biased, 1) + 1 - (1 << (exponent_bits - 1)) - fraction_bits
    if fraction_bits <= 52 or not units:
        return sign * math.ldexp(units, exponent)
    exact = sign * units * Fraction(2) ** exponent
    return float(exact) if abs(exact) < 1 << 1023 and float(exact) == exact else exact
