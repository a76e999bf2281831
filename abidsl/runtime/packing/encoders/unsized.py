"""An array of run-time length, which ends a storage buffer and can hold millions of values."""

import sys
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ...model.errors import Unfit
from ...model.shapes import Array, Shape, Vector
from ..host_types import host_shape
from ..host_values import BYTES, as_sequence, describe, is_host_struct, is_numpy
from ..unsized import check_element, with_length
from .aggregates import Items
from .base import Encoder, byte_order


@dataclass(eq=False, repr=False)
class Unsized(Encoder):
    shape: Array
    element: Encoder
    lane: str | None = None
    """The typestr of its numbers, if NumPy can convert them."""

    def encode(self, value: Any) -> bytes:
        stride = self.shape.stride
        if isinstance(value, BYTES):
            data = bytes(value)
            if len(data) % stride:
                raise Unfit(f"takes a multiple of {stride} bytes, not {len(data)}")
            return data
        if is_numpy(value) and is_host_struct(value):
            check_element(self.shape, host_shape(value.dtype, byte_order(self)))
            return bytes(value.tobytes())
        if (items := as_sequence(value)) is None:
            raise Unfit(f"takes a sequence of elements or raw bytes, not {describe(value)}")
        if hasattr(getattr(value, "_type_", None), "_fields_"):
            check_element(self.shape, host_shape(value._type_, byte_order(self)))
            return bytes(value)
        array = with_length(self.shape, len(items))
        if is_numpy(value) and (converted := self.converted(array, value)):
            return converted
        return Items(self.name, self.format, array, (self.element,)).encode(value)

    def converted(self, array: Array, value: Any) -> bytes | None:
        """In one step. None unless every number fits, which leaves an error's words to `Items`."""
        if not self.lane or value.dtype.kind not in ("f" if "f" in self.lane else "biu"):
            return None
        counts, strides = [], []
        inner: Shape = array
        while isinstance(inner, Array | Vector):
            counts.append(inner.count)
            strides.append(inner.stride if isinstance(inner, Array) else inner.element.size)
            inner = inner.element
        if value.shape != tuple(counts):
            # It may have the spare lanes that `dtype` gives it. That transposes a row-major matrix.
            is_column_major = strides == sorted(strides, reverse=True)
            spare = [outer // step for outer, step in pairwise(strides)]
            is_padded = value.shape == (array.count, *spare) and value.nbytes == array.size
            is_same = is_column_major and is_padded and value.dtype == self.lane
            return bytes(value.tobytes()) if is_same else None
        numpy, data = sys.modules["numpy"], bytearray(array.size)
        view = numpy.ndarray(counts, self.lane, data, strides=strides)
        with numpy.errstate(all="ignore"):
            view[...] = value
        if numpy.can_cast(value.dtype, view.dtype):
            return bytes(data)
        fits = numpy.isinf(view) == numpy.isinf(value) if "f" in self.lane else view == value
        return bytes(data) if fits.all() else None
