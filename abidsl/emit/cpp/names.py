"""A spec's names in C++. A reserved one gains an underscore, which no spec's name ends with."""

import errno
import re

from ...spec.names import camel, snake
from ..naming import PADDING, Conventions, Request, Role

_KEYWORDS = """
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
KEYWORDS = frozenset([*_KEYWORDS.split(), *_MACROS.split(), *errno.errorcode.values()])

# Headers define too many macros to list: LLVM's bring in some 900, nearly all of these shapes.
_MACRO = re.compile(r"[A-Z0-9]+_[A-Z0-9_]*|(PRI|SCN)[diouxX][A-Z0-9]+|hto[bl]e\d+|[bl]e\d+toh")

# The runtime's types, which a target must not hide and a target's header uses unqualified.
_TYPES = """
    Access AddressSpaceInfo AnnotationKey Argument ArgumentMetadata BitField Block
    CallingConvention Classification Context DataLayout Destination Encoding Error Extension Extent
    Family Field Formula Found Function Geometry Group Image Kernel KernelMarks Kind Launch Layout
    Link Optional Local LocalMemory Members Packed Parameter Passed PassedList PipeBuiltin PipeCall
    PipeSpecialization Plan PointerShape Raw Read Record Refusal Route Shape Source Span Spelling
    Supplied Target Type TypeKind WidthAlignment Words
"""
TYPES = frozenset(_TYPES.split())
_BESIDE_TARGETS = f"""
    BlockLayout BlockSteps Footprint GroupLimits LaunchBound
    {_TYPES} std llvm detail types ir sections index layout classify members pack pack_into unpack
    matches name_of round_up power_of_two_ceiling find_named find_image find_address_space
    to_argument value_list ValueList larger smaller launch_value launch_is_possible
"""
_BESIDE_RECORDS = f"{_TYPES} RECORD RecordInfo AddressSpace ImplicitArgument Annotations"


CALLED_MACROS = frozenset(
    "assert offsetof setjmp va_arg va_copy va_end va_start alloca llvm_unreachable".split()  # noqa: SIM905
)
"""They expand only before a bracket, so a member can have their name."""


def is_reserved(name: str) -> bool:
    return name in KEYWORDS or _MACRO.fullmatch(name) is not None


def _escaped(name: str, taken: str = "") -> str:
    return f"{name}_" if is_reserved(name) or name in taken.split() else name


def namespace(target: str) -> str:
    return _escaped(snake(target), _BESIDE_TARGETS)


def styled_namespace(part: str) -> str:
    """A namespace `std` or `llvm` inside another would hide the real one."""
    return _escaped(part, "std llvm")


def enumerator(name: str) -> str:
    return _escaped(camel(name))


def record(name: str) -> str:
    return _escaped(camel(name), _BESIDE_RECORDS)


def member(name: str, of_record: str) -> str:
    if name in CALLED_MACROS:
        return name
    padding = snake(name) if PADDING.fullmatch(snake(name)) else ""
    escaped = _escaped(snake(name), f"Field Route RECORD {camel(of_record)} {padding}")
    # A record that is escaped too would have its member's name again.
    return f"{escaped}field" if escaped == record(of_record) else escaped


def query(name: str) -> str:
    return _escaped(snake(name), "of Annotations")


def detail(what: str, owner: str) -> str:
    """A constant in `detail`. The owner's name can hold any character."""
    words = "_".join(re.findall("[A-Za-z0-9]+", owner))
    return f"{what}{'_' if what == 'takes' else '_of_'}{words}" if words else what


def reserves_package(name: str) -> bool:
    return namespace(name) != name


def _usual(request: Request, prefix: str) -> str:
    name = "_".join(request.words)
    match request.role:
        case Role.TYPE:
            return camel(name) if request.is_own else record(name)
        case Role.MEMBER:
            return member(name, request.of)
        case Role.ENUMERATOR:
            return enumerator(name)
    return _escaped(snake(name).lower())


CONVENTIONS = Conventions(_usual, KEYWORDS.__contains__)
