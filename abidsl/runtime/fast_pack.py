"""`Kernel.pack`, written as one function for one kernel.

It makes a single `struct` call when the values are plain, and leaves everything else, errors
included, to `Packer`. No text from the kernel enters its source.
"""

import struct
import sys
from typing import Any, NamedTuple

from .errors import Error
from .fields import Source
from .kernel import Kernel, Kind, Pack
from .launch import GEOMETRY, Launch
from .packing import Packer
from .slot_encoding import is_address
from .slots import Place
from .types import Integer, Pointer, f32, f64

_MAX_PLACES = 256
"""Past this, compiling costs more than it is likely to save."""
_LARGEST_FLOAT = float.fromhex("0x1.fffffep127")
_SIGNED = {1: "b", 2: "h", 4: "i", 8: "q"}

_SOURCE = """\
def pack({parameters}*extra, launch=None):
    try:
        if {guards}:
            return pack_all({operands})
    except Exception:
        pass
    return careful([value for value in ({values}*extra,) if value is not absent], launch)
"""


class _Operand(NamedTuple):
    code: str
    expression: str
    guard: str = ""


def compile_pack(kernel: Kernel) -> Pack:
    try:
        packer = Packer(kernel)
    except Error:
        # Reading an attribute should not raise, so the refusal waits for a call.
        return lambda *values, launch=None: Packer(kernel).pack(values, launch)
    if len(packer.places) > _MAX_PLACES or not all(map(_is_simple, packer.places)):

        def pack(*values: object, launch: Launch | None = None) -> bytes:
            return packer.pack(values, launch)

        return pack

    slots = sorted(
        (place.pieces[0].offset, place.size, _operand(kernel, place, position))
        for position, place in enumerate(packer.places)
    )
    codes, end = "", 0
    for offset, size, operand in slots:
        codes += f"{offset - end}x{operand.code}"
        end = offset + size
    codes += f"{packer.buffer.size - end}x"

    names = [f"v{position}" for position in range(len(packer.buffer.explicit))]
    guards = [operand.guard for _, _, operand in slots if operand.guard]
    source = _SOURCE.format(
        parameters="".join(f"{name}=absent, " for name in names) + "/, " * bool(names),
        guards=" and ".join([*guards, "not extra"]),
        operands=", ".join(operand.expression for _, _, operand in slots),
        values="".join(f"{name}, " for name in names),
    )
    scope: dict[str, Any] = {
        "pack_all": _fastest_struct(codes, kernel.data_layout.byte_order).pack,
        "careful": packer.pack,
        "absent": object(),
        "encoders": packer.encoders,
        "names": [place.argument.name for place in packer.places],
    }
    exec(compile(source, "<pack>", "exec"), scope)
    compiled: Pack = scope["pack"]
    return compiled


def _is_simple(place: Place) -> bool:
    argument = place.argument
    return bool(place.pieces) and not argument.pieces and argument.kind is not Kind.LOCAL_BUFFER


def _operand(kernel: Kernel, place: Place, position: int) -> _Operand:
    value, size, type = _value(place, position), place.size, place.type
    fills = type is None or kernel.data_layout.bits(type) == 8 * size
    if size in _SIGNED and fills:
        if place.source and is_address(place) and place.source is not Source.SUPPLIED:
            return _Operand(_SIGNED[size].upper(), value)
        if place.source is Source.SUPPLIED:
            if is_address(place):
                number = f"(0 if (s := {value}) is None else s if type(s) is int else absent)"
                return _Operand(_SIGNED[size].upper(), number)
        elif type is None or isinstance(type, Pointer):
            # struct would take the content of a one-element tensor for its address.
            return _Operand(_SIGNED[size].upper(), value, f"type({value}) is int")
        elif isinstance(type, Integer):
            return _Operand(_SIGNED[size], value)
        elif type == f64:
            return _Operand("d", value, f"type({value}) is float")
        elif type == f32:
            # In native mode, struct lets a float overflow to infinity.
            finite = f"{-_LARGEST_FLOAT} <= {value} <= {_LARGEST_FLOAT}"
            return _Operand("f", value, f"type({value}) is float and {finite}")
    return _Operand(f"{size}s", f"encoders[{position}]({value})")


def _value(place: Place, position: int) -> str:
    if place.source is None:
        return f"v{position}"
    if place.source is Source.SUPPLIED:
        return f"launch.supplied[names[{position}]]"
    if place.source is Source.CONSTANT:
        return f"{place.argument.constant:d}"
    if place.source is Source.DYNAMIC_LOCAL_SIZE:
        return "launch.dynamic_local_size"
    return f"launch._geometry[{GEOMETRY.get((place.source, place.argument.lane))}]"


def _fastest_struct(codes: str, byte_order: str) -> struct.Struct:
    """CPython converts a native long about three times as fast as a long long."""
    standard = struct.Struct(("<" if byte_order == "little" else ">") + codes)
    if byte_order != sys.byteorder or struct.calcsize("l") != 8:
        return standard
    native = struct.Struct(codes.replace("q", "l").replace("Q", "L"))
    return native if native.size == standard.size else standard  # Native mode pads to align.
