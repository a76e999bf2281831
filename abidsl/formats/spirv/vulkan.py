"""What a shader's entry point takes from the host: descriptors, blocks and constants."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from ...runtime import Access, Argument, Binding, Error, InBuffer, Kind
from ...runtime.model.shapes import Encoding, Scalar, Struct
from ...runtime.model.stages import Stage
from .blocks import Blocks, Built
from .constants import BadLength, Constants
from .grammar import BuiltIn, Decoration, Op, Storage
from .kernels import stage_of
from .objects import object_of
from .parsing import EntryPoint, Parsed, TooLarge, Unknown, check_depth, name_cost
from .shared_memory import SharedMemory

_BLOCKS = (Storage.UNIFORM, Storage.STORAGE_BUFFER)
_ONE_EACH = {
    Storage.PUSH_CONSTANT: "block of push constants",
    Storage.SHADER_RECORD_BUFFER: "record",
}
"""An entry point can use one variable of each of these storage classes."""
_INTERFACE = (Storage.UNIFORM_CONSTANT, *_BLOCKS, *_ONE_EACH)
_HEAPS: dict[int, tuple[str, str]] = {
    BuiltIn.SAMPLER_HEAP: ("sampler_heap", "samplerHeapEXT"),
    BuiltIn.RESOURCE_HEAP: ("resource_heap", "resourceHeapEXT"),
}
_HAVE_GROUPS = (Stage.COMPUTE, Stage.TASK, Stage.MESH, Stage.UNKNOWN)


class Resource(NamedTuple):
    """An argument that has no kind yet, with what a target's rules need to give it one."""

    argument: Argument
    storage: int | None
    """None for a specialisation constant, or for a variable that cannot be bound."""
    family: str = ""
    """Of an object's type."""
    unknown: str = ""
    """Why the argument has no shape."""
    varying: tuple[str, ...] = ()
    """Arrays in it whose length specialisation can change."""

    @property
    def holds_block(self) -> bool:
        return self.storage in (*_BLOCKS, *_ONE_EACH, Storage.PHYSICAL_STORAGE_BUFFER)


class Interface(NamedTuple):
    stage: Stage
    resources: Sequence[Resource]
    group: tuple[int, ...]
    group_is_default: bool
    shared_size: int | None
    warnings: Sequence[str]


