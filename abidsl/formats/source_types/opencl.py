"""The names and types that OpenCL keeps for `clGetKernelArgInfo`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...runtime import Error
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Declared, Prototype
from ...runtime.model.shapes import Encoding, Scalar, Shape
from ...runtime.source_types.c_types import read_type

_VECTOR = re.compile(r" __attribute__\(\(ext_vector_type\((\d+)\)\)\)")
"""What stands for the `4` of `float4` once typedefs are resolved."""


class ArgumentInfo(NamedTuple):
    type_name: str
    is_const: bool
    """Of what a pointer points to. Its type's name leaves that out."""


def prototype(kernel: Layout, infos: Sequence[ArgumentInfo]) -> Prototype | None:
    """The readers have already given the arguments their names."""
    if not infos or not all(info.type_name for info in infos):
        return None
    pointer_size = kernel.data_layout.pointer(0).bits // 8
    try:
        parameters = [Declared(None, _shape(info, pointer_size)) for info in infos]
    except Error as error:
        raise Error(f"its OpenCL metadata cannot be read: {error}") from None
    return Prototype("its OpenCL metadata", parameters)


def _shape(info: ArgumentInfo, pointer_size: int) -> Shape:
    """A binary keeps only a typedef's name. That can stand for a float, so it takes no integer."""
    text = _VECTOR.sub(r"\1", info.type_name)
    shape = read_type(text, pointer_size)
    if isinstance(shape, Scalar) and shape.encoding is Encoding.ADDRESS:
        return replace(shape, is_const=info.is_const)
    if isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN and "enum " not in text:
        return replace(shape, encoding=Encoding.BYTES)
    return shape
