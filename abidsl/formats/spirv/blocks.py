"""The shapes of a shader's blocks, from the offsets and strides that the module states."""

import re
from dataclasses import replace
from itertools import pairwise

from ...runtime import Error
from ...runtime.model.data_layout import MAX_TYPE_BYTES, TOO_LARGE
from ...runtime.model.shapes import Array, Encoding, Member, Scalar, Shape, Struct, Vector
from ...runtime.model.types import MAX_DEPTH
from .constants import Constants
from .grammar import Decoration, Op, Storage
from .parsing import Parsed, corrupt

# Types go by their GLSL names. Each scalar has its own, and a prefix for `vec` and `mat`.
_SCALARS: dict[tuple[int, ...], tuple[Scalar, str]] = {
    (Op.BOOL,): (Scalar("bool", 4, Encoding.BOOL), "b"),
    (Op.FLOAT, 16): (Scalar("float16_t", 2, Encoding.HALF), "f16"),
    (Op.FLOAT, 16, 0): (Scalar("bfloat16_t", 2, Encoding.BFLOAT), "bf16"),
    (Op.FLOAT, 8, 4214): (Scalar("floate4m3_t", 1, Encoding.UNSIGNED), "fe4m3"),
    (Op.FLOAT, 8, 4215): (Scalar("floate5m2_t", 1, Encoding.UNSIGNED), "fe5m2"),
    (Op.FLOAT, 32): (Scalar("float", 4, Encoding.FLOAT), ""),
    (Op.FLOAT, 64): (Scalar("double", 8, Encoding.DOUBLE), "d"),
    (Op.INT, 32, 0): (Scalar("uint", 4, Encoding.UNSIGNED), "u"),
    (Op.INT, 32, 1): (Scalar("int", 4, Encoding.SIGNED), "i"),
    **{
        (Op.INT, bits, sign): (Scalar(f"{word}{bits}_t", bits // 8, encoding), f"{word[0]}{bits}")
        for bits in (8, 16, 64)
        for sign, word, encoding in ((0, "uint", Encoding.UNSIGNED), (1, "int", Encoding.SIGNED))
    },
}
_PREFIXES = dict(_SCALARS.values())
_DXC, _SLANG = 14, 40
"""Their numbers as generators."""
_AFFIXES = {
    _DXC: re.compile(r"^type\.(ConstantBuffer\.|PushConstant\.)*"),
    _SLANG: re.compile(r"_(std140|std430|natural|scalar|c|default)$"),
}
"""What each adds to the name that a struct has in the source."""

_Matrices = tuple[int | None, bool]
"""How a member's matrices lie, however deep in arrays: their stride, and whether row-major."""


class Blocks:
    def __init__(self, module: Parsed, constants: Constants) -> None:
        self._module, self._constants = module, constants
        self._shapes: dict[tuple[int, _Matrices], tuple[Shape, int]] = {}
        self._payloads: dict[int, int] = {}
        self.assumed_lengths: dict[str, None] = {}
        """The arrays that have their default length."""

    def name(self, id: int) -> str:
        name, affix = self._module.names.get(id, ""), _AFFIXES.get(self._module.generator)
        return affix.sub("", name) if affix else name

    def scalar(self, id: int) -> Scalar:
        op, operands, _ = self._module.definition(id)
        if (key := (op, *operands[:3])) not in _SCALARS:
            raise Error(f"%{id} is not a number type that abidsl knows")
        return _SCALARS[key][0]

    def shape(
        self, id: int, matrices: _Matrices = (None, False), depth: int = 0
    ) -> tuple[Shape, int]:
        """With the number of fields that it has when written out."""
        if (id, matrices) not in self._shapes:
            _check_depth(depth)
            shape, fields = self._build(id, matrices, depth + 1)
            if shape.size > MAX_TYPE_BYTES:
                raise Error(TOO_LARGE)
            self._shapes[id, matrices] = shape, fields + len(shape.name) // 64
            self._module.spend(1 + len(shape.name) // 64)
        return self._shapes[id, matrices]

    def _build(self, id: int, matrices: _Matrices, depth: int) -> tuple[Shape, int]:
        op, operands, _ = self._module.definition(id)
        match op:
            case Op.STRUCT:
                return self._struct(id, depth)
            case Op.ARRAY | Op.RUNTIME_ARRAY:
                element, fields = self.shape(operands[0], matrices, depth)
                return self._array(id, element), 1 + fields
            case Op.MATRIX:
                return _matrix(self._vector(operands[0]), operands[1], *matrices), 2
            case Op.VECTOR:
                return self._vector(id), 1
            case Op.POINTER | Op.UNTYPED_POINTER if operands[0] == Storage.PHYSICAL_STORAGE_BUFFER:
                return self._address(operands[1] if op == Op.POINTER else None), 1
        return self.scalar(id), 1

    def _vector(self, id: int) -> Vector:
        op, operands, _ = self._module.definition(id)
        if op != Op.VECTOR or not 1 <= operands[1] <= 1024:
            raise corrupt(f"%{id} is not a vector")
        lane, count = self.scalar(operands[0]), operands[1]
        return Vector(f"{_PREFIXES[lane]}vec{count}", count * lane.size, lane, count)

    def _address(self, pointee: int | None) -> Scalar:
        if pointee and self._module.definition(pointee).op in (Op.INT, Op.FLOAT):
            scalar = self.scalar(pointee)
            return Scalar(f"{scalar.name} *", 8, Encoding.ADDRESS, pointee=scalar)
        return Scalar(f"{self.name(pointee or 0) or 'void'} *", 8, Encoding.ADDRESS)

    def _array(self, id: int, element: Shape) -> Array:
        op, operands, _ = self._module.definition(id)
        stride = self._module.decorations(id).get(Decoration.ARRAY_STRIDE, 0)
        if not stride or _is_open(element):
            raise corrupt(f"the array %{id} has no stride")
        length = self._constants.value(operands[1]) if op == Op.ARRAY else None
        count = length.bits if length else None
        base, bracket, inner = element.name.partition("[")
        name = f"{base}[{count or ''}]{bracket}{inner}"
        if length and length.is_default:
            self.assumed_lengths[name] = None
        return Array(name, stride * (count or 0), _fitted(element, stride), count, stride)

    def _struct(self, id: int, depth: int) -> tuple[Shape, int]:
        module, members, total = self._module, [], 1
        name, types = self.name(id), module.definition(id).operands
        for index, type in enumerate(types):
            decorations = module.decorations((id, index))
            own = module.names.get((id, index)) or f"m{index}"
            if Decoration.OFFSET not in decorations:
                raise corrupt(f"the member '{own}' has no offset")
            matrices = (
                decorations.get(Decoration.MATRIX_STRIDE),
                Decoration.ROW_MAJOR in decorations,
            )
            shape, fields = self.shape(type, matrices, depth)
            members.append(Member(own, decorations[Decoration.OFFSET], shape))
            total += fields + len(own) // 64
            module.spend(fields)
        is_wrapper = module.generator == _SLANG and name.startswith(("_Array_", "_MatrixStorage_"))
        if is_wrapper and [member.offset for member in members] == [0]:
            return _unwrapped(name, members[0].shape), total
        if len({member.name for member in members}) < len(members):
            members = [replace(m, name=f"{m.name}_{n}") for n, m in enumerate(members)]

        by_offset = sorted(range(len(members)), key=lambda index: members[index].offset)
        for index, following in pairwise(by_offset):
            member = members[index]
            room = members[following].offset - member.offset
            if _is_open(member.shape) or _used_bytes(member.shape) > room:
                raise corrupt(f"'{member.name}' overlaps '{members[following].name}'")
            members[index] = replace(member, shape=_fitted(member.shape, room))
        size = max((member.offset + member.shape.size for member in members), default=0)
        return Struct(name or "struct", size, tuple(members)), total

    def payload(self, id: int, depth: int = 0) -> int:
        """The bytes of a type that has no offsets, with no padding at all."""
        if id not in self._payloads:
            _check_depth(depth)
            op, operands, _ = self._module.definition(id)
            if op == Op.STRUCT:
                size = sum(self.payload(member, depth + 1) for member in operands)
            elif op in (Op.VECTOR, Op.MATRIX, Op.ARRAY):
                count = self._constants.value(operands[1]).bits if op == Op.ARRAY else operands[1]
                size = count * self.payload(operands[0], depth + 1)
            else:
                size = operands[0] // 8 if op in (Op.INT, Op.FLOAT) else 1
            self._payloads[id] = size
        return self._payloads[id]


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Error(f"a type is nested deeper than the limit of {MAX_DEPTH}")


def _matrix(column: Vector, columns: int, stride: int | None, is_row_major: bool) -> Array:
    """An array of columns, whichever way it lies, since that is how a shader indexes it."""
    lane, rows = column.element, column.count
    if not stride or not columns or stride < lane.size * (columns if is_row_major else rows):
        raise corrupt("a matrix has no stride, or too short a one")
    name = f"{_PREFIXES[lane]}mat{columns}" + (f"x{rows}" if rows != columns else "")
    if not is_row_major:
        return Array(name, stride * columns, column, columns, stride, is_matrix=True)
    spread = Array(column.name, stride * (rows - 1) + lane.size, lane, rows, stride)
    return Array(f"row_major {name}", stride * rows, spread, columns, lane.size, is_matrix=True)


def _unwrapped(name: str, inner: Shape) -> Shape:
    """Slang stores some matrices as arrays of vectors, and calls SPIR-V's rows columns."""
    is_vectors = isinstance(inner, Array) and isinstance(inner.element, Vector) and inner.count
    if not (name.startswith("_MatrixStorage_") and is_vectors):
        return inner
    assert isinstance(inner, Array) and isinstance(inner.element, Vector) and inner.count
    vector, count = inner.element, inner.count
    if "_ColMajor" not in name:
        return _matrix(vector, count, inner.stride, False)
    column = Vector(f"{vector.name.rstrip('0123456789')}{count}", 0, vector.element, count)
    return _matrix(column, vector.count, inner.stride, True)


def _last(shape: Struct) -> Member:
    return max(shape.members, key=lambda member: (member.offset, member.shape.size))


def _is_open(shape: Shape) -> bool:
    """Whether it ends in an array of run-time length."""
    if isinstance(shape, Struct) and shape.members:
        return _is_open(_last(shape).shape)
    return isinstance(shape, Array) and shape.count is None


def _used_bytes(shape: Shape) -> int:
    if isinstance(shape, Array) and shape.count:
        return shape.stride * (shape.count - 1) + _used_bytes(shape.element)
    if isinstance(shape, Struct) and shape.members:
        last = _last(shape)
        return last.offset + _used_bytes(last.shape)
    return shape.size


def _fitted(shape: Shape, room: int) -> Shape:
    """Under the scalar rule and HLSL's, the next value may start in this one's final padding."""
    if shape.size <= room:
        return shape
    if _used_bytes(shape) > room:
        raise corrupt(f"an array's elements of {shape.name} overlap")
    if isinstance(shape, Struct):
        last = _last(shape)
        trimmed = replace(last, shape=_fitted(last.shape, room - last.offset))
        members = tuple(trimmed if member is last else member for member in shape.members)
        return replace(shape, size=room, members=members)
    assert isinstance(shape, Array) and shape.count
    element = _fitted(shape.element, room - shape.stride * (shape.count - 1))
    return replace(shape, size=room, element=element)
