"""A ctypes type or a NumPy dtype as a flat list of its scalars."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from itertools import product
from typing import Any, NamedTuple

from .encoding import Unfit
from .host_values import describe


class Nature(StrEnum):
    INTEGER = "integer"
    POINTER = "pointer"
    FLOAT = "float"
    BYTES = "bytes"
    """A union, bit fields or anything else whose inside cannot be compared."""


class Leaf(NamedTuple):
    path: str
    offset: int
    size: int
    nature: Nature
    name: str
    """Of its type."""
    optional: bool = False
    """Whether it may stand for padding, and so be absent on the other side."""
    byte_order: str = sys.byteorder


class HostType(NamedTuple):
    size: int
    is_struct: bool
    leaves: Iterator[Leaf]
    """Lazy, so that sizes can be compared before a huge array is walked."""


def host_type(given: Any) -> HostType:
    # Whoever holds one of their types has already imported the library.
    ctypes, numpy = sys.modules.get("ctypes"), sys.modules.get("numpy")
    if isinstance(given, type) and (hasattr(given, "_type_") or hasattr(given, "_fields_")):
        assert ctypes
        is_struct = issubclass(given, ctypes.Structure)
        return HostType(ctypes.sizeof(given), is_struct, _ctypes_leaves(ctypes, given, "", 0))
    if numpy and isinstance(given, type) and issubclass(given, numpy.number | numpy.bool_):
        try:
            given = numpy.dtype(given)
        except TypeError:
            raise Unfit(f"numpy.{given.__name__} has no size") from None
    if numpy and isinstance(given, numpy.dtype):
        return HostType(given.itemsize, given.names is not None, _numpy_leaves(given, "", 0))
    shown = given.__name__ if isinstance(given, type) else describe(given)
    raise Unfit(f"takes a ctypes type or a NumPy dtype, not {shown}")


def _ctypes_leaves(ctypes: Any, type: Any, path: str, offset: int) -> Iterator[Leaf]:
    size, code = ctypes.sizeof(type), getattr(type, "_type_", None)
    if not size:
        return
    if issubclass(type, ctypes.Structure):
        end = 0
        for base in reversed(type.__mro__):
            for name, member, *width in vars(base).get("_fields_", ()):
                at = getattr(base, name).offset
                if not width:
                    yield from _ctypes_leaves(ctypes, member, f"{path}.{name}", offset + at)
                elif at + ctypes.sizeof(member) > end:
                    start, end = max(at, end), at + ctypes.sizeof(member)
                    yield Leaf(f"{path}.{name}", offset + start, end - start, Nature.BYTES, "bits")
    elif issubclass(type, ctypes.Array):
        stride = size // type._length_
        for index in range(type._length_):
            for leaf in _ctypes_leaves(ctypes, code, f"{path}[{index}]", offset + index * stride):
                yield leaf._replace(optional=True) if stride == 1 else leaf
    elif issubclass(type, ctypes.Union):
        yield Leaf(path, offset, size, Nature.BYTES, "a union")
    else:
        nature = Nature.FLOAT if code in ("f", "d", "g") else Nature.INTEGER
        if not isinstance(code, str) or code in "PzZO":
            nature = Nature.POINTER
        order = {"<": "little", ">": "big"}.get(memoryview(type()).format[0], sys.byteorder)
        yield Leaf(path, offset, size, nature, type.__name__, byte_order=order)


def _numpy_leaves(dtype: Any, path: str, offset: int) -> Iterator[Leaf]:
    size = dtype.itemsize
    if not size:
        return
    if dtype.names is not None:
        fields = sorted((dtype.fields[name][1], name) for name in dtype.names)
        ends = [at + dtype[name].itemsize for at, name in fields]
        if any(end > at for end, (at, _) in zip(ends, fields[1:], strict=False)):
            yield Leaf(path, offset, size, Nature.BYTES, "a union")
            return
        for at, name in fields:
            yield from _numpy_leaves(dtype[name], f"{path}.{name}", offset + at)
    elif dtype.subdtype:
        element, shape = dtype.subdtype
        for position, indices in enumerate(product(*map(range, shape))):
            place = path + "".join(f"[{index}]" for index in indices)
            for leaf in _numpy_leaves(element, place, offset + position * element.itemsize):
                yield leaf._replace(optional=True) if element.itemsize == 1 else leaf
    elif dtype.kind in "biufc":
        order = {"<": "little", ">": "big"}.get(dtype.byteorder, sys.byteorder)
        nature = Nature.FLOAT if dtype.kind in "fc" else Nature.INTEGER
        parts = (".real", ".imag") if dtype.kind == "c" else ("",)
        size //= len(parts)
        for position, part in enumerate(parts):
            yield Leaf(
                path + part, offset + position * size, size, nature, dtype.name, False, order
            )
    elif dtype.kind in "SV":
        yield Leaf(path, offset, size, Nature.BYTES, dtype.name, optional=True)
    else:
        raise Unfit(f"a kernel cannot read the dtype {dtype}")
