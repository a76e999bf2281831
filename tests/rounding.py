"""Numbers that are hard to round, and what LLVM's own arithmetic makes of them."""

import math
import random
import re
import struct
from functools import cache

from abidsl.runtime.model import types as t
from tests.tools import run

FORMATS = {t.f16: 10, t.bf16: 7, t.f32: 23, t.f64: 52, t.f128: 112}


def _numbers(fraction_bits):
    """Ties, and their nearest neighbours, which a second rounding would take for ties."""
    rng = random.Random(fraction_bits)
    precision = min(fraction_bits, 50) + 2
    yield from (0.0, -0.0, 5e-324, 0.1, 1.7e308, math.inf, -math.inf, math.nan, 0, -(2**63))
    for exponent in (-151, -150, -149, -134, -133, -127, -25, -24, -15, -14, 0, 15, 16, 127):
        for odd in (2**precision - 1, 2 ** (precision - 1), rng.getrandbits(precision) | 1):
            tie = math.ldexp(odd, exponent + 1 - precision) * rng.choice((-1, 1))
            yield from (tie, math.nextafter(tie, 0), math.nextafter(tie, 2 * tie))
    yield from (2**62 + 2 ** (61 - min(fraction_bits, 52)) + step for step in (-1, 0, 1))


@cache
def cases():
    """Each type and number, with the result's bits. They are None for an overflow."""
    pairs = [(type, number) for type, bits in FORMATS.items() for number in _numbers(bits)]
    functions = []
    for n, (type, number) in enumerate(pairs):
        if isinstance(number, int):
            source = f"sitofp i64 {number}"
        else:
            cast = "fpext" if type.bits > 64 else "fptrunc" if type.bits < 64 else "bitcast"
            source = f"{cast} double 0x{struct.pack('>d', number).hex()}"
        body = f"%f = {source} to {type} %b = bitcast {type} %f to i{type.bits} ret i{type.bits} %b"
        functions.append(f"define i{type.bits} @f{n}() {{ {body} }}")
    folded = run("opt-22", "-passes=instsimplify", "-S", input="\n".join(functions)).stdout
    results = []
    for (type, number), text in zip(pairs, re.findall(r"ret i\d+ (-?\d+)", folded), strict=True):
        bits, top = int(text) % 2**type.bits, 2 ** (type.bits - 1)
        overflows = math.isfinite(number) and bits % top == top - 2 ** FORMATS[type]
        results.append((type, number, None if overflows else bits))
    return results