class Vulkan:
    def __init__(self, module: Parsed, given: Mapping[int, bytes] | None = None) -> None:
        """`given` has the bytes of specialisation constants, by constant id."""
        self._module, self._is_specialized = module, given is not None
        self.data = module.data
        self._constants = Constants(module, given)
        self._blocks = Blocks(module, self._constants)
        self._shared = SharedMemory(module, self._constants, self._blocks)
        self._fields = 0

    def interface(self, entry: EntryPoint) -> Interface:
        module, used, stage = self._module, self._module.variables_used(entry), stage_of(entry)
        declared, warnings = [], []
        for id, found in self._declared.items():
            if isinstance(found, Resource):
                unused = self._unused_members(id, found.argument, used.get(id, []))
                declared.append(_changed(found, is_used=id in used, unused_members=unused))
            elif id in used:
                raise Error(found)
            else:
                warnings.append(f"{found}; it is left out, since '{entry.name}' does not use it")
        resources = [
            *sorted((r for r in declared if r.storage not in _ONE_EACH), key=_place),
            *self._own(declared, Storage.PUSH_CONSTANT),
            *self._own(declared, Storage.SHADER_RECORD_BUFFER),
            *self._in_heap(entry),
            *self._addressed,
            *self._specializable(entry),
        ]
        self._blocks.follow_addresses()
        module.spend(self._fields + len(self._declared) + len(resources))

        group: tuple[int, ...] = ()
        group_is_default, shared_size = False, None
        shared = sorted(id for id in used if module.variables[id].operands[0] == Storage.WORKGROUP)
        try:
            if stage in _HAVE_GROUPS:
                group, group_is_default = self._constants.group_size(entry)
            shared_size = self._shared.size(shared)
        except Unknown as error:
            warnings.append(f"the work-group of '{entry.name}' is not wholly known: {error}")
        numbered = list(_numbered(resources))
        return Interface(stage, numbered, group, group_is_default, shared_size, warnings)

    def _unused_members(
        self, variable: int, argument: Argument, uses: list[tuple[int, ...]]
    ) -> tuple[str, ...] | None:
        """A use that names no one member, such as a load of the whole block, uses them all."""
        if not isinstance(argument.shape, Struct) or not uses:
            return None
        depth = len(self._element(self._module.pointee(variable))[1])
        named = set()
        for indices in uses:
            index = self._module.definitions.get(indices[depth]) if depth < len(indices) else None
            if index is None or index.op != Op.CONSTANT:
                return None
            named.add(index.operands[0])
        members = enumerate(argument.shape.members)
        return tuple(str(member.name) for n, member in members if n not in named) or None

    def _own(self, declared: list[Resource], storage: Storage) -> list[Resource]:
        """A module may have one for each of its entry points."""
        found = [resource for resource in declared if resource.storage == storage]
        if len(found) > 1 or len(self._module.entry_points) > 1:
            found = [resource for resource in found if resource.argument.is_used]
        if sum(1 for resource in found if not resource.unknown) > 1:
            raise Error(f"it uses more than one {_ONE_EACH[storage]}")
        return found

    @cached_property
    def _declared(self) -> dict[int, Resource | str]:
        """Each variable that the host supplies, or what is wrong with it."""
        module = self._module
        declared: dict[int, Resource | str] = {}
        for id, variable in module.variables.items():
            storage = variable.operands[0]
            if storage not in _INTERFACE and Decoration.BINDING not in module.decorations(id):
                continue
            try:
                declared[id] = self._variable(id, storage)
            except TooLarge:
                raise
            except Error as error:
                declared[id] = problem = f"variable '{module.names.get(id) or id}': {error}"
                if isinstance(error, BadLength):
                    raise Error(problem) from None
        return declared

    def _variable(self, id: int, storage: int) -> Resource:
        module, decorations = self._module, self._module.decorations(id)
        name = module.names.get(id, "")
        if heap := _HEAPS.get(decorations.get(Decoration.BUILT_IN, 0)):
            usual_name, family = heap
            shape = Scalar(family, 0, Encoding.BYTES)
            argument = _argument(name or usual_name, Binding(), shape=shape, size=0)
            return Resource(argument, storage, family)

        location: Binding | InBuffer
        if storage == Storage.PUSH_CONSTANT:
            location, fallback = InBuffer(0), "push"
        elif Decoration.BINDING in decorations:
            number = decorations[Decoration.BINDING]
            location = Binding(decorations.get(Decoration.DESCRIPTOR_SET, 0), number)
            fallback = f"set{location.set}_binding{number}"
        elif storage == Storage.SHADER_RECORD_BUFFER:
            location, fallback = Binding(), "record"
        else:
            argument = _argument(name or "unbound", Binding())
            return Resource(argument, None, unknown="it has no binding")

        found = Resource(_argument(name or fallback, location), storage)
        try:
            type, lengths = self._element(module.pointee(id))
            # Before SPIR-V 1.3, a storage buffer was a uniform with this decoration.
            if storage == Storage.UNIFORM and Decoration.BUFFER_BLOCK in module.decorations(type):
                found = found._replace(storage=Storage.STORAGE_BUFFER.value)
            found = _changed(found, name=name or self._blocks.name(type) or fallback)
            found = self._counted(found, lengths)
            if not found.holds_block:
                return self._object(found, type, id)
            if decorations.get(Decoration.BANK) or decorations.get(Decoration.MEMBER_OFFSET):
                raise Unknown("it has a bank or an offset of its own, which abidsl does not read")
            return self._block(found, self._struct(type), type, id)
        except Unknown as error:
            return found._replace(unknown=str(error))

    def _element(self, type: int) -> tuple[int, list[int | None]]:
        """The type in an array of descriptors, and the constant that gives each length."""
        lengths: list[int | None] = []
        while (array := self._module.definition(type)).op in (Op.ARRAY, Op.RUNTIME_ARRAY):
            check_depth(len(lengths))
            lengths.append(array.operands[1] if array.op == Op.ARRAY else None)
            type = array.operands[0]
        return type, lengths

    def _counted(self, resource: Resource, lengths: list[int | None]) -> Resource:
        if not lengths:
            return resource
        try:
            count = math.prod(0 if id is None else self._constants.length(id) for id in lengths)
        except Unknown:
            count = 0
        if count >> 32:
            raise Error(f"it is an array of {count} descriptors")
        if any(self._constants.number(id).varies for id in lengths if id is not None):
            resource = resource._replace(varying=(f"{resource.argument.name}[{count or ''}]",))
        return _changed(resource, count=count)

    def _struct(self, type: int) -> Built:
        if self._module.definition(type).op != Op.STRUCT:
            raise Error("it is not a block, or an array of blocks")
        return self._blocks.built(type)

    def _block(
        self, resource: Resource, built: Built, type: int, variable: int | None = None
    ) -> Resource:
        members = [(type, n) for n in range(len(self._module.definition(type).operands))]
        self._fields += built.fields + name_cost(resource.argument.name)
        self._module.spend(len(members))
        access = Access.READ_ONLY
        if resource.storage in (Storage.STORAGE_BUFFER, Storage.PHYSICAL_STORAGE_BUFFER):
            access = self._access(variable, members)
        resource = resource._replace(varying=resource.varying + built.varying)
        return _changed(resource, shape=built.shape, size=built.shape.size, access=access)

    def _access(self, variable: int | None, members: list[tuple[int, int]]) -> Access:
        """Some compilers mark the variable, and some mark each member."""
        marks = self._module.decorations
        for decoration, access in (
            (Decoration.NON_WRITABLE, Access.READ_ONLY),
            (Decoration.NON_READABLE, Access.WRITE_ONLY),
        ):
            on_members = members and all(decoration in marks(member) for member in members)
            if on_members or (variable is not None and decoration in marks(variable)):
                return access
        return Access.READ_WRITE

    def _object(self, resource: Resource, type: int, variable: int) -> Resource:
        found = object_of(self._module, self._constants, self._blocks, variable, type)
        self._fields += name_cost(resource.argument.name)
        access = None
        if found.has_data:
            access = self._access(variable, []) if found.is_writable else Access.READ_ONLY
        return _changed(
            resource._replace(storage=Storage.UNIFORM_CONSTANT.value, family=found.family),
            shape=Scalar(found.name, 0, Encoding.BYTES),
            size=0,
            access=access,
            image_format=found.format,
            input_attachment=self._module.decorations(variable).get(
                Decoration.INPUT_ATTACHMENT_INDEX
            ),
        )

    def _in_heap(self, entry: EntryPoint) -> Iterator[Resource]:
        """The blocks that the shader finds through the resource heap, where it has no variables."""
        module = self._module
        pointers: dict[tuple[int, int], int] = {}
        for body in module.bodies(entry):
            for id, pointer_type in body.heap_buffers.items():
                op, operands, _ = module.definition(pointer_type)
                if op not in (Op.POINTER, Op.UNTYPED_POINTER) or operands[0] not in _BLOCKS:
                    raise Error(f"%{id} does not point to a buffer")
                types = operands[1:2] if op == Op.POINTER else body.viewed_as.get(id, [])
                for type in types:
                    if Decoration.BLOCK in module.decorations(type):
                        pointers.setdefault((operands[0], type), id)
        for (storage, type), id in sorted(pointers.items()):
            name = self._blocks.name(type) or "in_heap"
            found = Resource(_argument(name, Binding(), is_used=True), storage)
            try:
                yield self._block(found, self._struct(type), type, id)
            except Unknown as error:
                yield found._replace(unknown=str(error))

    @cached_property
    def _addressed(self) -> list[Resource]:
        """The blocks that the shader reaches through buffer addresses."""
        module, storage = self._module, Storage.PHYSICAL_STORAGE_BUFFER.value
        stored: set[int] = set()
        for op, operands, _ in module.definitions.values():
            if op == Op.STRUCT:
                stored.update(operands)
            elif op in (Op.ARRAY, Op.RUNTIME_ARRAY):
                stored.add(operands[0])
            elif op == Op.POINTER and operands[0] == storage:
                stored.add(operands[1])
        # Any other pointer type may be only that of a member, on the way to a load.
        pointers: dict[int, int] = {}
        for id, (op, operands, _) in module.definitions.items():
            if op != Op.POINTER or operands[0] != storage:
                continue
            if id in stored or Decoration.BLOCK in module.decorations(operands[1]):
                pointers.setdefault(operands[1], id)
        resources = []
        for type, pointer in pointers.items():
            if type in module.definitions and module.definition(type).op == Op.STRUCT:
                found = Resource(
                    _argument(self._blocks.name(type) or "addressed", Binding()), storage
                )
                try:
                    resources.append(self._block(found, self._blocks.addressed(pointer), type))
                except Unknown as error:
                    resources.append(found._replace(unknown=str(error)))
        return resources

    @cached_property
    def _defaults(self) -> Constants:
        return Constants(self._module) if self._is_specialized else self._constants

    def _specializable(self, entry: EntryPoint) -> Iterator[Resource]:
        module = self._module
        lanes = dict(zip(self._constants.group_ids(entry), "xyz", strict=False))
        for number, ids in module.specialization_ids.items():
            module.spend(len(ids))
            try:
                yield self._constant(number, ids, lanes)
            except Unknown as error:
                name = module.names.get(ids[0]) or f"constant{number}"
                argument = _argument(name, Binding(), constant_id=number)
                yield Resource(argument, None, unknown=str(error))

    def _constant(self, number: int, ids: list[int], lanes: dict[int, str]) -> Resource:
        """glslang gives the group's size constants of its own, which can share their number."""
        module = self._module
        values = {id: self._defaults.typed(id) for id in ids}
        sizes = {values[id]: lanes[id] for id in ids if id in lanes}
        id = min(ids, key=lambda id: (id not in module.names, values[id] in sizes))
        value = values[id]
        fallback = f"local_size_{sizes[value]}" if value in sizes else f"constant{number}"
        shape = self._blocks.scalar(module.definition(id).type)
        argument = _argument(
            module.names.get(id) or fallback,
            Binding(),
            shape=shape,
            size=shape.size,
            constant_id=number,
            default=value if value is not None and math.isfinite(value) else None,
        )
        self._fields += name_cost(argument.name)
        return Resource(argument, None)


def _argument(name: str, location: Binding | InBuffer, **facts: Any) -> Argument:
    facts = {"size": None, "align": None} | facts
    return Argument(name=name, index=0, kind=Kind.UNKNOWN, location=location, **facts)


def _changed(resource: Resource, **facts: Any) -> Resource:
    return resource._replace(argument=replace(resource.argument, **facts))


def _place(resource: Resource) -> tuple[bool, int, int]:
    """Bindings in order, then what has none."""
    argument = resource.argument
    return argument.binding is None, argument.set or 0, argument.binding or 0


def _numbered(resources: list[Resource]) -> Iterator[Resource]:
    """Names need not be unique in SPIR-V, but `block` and `pack` find an argument by its name."""
    taken: set[str] = set()
    for index, resource in enumerate(resources):
        name = resource.argument.name
        while name in taken:
            name += f"_{index}"
        taken.add(name)
        yield _changed(resource, name=name, index=index)
