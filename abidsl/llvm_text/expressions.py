"""Folding a scalar or vector constant, expressions included, to bits and addresses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..runtime import Error, Target
from ..runtime.model.types import MAX_DEPTH, Float, Integer, Pointer, Type, Vector
from .floats import float_bits
from .tokens import Cursor, number, unexpected, unquote
from .types import TypeReader

MAX_LANES = 1 << 14
MAX_VECTOR_BITS = 1 << 23

ZEROS = ("zeroinitializer", "undef", "poison", "null")
_CASTS = ("trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast")
_ARITHMETIC = ("add", "sub", "xor")
_SHUFFLES = ("extractelement", "insertelement", "shufflevector")
_FLAGS = ("inbounds", "nusw", "nuw", "nsw", "inrange")


@dataclass(frozen=True, slots=True)
class Address:
    """The low `bits` of a symbol's address plus an addend. Any higher bits are zero."""

    symbol: str
    addend: int
    bits: int
    address_space: int


Lane = int | Address
"""An integer holds the lane's bits, as an unsigned number."""


@dataclass(frozen=True, slots=True)
class _Value:
    type: Type
    lanes: list[Lane]


def element_of(type: Type) -> Type:
    return type.element if isinstance(type, Vector) else type


def signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def known(lane: Lane, use: str) -> int:
    if isinstance(lane, Address):
        raise Error(f"no relocation can express {use} of the address of '{lane.symbol}'")
    return lane


