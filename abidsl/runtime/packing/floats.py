"""Binary floating-point formats. Rounding is to the nearest, with ties to even."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from ..model.shapes import Encoding, Scalar

FORMATS = {
    Encoding.HALF: (5, 10),
    Encoding.BFLOAT: (8, 7),
    Encoding.FLOAT: (8, 23),
    Encoding.DOUBLE: (11, 52),
    Encoding.FP128: (15, 112),
}
"""The bits of exponent and of fraction."""


class Float8(NamedTuple):
    """An 8-bit float. One without a fraction has neither a sign nor a zero, and rounds up."""

    fraction_bits: int
    bias: int
    largest: int
    """The code of the largest finite value."""
    nan: int
    infinity: int | None = None
    """The code that infinity gets. None where that is up to a vendor who is not known."""


FLOAT8 = {
    Encoding.FLOAT8_E4M3FN: Float8(3, 7, 0x7E, 0x7F),
    Encoding.FLOAT8_E5M2: Float8(2, 15, 0x7B, 0x7E),
    Encoding.FLOAT8_E4M3FNUZ: Float8(3, 8, 0x7F, 0x80, 0x80),
    Encoding.FLOAT8_E5M2FNUZ: Float8(2, 16, 0x7F, 0x80, 0x80),
    Encoding.FLOAT8_E8M0FNU: Float8(0, 127, 0xFE, 0xFF, 0xFE),
}
FLOATS = (*FORMATS, *FLOAT8)
_NAN_AND_INFINITY = {
    "__nv_fp8_e4m3": (0x7F, 0x7E),
    "__nv_fp8_e5m2": (0x7E, 0x7B),
    "__hip_fp8_e4m3": (0x7F, 0x7F),
    "__hip_fp8_e5m2": (0x7F, 0x7C),
}
"""The codes that these types' constructors give, which is all that the two vendors differ in."""


def float8_form(shape: Scalar) -> Float8:
    form = FLOAT8[shape.encoding]
    nan, infinity = _NAN_AND_INFINITY.get(
        shape.name.removeprefix("const "), (form.nan, form.infinity)
    )
    return form._replace(nan=nan, infinity=infinity)


def float8_magnitudes(form: Float8) -> list[float]:
    """The value of each code from 0 to the largest."""
    magnitudes = []
    for code in range(form.largest + 1):
        exponent, units = divmod(code, 1 << form.fraction_bits)
        if exponent or not form.fraction_bits:
            units += 1 << form.fraction_bits
        else:
            exponent = 1
        magnitudes.append(math.ldexp(units, exponent - form.bias - form.fraction_bits))
    return magnitudes


def float8_value(code: int, form: Float8) -> float:
    magnitudes = float8_magnitudes(form)
    sign, rest = divmod(code, 0x80) if form.fraction_bits else (0, code)
    if code != form.nan and rest < len(magnitudes):
        return -magnitudes[rest] if sign else magnitudes[rest]
    if rest == form.largest + 1 and rest != form.nan and code != form.nan:
        return -math.inf if sign else math.inf
    return math.nan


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
    is_negative = numerator < 0 if numerator else math.copysign(1, value) < 0
    return bits | 1 << (exponent_bits + fraction_bits) if is_negative else bits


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
    if 2 * rest > unit or (2 * rest == unit and units % 2):
        units += 1
    # The leading one of a normal number, and any carry out of it, land in the exponent.
    return ((exponent - least) << fraction_bits) + units


def float_value(bits: int, exponent_bits: int, fraction_bits: int) -> float | Fraction:
    """The exact value: a Fraction where no Python float equals it."""
    sign = -1 if bits >> (exponent_bits + fraction_bits) else 1
    biased, units = divmod(bits % (1 << (exponent_bits + fraction_bits)), 1 << fraction_bits)
    if biased == (1 << exponent_bits) - 1:
        return math.copysign(math.nan if units else math.inf, sign)
    if biased:
        units += 1 << fraction_bits
    exponent = max(biased, 1) + 1 - (1 << (exponent_bits - 1)) - fraction_bits
    if fraction_bits <= 52 or not units:
        return sign * math.ldexp(units, exponent)
    exact = sign * units * Fraction(2) ** exponent
    return float(exact) if abs(exact) < 1 << 1023 and float(exact) == exact else exact
