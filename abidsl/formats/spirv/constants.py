"""The values of constants. A specialisation constant has its default."""

import operator
import struct
from collections.abc import Callable
from typing import NamedTuple

from ...runtime import Error
from ...runtime.model.types import MAX_DEPTH
from .grammar import WORKGROUP_SIZE, Decoration, Mode, Op
from .parsing import EntryPoint, Parsed, corrupt

_EXTRACT = 81
_COMPARISONS = (operator.gt, operator.ge, operator.lt, operator.le)


def _divide(a: int, b: int) -> int:
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


_UNSIGNED: dict[int, Callable[..., int]] = {
    113: operator.pos,
    128: operator.add,
    130: operator.sub,
    132: operator.mul,
    134: operator.floordiv,
    137: operator.mod,
    **dict.fromkeys((164, 170), operator.eq),
    **dict.fromkeys((165, 171), operator.ne),
    **dict.fromkeys((166, 197), operator.or_),
    **dict.fromkeys((167, 199), operator.and_),
    168: operator.not_,
    169: lambda condition, a, b: a if condition else b,
    **dict(zip(range(172, 180, 2), _COMPARISONS, strict=True)),
    194: operator.rshift,
    196: lambda a, b: a << min(b, 64),
    198: operator.xor,
    200: operator.invert,
}
"""What OpSpecConstantOp can compute, by opcode."""
_SIGNED: dict[int, Callable[..., int]] = {
    114: operator.pos,
    126: operator.neg,
    135: _divide,
    138: lambda a, b: a - b * _divide(a, b),
    139: operator.mod,
    **dict(zip(range(173, 180, 2), _COMPARISONS, strict=True)),
    195: operator.rshift,
}


class Value(NamedTuple):
    bits: int
    width: int
    is_default: bool
    """Whether specialisation can change it."""

    @property
    def signed(self) -> int:
        return self.bits - (self.bits >> self.width - 1 << self.width)


class Constants:
    def __init__(self, module: Parsed) -> None:
        self._module = module
        self._known: dict[int, Value] = {}
        self._group = next(
            (
                definition.operands
                for id, definition in module.definitions.items()
                if definition.op in (Op.COMPOSITE, Op.SPEC_COMPOSITE)
                and module.decorations(id).get(Decoration.BUILT_IN) == WORKGROUP_SIZE
            ),
            (),
        )

    def group_ids(self, entry: EntryPoint) -> tuple[int, ...]:
        """The constants that give the work-group size, if any do."""
        ids = self._group or self._module.modes.get((entry.function, Mode.LOCAL_SIZE_ID), ())
        return tuple(ids[:3])

    def group_size(self, entry: EntryPoint) -> tuple[int, ...]:
        literal = self._module.modes.get((entry.function, Mode.LOCAL_SIZE), ())
        lanes = [self.value(id) for id in self.group_ids(entry)]
        if 0 in ([lane.bits for lane in lanes if not lane.is_default] if lanes else literal[:3]):
            raise Error("its work-group size is zero")
        return tuple([lane.bits for lane in lanes] or literal[:3])

    def number(self, id: int) -> int | float:
        """The value as its type reads it."""
        value = self.value(id)
        op, operands, _ = self._module.definition(self._module.definition(id).type)
        if op == Op.FLOAT:
            code = {16: "<e", 32: "<f", 64: "<d"}.get(value.width)
            if code and len(operands) == 1:
                return float(*struct.unpack(code, value.bits.to_bytes(value.width // 8, "little")))
        if op == Op.BOOL:
            return bool(value.bits)
        return value.signed if op == Op.INT and operands[1] else value.bits

    def value(self, id: int, depth: int = 0) -> Value:
        if id not in self._known:
            if depth > MAX_DEPTH:
                raise Error(f"a constant is nested deeper than the limit of {MAX_DEPTH}")
            self._known[id] = self._compute(id, depth + 1)
        return self._known[id]

    def _compute(self, id: int, depth: int) -> Value:
        op, operands, type = self._module.definition(id)
        kind, details, _ = self._module.definition(type)
        width = details[0] if kind in (Op.INT, Op.FLOAT) else int(kind == Op.BOOL)
        if not 1 <= width <= 64:
            raise Error(f"the constant %{id} is not a number")
        is_default = Decoration.SPEC_ID in self._module.decorations(id)
        match op:
            case Op.CONSTANT | Op.SPEC_CONSTANT:
                bits = sum(word << 32 * n for n, word in enumerate(operands[:2]))
            case Op.TRUE | Op.SPEC_TRUE | Op.FALSE | Op.SPEC_FALSE | Op.NULL:
                bits = op in (Op.TRUE, Op.SPEC_TRUE)
            case Op.SPEC_OPERATION if operands[0] == _EXTRACT and len(operands) == 3:
                whole = self._module.definition(operands[1])
                lanes = whole.operands if whole.op in (Op.COMPOSITE, Op.SPEC_COMPOSITE) else ()
                if operands[2] >= len(lanes):
                    raise Error(f"abidsl cannot compute the constant %{id}")
                return self.value(lanes[operands[2]], depth)
            case Op.SPEC_OPERATION if operands[0] in _UNSIGNED or operands[0] in _SIGNED:
                values = [self.value(operand, depth) for operand in operands[1:]]
                is_default = any(value.is_default for value in values)
                is_signed = operands[0] in _SIGNED
                compute = (_SIGNED if is_signed else _UNSIGNED)[operands[0]]
                try:
                    bits = compute(*(v.signed if is_signed else v.bits for v in values))
                except (ArithmeticError, TypeError, ValueError):
                    raise corrupt(f"the constant %{id} has no value") from None
            case _:
                raise Error(f"abidsl cannot compute the constant %{id}")
        return Value(bits & (1 << width) - 1, width, is_default)
