"""The bytes that ptxas makes of PTX's initialisers."""

import math
import re
import struct
from collections.abc import Iterator

from ...runtime import Error
from ...runtime.model import types
from ...runtime.model.relocations import Relocation
from ..facts import VariableFacts
from ..variables import Symbol, check_total_size, is_compiler_made, joined
from .declarations import WIDTHS, Declaration, Unit, scalar_type
from .tokens import Tokens, integer_value

_BYTE_MASKS = {0xFF << 8 * byte: byte for byte in range(8)}
_FLOAT_BITS = re.compile(r"0[fF][\da-fA-F]{8}")
_DOUBLE_BITS = re.compile(r"0[dD][\da-fA-F]{16}")
_DECIMAL = re.compile(r"(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?", re.ASCII)

_SPACES = {".global": "global", ".const": "constant"}


def variable_facts(unit: Unit) -> Iterator[VariableFacts]:
    for variable in _with_bytes(unit):
        width = _width(variable)
        if width is None or is_compiler_made(variable.name):
            continue
        rows = _initialiser(unit, variable, width)[2] if 0 in variable.lengths else 0
        align = max(variable.align or 1, width * variable.lanes)
        if size := _size(variable, width, rows):
            yield VariableFacts(
                variable.name, size, align, _SPACES[variable.space], _type(variable, rows)
            )


def contents(unit: Unit) -> dict[str, Symbol]:
    found, total = {}, 0
    for variable in _with_bytes(unit):
        width = _width(variable)
        if width is None:
            raise Error(f"variable '{variable.name}': ptxas has no type '{variable.type}'")
        data, relocations, rows = _initialiser(unit, variable, width)
        size = _size(variable, width, rows)
        if len(data) > size:
            raise Error(f"variable '{variable.name}' has more values than it has room for")
        check_total_size(total := total + size)
        found[variable.name] = Symbol(bytes(data).ljust(size, b"\0"), joined(relocations))
    return found


def _with_bytes(unit: Unit) -> Iterator[Declaration]:
    """A texture, surface or sampler has none."""
    for variable in unit.variables:
        if (
            variable.space in _SPACES
            and not variable.external
            and not variable.type.endswith("ref")
        ):
            yield variable


def _width(variable: Declaration) -> int | None:
    return 4 if variable.type == ".f16x2" else WIDTHS.get(variable.type)


def _type(variable: Declaration, rows: int) -> types.Type | None:
    scalar = scalar_type(variable.type)
    if not isinstance(scalar, types.Integer | types.Float):
        return None
    type: types.Type = types.Vector(scalar, variable.lanes) if variable.lanes > 1 else scalar
    for length in reversed(variable.lengths):
        type = types.Array(type, length or rows)
    return type


def _size(variable: Declaration, width: int, rows: int) -> int:
    """An array whose length is left out has as many rows as its initialiser."""
    return width * variable.lanes * math.prod(length or rows for length in variable.lengths)


def _initialiser(
    unit: Unit, variable: Declaration, width: int
) -> tuple[bytearray, list[Relocation], int]:
    """The values end to end, since ptxas does not pad a short row, and the number of rows."""
    data = bytearray()
    relocations: list[Relocation] = []
    if variable.initialiser is None:
        return data, relocations, 0
    tokens = Tokens(unit.text, variable.initialiser)
    depth = rows = 0
    while True:
        if depth == 1:
            rows += 1
        while tokens.accept("{"):
            depth += 1
            if depth == 1 and tokens.next != "}":
                rows += 1
        if tokens.next != "}":
            value = _value(tokens, len(data), width)
            if isinstance(value, Relocation):
                relocations.append(value)
                value = 0
            data += (value % (1 << 8 * min(width, 8))).to_bytes(width, "little")
        while depth and tokens.accept("}"):
            depth -= 1
        if not depth and tokens.next in (",", ";"):
            return data, relocations, rows
        if not tokens.accept(","):
            raise tokens.unexpected("the end of a value (arithmetic is not evaluated)")


def _value(tokens: Tokens, offset: int, width: int) -> int | Relocation:
    if tokens.at_name():
        return Relocation(offset, width, *_address(tokens))
    negative = tokens.accept("-")
    number = integer_value(tokens.next)
    if number is None:
        return _float(tokens, negative, width)
    tokens.take()
    if number not in _BYTE_MASKS or not tokens.accept("("):
        return -number if negative else number
    byte = _BYTE_MASKS[number]
    value: int | Relocation
    if tokens.at_name():
        value = Relocation(offset, 1, *_address(tokens), first_byte=byte)
    else:
        value = tokens.integer() >> 8 * byte & 0xFF
    tokens.expect(")")
    return value


def _address(tokens: Tokens) -> tuple[str, int]:
    name = tokens.name()
    if name == "generic" and tokens.accept("("):
        name = tokens.name()
        tokens.expect(")")
    if name == "WARP_SZ":
        raise tokens.error("WARP_SZ is not evaluated")
    # LLVM prints `a-4`, which ptxas accepts only as `a+-4`.
    added = tokens.accept("+")
    if tokens.accept("-"):
        return name, -tokens.integer()
    addend = tokens.integer() if added else 0
    return name, addend - (addend >> 63 << 64)


def _float(tokens: Tokens, negative: bool, width: int) -> int:
    """ptxas rounds a double for a 4-byte type. Otherwise it stores a literal's low bits."""
    if _FLOAT_BITS.fullmatch(tokens.next) and not negative:
        return int(tokens.take()[2:], 16)
    if _DOUBLE_BITS.fullmatch(tokens.next):
        double = bytes.fromhex(tokens.take()[2:])
    elif _DECIMAL.fullmatch(tokens.next):
        double = struct.pack(">d", float(tokens.take()))
    else:
        raise tokens.unexpected("a number or an address")
    sign = 1 if negative else 0
    if width != 4:
        return int.from_bytes(double) ^ (sign << 63)
    (value,) = struct.unpack(">d", double)
    try:
        single = struct.pack(">f", value)
    except OverflowError:
        single = struct.pack(">f", math.copysign(math.inf, value))
    return int.from_bytes(single) ^ (sign << 31)
