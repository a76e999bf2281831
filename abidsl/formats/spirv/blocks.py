"""The shapes of a shader's blocks, from the offsets and strides that the module states."""

import re
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ...runtime.model.data_layout import MAX_TYPE_BYTES
from ...runtime.model.shapes import Array, Encoding, Link, Member, Scalar, Shape, Struct, Vector
from ...runtime.packing.blocks import fitted, is_open_ended, used_bytes
from .constants import Constants
from .grammar import Decoration, Op, Storage
from .parsing import Parsed, Unknown, check_depth, corrupt, name_cost

# Types go by their GLSL names. Each scalar has its own, and a prefix for `vec` and `mat`.
_SCALARS: dict[tuple[int, ...], tuple[Scalar, str]] = {
    (Op.BOOL,): (Scalar("bool", 4, Encoding.BOOL), "b"),
    (Op.FLOAT, 16): (Scalar("float16_t", 2, Encoding.HALF), "f16"),
    (Op.FLOAT, 16, 0): (Scalar("bfloat16_t", 2, Encoding.BFLOAT), "bf16"),
    (Op.FLOAT, 8, 4214): (Scalar("floate4m3_t", 1, Encoding.FLOAT8_E4M3FN), "fe4m3"),
    (Op.FLOAT, 8, 4215): (Scalar("floate5m2_t", 1, Encoding.FLOAT8_E5M2), "fe5m2"),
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
PREFIXES = dict(_SCALARS.values())
_DXC, _SLANG = 14, 40
"""Their numbers as generators."""
_AFFIXES = {
    _DXC: re.compile(r"^type\.(ConstantBuffer\.|PushConstant\.)*"),
    _SLANG: re.compile(r"_(std140|std430|natural|scalar|c|default)$"),
}
"""What each adds to the name that a struct has in the source."""

_Matrices = tuple[int | None, bool]
"""How a member's matrices lie, however deep in arrays: their stride, and whether row-major."""
_MOST_NAMED = 8
_NO_MATRICES = (None, False)


class Built(NamedTuple):
    shape: Shape
    fields: int
    """How many it has when written out."""
    varying: tuple[str, ...] = ()
    """The first few arrays in it whose length specialisation can change."""


class Blocks:
    def __init__(self, module: Parsed, constants: Constants) -> None:
        self._module, self._constants = module, constants
        self._built: dict[tuple[int, _Matrices], Built] = {}
        self.targets: dict[Hashable, Shape] = {}
        """The table of every Link, by the pointer's type. It is whole after `follow_addresses`."""
        self._unfollowed: list[int] = []

    def name(self, id: int) -> str:
        name, affix = self._module.names.get(id, ""), _AFFIXES.get(self._module.generator)
        return affix.sub("", name) if affix else name

    def scalar(self, id: int) -> Scalar:
        op, operands, _ = self._module.definition(id)
        if (key := (op, *operands[:3])) in _SCALARS:
            return _SCALARS[key][0]
        if op in (Op.INT, Op.FLOAT):
            raise Unknown(f"%{id} is a number type that abidsl does not know")
        raise Unknown(f"%{id} has opcode {op}, where abidsl expects a number type")

    def shape(self, id: int) -> Shape:
        return self.built(id).shape

    def built(self, id: int, matrices: _Matrices = _NO_MATRICES, depth: int = 0) -> Built:
        if (id, matrices) not in self._built:
            check_depth(depth)
            shape, fields, varying = self._build(id, matrices, depth + 1)
            if shape.size > MAX_TYPE_BYTES:
                raise self._constants.too_large(bool(varying))
            self._built[id, matrices] = Built(shape, fields + name_cost(shape.name), varying)
            self._module.spend(1 + name_cost(shape.name))
        return self._built[id, matrices]

    def _build(self, id: int, matrices: _Matrices, depth: int) -> Built:
        op, operands, _ = self._module.definition(id)
        match op:
            case Op.STRUCT:
                return self._struct(id, depth)
            case Op.ARRAY | Op.RUNTIME_ARRAY:
                return self._array(id, self.built(operands[0], matrices, depth))
            case Op.MATRIX:
                return Built(_matrix(self.vector(operands[0]), operands[1], *matrices), 2)
            case Op.VECTOR | Op.LONG_VECTOR:
                return Built(self.vector(id), 1)
            case Op.POINTER | Op.UNTYPED_POINTER if operands[0] == Storage.PHYSICAL_STORAGE_BUFFER:
                return Built(self._address(id, depth), 2)
        return Built(self.scalar(id), 1)

    def vector(self, id: int) -> Vector:
        op, operands, _ = self._module.definition(id)
        if op not in (Op.VECTOR, Op.LONG_VECTOR):
            raise corrupt(f"%{id} is not a vector")
        count = operands[1] if op == Op.VECTOR else self._constants.length(operands[1])
        if not 1 <= count <= 1 << 16:
            raise corrupt(f"the vector %{id} has {count} lanes")
        lane = self.scalar(operands[0])
        return Vector(f"{PREFIXES[lane]}vec{count}", count * lane.size, lane, count)

    def _address(self, id: int, depth: int) -> Scalar:
        """A struct may point to itself, so its members wait for `follow_addresses`."""
        op, operands, _ = self._module.definition(id)
        stride = self._module.decorations(id).get(Decoration.ARRAY_STRIDE) or None
        if op == Op.UNTYPED_POINTER:
            return Scalar("void *", 8, Encoding.ADDRESS, stride=stride)
        pointee: Shape | None
        inner = self._module.definitions.get(operands[1])
        if inner and inner.op in (Op.INT, Op.FLOAT, Op.VECTOR, Op.POINTER):
            pointee = self.built(operands[1], depth=depth).shape
        elif inner and inner.op in (Op.STRUCT, Op.ARRAY, Op.RUNTIME_ARRAY):
            name = self.name(operands[1]) or ("struct" if inner.op == Op.STRUCT else "array")
            pointee = Scalar(name, 0, Encoding.BYTES, link=Link(self.targets, id))
            self.targets[id] = Scalar(name, 0, Encoding.BYTES)
            self._unfollowed.append(id)
        else:
            pointee = None
        name = f"{pointee.name if pointee else 'void'} *"
        return Scalar(name, 8, Encoding.ADDRESS, pointee=pointee, stride=stride)

    def follow_addresses(self) -> None:
        while self._unfollowed:
            pointer = self._unfollowed.pop()
            try:
                self.targets[pointer] = self.addressed(pointer).shape
            except Unknown:
                continue  # It keeps its name, and its argument says what is wrong.

    def addressed(self, pointer: int) -> Built:
        """What a pointer type points to. A struct fills the stride, so that it makes arrays."""
        found = self.built(self._module.definition(pointer).operands[1])
        stride = self._module.decorations(pointer).get(Decoration.ARRAY_STRIDE, 0)
        shape = found.shape
        if not isinstance(shape, Struct) or is_open_ended(shape) or used_bytes(shape) > stride:
            return found
        return found._replace(shape=replace(fitted(shape, stride), size=stride))

    def _array(self, id: int, built: Built) -> Built:
        op, operands, _ = self._module.definition(id)
        element, fields, varying = built
        decorations = self._module.decorations(id)
        if Decoration.ARRAY_STRIDE_ID in decorations:
            raise Unknown("the device chooses the stride of an array in it")
        stride = decorations.get(Decoration.ARRAY_STRIDE, 0)
        if not stride or is_open_ended(element):
            raise corrupt(f"the array %{id} has no stride")
        if used_bytes(element) > stride and not varying:
            raise corrupt(f"an array's elements of {element.name} overlap")
        count = self._constants.length(operands[1]) if op == Op.ARRAY else None
        base, bracket, inner = element.name.partition("[")
        name = f"{base}[{count or ''}]{bracket}{inner}"
        if count and self._constants.number(operands[1]).varies:
            varying = (name, *varying)
        element = fitted(element, stride)
        size = stride * (count - 1) + max(stride, element.size) if count else 0
        return Built(Array(name, size, element, count, stride), 1 + fields, varying)

    def _struct(self, id: int, depth: int) -> Built:
        module, members, total = self._module, [], 1
        varying: list[tuple[str, ...]] = []
        name, types = self.name(id), module.definition(id).operands
        for index, type in enumerate(types):
            decorations = module.decorations((id, index))
            own = module.names.get((id, index)) or f"m{index}"
            if Decoration.OFFSET_ID in decorations:
                raise Unknown(f"the device chooses the offset of the member '{own}'")
            if Decoration.OFFSET not in decorations:
                raise corrupt(f"the member '{own}' has no offset")
            matrices = (
                decorations.get(Decoration.MATRIX_STRIDE),
                Decoration.ROW_MAJOR in decorations,
            )
            built = self.built(type, matrices, depth)
            members.append(Member(own, decorations[Decoration.OFFSET], built.shape))
            varying.append(built.varying)
            total += built.fields + name_cost(own)
            module.spend(built.fields)
        arrays = tuple(dict.fromkeys(array for each in varying for array in each))[:_MOST_NAMED]
        is_wrapper = module.generator == _SLANG and name.startswith(("_Array_", "_MatrixStorage_"))
        if is_wrapper and [member.offset for member in members] == [0]:
            return Built(_unwrapped(name, members[0].shape), total, arrays)
        if len({member.name for member in members}) < len(members):
            members = [replace(m, name=f"{m.name}_{n}") for n, m in enumerate(members)]

        by_offset = sorted(range(len(members)), key=lambda index: members[index].offset)
        for index, following in pairwise(by_offset):
            member = members[index]
            room = members[following].offset - member.offset
            # Offsets do not follow specialisation, so in a valid module an array can outgrow its
            # room. glslang leaves room for one element when an expression gives the length.
            overlaps = used_bytes(member.shape) > room and not varying[index]
            if overlaps or is_open_ended(member.shape):
                raise corrupt(f"'{member.name}' overlaps '{members[following].name}'")
            members[index] = replace(member, shape=fitted(member.shape, room))
        size = max((member.offset + member.shape.size for member in members), default=0)
        return Built(Struct(name or "struct", size, tuple(members)), total, arrays)


def _matrix(column: Vector, columns: int, stride: int | None, is_row_major: bool) -> Array:
    """An array of columns, whichever way it lies, since that is how a shader indexes it."""
    lane, rows = column.element, column.count
    if not stride or not columns or stride < lane.size * (columns if is_row_major else rows):
        raise corrupt("a matrix has no stride, or too short a one")
    name = f"{PREFIXES[lane]}mat{columns}" + (f"x{rows}" if rows != columns else "")
    if not is_row_major:
        return Array(name, stride * columns, column, columns, stride, is_matrix=True)
    spread = Array(column.name, stride * (rows - 1) + lane.size, lane, rows, stride)
    return Array(f"row_major {name}", stride * rows, spread, columns, lane.size, is_matrix=True)


def _unwrapped(name: str, inner: Shape) -> Shape:
    """Slang stores some matrices as arrays of vectors, and calls SPIR-V's rows columns."""
    if not name.startswith("_MatrixStorage_") or not isinstance(inner, Array):
        return inner
    if not isinstance(inner.element, Vector) or not inner.count:
        return inner
    vector, count = inner.element, inner.count
    if "_ColMajor" not in name:
        return _matrix(vector, count, inner.stride, False)
    column = Vector(f"{vector.name.rstrip('0123456789')}{count}", 0, vector.element, count)
    return _matrix(column, vector.count, inner.stride, True)
