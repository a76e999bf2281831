"""The view behind a Python module that needs only the standard library."""

import keyword
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from inspect import getsource
from typing import NamedTuple

from ..backends.python.literals import string as python_string
from ..runtime import DataLayout, Extension, Kernel, Source
from ..runtime.model.types import Array, Float, Integer, Pointer, Struct, Type, Vector, i1
from ..runtime.packing import floats, host_values
from ..runtime.packing.slot_encoding import is_address
from ..runtime.packing.slots import PIECE_GRANULE, Place, in_order, takes_block
from .roles import Roles, roles_of, summary
from .scope import Scope

_UNSIGNED = {1: "B", 2: "H", 4: "I", 8: "Q"}
_COPIED: Sequence[Callable[..., object]] = (
    floats.float_bits,
    floats._nearest,
    host_values.is_host_array,
    host_values._is_numpy,
    host_values.raw_bytes,
    host_values.typed_bytes,
    host_values._ctypes_code,
    host_values._is_ctypes_pointer,
    host_values.plain,
    host_values.integer,
    host_values.real,
    host_values.has_address,
    host_values.device_address,
    host_values.elements,
)
"""So that the module takes the values that `Kernel.pack` takes, and rounds them alike."""
_KEYWORDS = ("global_size", "local_size", "global_offset", "dynamic_local_size")


class Operand(NamedTuple):
    """One value of a `struct.Struct.pack` call."""

    code: str
    size: int
    expression: str
    offset: int = 0
    note: str = ""


class Call(NamedTuple):
    constant: str
    format: str
    size: int
    operands: Sequence[Operand]


class Aggregate(NamedTuple):
    """A function that encodes one struct or array type."""

    name: str
    size: int
    length: int
    is_array: bool
    call: Call


class Parameter(NamedTuple):
    name: str
    annotation: str


@dataclass(frozen=True)
class KernelView:
    kernel: Kernel
    function: str
    parameters: Sequence[Parameter]
    supplied: Sequence[Parameter]
    needs_launch: bool
    local_memory: str | None
    """The name of the function that gives the total."""
    local_start: int
    blocks: Sequence[tuple[str, int]]
    """Each local block's parameter and alignment."""
    call: Call


