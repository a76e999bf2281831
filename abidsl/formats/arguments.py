"""What the readers share in turning a format's words into kernels and their arguments."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from ..runtime import Argument, Error, InBuffer, Kind, Refusal, Source
from ..runtime.model import types

_SCALARS: dict[str, types.Integer | types.Float] = {
    "char": types.i8,
    "short": types.i16,
    "int": types.i32,
    "long": types.i64,
    "half": types.f16,
    "float": types.f32,
    "double": types.f64,
}
_OPENCL_TYPE = re.compile(r"(?:u?(char|short|int|long)|(half|float|double))(2|3|4|8|16)?")


def opencl_type(name: str, size: int | None) -> types.Type | None:
    """OpenCL reserves these names. Any other is a typedef or a struct, and could be anything."""
    found = _OPENCL_TYPE.fullmatch(name)
    if not found or opencl_size(name) != size:
        return None
    element = _SCALARS[found[1] or found[2]]
    return types.Vector(element, int(found[3])) if found[3] else element


def opencl_size(name: str) -> int | None:
    """Of a type that OpenCL reserves. It is the alignment too."""
    found = _OPENCL_TYPE.fullmatch(name)
    if not found:
        return None
    lanes = int(found[3] or 1)
    return _SCALARS[found[1] or found[2]].bits // 8 * (4 if lanes == 3 else lanes)


@lru_cache(maxsize=4096)
def implicit(
    name: str, offset: int, size: int, source: Source | None = None, lane: int = 0
) -> Argument:
    type = types.Integer(8 * size) if size else None
    return Argument(
        name,
        None,
        Kind.IMPLICIT,
        location=InBuffer(offset),
        size=size,
        align=None,
        type=type,
        source=source,
        lane=lane,
    )


@contextmanager
def naming(kernel: str) -> Iterator[None]:
    """Put the kernel's name in an error. A refusal is already listed under it."""
    try:
        yield
    except Refusal:
        raise
    except Error as error:
        raise Error(f"kernel {kernel!r}: {error}") from None


def check_slots(arguments: Iterable[Argument], buffer_size: int) -> None:
    """No compiler gives one byte to two arguments, or leaves a declared one out of the buffer."""
    slots = [
        (slot.offset, slot.size, argument)
        for argument in arguments
        for slot in argument.pieces or (argument,)
        if slot.offset is not None and slot.size is not None
    ]
    end = 0
    for offset, size, argument in sorted(slots, key=lambda slot: slot[0]):
        outside = argument.index is not None and offset + size > buffer_size
        if outside or (size and offset < end):
            fault = "lies outside the buffer" if outside else "overlaps another"
            raise Error(f"corrupt: argument {argument.name!r} {fault}")
        end = max(end, offset + size)


def wrong_cpu(actual: str, asked: str) -> Error:
    return Error(f"it was compiled for {actual}, not for {asked}")
