"""Names in C that is also C++. A reserved one gains an underscore, which ends no spec's name."""

import re

from ...spec.names import snake, upper
from ..cpp import names as cpp
from ..naming import PADDING, Conventions, Request, Role

_KEYWORDS = "restrict typeof_unqual"
_DEFINED = re.compile(r"(u?int\w*|size|ptrdiff|max_align|nullptr)_t|[A-Z0-9_]+_(MAX|MIN|WIDTH)")
# From <complex.h>, <stdnoreturn.h> and <windows.h>, where a member could well have the name.
_MACROS = """
    I complex imaginary noreturn near far small hyper interface pascal cdecl s_addr h_addr
    IN OUT OPTIONAL CONST VOID NEAR FAR TRUE FALSE ERROR DELETE ABSOLUTE RELATIVE OPAQUE TRANSPARENT
    DIFFERENCE INFINITE IGNORE CALLBACK PASCAL CDECL PURE THIS STRICT environ s_host s_net
"""
_DIALOG_CONTROLS = "chx cmb ctl edt frm grp ico lst psh rad rct scr stc"  # Such as rad1.
MACROS = frozenset(
    (*_MACROS.split(), *(f"{stem}{n}" for stem in _DIALOG_CONTROLS.split() for n in range(1, 33)))
)
"""What a program may have defined, though C itself leaves the names free."""
# g++ warns of a function that has a struct's name, so functions are listed too.
_BESIDE_RECORDS = """
    address_space implicit_argument parameter kernel block_layout footprint annotation
    classify fill find_image layout pipe_symbol pointer pointer_parameter
"""


def is_reserved(name: str) -> bool:
    words = (cpp.KEYWORDS, _KEYWORDS.split(), MACROS)
    return any(name in each for each in words) or _DEFINED.fullmatch(name) is not None


def member(name: str) -> str:
    """Of a struct that a spec describes. Capitals are left to macros."""
    name = snake(name)
    is_taken = is_reserved(name) and name not in cpp.CALLED_MACROS
    return f"{name}_" if is_taken or name.isupper() or PADDING.fullmatch(name) else name


def _usual(request: Request, prefix: str) -> str:
    name = snake("_".join(request.words))
    match request.role:
        case Role.MEMBER:
            return member(name)
        case Role.CONSTANT | Role.ENUMERATOR:
            words = filter(None, (prefix, request.of, name))
            return re.sub(r"\W", "_", upper("_".join(words)))
    is_taken = not request.is_own and name in _BESIDE_RECORDS.split()
    return f"{prefix}_{name}_" if is_taken else f"{prefix}_{name}"


CONVENTIONS = Conventions(_usual, is_reserved, has_scopes=False, free_for_members=cpp.CALLED_MACROS)
