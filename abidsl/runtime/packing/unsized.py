"""An array of run-time length, which ends a storage buffer and can hold millions of values."""

import sys
from dataclasses import replace
from typing import Any

from ..model.errors import Unfit
from ..model.shapes import Array, Encoding, Scalar, Shape, Vector
from .comparing import compare, leaves
from .encoding import encode
from .host_structs import as_dtype
from .host_types import host_shape
from .host_values import as_sequence, describe, is_numpy, raw_bytes
from .plan import ByteOrder

_KINDS = dict.fromkeys((Encoding.SIGNED, Encoding.UNSIGNED), "biu")
_KINDS |= dict.fromkeys((Encoding.HALF, Encoding.FLOAT, Encoding.DOUBLE), "f")
"""The kinds of NumPy array that are converted in one step."""


def with_length(array: Array, count: int) -> Array:
    return replace(array, size=count * array.stride, count=count)


def check_element(array: Array, host: Shape) -> list[str]:
    """The host's element must be as long as the stride, or every later one is misplaced."""
    if host.size != array.stride:
        raise Unfit(f"the host's element has {host.size} bytes, but the stride is {array.stride}")
    return compare(leaves(with_length(array, 1)), leaves(Array("", host.size, host, 1, host.size)))


def encode_unsized(array: Array, value: Any, order: ByteOrder) -> bytes:
    is_bytes = isinstance(value, bytes | bytearray | memoryview)
    if (raw := raw_bytes(value)) is not None and (is_bytes or is_numpy(value)):
        if not is_bytes:
            check_element(array, host_shape(value.dtype, order))
        if len(raw) % array.stride:
            raise Unfit(f"takes a multiple of {array.stride} bytes, not {len(raw)}")
        return raw
    if (items := as_sequence(value)) is None:
        raise Unfit(f"takes a sequence of elements or raw bytes, not {describe(value)}")
    if hasattr(getattr(value, "_type_", None), "_fields_"):
        check_element(array, host_shape(value._type_, order))
        return bytes(value)
    array = with_length(array, len(items))
    return (is_numpy(value) and _converted(array, value, order)) or encode(array, value, order)


def _converted(array: Array, value: Any, order: ByteOrder) -> bytes | None:
    """None unless every number fits, which leaves the wording of an error to `encode`."""
    counts, strides = [], []
    lane: Shape = array
    while isinstance(lane, Array | Vector):
        counts.append(lane.count)
        strides.append(lane.stride if isinstance(lane, Array) else lane.element.size)
        lane = lane.element
    kinds = _KINDS.get(lane.encoding, "") if isinstance(lane, Scalar) else ""
    if value.dtype.kind not in kinds or not array.size:
        return None
    if value.shape != tuple(counts):  # It may have the spare lanes that `dtype` gives it.
        # `dtype` transposes a row-major matrix, and a square one would not show it.
        if strides != sorted(strides, reverse=True):
            return None
        padded = as_dtype(array, order)
        return (
            value.tobytes() if (value.dtype, value.shape) == (padded.base, padded.shape) else None
        )
    numpy, data = sys.modules["numpy"], bytearray(array.size)
    view = numpy.ndarray(counts, as_dtype(lane, order), data, strides=strides)
    with numpy.errstate(all="ignore"):
        view[...] = value
    if numpy.can_cast(value.dtype, view.dtype):
        return bytes(data)
    fits = numpy.isinf(view) == numpy.isinf(value) if kinds == "f" else view == value
    return bytes(data) if fits.all() else None