class Packers:
    def __init__(self, kernels: Sequence[Kernel]) -> None:
        self.aggregates: dict[tuple[DataLayout, Type], Aggregate] = {}
        stems = Scope(lambda _: False).claim_all(kernel.name for kernel in kernels)
        self.kernels = [
            self._kernel(roles_of(kernel), stem, f"_KERNEL_{number}")
            for number, (kernel, stem) in enumerate(zip(kernels, stems, strict=True), 1)
        ]
        self.exports = sorted(n for v in self.kernels for n in (v.function, v.local_memory) if n)
        self.copied = "\n\n".join(map(getsource, _COPIED))

    def _kernel(self, roles: Roles, stem: str, constant: str) -> KernelView:
        layout = roles.kernel.data_layout
        given = (*roles.explicit, *roles.supplied)
        blocks = {place.key: position for position, place in enumerate(roles.blocks)}
        wanted = [_parameter_name(place, place.key in blocks) for place in given]
        places_local = bool(roles.blocks or roles.dynamic_size)
        taken = [*_KEYWORDS[:3] * bool(roles.geometry), *_KEYWORDS[3:] * places_local]
        claimed = Scope(keyword.iskeyword, taken).claim_all(wanted)
        names = {place.key: name for place, name in zip(given, claimed, strict=True)}

        values = names | {key: f"_offsets[{position}]" for key, position in blocks.items()}
        values |= {p.key: f"{p.argument.constant:d}" for p in roles.constant}
        values |= {p.key: "_added" for p in roles.dynamic_size}
        values |= {p.key: _geometry(p) for p in roles.geometry}

        operands = []
        for piece, place in in_order((*roles.explicit, *roles.implicit)):
            label = python_string(names.get(place.key, place.key))
            operand = self._slot(layout, place, label, values[place.key])
            if place.argument.pieces or operand.size > piece.size:
                part = f"{_as_bytes(layout, operand)}[{piece.source_offset}:]"
                operand = Operand(f"{piece.size}s", piece.size, part)
            operands.append(operand._replace(offset=piece.offset, note=summary(place)))

        parameters = [Parameter(names[place.key], _annotation(place)) for place in given]
        return KernelView(
            roles.kernel,
            f"pack_{stem}",
            parameters[: len(roles.explicit)],
            parameters[len(roles.explicit) :],
            bool(roles.geometry),
            f"local_memory_{stem}" if places_local else None,
            roles.local_start,
            [(names[place.key], place.argument.pointee_align or 1) for place in roles.blocks],
            _call(constant, layout, operands, roles.size),
        )

    def _slot(self, layout: DataLayout, place: Place, label: str, value: str) -> Operand:
        size, type = place.size, place.type
        if is_address(place):
            return _word(layout, f"_address({label}, {value}, {8 * size})", size)
        if type is None:
            least = (size - 1) // PIECE_GRANULE * PIECE_GRANULE + 1
            sizes = sorted({place.api_size} if place.argument.pieces else {place.api_size, size})
            accepted = f"range({least}, 1 << 32)" if place.is_open_ended else str(sizes)
            shape = f"{place.api_size}, {accepted}, {layout.byte_order!r}"
            return Operand(f"{size}s", size, f"_untyped({label}, {value}, {shape})")
        if place.extension:
            bits = _bits(layout, type, label, value)
            if place.extension is Extension.SIGN:
                bits = f"_extend_sign({bits}, {layout.bits(type)}, {8 * size})"
            return _word(layout, bits, size)
        return self._operand(layout, type, label, value)

    def _operand(self, layout: DataLayout, type: Type, label: str, value: str) -> Operand:
        size, stored = layout.size(type), layout.store_size(type)
        if isinstance(type, Struct | Array):
            return Operand(f"{size}s", size, f"{self._aggregate(layout, type)}({label}, {value})")
        scalar = type.element if isinstance(type, Vector) else type
        if isinstance(scalar, Float) and scalar.name not in floats.FORMATS:
            return Operand(f"{size}s", size, f"_raw({label}, {value}, [{size}])")
        if not isinstance(type, Vector):
            return _word(layout, _bits(layout, type, label, value), stored)
        lane = f"lambda _name, _lane: {_bits(layout, scalar, '_name', '_lane')}"
        shape = f"{type.count}, {layout.bits(scalar)}, {size}, {layout.byte_order!r}"
        return Operand(f"{size}s", size, f"_vector({label}, {value}, {shape}, {lane})")

    def _aggregate(self, layout: DataLayout, type: Struct | Array) -> str:
        if (layout, type) not in self.aggregates:
            size = layout.size(type)
            if isinstance(type, Array):
                operands = [self._operand(layout, type.element, 'f"{name}[{index}]"', "item")]
                length, unit = type.count, layout.size(type.element)
            else:
                operands = [
                    self._operand(
                        layout, member, f'name + "[{index}]"', f"items[{index}]"
                    )._replace(offset=offset)
                    for index, (member, offset) in enumerate(
                        zip(type.members, layout.offsets(type), strict=True)
                    )
                ]
                length, unit = len(operands), size
            number = len(self.aggregates) + 1
            call = _call(f"_TYPE_{number}", layout, operands, unit)
            is_array = isinstance(type, Array)
            self.aggregates[layout, type] = Aggregate(
                f"_type_{number}", size, length, is_array, call
            )
        return self.aggregates[layout, type].name


def _parameter_name(place: Place, is_block: bool) -> str:
    if not takes_block(place.argument):
        return place.key
    return f"{place.key}_bytes" if is_block else f"{place.key}_offset"


def _annotation(place: Place) -> str:
    type = place.type
    if takes_block(place.argument):
        return "int"
    if is_address(place) or isinstance(type, Pointer):
        return "Address"
    if isinstance(type, Integer):
        return "bool" if type == i1 else "int"
    if isinstance(type, Float):
        return "float" if type.name in floats.FORMATS else "bytes"
    return "Sequence[Any] | bytes" if type else "Any"


def _geometry(place: Place) -> str:
    if place.source is Source.DIMENSIONS:
        return '_launch[0]["dimensions"]'
    return f'_launch[{place.argument.lane}]["{place.source}"]'


def _bits(layout: DataLayout, type: Type, label: str, value: str) -> str:
    if isinstance(type, Float):
        return "_real({}, {}, {}, {})".format(label, value, *floats.FORMATS[type.name])
    convert = "_address" if isinstance(type, Pointer) else "_integer"
    return f"{convert}({label}, {value}, {layout.bits(type)})"


def _word(layout: DataLayout, bits: str, size: int) -> Operand:
    if size in _UNSIGNED:
        return Operand(_UNSIGNED[size], size, bits)
    return Operand(f"{size}s", size, f"{bits}.to_bytes({size}, {layout.byte_order!r})")


def _as_bytes(layout: DataLayout, operand: Operand) -> str:
    if operand.code.endswith("s"):
        return operand.expression
    return f"{operand.expression}.to_bytes({operand.size}, {layout.byte_order!r})"


def _call(constant: str, layout: DataLayout, operands: Iterable[Operand], size: int) -> Call:
    operands = list(operands)
    codes, end = [], 0
    for operand in (*operands, Operand("", 0, "", size)):
        if operand.offset > end:
            codes.append(f"{operand.offset - end}x")
        codes.append(operand.code)
        end = operand.offset + operand.size
    order = "<" if layout.byte_order == "little" else ">"
    return Call(constant, order + " ".join(codes[:-1]), size, operands)
