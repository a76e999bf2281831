"""`Kernel.pack`, written as a function for one kernel.

Plain numbers go straight into one `struct` call. Other values are encoded first, and go into a
second. Whatever fails both is left to `Packer`, which words the error. No text from the kernel
enters the source.
"""

import struct
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from ..model.errors import Error
from ..model.launch import GEOMETRY, Launch
from ..model.layout import Layout
from ..model.sources import Source
from ..model.types import Integer, Pointer, f32, f64
from .encoding import ADDRESS_SIZE
from .packing import Packer, place_local_blocks
from .slot_encoding import is_address
from .slots import Place, takes_block

_MAX_PLACES = 256
"""Past this, compiling costs more than it is likely to save."""
_LARGEST_FLOAT = float.fromhex("0x1.fffffep127")
_SIGNED = {1: "b", 2: "h", 4: "i", 8: "q"}

_SOURCE = """\
def pack({parameters}*extra, launch=None):
    try:
        if {guards}:
            return pack_plain({plain})
    except Exception:
        pass
    values = [value for value in ({names}*extra,) if value is not absent]
    try:
        return encode_and_pack(values, launch)
    except Exception:
        pass
    return careful(values, launch)

def encode_and_pack(values, launch):
    [{names}], dynamic = {placed}
    return pack_encoded({encoded})
"""
_DYNAMIC = "launch.dynamic_local_size"


class Pack(Protocol):
    def __call__(self, *values: object, launch: Launch | None = None) -> bytes: ...


class _Operand(NamedTuple):
    code: str
    expression: str
    guard: str = ""


def compile_pack(kernel: Layout) -> Pack:
    try:
        packer = Packer(kernel)
    except Error:
        # Reading an attribute should not raise, so the refusal waits for a call.
        return lambda *values, launch=None: Packer(kernel).pack(values, launch)
    places = packer.places
    if len(places) > _MAX_PLACES or any(len(p.pieces) != 1 or p.is_split for p in places):

        def pack(*values: object, launch: Launch | None = None) -> bytes:
            return packer.pack(values, launch)

        return pack

    ordered = sorted(enumerate(places), key=lambda pair: pair[1].pieces[0].offset)
    plain = [_implicit(p, n, _DYNAMIC) if p.source else _plain(kernel, p, n) for n, p in ordered]
    encoded = [_implicit(p, n, "dynamic") if p.source else _encoded(p, n) for n, p in ordered]
    has_blocks = any(takes_block(place.argument) for place in places)
    guards = [operand.guard for operand in plain if operand.guard]
    names = [f"v{position}" for position in range(len(packer.buffer.explicit))]
    source = _SOURCE.format(
        parameters="".join(f"{name}=absent, " for name in names) + "/, " * bool(names),
        names="".join(f"{name}, " for name in names),
        guards="False" if has_blocks else " and ".join([*guards, "not extra"]),
        plain=", ".join(operand.expression for operand in plain),
        placed="place(values, launch)" if has_blocks else f"values, launch and {_DYNAMIC}",
        encoded=", ".join(operand.expression for operand in encoded),
    )
    slots = [place for _, place in ordered]
    scope: dict[str, Any] = {
        "pack_plain": _struct_call(kernel, packer.buffer.size, slots, plain),
        "pack_encoded": _struct_call(kernel, packer.buffer.size, slots, encoded),
        "place": partial(place_local_blocks, kernel),
        "careful": packer.pack,
        "absent": object(),
        "encoders": packer.encoders,
        "names": [place.argument.name for place in places],
    }
    exec(compile(source, "<pack>", "exec"), scope)
    compiled: Pack = scope["pack"]
    return compiled


def _encoded(place: Place, position: int, value: str = "") -> _Operand:
    return _Operand(f"{place.size}s", f"encoders[{position}]({value or f'v{position}'})")


def _plain(kernel: Layout, place: Place, position: int) -> _Operand:
    value, size, type = f"v{position}", place.size, place.type
    if size not in _SIGNED or (type and kernel.data_layout.bits(type) != 8 * size):
        return _encoded(place, position)
    # struct would take the content of a one-element tensor for its address. Reading __class__ is
    # quicker than calling type().
    is_int = f"{value}.__class__ is int"
    if is_address(place) or isinstance(type, Pointer) or (type is None and place.api_size == size):
        return _Operand(_SIGNED[size].upper(), value, is_int)
    if isinstance(type, Integer):
        return _Operand(_SIGNED[size], value, is_int if size == ADDRESS_SIZE else "")
    if type == f64:
        return _Operand("d", value, f"{value}.__class__ is float")
    if type == f32:
        # In native mode, struct lets a float overflow to infinity.
        finite = f"{-_LARGEST_FLOAT} <= {value} <= {_LARGEST_FLOAT}"
        return _Operand("f", value, f"{value}.__class__ is float and {finite}")
    return _encoded(place, position)


def _implicit(place: Place, position: int, dynamic: str) -> _Operand:
    if place.source is Source.SUPPLIED:
        value = f"launch.supplied[names[{position}]]"
    elif place.source is Source.CONSTANT:
        value = f"{place.argument.constant:d}"
    elif place.source is Source.DYNAMIC_LOCAL_SIZE:
        value = dynamic
    else:
        assert place.source
        value = f"launch._geometry[{GEOMETRY.get((place.source, place.argument.lane))}]"
    if place.size not in _SIGNED or not is_address(place):
        return _encoded(place, position, value)
    if place.source is Source.SUPPLIED:
        value = f"(0 if (s := {value}) is None else s if type(s) is int else absent)"
    return _Operand(_SIGNED[place.size].upper(), value)


def _struct_call(
    kernel: Layout, size: int, places: Sequence[Place], operands: Sequence[_Operand]
) -> Callable[..., bytes]:
    codes, end = "", 0
    for place, operand in zip(places, operands, strict=True):
        codes += f"{place.pieces[0].offset - end}x{operand.code}"
        end = place.pieces[0].offset + place.size
    return _fastest_struct(f"{codes}{size - end}x", kernel.data_layout.byte_order).pack


def _fastest_struct(codes: str, byte_order: str) -> struct.Struct:
    """CPython converts a native long about three times as fast as a long long."""
    standard = struct.Struct(("<" if byte_order == "little" else ">") + codes)
    if byte_order != sys.byteorder or struct.calcsize("l") != 8:
        return standard
    native = struct.Struct(codes.replace("q", "l").replace("Q", "L"))
    return native if native.size == standard.size else standard  # Native mode pads to align.
