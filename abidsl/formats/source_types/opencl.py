"""The names and types that OpenCL keeps for `clGetKernelArgInfo`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...runtime import Error
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Declared, Prototype
from ...runtime.model.shapes import Encoding, Scalar, Shape
from ...runtime.source_types.c_types import read_type

_VECTOR = re.compile(r" __attribute__\(\(ext_vector_type\((\d+)\)\)\)")
"""What stands for the `4` of `float4` once typedefs are resolved."""


def prototype(kernel: Layout, type_names: Sequence[str]) -> Prototype | None:
    """The readers have already given the arguments their names."""
    if not type_names or not all(type_names):
        return None
    pointer_size = kernel.data_layout.pointer(0).bits // 8
    try:
        spellings = (_VECTOR.sub(r"\1", name) for name in type_names)
        parameters = [Declared(None, _shape(text, pointer_size)) for text in spellings]
    except Error as error:
        raise Error(f"its OpenCL metadata cannot be read: {error}") from None
    return Prototype("its OpenCL metadata", parameters)


def _shape(text: str, pointer_size: int) -> Shape:
    """A binary keeps only a typedef's name. That can stand for a float, so it takes no integer."""
    shape = read_type(text, pointer_size)
    if isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN and "enum " not in text:
        return replace(shape, encoding=Encoding.BYTES)
    return shape
