"""What the readers share in turning a format's words into kernels and their arguments."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from ..runtime import Argument, DataLayout, Error, Kind, Refusal, Source, Target
from ..runtime.model import types
from ..runtime.packing.slots import takes_block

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


def opencl_type(name: str, size: int | None, layout: DataLayout) -> types.Type | None:
    """OpenCL reserves these names. Any other is a typedef or a struct, and could be anything."""
    found = _OPENCL_TYPE.fullmatch(name)
    if not found:
        return None
    element = _SCALARS[found[1] or found[2]]
    type = types.Vector(element, int(found[3])) if found[3] else element
    return type if layout.size(type) == size else None


def pointer_type(
    target: Target, space: str | None, size: int | None, layout: DataLayout
) -> types.Type | None:
    """A pointer to the named space, if that is what fills the slot."""
    info = target.address_space(space) if space else None
    if info is None or layout.pointer(info.number).bits != 8 * (size or 0):
        return None
    return types.Pointer(info.number)


@lru_cache(maxsize=4096)
def implicit(name: str, offset: int, size: int, source: Source, lane: int = 0) -> Argument:
    type = types.Integer(8 * size) if size else None
    return Argument(
        name, None, Kind.IMPLICIT, offset, size, None, type=type, source=source, lane=lane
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
        (offset, slot.size, argument)
        for argument in arguments
        for slot in argument.pieces or (argument,)
        if (offset := slot.offset) is not None and slot.size is not None
    ]
    end = 0
    for offset, size, argument in sorted(slots, key=lambda slot: slot[0]):
        outside = argument.index is not None and offset + size > buffer_size
        if outside or (size and offset < end):
            fault = "lies outside the buffer" if outside else "overlaps another"
            raise Error(f"corrupt: argument {argument.name!r} {fault}")
        end = max(end, offset + size)


def first_local_offset(
    arguments: Iterable[Argument], reserved: int, static_size: int | None
) -> int | None:
    """Blocks follow the kernel's own variables, which follow what the system reserves."""
    if reserved and static_size is not None and any(map(takes_block, arguments)):
        return reserved + static_size
    return None


def wrong_cpu(actual: str, asked: str) -> Error:
    return Error(f"it was compiled for {actual}, not for {asked}")
