"""The values of constants. A specialisation constant has the host's value, or else its default."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from ...runtime import Error
from ...runtime.model.data_layout import TOO_LARGE
from . import operations
from .grammar import BuiltIn, Decoration, Mode, Op
from .operations import Number
from .parsing import Definition, EntryPoint, Parsed, Unknown, check_depth, corrupt

_SHUFFLE, _EXTRACT, _INSERT, _BITCAST, _SELECT = 79, 81, 82, 124, 169
_IDS_BEFORE_LITERALS = {_SHUFFLE: 2, _EXTRACT: 1, _INSERT: 2}
_NO_LANE = 0xFFFFFFFF

Value: TypeAlias = "Number | list[Value]"
"""A list is a vector, a matrix, an array or a struct."""


class BadLength(Error):
    """The host's constants give an array no length. Even an unused one spoils the module."""


class Constants:
    def __init__(self, module: Parsed, given: Mapping[int, bytes] | None = None) -> None:
        """`given` has the host's bytes by constant id. Without it, nothing is specialised yet."""
        self._module, self._given = module, given
        self._known: dict[int, Value] = {}
        self._group = next(
            (
                id
                for id in module.definitions
                if module.decorations(id).get(Decoration.BUILT_IN) == BuiltIn.WORKGROUP_SIZE
                if id not in module.variables
            ),
            None,
        )

    def group_ids(self, entry: EntryPoint) -> Sequence[int]:
        """The constants that give the work-group size, if it has one for each dimension."""
        if self._group is None:
            return self._module.modes.get((entry.function, Mode.LOCAL_SIZE_ID), ())[:3]
        op, operands, _ = self._module.definition(self._group)
        return operands[:3] if op in (Op.COMPOSITE, Op.SPEC_COMPOSITE) else ()

    def group_size(self, entry: EntryPoint) -> tuple[tuple[int, ...], bool]:
        """With whether specialisation can still change it."""
        if self._group is not None:
            lanes = [_number(lane) for lane in _parts(self._value(self._group))[:3]]
        elif ids := self.group_ids(entry):
            lanes = [self.number(id) for id in ids]
        else:
            literal = self._module.modes.get((entry.function, Mode.LOCAL_SIZE), ())
            lanes = [Number(size, 32, False) for size in literal[:3]]
        if any(not lane.bits and not self.is_open(lane) for lane in lanes):
            raise Error("its work-group size is zero")
        return tuple(lane.bits or 0 for lane in lanes), any(map(self.is_open, lanes))

    def is_open(self, number: Number) -> bool:
        """Whether it is only a default, since the host has yet to specialise the shader."""
        return number.varies and self._given is None

    def too_large(self, varies: bool) -> Error:
        """A default of 0 often wraps round, as in `N - 1`, where the host's value will not."""
        if varies and self._given is None:
            return Unknown(f"{TOO_LARGE} until the shader is specialised")
        return BadLength(TOO_LARGE) if varies else Error(TOO_LARGE)

    def length(self, id: int) -> int:
        """Of an array. A shader whose defaults give none is usable once it is specialised."""
        number, length = self.number(id), self.typed(id)
        if type(length) is int and length > 0:
            return length
        problem = f"an array's length is {'undefined' if length is None else length}"
        if self.is_open(number):
            raise Unknown(f"{problem} until the shader is specialised")
        raise BadLength(problem) if number.varies else corrupt(problem)

    def typed(self, id: int) -> int | float | None:
        """The value as its type reads it. None if it is undefined, or an 8-bit float."""
        bits, width, _ = self.number(id)
        op, operands, _ = self._module.definition(self._module.definition(id).type)
        if bits is None:
            return None
        if op == Op.BOOL:
            return bool(bits)
        if op == Op.INT:
            return operations.signed(bits, width) if operands[1] else bits
        if tuple(operands) == (16, 0):  # A bfloat16 is the upper half of a float.
            return operations.real(bits << 16, 32)
        return operations.real(bits, width) if tuple(operands) in ((16,), (32,), (64,)) else None

    def number(self, id: int) -> Number:
        return _number(self._value(id))

    def _value(self, id: int) -> Value:
        """It keeps its own stack, since a sum of many terms is one long chain."""
        pending, opened = [id], set()
        while pending:
            top = pending[-1]
            if top in self._known:
                pending.pop()
                continue
            definition = self._module.definition(top)
            needed = [each for each in _inputs(definition) if each not in self._known]
            if not needed:
                self._known[top] = self._compute(top, definition)
            elif top in opened:
                raise corrupt(f"the constant %{top} depends on itself")
            self._module.spend(1 + len(needed))
            opened.add(top)
            pending += needed
        return self._known[id]

    def _compute(self, id: int, definition: Definition) -> Value:
        op, operands, type = definition
        inputs = [self._known[each] for each in _inputs(definition)]
        match op:
            case Op.CONSTANT | Op.SPEC_CONSTANT:
                return self._leaf(id, type, sum(w << 32 * n for n, w in enumerate(operands[:2])))
            case Op.TRUE | Op.SPEC_TRUE:
                return self._leaf(id, type, 1)
            case Op.FALSE | Op.SPEC_FALSE:
                return self._leaf(id, type, 0)
            case Op.NULL:
                return self._filled(type, 0, 0)
            case Op.UNDEFINED:
                return self._filled(type, None, 0)
            case Op.COMPOSITE | Op.SPEC_COMPOSITE:
                return inputs
            case Op.REPLICATE | Op.SPEC_REPLICATE:
                return inputs[:1] * len(self._part_types(type))
            case Op.SPEC_OPERATION:
                return self._operation(operands[0], inputs, operands[1 + len(inputs) :], type)
        raise corrupt(f"%{id} is not a constant")

    def _leaf(self, id: int, type: int, default: int) -> Number:
        width, constant_id = self._width(type), self._module.decorations(id).get(Decoration.SPEC_ID)
        if constant_id is None or constant_id not in (self._given or {}):
            return Number(default % (1 << width), width, constant_id is not None)
        assert self._given is not None
        data = self._given[constant_id]
        bits = int.from_bytes(data, "little")
        if self._module.definition(type).op == Op.BOOL:
            return Number(min(bits, 1), 1, True)
        if 8 * len(data) != width:
            raise Error(f"constants of different sizes share the id {constant_id}")
        return Number(bits, width, True)

    def _width(self, type: int) -> int:
        op, operands, _ = self._module.definition(type)
        if op == Op.BOOL:
            return 1
        if op not in (Op.INT, Op.FLOAT) or not 1 <= operands[0] <= 64:
            raise corrupt(f"the type %{type} of a constant is not a number")
        return operands[0]

    def _part_types(self, type: int) -> Sequence[int]:
        """Empty for a number."""
        op, operands, _ = self._module.definition(type)
        if op == Op.STRUCT:
            self._module.spend(len(operands))
            return operands
        if op not in (Op.VECTOR, Op.MATRIX, Op.ARRAY, Op.LONG_VECTOR):
            return ()
        count = operands[1]
        if op in (Op.ARRAY, Op.LONG_VECTOR):
            length = self._module.definition(count)
            if length.op != Op.CONSTANT:
                raise Unknown("a specialisation constant gives the length of a constant")
            count = length.operands[0]
        self._module.spend(count)
        return [operands[0]] * count

    def _filled(self, type: int, bits: int | None, depth: int) -> Value:
        check_depth(depth)
        parts = [self._filled(part, bits, depth + 1) for part in self._part_types(type)]
        return parts or Number(bits, self._width(type), False)

    def _operation(
        self, opcode: int, inputs: list[Value], literals: Sequence[int], type: int
    ) -> Value:
        if opcode not in (*_IDS_BEFORE_LITERALS, _SELECT) and opcode not in operations.OPERATIONS:
            raise Unknown(f"abidsl cannot compute opcode {opcode} in a constant")
        if len(inputs) < (3 if opcode == _SELECT else _IDS_BEFORE_LITERALS.get(opcode, 1)):
            raise corrupt("an operation on constants lacks an operand")
        if opcode == _EXTRACT:
            value = inputs[0]
            for index in literals:
                value = _part(value, index)
            return value
        if opcode == _INSERT:
            check_depth(len(literals))
            return self._inserted(inputs[0], inputs[1], literals)
        if opcode == _SELECT:
            return self._selected(inputs[0], inputs[1], inputs[2], 0)
        lane_types = self._part_types(type)
        width = self._width(lane_types[0] if lane_types else type)
        if opcode == _SHUFFLE:
            both, undefined = _parts(inputs[0]) + _parts(inputs[1]), Number(None, width, False)
            self._module.spend(len(both))
            return [undefined if n == _NO_LANE else _part(both, n) for n in literals]
        if opcode == _BITCAST and len(lane_types) != _lane_count(inputs[0]):
            raise Unknown("abidsl cannot cast a constant to another number of lanes")
        if not lane_types:
            return operations.apply(opcode, [_number(each) for each in inputs], width)
        self._module.spend(len(lane_types) * len(inputs))
        return [
            operations.apply(opcode, [_number(_part(each, lane)) for each in inputs], width)
            for lane in range(len(lane_types))
        ]

    def _inserted(self, part: Value, whole: Value, path: Sequence[int]) -> Value:
        if not path:
            return part
        inner = self._inserted(part, _part(whole, path[0]), path[1:])
        parts = list(_parts(whole))
        self._module.spend(len(parts))
        parts[path[0]] = inner
        return parts

    def _selected(self, condition: Value, first: Value, second: Value, depth: int) -> Value:
        """The operand that is not chosen may be undefined, as in `n == 0 ? 1 : total / n`."""
        if isinstance(first, Number):
            truth = _number(condition)
            chosen = first if truth.bits else _number(second)
            bits = None if truth.bits is None else chosen.bits
            return Number(bits, chosen.width, truth.varies or chosen.varies)
        check_depth(depth)
        self._module.spend(len(first))
        conditions: Value = condition
        if isinstance(condition, Number):
            conditions = [condition for _ in first]
        return [
            self._selected(_part(conditions, n), part, _part(second, n), depth + 1)
            for n, part in enumerate(first)
        ]


def _inputs(definition: Definition) -> Sequence[int]:
    """The constants that it is made from."""
    op, operands, _ = definition
    if op in (Op.COMPOSITE, Op.SPEC_COMPOSITE, Op.REPLICATE, Op.SPEC_REPLICATE):
        return operands
    if op != Op.SPEC_OPERATION:
        return ()
    if operands[0] in operations.OPERATIONS or operands[0] == _SELECT:
        return operands[1:]
    return operands[1 : 1 + _IDS_BEFORE_LITERALS.get(operands[0], 0)]


def _number(value: Value) -> Number:
    if not isinstance(value, Number):
        raise corrupt("a composite constant stands where a number should")
    return value


def _parts(value: Value) -> list[Value]:
    if isinstance(value, Number):
        raise corrupt("a number stands where a composite constant should")
    return value


def _lane_count(value: Value) -> int:
    return 0 if isinstance(value, Number) else len(value)


def _part(value: Value, index: int) -> Value:
    parts = _parts(value)
    if index >= len(parts):
        raise corrupt(f"a composite constant has no part {index}")
    return parts[index]