class Folder:
    def __init__(self, types: TypeReader, target: Target) -> None:
        self._types = types
        self._target = target
        self._layout = target.data_layout

    def fold(self, type: Type, cursor: Cursor, depth: int = 0) -> list[Lane]:
        """The lanes of the constant at the cursor. A scalar has one."""
        count = self._count_lanes(type)
        if depth > MAX_DEPTH:
            raise Error(f"an expression is nested deeper than the limit of {MAX_DEPTH}")
        token = cursor.take()
        bits = self._layout.bits(element_of(type))
        if token in ZEROS:
            return [0] * count
        if token == "splat":
            cursor.expect("(")
            return [_truncate(self._operands(cursor, depth, ")")[0].lanes[0], bits)] * count
        if token == "<":
            lanes = [lane for item in self._operands(cursor, depth, ">") for lane in item.lanes]
        elif token in _CASTS:
            cursor.expect("(")
            source = self._operands(cursor, depth, "to")[0]
            self._types.read(cursor)
            cursor.expect(")")
            lanes = self._cast(token, source, type)
        elif token == "getelementptr" or token in _ARITHMETIC or token in _SHUFFLES:
            lanes = self._operation(token, type, cursor, depth)
        else:
            lanes = [self._literal(token, type)]
        if len(lanes) != count:
            raise Error(f"expected {count} elements, found {len(lanes)}")
        return [_truncate(lane, bits) for lane in lanes]

    def _count_lanes(self, type: Type) -> int:
        if not isinstance(type, Vector):
            if not isinstance(type, Integer | Float | Pointer):
                raise unexpected("a scalar or a vector", str(type))
            return 1
        if type.count > MAX_LANES or self._layout.bits(type) > MAX_VECTOR_BITS:
            limit = f"{MAX_LANES} elements or {MAX_VECTOR_BITS >> 23} MiB"
            raise Error(f"a vector is larger than the limit of {limit}")
        return type.count

    def _literal(self, token: str, type: Type) -> Lane:
        if isinstance(type, Integer):
            return int(token == "true") if token in ("true", "false") else number(token)
        if isinstance(type, Float):
            return float_bits(token, type)
        if isinstance(type, Pointer) and token.startswith("@"):
            return Address(unquote(token), 0, self._layout.bits(type), type.address_space)
        raise Error(f"{token[:60]!r} cannot be written as bytes and relocations")

    def _operands(self, cursor: Cursor, depth: int, closing: str) -> list[_Value]:
        operands: list[_Value] = []
        while not operands or cursor.accept(","):
            type = self._types.read(cursor)
            operands.append(_Value(type, self.fold(type, cursor, depth + 1)))
        cursor.expect(closing)
        return operands

    def _operation(self, name: str, type: Type, cursor: Cursor, depth: int) -> list[Lane]:
        while cursor.peek() in _FLAGS:
            if cursor.take() == "inrange":
                cursor.group()
        cursor.expect("(")
        if name == "getelementptr":
            stepped = self._types.read(cursor)
            cursor.expect(",")
            base, *indices = self._operands(cursor, depth, ")")
            return [self._step(stepped, base, indices, n) for n in range(self._count_lanes(type))]
        operands = [operand.lanes for operand in self._operands(cursor, depth, ")")]
        if len(operands) != (3 if name in ("insertelement", "shufflevector") else 2):
            raise Error(f"{name} has the wrong number of operands")
        if name in _SHUFFLES:
            return _shuffle(name, operands)
        bits = self._layout.bits(element_of(type))
        return [_calculate(name, a, b, bits) for a, b in zip(*operands, strict=False)]

    def _step(self, stepped: Type, base: _Value, indices: Sequence[_Value], lane: int) -> Lane:
        """One lane of a getelementptr. A scalar operand serves every lane."""
        pointer = element_of(base.type)
        if not isinstance(pointer, Pointer):
            raise unexpected("a pointer", str(pointer))
        shape = self._layout.pointer(pointer.address_space)
        steps = [
            signed(
                known(index.lanes[lane % len(index.lanes)], "a multiple"),
                self._layout.bits(element_of(index.type)),
            )
            for index in indices
        ]
        offset = signed(self._layout.gep_offset(stepped, steps), shape.index_bits)
        start = base.lanes[lane % len(base.lanes)]
        if isinstance(start, Address):
            return _calculate("add", start, offset, shape.bits)
        low = (1 << shape.index_bits) - 1
        return start & ~low | (start + offset) & low

    def _cast(self, name: str, source: _Value, type: Type) -> list[Lane]:
        old, new = element_of(source.type), element_of(type)
        old_bits, bits = self._layout.bits(old), self._layout.bits(new)
        if name == "addrspacecast" and isinstance(old, Pointer) and isinstance(new, Pointer):
            return [self._change_space(lane, old, new) for lane in source.lanes]
        if name == "bitcast" and old_bits != bits:
            whole = self.join([known(lane, "a part") for lane in source.lanes], old_bits)
            digits = f"{whole:0{self._layout.bits(type)}b}"
            lanes: list[Lane] = [int(digits[n : n + bits], 2) for n in range(0, len(digits), bits)]
            return lanes[::-1] if self._layout.byte_order == "little" else lanes
        return source.lanes

    def _change_space(self, lane: Lane, old: Pointer, new: Pointer) -> Lane:
        bits = self._layout.bits(new)
        if lane == self._null(old):
            return self._null(new)
        if isinstance(lane, Address) and lane.bits == bits == self._layout.bits(old):
            return replace(lane, address_space=new.address_space)
        spaces = f"address space {old.address_space} to {new.address_space}"
        raise Error(f"only the device can convert this pointer from {spaces}")

    def _null(self, pointer: Pointer) -> int:
        space = self._target.address_space(pointer.address_space)
        return space.null if space else 0

    def join(self, lanes: Sequence[int], bits: int) -> int:
        """A vector as one integer. Lanes are packed, with the first at the lowest address."""
        ordered = reversed(lanes) if self._layout.byte_order == "little" else lanes
        digits = {lane: f"{lane:0{bits}b}" for lane in set(lanes)}
        return int("".join(map(digits.__getitem__, ordered)), 2)


def _truncate(lane: Lane, bits: int) -> Lane:
    if isinstance(lane, Address):
        return replace(lane, bits=bits) if bits < lane.bits else lane
    return lane % (1 << bits)


def _calculate(name: str, left: Lane, right: Lane, bits: int) -> Lane:
    if name == "add" and isinstance(right, Address):
        left, right = right, left
    if isinstance(left, Address) and left.bits == bits and name != "xor":
        if isinstance(right, int):
            return replace(left, addend=left.addend + (right if name == "add" else -right))
        if name == "sub" and replace(right, addend=left.addend) == left:
            return left.addend - right.addend
    a, b = (known(lane, f"this {name}") for lane in (left, right))
    return {"add": a + b, "sub": a - b, "xor": a ^ b}[name]


def _shuffle(name: str, operands: Sequence[list[Lane]]) -> list[Lane]:
    """An index out of range gives poison, which is written as zero."""
    lanes = operands[0]
    indices = [known(index, "a lane chosen by the value") for index in operands[-1]]
    if name == "insertelement":
        return [operands[1][0] if n == indices[0] else lane for n, lane in enumerate(lanes)]
    if name == "shufflevector":
        lanes = lanes + operands[1]
    return [lanes[index] if index < len(lanes) else 0 for index in indices]
