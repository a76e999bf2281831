"""The identifiers that `abidsl bind` gives to kernels and variables."""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from ..kernels.names import demangle, qualified_name
from ..runtime.model.shapes import Shape
from .scope import identifier

LONGEST_STEM = 160
"""In C and Rust, whose identifiers add to it."""
_LONGEST_READABLE = 80
_READABLE = re.compile(r"[\w:]+(<[\w:, ]+>)?", re.ASCII)
"""An identifier keeps all of such a name. It would not tell `fill<int *>` from `fill<int>`."""


def stems(symbols: Sequence[tuple[str, bool]], longest: int) -> list[str]:
    """An identifier for each symbol, given with whether to demangle it.

    None may mean another symbol in another build. So one that loses part of its name, or that two
    would share, ends in a hash of the whole name rather than in a number.
    """
    plain = [_stem(name, demangles, longest) for name, demangles in symbols]
    uses = Counter(stem.rstrip("_") for stem, _ in plain)
    made = []
    for (name, _), (stem, is_whole) in zip(symbols, plain, strict=True):
        if not is_whole or uses[stem.rstrip("_")] > 1:
            stem = f"{stem.rstrip('_')}_{sha256(ascii(name).encode()).hexdigest()[:8]}"
        made.append(stem)
    return made


def _stem(name: str, demangles: bool, longest: int) -> tuple[str, bool]:
    if not demangles or demangle(name) == name:
        return identifier(name[:longest]), len(name) <= longest
    text = qualified_name(name).replace("(anonymous namespace)::", "")
    is_whole = len(text) <= _LONGEST_READABLE and _READABLE.fullmatch(text) is not None
    return identifier(text[:_LONGEST_READABLE]), is_whole


def type_name(shape: Shape) -> str:
    """Empty if the source gives it none. The end of a long one says the most."""
    return "" if shape.name.startswith("(") else shape.name[-_LONGEST_READABLE:]


def symbol_bytes(name: str) -> bytes:
    """A reader keeps the bytes of a symbol that is not UTF-8 as surrogates."""
    return name.encode(errors="surrogateescape")


def is_text(name: str) -> bool:
    return symbol_bytes(name).decode(errors="replace") == name
