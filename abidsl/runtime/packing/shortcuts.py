"""What a printed plan calls.

A printed plan hands plain numbers straight to one `struct` call. For any other class it calls in
here, and the classes that are safe to convert in line are noted for the next time. Its names start
with an underscore, so that no argument's name can hide them.
"""

import struct
import sys
from typing import Any

from ..model.errors import Unfit
from ..model.launch import Launch, Local
from ..model.shapes import Shape
from .host_values import element_key, element_name, is_device_array, is_numpy
from .places import encode_place
from .plan import ByteOrder, Plan
from .running import place_blocks, run
from .scalars import address

_MAX_NOTED = 256
_tensors: set[type] = set()
_holders: set[type] = set()
"""Classes with `data_ptr()`. A tensor also has `is_cpu`."""
_arrays: set[type] = set()
"""Classes with `__cuda_array_interface__` alone."""
_integers: set[type] = set()
_singles: set[type] = set()
"""NumPy's integers, and its floats that a C float holds exactly."""
_words: dict[int, set[type]] = {size: set() for size in (1, 2, 4, 8)}
"""NumPy's scalars by size."""
_tensor: type | None = None
_number: type | None = None
"""The last classes found in `_tensors` and `_words4`. Testing for one class is twice as quick."""
_elements: dict[object, str] = {}
"""The name of each dtype and typestr."""

_MISSES = (struct.error, OverflowError, KeyError, AttributeError, TypeError, ValueError, Unfit)
"""What a value that has no shortcut raises. An array's `__index__` raises the TypeError, a
tensor without a dtype the AttributeError, and a tuple of another length the ValueError. `run` then
packs the value, or words the error."""

_int, _float, _bool, _tuple, _list, _dict = int, float, bool, tuple, list, dict
_len, _getattr, _isinstance = len, getattr, isinstance
_Launch, _Local, _Miss, _place_blocks, _run = Launch, Local, Unfit, place_blocks, run
_words1, _words2, _words4, _words8 = _words.values()
_bits1, _bits2, _bits4, _bits8 = (struct.Struct(f"={code}").unpack for code in "BHIQ")


def _note(value: Any) -> None:
    kind = type(value)
    if is_numpy(value):
        if not hasattr(kind, "__array_finalize__") and value.dtype.char in "?bhilqBHILQefd":
            _words[value.itemsize].add(kind)
            if value.dtype.kind in "iu":
                _integers.add(kind)
            elif value.dtype.char in "ef":
                _singles.add(kind)
    elif is_device_array(value) and len(_tensors | _holders | _arrays) < _MAX_NOTED:
        if callable(getattr(kind, "data_ptr", None)):
            (_tensors if hasattr(value, "is_cpu") else _holders).add(kind)
        elif not hasattr(value, "data_ptr") and hasattr(value, "__cuda_array_interface__"):
            _arrays.add(kind)
        if len(_elements) < _MAX_NOTED:
            _elements[element_key(value)] = element_name(element_key(value))


def _address(value: object, shape: Shape | None = None) -> int:
    number = address(value, shape)
    _note(value)
    return number


def _integer(value: object) -> object:
    _note(value)
    if type(value) not in _integers:
        raise Unfit
    return value


def _single(value: object, largest: float) -> object:
    if isinstance(value, float) and abs(number := float(value)) <= largest:  # NumPy's float64.
        return number
    _note(value)
    if type(value) not in _singles and not (type(value) is int and value.bit_length() <= 53):
        raise Unfit
    return value


def _encoded(plan: Plan, position: int, value: object) -> bytes:
    return encode_place(plan.places[position], value, plan.byte_order)


def _word(plan: Plan, position: int, value: object) -> int:
    number = int.from_bytes(_encoded(plan, position, value), plan.byte_order)
    _note(value)
    return number


def _packer(codes: str, byte_order: ByteOrder) -> Any:
    """CPython converts a native long about three times as fast as a long long."""
    standard = struct.Struct(("<" if byte_order == "little" else ">") + codes)
    if "q" not in codes.lower() or byte_order != sys.byteorder or struct.calcsize("l") != 8:
        return standard.pack
    native = struct.Struct(codes.replace("q", "l").replace("Q", "L"))
    return native.pack if native.size == standard.size else standard.pack  # Native mode pads.
