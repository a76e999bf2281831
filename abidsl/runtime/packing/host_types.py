"""A ctypes type or a NumPy dtype as a shape."""

import sys
from itertools import pairwise
from typing import Any

from ..model.errors import Unfit
from ..model.shapes import Array, Encoding, Member, Scalar, Shape, Struct
from .host_values import describe

EXTENDED = "x86_fp80"
"""The name of x86's long double. It has the size of an fp128, and another format."""

_FLOAT_SIZES = {2: Encoding.HALF, 4: Encoding.FLOAT, 8: Encoding.DOUBLE, 16: Encoding.FP128}
_NUMPY_KINDS = {"b": Encoding.BOOL, "i": Encoding.SIGNED, "u": Encoding.UNSIGNED}
_ML_DTYPES = {"bfloat16": Encoding.BFLOAT} | {e.value: e for e in Encoding if "float8" in e}
_CTYPES_CODES = {"?": Encoding.BOOL, "c": Encoding.SIGNLESS}
_CTYPES_CODES |= dict.fromkeys("bhilq", Encoding.SIGNED) | dict.fromkeys("PzZO", Encoding.ADDRESS)


def host_shape(given: Any, byte_order: str = sys.byteorder) -> Shape:
    """Raises Unfit for anything else, and for a scalar in another byte order."""
    # Whoever holds one of their types has already imported the library.
    ctypes, numpy = sys.modules.get("ctypes"), sys.modules.get("numpy")
    if isinstance(given, type) and (hasattr(given, "_type_") or hasattr(given, "_fields_")):
        return _from_ctypes(ctypes, given, byte_order, "")
    if numpy and isinstance(given, type) and issubclass(given, numpy.generic):
        try:
            given = numpy.dtype(given)
        except TypeError:
            raise Unfit(f"numpy.{given.__name__} has no size") from None
    if numpy and isinstance(given, numpy.dtype):
        return _from_numpy(given, byte_order, "")
    shown = given.__name__ if isinstance(given, type) else describe(given)
    raise Unfit(f"takes a ctypes type or a NumPy dtype, not {shown}")


def field_name(side: str, path: str) -> str:
    return f"the {side}'s field {path.lstrip('.')}" if path else f"the {side}'s type"


def _require_order(mark: str, size: int, wanted: str, path: str) -> None:
    found = {"<": "little", ">": "big"}.get(mark, sys.byteorder)
    if found != wanted and size > 1:
        raise Unfit(f"{field_name('host', path)} is {found}-endian")


def _host_float(name: str, one: bytes) -> Scalar:
    """`one` is 1.0 in this format. Only an fp128 has no bit set below its exponent."""
    if len(one) > 8 and int.from_bytes(one, sys.byteorder) != 0x3FFF << 112:
        return Scalar(EXTENDED, len(one), Encoding.BYTES)
    return Scalar(name, len(one), _FLOAT_SIZES[len(one)])


def _from_ctypes(ctypes: Any, kind: Any, order: str, path: str) -> Shape:
    name, size, code = kind.__name__, ctypes.sizeof(kind), getattr(kind, "_type_", None)
    if issubclass(kind, ctypes.Array):
        element = _from_ctypes(ctypes, code, order, f"{path}[0]")
        return Array(name, size, element, kind._length_, element.size)
    if issubclass(kind, ctypes.Structure | ctypes.Union):
        members = []
        for base in reversed(kind.__mro__):
            for key, type, *width in vars(base).get("_fields_", ()):
                shape = _from_ctypes(ctypes, type, order, f"{path}.{key}")
                if width:
                    members.append(_bit_field(base, key, shape, width[0]))
                else:
                    label = None if key in getattr(base, "_anonymous_", ()) else key
                    members.append(Member(label, getattr(base, key).offset, shape))
        return Struct(name, size, tuple(members), issubclass(kind, ctypes.Union))
    _require_order(memoryview(kind()).format[0], size, order, path)
    if code in ("f", "d", "g"):
        return _host_float(name, bytes(kind(1)))
    if not isinstance(code, str):
        return Scalar(name, size, Encoding.ADDRESS)
    return Scalar(name, size, _CTYPES_CODES.get(code, Encoding.UNSIGNED))


def _bit_field(kind: Any, name: str, shape: Shape, width: int) -> Member:
    """ctypes says where a bit field lies only from Python 3.14, so its bits are set and found."""
    probe = kind.from_buffer(bytearray(sys.modules["ctypes"].sizeof(kind)))
    setattr(probe, name, -1)
    mask = int.from_bytes(bytes(probe), "little")
    offset, shift = divmod((mask & -mask).bit_length() - 1, 8)
    return Member(name, offset, shape, width, shift)


def _from_numpy(dtype: Any, order: str, path: str) -> Shape:
    name, size = dtype.name, dtype.itemsize
    if dtype.names is not None:
        members = [
            Member(key, dtype.fields[key][1], _from_numpy(dtype[key], order, f"{path}.{key}"))
            for key in dtype.names
        ]
        ends = sorted((member.offset, member.offset + member.shape.size) for member in members)
        overlaps = any(end > start for (_, end), (start, _) in pairwise(ends))
        return Struct("struct", size, tuple(members), overlaps)
    if dtype.subdtype:
        element, extents = dtype.subdtype
        shape = _from_numpy(element, order, path + "[0]" * len(extents))
        for count in reversed(extents):
            shape = Array(f"{shape.name}[{count}]", shape.size * count, shape, count, shape.size)
        return shape
    if dtype.kind in "SV" and dtype.isbuiltin != 2:
        return Scalar(name, size, Encoding.UNKNOWN)
    if dtype.kind not in "biufcV":
        raise Unfit(f"a kernel cannot read the dtype {dtype}")
    _require_order(dtype.byteorder, size, order, path)
    if dtype.isbuiltin == 2:
        return Scalar(name, size, _ML_DTYPES.get(name, Encoding.SIGNLESS))
    if dtype.kind == "f":
        return _host_float(name, dtype.type(1).tobytes())
    if dtype.kind == "c":
        part = _host_float(name, dtype.type(1).real.tobytes())
        return Array(name, size, part, 2, part.size)
    return Scalar(name, size, _NUMPY_KINDS[dtype.kind])
