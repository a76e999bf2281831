"""What OpSpecConstantOp computes from numbers, by opcode."""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

_FLOAT_CODES = {16: "<e", 32: "<f", 64: "<d"}
_SMALLEST_HALF, _HALF_OVERFLOW = 2.0**-14, 65520.0


class Number(NamedTuple):
    bits: int | None
    """None when SPIR-V leaves the value undefined, as after a division by zero."""
    width: int
    varies: bool
    """Whether specialisation can change it."""


def unsigned(bits: int, width: int) -> int:
    return bits


def signed(bits: int, width: int) -> int:
    return bits - (1 << width) if bits >> (width - 1) else bits


def real(bits: int, width: int) -> float:
    return float(struct.unpack(_FLOAT_CODES[width], bits.to_bytes(width // 8, "little"))[0])


def _divide(a: int, b: int) -> int:
    """It rounds towards zero, where Python rounds down."""
    quotient = abs(a) // abs(b)
    return quotient if (a < 0) == (b < 0) else -quotient


def _remainder(a: int, b: int) -> int:
    return a - b * _divide(a, b)


def _quantized(value: float) -> float:
    if abs(value) < _SMALLEST_HALF:
        return math.copysign(0, value)
    if abs(value) >= _HALF_OVERFLOW:
        return math.copysign(math.inf, value)
    return float(struct.unpack("<e", struct.pack("<e", value))[0])


Reading = Callable[[int, int], Any]
OPERATIONS: dict[int, tuple[Reading, Callable[..., Any]]] = {
    109: (real, int),  # ConvertFToU
    110: (real, int),  # ConvertFToS
    111: (signed, float),  # ConvertSToF
    112: (unsigned, float),  # ConvertUToF
    113: (unsigned, int),  # UConvert
    114: (signed, int),  # SConvert
    115: (real, float),  # FConvert
    116: (real, _quantized),  # QuantizeToF16
    124: (unsigned, int),  # Bitcast, between lanes of one width
    126: (signed, operator.neg),
    127: (real, operator.neg),
    128: (unsigned, operator.add),
    129: (real, operator.add),
    130: (unsigned, operator.sub),
    131: (real, operator.sub),
    132: (unsigned, operator.mul),
    133: (real, operator.mul),
    134: (unsigned, operator.floordiv),
    135: (signed, _divide),
    136: (real, operator.truediv),
    137: (unsigned, operator.mod),
    138: (signed, _remainder),
    139: (signed, operator.mod),
    140: (real, math.fmod),
    141: (real, operator.mod),
    164: (unsigned, operator.eq),  # LogicalEqual
    165: (unsigned, operator.ne),
    166: (unsigned, operator.or_),
    167: (unsigned, operator.and_),
    168: (unsigned, operator.not_),
    170: (unsigned, operator.eq),  # IEqual
    171: (unsigned, operator.ne),
    172: (unsigned, operator.gt),
    173: (signed, operator.gt),
    174: (unsigned, operator.ge),
    175: (signed, operator.ge),
    176: (unsigned, operator.lt),
    177: (signed, operator.lt),
    178: (unsigned, operator.le),
    179: (signed, operator.le),
    194: (unsigned, operator.rshift),
    195: (signed, operator.rshift),
    196: (unsigned, operator.lshift),
    197: (unsigned, operator.or_),
    198: (unsigned, operator.xor),
    199: (unsigned, operator.and_),
    200: (unsigned, operator.invert),
}
"""How each reads its operands' bits, and what it does with them. Vectors go lane by lane."""
_SHIFTS = (194, 195, 196)


def apply(opcode: int, operands: Sequence[Number], width: int) -> Number:
    """`width` is that of the result."""
    return Number(_bits(opcode, operands, width), width, any(n.varies for n in operands))


def _bits(opcode: int, operands: Sequence[Number], width: int) -> int | None:
    read, compute = OPERATIONS[opcode]
    try:
        values = [read(n.bits, n.width) for n in operands if n.bits is not None]
        if len(values) < len(operands):
            return None
        if opcode in _SHIFTS and not 0 <= values[-1] < width:
            return None
        result = compute(*values)
        if isinstance(result, float):
            return int.from_bytes(struct.pack(_FLOAT_CODES[width], result), "little")
    except (ArithmeticError, KeyError, TypeError, ValueError):
        return None
    return int(result) % (1 << width)
