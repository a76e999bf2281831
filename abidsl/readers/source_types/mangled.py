"""The parameters' types in a C++ kernel's mangled name."""

import re
from dataclasses import replace
from functools import lru_cache

from ...names import demangle
from ...runtime import Error
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Declared, Prototype
from ...runtime.model.shapes import Encoding, Scalar, Shape
from ...runtime.source_types.c_types import read_type, split
from .library_types import library_type, with_named_lanes

_LARGEST_ENUM = 4
_TRAILER = re.compile(r" \(\.[\w.$]+\)$| \[clone [^]]*\]$")


def prototype(kernel: Layout) -> Prototype | None:
    text = demangle(kernel.name)
    # SYCL names a kernel after a type (`_ZTS...`), which can end in a lambda's parameters.
    is_function = text != kernel.name and not kernel.name.startswith("_ZT")
    if not is_function or not (text := _TRAILER.sub("", text)).endswith(")"):
        return None
    pointer_size = kernel.data_layout.pointer(0).bits // 8
    try:
        spellings = split(_parameter_list(text))
        sizes = [slot.size or 0 for slot in kernel.explicit] + [0] * len(spellings)
        shapes = [_shape(*pair, pointer_size) for pair in zip(spellings, sizes, strict=False)]
    except Error as error:
        raise Error(f"its mangled name cannot be read: {error}") from None
    return Prototype("its mangled name", [Declared(None, shape) for shape in shapes])


def _parameter_list(text: str) -> str:
    depth = 0
    for found in reversed(list(re.finditer(r"[()]", text))):
        depth += 1 if found[0] == ")" else -1
        if not depth:
            return text[found.end() : -1]
    raise Error("a '(' is missing")


@lru_cache(maxsize=4096)
def _shape(spelling: str, slot_size: int, pointer_size: int) -> Shape:
    shape = library_type(spelling) or read_type(spelling, pointer_size)
    if not isinstance(shape, Scalar):
        return shape if spelling.endswith("]") else with_named_lanes(shape)
    # A bare name is a struct's or an enum's, and one such as `T::type` can stand for anything.
    if shape.encoding is Encoding.UNKNOWN and slot_size > _LARGEST_ENUM and "::" not in spelling:
        return replace(shape, encoding=Encoding.BYTES)
    return shape
