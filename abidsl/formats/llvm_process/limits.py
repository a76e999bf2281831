"""How much time and memory LLVM gets for one module."""

import os
from typing import NamedTuple

from ...runtime import Error

SECONDS_VARIABLE, MIB_VARIABLE = "ABIDSL_LLVM_SECONDS", "ABIDSL_LLVM_MIB"

# Each is a base, and more for each MiB of input. Printing is the slow part: LLVM takes 9 s over a
# table of 131,072 tiny doubles, which is 3.4 MiB of text or 1.1 MiB of bitcode.
TEXT_SECONDS = (20, 5)
BITCODE_SECONDS = (20, 30)
EMIT_SECONDS = (60, 300)
_MIB = (2048, 400)

_ENDLESS = 1e9  # Larger figures overflow the system's calls.


class Limits(NamedTuple):
    seconds: float
    """Of processor time."""
    mib: int
    """Of address space, beyond what the process had before."""


def limits(seconds: tuple[int, int], size: int) -> Limits:
    return Limits(_figure(SECONDS_VARIABLE, seconds, size), int(_figure(MIB_VARIABLE, _MIB, size)))


def _figure(variable: str, default: tuple[int, int], size: int) -> float:
    if not (text := os.environ.get(variable, "").strip()):
        return default[0] + (default[1] * size >> 20)
    try:
        if (figure := float(text)) > 0:
            return min(figure, _ENDLESS)
    except ValueError:
        pass
    raise Error(f"{variable} must be a positive number, not {text!r}")
