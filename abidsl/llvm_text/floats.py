"""The bits of a floating-point literal, in each form that LLVM prints."""

import re
import struct

from ..runtime.model.types import Float
from .tokens import unexpected

_LITERAL = re.compile(r"0x([HRKLM]?)([0-9A-F]{1,32})|[-+]?[0-9]+\.[0-9]*(?:e[-+]?[0-9]+)?")
_LETTERS = {"half": "H", "bfloat": "R", "x86_fp80": "K", "fp128": "L", "ppc_fp128": "M"}
_WORD = (1 << 64) - 1
_DOUBLE = struct.Struct(">d")
_SINGLE = struct.Struct(">f")


def float_bits(token: str, type: Float) -> int:
    found = _LITERAL.fullmatch(token)
    letter = _LETTERS.get(type.name, "")
    if not found or (found[1] or "") != letter:
        raise unexpected(f"a {type}", token)
    bits = int(found[2], 16) if found[2] else int.from_bytes(_DOUBLE.pack(float(token)))
    if letter in ("L", "M"):  # The low word is printed first.
        return bits >> 64 | (bits & _WORD) << 64
    if type.name == "float":  # It is printed as the double of the same value.
        return _narrow(bits & _WORD, token)
    return bits


def _narrow(bits: int, token: str) -> int:
    if bits >> 52 & 0x7FF == 0x7FF:  # A conversion would make a signalling NaN quiet.
        return bits >> 63 << 31 | 0xFF << 23 | bits >> 29 & 0x7FFFFF
    try:
        return int.from_bytes(_SINGLE.pack(*_DOUBLE.unpack(bits.to_bytes(8))))
    except OverflowError:
        raise unexpected("a float", token) from None
