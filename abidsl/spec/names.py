"""How a spec's names become names in Python and C++."""

import errno
import keyword
import re

_CPP = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue contract_assert decltype default delete do double dynamic_cast else enum
    explicit export extern false float for friend goto if inline int long mutable namespace new
    noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct
    switch template this thread_local throw true try typedef typeid typename typeof union unsigned
    using virtual void volatile wchar_t while xor xor_eq
"""
# What compilers predefine outside strict mode, and what the standard headers define.
_MACROS = """
    linux unix i386 mips sparc sun vax WIN32 WIN64 errno assert offsetof NULL EOF stdin stdout
    stderr setjmp va_arg va_copy va_end va_start alloca math_errhandling NAN INFINITY
    BUFSIZ WEOF NDEBUG L_tmpnam P_tmpdir sched_priority llvm_unreachable strdupa strndupa
"""
_LIMITS = [
    f"{type}_{end}"
    for type in ("SIZE", *(f"{u}INT{bits}" for u in ("", "U") for bits in ("", 8, 16, 32, 64)))
    for end in ("MIN", "MAX")
]
KEYWORDS = frozenset(
    [*keyword.kwlist, *_CPP.split(), *_MACROS.split(), *_LIMITS, *errno.errorcode.values()]
)

# C++ reserves a doubled underscore, and a leading one at namespace scope.
_IDENTIFIER = re.compile(r"(?!.*__)[A-Za-z][A-Za-z0-9_]*")

# Headers define too many macros to list: LLVM's bring in some 900, nearly all of these shapes.
_MACRO = re.compile(r"[A-Z0-9]+_[A-Z0-9_]*|(PRI|SCN)[diouxX][A-Z0-9]+|hto[bl]e\d+|[bl]e\d+toh")


def snake(name: str) -> str:
    return name.replace("-", "_")


def upper(name: str) -> str:
    return snake(name).upper()


def camel(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in snake(name).split("_"))


def is_identifier(name: str) -> bool:
    """Whether both languages let a program declare this name."""
    return bool(_IDENTIFIER.fullmatch(name)) and name not in KEYWORDS and not is_like_macro(name)


def is_like_macro(name: str) -> bool:
    return _MACRO.fullmatch(name) is not None
