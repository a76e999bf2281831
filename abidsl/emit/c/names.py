"""Names in C that is also C++. A reserved one gains an underscore, which ends no spec's name."""

import re

from ...spec.names import snake, upper
from ..cpp import names as cpp
from ..naming import Conventions, Request, Role
from ..scope import Scope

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
_PADDING = re.compile("padding_[0-9]+")
# g++ warns of a function that has a struct's name, so functions are listed too.
_BESIDE_RECORDS = """
    address_space implicit_argument family parameter kernel block_layout footprint
    classify family_of fill find_image layout pipe_symbol pointer pointer_parameter points_to
"""


def is_reserved(name: str) -> bool:
    words = (cpp.KEYWORDS, _KEYWORDS.split(), MACROS)
    return any(name in each for each in words) or _DEFINED.fullmatch(name) is not None


def member(name: str) -> str:
    """Of a struct that a spec describes. Capitals are left to macros."""
    name = snake(name)
    return name + "_" * bool(is_reserved(name) or name.isupper() or _PADDING.fullmatch(name))


class Names:
    """Those of one target's header. Each starts with the package's name, and most with more."""

    def __init__(self, package: str, target: str) -> None:
        self._package, self._target = package, f"{package}_{snake(target)}"
        self._tags = Scope(lambda name: False, _BESIDE_RECORDS.split())
        self._constants = Scope(lambda name: False)
        self._claimed: dict[tuple[object, ...], str] = {}

    def shared(self, name: str) -> str:
        return f"{self._package}_{name}"

    def shared_constant(self, *words: str) -> str:
        return upper("_".join([self._package, *words]))

    def own(self, name: str) -> str:
        return f"{self._target}_{name}"

    def constant(self, *words: str) -> str:
        """Different words give different constants, even if they differ only in where they part."""
        if words not in self._claimed:
            self._claimed[words] = self._constants.claim(upper("_".join(words)))
        return f"{upper(self._target)}_{self._claimed[words]}"

    def record(self, name: str) -> str:
        if (key := (None, name)) not in self._claimed:
            self._claimed[key] = self._tags.claim(snake(name))
        return self.own(self._claimed[key])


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


CONVENTIONS = Conventions(_usual, is_reserved, has_scopes=False)
