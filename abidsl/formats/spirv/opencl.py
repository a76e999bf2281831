"""OpenCL's entry points, as the signatures that their LLVM IR had."""

from collections.abc import Mapping, Sequence

from ...runtime import DataLayout, Error, Function, Parameter, Refusal
from ...runtime.model import types
from .constants import Constants
from .grammar import Decoration, Op, Storage
from .parsing import EntryPoint, Parsed, TooLarge, check_depth, name_cost

SPACES: dict[int, str] = {
    Storage.FUNCTION: "private",
    Storage.CROSS_WORKGROUP: "global",
    Storage.UNIFORM_CONSTANT: "constant",
    Storage.WORKGROUP: "local",
    Storage.GENERIC: "generic",
    Storage.DEVICE_ONLY: "global_device",
    Storage.HOST_ONLY: "global_host",
}
_OBJECTS: dict[int, str] = {
    Op.SAMPLER: "Sampler",
    Op.SAMPLED_IMAGE: "SampledImage",
    Op.EVENT: "Event",
    Op.DEVICE_EVENT: "DeviceEvent",
    Op.RESERVE_ID: "ReserveId",
    Op.QUEUE: "Queue",
}
_FLOATS = {(16,): types.f16, (16, 0): types.bf16, (32,): types.f32, (64,): types.f64}
"""By width and encoding."""
_ATTRIBUTES = {"zeroext": 1 << 0, "signext": 1 << 1, "noalias": 1 << 4, "readonly": 1 << 6}
_BY_VALUE = 1 << 2


class OpenCL:
    def __init__(self, module: Parsed, spaces: Mapping[str, int], layout: DataLayout) -> None:
        """`spaces` has LLVM's number for each address space that pointers may use."""
        self._module, self._spaces, self._layout = module, spaces, layout
        self._constants = Constants(module)
        self._types: dict[int, tuple[types.Type, int]] = {}

    def signature(self, entry: EntryPoint) -> tuple[list[Parameter], Function]:
        module = self._module
        parameters = []
        for index, (type, id) in enumerate(module.parameters(entry)):
            try:
                parameters.append(self._parameter(type, id))
            except TooLarge:
                raise
            except Error as error:
                raise Refusal(str(error), index, module.names.get(id) or f"arg{index}") from None
        storage = {module.variables[id].operands[0] for id in module.variables_used(entry)}
        group, _ = self._constants.group_size(entry)
        function = Function(
            entry.name,
            static_local_size=None if Storage.WORKGROUP in storage else 0,
            metadata={"reqd_work_group_size": group},
        )
        return parameters, function

    def _parameter(self, type: int, id: int) -> Parameter:
        decorations = self._module.decorations(id)
        attributes = decorations.get(Decoration.PARAMETER_ATTRIBUTE, 0)
        op, operands, _ = self._module.definition(type)
        if attributes & _BY_VALUE and op != Op.POINTER:
            raise Error("it is passed by value, through a pointer that has no type")
        stored, fields = self._type(operands[1] if attributes & _BY_VALUE else type)
        name = self._module.names.get(id, "")
        self._module.spend(fields + name_cost(name))
        align = decorations.get(Decoration.ALIGNMENT)
        if Decoration.ALIGNMENT_ID in decorations:
            align = self._constants.number(decorations[Decoration.ALIGNMENT_ID]).bits
        if align is None and op == Op.POINTER and operands[0] == Storage.WORKGROUP:
            # clang 14 states none, although the kernel reads the block by the pointer's type.
            align = self._layout.align(self._type(operands[1])[0])
        return Parameter(
            self._type(type)[0],
            name,
            byval=stored if attributes & _BY_VALUE else None,
            align=align,
            attributes=tuple(word for word, bit in _ATTRIBUTES.items() if attributes & bit),
        )

    def _type(self, id: int, depth: int = 0) -> tuple[types.Type, int]:
        """With the number of fields that it has when written out."""
        if id not in self._types:
            check_depth(depth)
            op, operands, _ = self._module.definition(id)
            inner: Sequence[int] = ()
            if op == Op.STRUCT:
                inner = operands
            elif op in (Op.VECTOR, Op.ARRAY):
                inner = operands[:1]
            self._module.spend(len(inner))
            parts = [self._type(part, depth + 1) for part in inner]
            type = self._translate(id, [part for part, _ in parts])
            self._types[id] = type, 1 + sum(fields for _, fields in parts)
        return self._types[id]

    def _translate(self, id: int, parts: list[types.Type]) -> types.Type:
        op, operands, _ = self._module.definition(id)
        match op:
            case Op.BOOL:
                return types.i1
            case Op.INT:
                return types.Integer(operands[0])
            case Op.FLOAT if tuple(operands) in _FLOATS:
                return _FLOATS[tuple(operands)]
            case Op.VECTOR if isinstance(parts[0], types.Integer | types.Float | types.Pointer):
                return types.Vector(parts[0], operands[1])
            case Op.ARRAY:
                if self._constants.number(operands[1]).varies:
                    raise Error("a specialisation constant gives the length of an array in it")
                return types.Array(parts[0], self._constants.length(operands[1]))
            case Op.STRUCT:
                return types.structure(parts, Decoration.PACKED in self._module.decorations(id))
            case Op.POINTER | Op.UNTYPED_POINTER:
                space = self._spaces.get(SPACES.get(operands[0], ""))
                if space is None:
                    raise Error(f"the target has no storage class {operands[0]}")
                return types.Pointer(space)
            case Op.IMAGE:
                return _extension_type("Image", "void", *operands[1:8])
            case Op.PIPE:
                return _extension_type("Pipe", operands[0])
            case _ if op in _OBJECTS:
                return _extension_type(_OBJECTS[op])
        raise Error(f"a kernel cannot take the type %{id}")


def _extension_type(name: str, *operands: object) -> types.Opaque:
    """As LLVM spells it, which is what a spec's `spellings` list."""
    return types.Opaque(f'target("spirv.{name}"{"".join(f", {each}" for each in operands)})')
