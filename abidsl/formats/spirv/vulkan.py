"""Vulkan's compute entry points: their descriptors, push constants and specialisation constants."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ...runtime import (
    Access,
    Argument,
    Binding,
    Error,
    GroupLimits,
    InBuffer,
    Kernel,
    Parameter,
    Target,
    classify,
)
from ...runtime.model import types
from ...runtime.model.shapes import Encoding, Scalar, Shape
from ...runtime.placement.device_limits import exceeded_limits
from .blocks import Blocks
from .constants import Constants
from .grammar import Decoration, Op, Storage
from .parsing import EntryPoint, Parsed, TooLarge

_INTERFACE = {
    *(Storage.UNIFORM_CONSTANT, Storage.UNIFORM, Storage.STORAGE_BUFFER, Storage.PUSH_CONSTANT)
}
_DIMENSIONS = dict(enumerate(("1D", "2D", "3D", "Cube", "2DRect", "Buffer")))
_FORMATS = dict(
    enumerate(
        """
        rgba32f rgba16f r32f rgba8 rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16
        rg8 r16 r8 rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i r32i
        rg32i rg16i rg8i r16i r8i rgba32ui rgba16ui rgba8ui r32ui rgb10_a2ui rg32ui rg16ui rg8ui
        r16ui r8ui r64ui r64i
        """.split(),  # noqa: SIM905
        start=1,
    )
)
_OBJECTS: dict[int, str] = {
    Op.SAMPLER: "sampler",
    Op.ACCELERATION_STRUCTURE: "accelerationStructureEXT",
}
_IS_DEFAULT = "is a default, which specialisation can change"


class Vulkan:
    def __init__(self, module: Parsed, target: Target, cpu: str | None) -> None:
        self._module, self._target, self._cpu = module, target, cpu
        self._constants = Constants(module)
        self._blocks = Blocks(module, self._constants)
        self._fields = 0

    def kernel(self, entry: EntryPoint) -> Kernel:
        module, used = self._module, self._module.variables_used(entry)
        descriptors: list[Argument] = []
        pushed: list[Argument] = []
        warnings = []
        for id, found in self._declared.items():
            if isinstance(found, Argument):
                (descriptors if found.bound else pushed).append(replace(found, is_used=id in used))
            elif id in used:
                raise Error(found)
            else:
                warnings.append(f"{found}; it is left out, since '{entry.name}' does not use it")
        # A module may have a block of push constants for each of its entry points.
        if len(pushed) > 1 or len(module.entry_points) > 1:
            pushed = [argument for argument in pushed if argument.is_used]
        if len(pushed) > 1:
            raise Error("it uses more than one block of push constants")
        descriptors.sort(key=lambda argument: (argument.set, argument.binding))
        arguments = [*descriptors, *pushed, *self._addressed, *self._specializable(entry)]
        module.spend(self._fields + len(self._declared) + len(arguments))

        group = self._constants.group_size(entry)
        is_fixed = not any(
            self._constants.value(id).is_default for id in self._constants.group_ids(entry)
        )
        if not is_fixed:
            warnings.append(f"the work-group size of '{entry.name}' {_IS_DEFAULT}")
        warnings += [f"the length of {name} {_IS_DEFAULT}" for name in self._blocks.assumed_lengths]
        shared = [id for id in used if module.variables[id].operands[0] == Storage.WORKGROUP]
        kernel = Kernel(
            entry.name,
            tuple(_numbered(arguments)),
            pushed[0].size if pushed else 0,
            None,
            self._target.data_layout,
            cpu=self._cpu,
            static_local_size=None if shared else 0,
            launch_bounds={"required_threads": group} if group else {},
            group=GroupLimits(required=group if group and is_fixed else None, uniform=is_fixed),
            is_typed=True,
        )
        warnings += exceeded_limits(self._target, kernel, self._shared_bytes(shared))
        return replace(kernel, warnings=tuple(warnings))

    @cached_property
    def _declared(self) -> dict[int, Argument | str]:
        """Each variable that the host supplies, or why it cannot be read."""
        declared: dict[int, Argument | str] = {}
        for id, variable in self._module.variables.items():
            if variable.operands[0] in _INTERFACE:
                try:
                    declared[id] = self._variable(id, variable.operands[0])
                except TooLarge:
                    raise
                except Error as error:
                    declared[id] = f"variable '{self._module.names.get(id) or id}': {error}"
        return declared

    def _pointee(self, variable: int) -> int:
        op, operands, type = self._module.variables[variable]
        if op == Op.VARIABLE:
            op, operands, _ = self._module.definition(type)
        if op not in (Op.POINTER, Op.UNTYPED_VARIABLE) or len(operands) < 2:
            raise Error("it has no type")
        return operands[1]

    def _variable(self, id: int, storage: int) -> Argument:
        module, type, count = self._module, self._pointee(id), None
        if (array := module.definition(type)).op in (Op.ARRAY, Op.RUNTIME_ARRAY):
            type, count = array.operands[0], 0
            if array.op == Op.ARRAY:
                count, _, is_default = self._constants.value(array.operands[1])
                if is_default:
                    self._blocks.assumed_lengths[f"{module.names.get(id, '')}[{count}]"] = None
        decorations, name = module.decorations(id), module.names.get(id, "")
        if storage == Storage.PUSH_CONSTANT:
            block = self._block(name or self._blocks.name(type) or "push", storage, type, id)
            return replace(block, location=InBuffer(0))
        if Decoration.BINDING not in decorations:
            raise Error("it has no binding")
        place = Binding(
            decorations.get(Decoration.DESCRIPTOR_SET, 0), decorations[Decoration.BINDING]
        )
        name = name or self._blocks.name(type) or f"set{place.set}_binding{place.number}"
        if storage == Storage.UNIFORM_CONSTANT:
            return replace(self._object(name, type, id), location=place, count=count)
        # Before SPIR-V 1.3, a storage buffer was a uniform with this decoration.
        if Decoration.BUFFER_BLOCK in module.decorations(type):
            storage = Storage.STORAGE_BUFFER
        return replace(self._block(name, storage, type, id), location=place, count=count)

    def _argument(self, name: str, type: types.Type, shape: Shape, type_name: str = "") -> Argument:
        found = classify(self._target, Parameter(type, name, type_name=type_name))
        self._fields += len(name) // 64
        return replace(
            found,
            type=None,
            shape=shape,
            size=shape.size,
            align=None,
            slot_rule=None,
            location=Binding(),
        )

    def _block(self, name: str, storage: int, type: int, variable: int) -> Argument:
        op, members, _ = self._module.definition(type)
        if op != Op.STRUCT:
            raise Error("it is not a block, or an array of blocks")
        shape, fields = self._blocks.shape(type)
        self._fields += fields
        self._module.spend(len(members))
        is_constant = storage in (Storage.UNIFORM, Storage.PUSH_CONSTANT)
        subjects = [(type, index) for index in range(len(members))]
        access = Access.READ_ONLY if is_constant else self._access(variable, subjects)
        return replace(self._argument(name, types.Pointer(storage), shape), access=access)

    def _access(self, variable: int, members: list[tuple[int, int]]) -> Access:
        """Some compilers mark the variable, and some mark each member."""
        marks = self._module.decorations
        for decoration, access in (
            (Decoration.NON_WRITABLE, Access.READ_ONLY),
            (Decoration.NON_READABLE, Access.WRITE_ONLY),
        ):
            on_members = members and all(decoration in marks(member) for member in members)
            if on_members or decoration in marks(variable):
                return access
        return Access.READ_WRITE

    def _object(self, name: str, type: int, variable: int) -> Argument:
        pointer = types.Pointer(Storage.UNIFORM_CONSTANT.value)
        outer, operands, _ = self._module.definition(type)
        if word := _OBJECTS.get(outer):
            return self._argument(name, pointer, Scalar(word, 0, Encoding.BYTES), word)
        op, image, _ = self._module.definition(operands[0] if outer == Op.SAMPLED_IMAGE else type)
        if op != Op.IMAGE or image[1] not in _DIMENSIONS:
            raise Error("its type is no descriptor that abidsl knows")
        texel, dimension, depth, is_arrayed, is_multisampled, sampled, format = image[:7]
        is_storage = sampled == 2
        word = "sampler" if outer == Op.SAMPLED_IMAGE else "image" if is_storage else "texture"
        word += _DIMENSIONS[dimension] + "MS" * bool(is_multisampled) + "Array" * bool(is_arrayed)
        sign = {Encoding.SIGNED: "i", Encoding.UNSIGNED: "u"}.get(
            self._blocks.scalar(texel).encoding
        )
        shape = Scalar(f"{sign or ''}{word}{'Shadow' * (depth == 1)}", 0, Encoding.BYTES)
        return replace(
            self._argument(name, pointer, shape, word),
            access=self._access(variable, []) if is_storage else Access.READ_ONLY,
            image_format=_FORMATS.get(format) if is_storage else None,
        )

    @cached_property
    def _addressed(self) -> list[Argument]:
        """The blocks that the shader reaches through buffer addresses."""
        module, storage = self._module, Storage.PHYSICAL_STORAGE_BUFFER.value
        holders = (Op.STRUCT, Op.ARRAY, Op.RUNTIME_ARRAY)
        stored = {id for d in module.definitions.values() if d.op in holders for id in d.operands}
        # Any other pointer type may be only that of a member, on the way to a load.
        pointees = dict.fromkeys(
            operands[1]
            for id, (op, operands, _) in module.definitions.items()
            if op == Op.POINTER and operands[0] == storage
            if id in stored or Decoration.BLOCK in module.decorations(operands[1])
        )
        return [
            self._block(self._blocks.name(type) or "addressed", storage, type, 0)
            for type in pointees
            if module.definition(type).op == Op.STRUCT
        ]

    @cached_property
    def _specialization_ids(self) -> dict[int, list[int]]:
        """By number. glslang gives the group's size constants of its own, which can share one."""
        found: dict[int, list[int]] = {}
        for id, definition in self._module.definitions.items():
            is_leaf = definition.op in (Op.SPEC_TRUE, Op.SPEC_FALSE, Op.SPEC_CONSTANT)
            if is_leaf and Decoration.SPEC_ID in (decorations := self._module.decorations(id)):
                found.setdefault(decorations[Decoration.SPEC_ID], []).append(id)
        return dict(sorted(found.items()))

    def _specializable(self, entry: EntryPoint) -> Iterator[Argument]:
        lanes = dict(zip(self._constants.group_ids(entry), "xyz", strict=False))
        for number, ids in self._specialization_ids.items():
            self._module.spend(len(ids))
            values = {id: self._constants.number(id) for id in ids}
            sizes = {values[id]: lanes[id] for id in ids if id in lanes}
            id = min(ids, key=lambda id: (id not in self._module.names, values[id] in sizes))
            value = values[id]
            fallback = f"local_size_{sizes[value]}" if value in sizes else f"constant{number}"
            shape = self._blocks.scalar(self._module.definition(id).type)
            name = self._module.names.get(id) or fallback
            yield replace(
                self._argument(name, types.Integer(8 * shape.size), shape),
                constant_id=number,
                default=value if math.isfinite(value) else None,
            )

    def _shared_bytes(self, variables: list[int]) -> int:
        """The least that they can take. Blocks in work-group memory all start at one address."""
        pointees = list(map(self._pointee, variables))
        are_blocks = any(Decoration.BLOCK in self._module.decorations(type) for type in pointees)
        sizes = list(map(self._blocks.payload, pointees))
        return max(sizes) if are_blocks else sum(sizes)


def _numbered(arguments: list[Argument]) -> Iterator[Argument]:
    """Names need not be unique in SPIR-V, but `block` and `pack` find an argument by its name."""
    taken: set[str] = set()
    for index, argument in enumerate(arguments):
        name = argument.name
        while name in taken:
            name += f"_{index}"
        taken.add(name)
        yield replace(argument, name=name, index=index)
