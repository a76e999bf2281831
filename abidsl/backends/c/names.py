"""Names in C that is also C++. A reserved one gains an underscore, which ends no spec's name."""

import re

from ...spec.names import snake
from ..cpp import names as cpp

_KEYWORDS = "restrict typeof_unqual"
_DEFINED = re.compile(r"(u?int\w*|size|ptrdiff|max_align|nullptr)_t|[A-Z0-9_]+_(MAX|MIN|WIDTH)")
# From <complex.h>, <stdnoreturn.h> and <windows.h>, where a member could well have the name.
_MACROS = """
    I complex imaginary noreturn near far small hyper interface pascal cdecl s_addr h_addr
    IN OUT OPTIONAL CONST VOID NEAR FAR TRUE FALSE ERROR DELETE ABSOLUTE RELATIVE OPAQUE TRANSPARENT
    DIFFERENCE INFINITE IGNORE CALLBACK PASCAL CDECL PURE THIS STRICT
"""
MACROS = frozenset(_MACROS.split())
"""What a program may have defined, though C itself leaves the names free."""
_PADDING = re.compile("padding_[0-9]+")


def is_reserved(name: str) -> bool:
    words = (cpp.KEYWORDS, _KEYWORDS.split(), MACROS)
    return any(name in each for each in words) or _DEFINED.fullmatch(name) is not None


def member(name: str) -> str:
    """Of a struct that a spec describes. Capitals are left to macros."""
    name = snake(name)
    return name + "_" * bool(is_reserved(name) or name.isupper() or _PADDING.fullmatch(name))
