"""The parameters' types in a C++ kernel's mangled name."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from ...kernels.names import MAX_DEMANGLED, demangle
from ...runtime import Error
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Declared, Prototype
from ...runtime.model.shapes import Encoding, Scalar, Shape
from ...runtime.source_types.c_types import read_type, split
from ...runtime.source_types.hosts import HOSTS, Host
from .library_types import library_type, with_named_lanes

SOURCE = "its mangled name"

_TRAILER = re.compile(r" \(\.[\w.$]+\)$| \[clone [^]]*\]$")
_LOCAL_TYPE = re.compile(r"(?<!namespace)\)[ \w&]*::")
_TEMPLATE_PARAMETER = re.compile(r"(?<!S)(?<!S\d)(?<!s[rZ])T(\d{0,2})_")
_INSIDE_IDENTIFIER = re.compile(r"1@|2@\d|3@\d\d")
_MARK = re.compile(r"@(\d*)")


def prototype(kernel: Layout) -> Prototype | None:
    text = demangle(kernel.name)
    # SYCL names a kernel after a type (`_ZTS...`), which can end in a lambda's parameters.
    is_function = text != kernel.name and not kernel.name.startswith("_ZT")
    if not is_function or not (text := _TRAILER.sub("", text)).endswith(")"):
        return None
    pointer_size = kernel.data_layout.pointer(0).bits // 8
    try:
        spellings = _parameters(text)
        if _LOCAL_TYPE.search(text):
            spellings = _rebound(kernel.name.partition(".")[0], len(spellings))
        sizes = [slot.size or 0 for slot in kernel.explicit] + [0] * len(spellings)
        slots = list(zip(spellings, sizes, strict=False))
        host = _host(kernel.host, slots, pointer_size)
        shapes = [_shape(spelling, size, pointer_size, host) for spelling, size in slots]
    except Error as error:
        raise Error(f"its mangled name cannot be read: {error}") from None
    return Prototype(SOURCE, [Declared(None, shape) for shape in shapes])


def _parameters(text: str) -> list[str]:
    depth = 0
    for found in reversed(list(re.finditer(r"[()]", text))):
        depth += 1 if found[0] == ")" else -1
        if not depth:
            return split(text[found.end() : -1])
    raise Error("it has no list of parameters")


def _rebound(name: str, count: int) -> list[str]:
    """The parameters of a kernel that is instantiated with a lambda or a local class.

    Such a type's name holds the signature of the function around it. Where that function and the
    kernel both use their n-th template parameter, the kernel's use is mangled as a reference to
    the first, and LLVM's demangler gives it the other function's argument. So the name is read
    with a mark for each template parameter, and the kernel's own arguments replace the marks.
    """

    @cache
    def arguments(number: str) -> list[str]:
        """One, or all those of a pack. The demangler prints them for an added parameter."""
        text = demangle(f"{name}DpT{number}_")
        added = _parameters(text)[count:] if text.endswith(")") else ["auto"]
        return [spelling.removesuffix("...") for spelling in added]

    def filled(text: str, position: int | None) -> str:
        def chosen(words: list[str]) -> str:
            return ", ".join(words) if position is None or len(words) == 1 else words[position]

        return _MARK.sub(lambda found: chosen(arguments(found[1])), text)

    # A mark is as long as what it replaces, so it does no harm inside an identifier.
    marked = _TEMPLATE_PARAMETER.sub(lambda found: f"{len(found[1]) + 1}@{found[1]}", name)
    spellings: list[str] = []
    for text in _parameters(demangle(marked)):
        text = _INSIDE_IDENTIFIER.sub(lambda found: f"T{found[0][2:]}_", text)
        used = list(map(arguments, _MARK.findall(text)))
        if sum(len(word) for words in used for word in words) > MAX_DEMANGLED:
            raise Error(f"a type is longer than the limit of {MAX_DEMANGLED} characters")
        if text.endswith("..."):
            length = min({*map(len, used)} - {1}, default=1)
            spellings += (filled(text.removesuffix("..."), at) for at in range(length))
        else:
            spellings.append(filled(text, None))
    return spellings


def _host(named: str | None, slots: Sequence[tuple[str, int]], pointer_size: int) -> Host:
    """The slot of one `long` or `wchar_t` tells the width of them all."""
    host = HOSTS.get(named or "", Host())
    for spelling, size in slots:
        if "long" not in spelling and "wchar_t" not in spelling:
            continue
        narrow, wide = (_read(spelling, pointer_size, HOSTS[n]).size for n in ("windows", "linux"))
        if narrow == wide or size not in (narrow, wide):
            continue
        sizes = HOSTS["windows" if size == narrow else "linux"]
        if "long" in spelling:
            host = host._replace(long_size=sizes.long_size)
        else:
            host = host._replace(wchar_size=sizes.wchar_size)
    return host


def _read(spelling: str, pointer_size: int, host: Host) -> Shape:
    return library_type(spelling, host) or read_type(spelling, pointer_size, host)


@lru_cache(maxsize=4096)
def _shape(spelling: str, slot_size: int, pointer_size: int, host: Host) -> Shape:
    """A name can stand for an enum, a struct or a float, so it takes no bare number."""
    shape, unexplained = _read(spelling, pointer_size, host), Scalar(spelling, 0, Encoding.BYTES)
    if isinstance(shape, Scalar):
        return shape if shape.size else unexplained
    if spelling.endswith("]"):
        return shape
    # A program that does not use CUDA's headers can have its own `float3`.
    return with_named_lanes(shape) if slot_size in (0, shape.size) else unexplained
