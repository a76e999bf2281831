"""LLVM 23's floating-point literals, respelled for earlier releases with the same bits."""

import re
import struct
from decimal import Decimal

from ...runtime.model.shapes import Encoding
from ...runtime.packing.floats import FORMATS, float_bits

LITERAL = re.compile(
    r"(?:f0x(?P<bits>[0-9A-Fa-f]{4,32})"
    r"|(?P<sign>[-+])(?P<word>inf|qnan|(?P<signalling>s)?nan\(0x(?P<payload>[0-9A-Fa-f]{1,28})\))"
    r"|[-+]?[0-9]{1,50}\.[0-9]{0,50}(?:[eE][-+]?[0-9]{1,4})?)(?![-\w$.:])"
)
_WORDS = re.compile(
    rf'"[^"]*+"|;[^\n]*+|(?P<type>\n|(?:{"|".join(FORMATS)}|x86_fp80|ppc_fp128)(?![-\w$.:]))'
    rf"|(?P<literal>{LITERAL.pattern})|[-\w$.%@!#]++",
    re.ASCII,
)
_WORD = (1 << 64) - 1


def respelled(text: str) -> str:
    """A literal has the type that was named last on its line."""
    type = ""

    def respell(found: re.Match[str]) -> str:
        nonlocal type
        type = found["type"] or type
        if not found["literal"] or type not in FORMATS:
            return found[0]
        bits = _bits(found, *FORMATS[Encoding(type)])
        return found[0] if bits is None else _spelling(bits, type)

    return _WORDS.sub(respell, text)


def _bits(literal: re.Match[str], exponent_bits: int, fraction_bits: int) -> int | None:
    """None for a literal that does not suit the type."""
    if digits := literal["bits"]:
        return int(digits, 16) if 4 * len(digits) == 1 + exponent_bits + fraction_bits else None
    if not literal["word"]:
        try:
            return float_bits(Decimal(literal[0]), exponent_bits, fraction_bits)
        except OverflowError:
            return None
    quiet, payload = 1 << (fraction_bits - 1), int(literal["payload"] or "0", 16)
    if payload >= quiet or (literal["signalling"] and not payload):
        return None
    fraction = payload if literal["word"] == "inf" or literal["signalling"] else quiet | payload
    sign = 1 if literal["sign"] == "-" else 0
    exponent = (1 << exponent_bits) - 1
    return (sign << (exponent_bits + fraction_bits)) | (exponent << fraction_bits) | fraction


def _spelling(bits: int, type: str) -> str:
    if type in ("half", "bfloat"):
        return f"0x{'H' if type == 'half' else 'R'}{bits:04X}"
    if type == "fp128":  # The low word comes first.
        return f"0xL{bits & _WORD:016X}{bits >> 64:016X}"
    if type == "float":  # It is written as the double of the same value.
        if bits >> 23 & 0xFF == 0xFF:  # A conversion would make a signalling NaN quiet.
            bits = bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
        else:
            bits = int.from_bytes(struct.pack(">d", *struct.unpack(">f", bits.to_bytes(4))))
    return f"0x{bits:016X}"
