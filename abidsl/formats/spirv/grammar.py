"""The numbers that the reader needs, from Khronos's spirv.core.grammar.json for SPIR-V 1.6."""

from enum import IntEnum

from ...runtime.model.stages import Stage

MAGIC = 0x07230203


class Op(IntEnum):
    UNDEFINED = 1
    NAME = 5
    MEMBER_NAME = 6
    MEMORY_MODEL = 14
    ENTRY_POINT = 15
    EXECUTION_MODE = 16
    BOOL = 20
    INT = 21
    FLOAT = 22
    VECTOR = 23
    MATRIX = 24
    IMAGE = 25
    SAMPLER = 26
    SAMPLED_IMAGE = 27
    ARRAY = 28
    RUNTIME_ARRAY = 29
    STRUCT = 30
    OPAQUE = 31
    POINTER = 32
    EVENT = 34
    DEVICE_EVENT = 35
    RESERVE_ID = 36
    QUEUE = 37
    PIPE = 38
    TRUE = 41
    FALSE = 42
    CONSTANT = 43
    COMPOSITE = 44
    NULL = 46
    SPEC_TRUE = 48
    SPEC_FALSE = 49
    SPEC_CONSTANT = 50
    SPEC_COMPOSITE = 51
    SPEC_OPERATION = 52
    FUNCTION = 54
    PARAMETER = 55
    FUNCTION_END = 56
    CALL = 57
    VARIABLE = 59
    ACCESS_CHAIN = 65
    IN_BOUNDS_ACCESS_CHAIN = 66
    DECORATE = 71
    MEMBER_DECORATE = 72
    GROUP_DECORATE = 74
    GROUP_MEMBER_DECORATE = 75
    EXECUTION_MODE_ID = 331
    DECORATE_ID = 332
    TENSOR = 4163
    GRAPH_ENTRY_POINT = 4182
    UNTYPED_POINTER = 4417
    UNTYPED_VARIABLE = 4418
    REPLICATE = 4461
    SPEC_REPLICATE = 4462
    BUFFER_POINTER = 5119
    MEMBER_DECORATE_ID = 5127
    LONG_VECTOR = 5288
    ACCELERATION_STRUCTURE = 5341
    STRUCT_CONTINUED = 6090
    COMPOSITE_CONTINUED = 6091
    SPEC_COMPOSITE_CONTINUED = 6092
    CONDITIONAL_ENTRY_POINT = 6249


TYPES = {
    **dict.fromkeys((Op.BOOL, Op.SAMPLER, Op.STRUCT, Op.OPAQUE, Op.ACCELERATION_STRUCTURE), 1),
    **dict.fromkeys((Op.EVENT, Op.DEVICE_EVENT, Op.RESERVE_ID, Op.QUEUE), 1),
    **dict.fromkeys((Op.FLOAT, Op.SAMPLED_IMAGE, Op.RUNTIME_ARRAY, Op.PIPE, Op.UNTYPED_POINTER), 2),
    **dict.fromkeys((Op.INT, Op.VECTOR, Op.LONG_VECTOR, Op.MATRIX, Op.ARRAY, Op.POINTER), 3),
    Op.TENSOR: 2,
    Op.IMAGE: 8,
}
"""Instructions that start with their result, each with the fewest operands that it can have."""

VALUES = {
    **dict.fromkeys((Op.TRUE, Op.FALSE, Op.NULL, Op.SPEC_TRUE, Op.SPEC_FALSE), 2),
    **dict.fromkeys((Op.COMPOSITE, Op.SPEC_COMPOSITE, Op.UNDEFINED), 2),
    **dict.fromkeys((Op.REPLICATE, Op.SPEC_REPLICATE), 3),
    **dict.fromkeys((Op.CONSTANT, Op.SPEC_CONSTANT, Op.VARIABLE, Op.UNTYPED_VARIABLE), 3),
    Op.SPEC_OPERATION: 4,
}
"""The same for those that start with a type, and then their result."""

FEWEST_OPERANDS: dict[int, int] = {
    **{op.value: count for op, count in (TYPES | VALUES).items()},
    **dict.fromkeys((Op.NAME, Op.MEMORY_MODEL, Op.DECORATE, Op.PARAMETER), 2),
    **dict.fromkeys((Op.EXECUTION_MODE, Op.EXECUTION_MODE_ID, Op.DECORATE_ID), 2),
    **dict.fromkeys((Op.MEMBER_DECORATE_ID, Op.BUFFER_POINTER), 3),
    Op.GRAPH_ENTRY_POINT: 2,
    Op.CONDITIONAL_ENTRY_POINT: 4,
    **dict.fromkeys((Op.MEMBER_NAME, Op.ENTRY_POINT, Op.MEMBER_DECORATE, Op.CALL), 3),
    **dict.fromkeys((Op.GROUP_DECORATE, Op.GROUP_MEMBER_DECORATE), 1),
    Op.FUNCTION: 4,
    Op.FUNCTION_END: 0,
}

POINTER_OPERANDS = {
    12: slice(4, None),  # ExtInst
    **dict.fromkeys((57, 245), slice(2, None)),  # FunctionCall, Phi
    59: slice(3, 4),  # Variable
    # ImageTexelPointer, Load, access chains, ArrayLength, CopyObject, casts and atomics
    **dict.fromkeys(
        (60, 61, *range(65, 71), 83, 117, 121, 124, 227, *range(229, 243)), slice(2, 3)
    ),
    **dict.fromkeys((62, 63, 64), slice(0, 2)),  # Store, CopyMemory, CopyMemorySized
    **dict.fromkeys((228, 254, 319), slice(0, 1)),  # AtomicStore, ReturnValue, AtomicFlagClear
    # Select, GroupAsyncCopy, AtomicFlagTestAndSet, PtrEqual, PtrNotEqual, PtrDiff
    **dict.fromkeys((169, 259, 318, 401, 402, 403), slice(2, None)),
}
"""The operands that can name a variable. Any operand of an extension's instruction might."""
FIRST_EXTENSION = 4096

UNTYPED_ACCESS = (4419, 4420, 4423, 4424, 4425)
"""Access chains and ArrayLength. Their third operand is the type that the fourth points to."""


class Decoration(IntEnum):
    SPEC_ID = 1
    BLOCK = 2
    BUFFER_BLOCK = 3
    ROW_MAJOR = 4
    ARRAY_STRIDE = 6
    MATRIX_STRIDE = 7
    PACKED = 10
    BUILT_IN = 11
    NON_WRITABLE = 24
    NON_READABLE = 25
    BINDING = 33
    DESCRIPTOR_SET = 34
    OFFSET = 35
    PARAMETER_ATTRIBUTE = 38
    INPUT_ATTACHMENT_INDEX = 43
    ALIGNMENT = 44
    ALIGNMENT_ID = 46
    WEIGHT_TEXTURE = 4487
    BLOCK_MATCH_TEXTURE = 4488
    ARRAY_STRIDE_ID = 5124
    OFFSET_ID = 5125
    MEMBER_OFFSET = 5358
    BANK = 5397


class Storage(IntEnum):
    UNIFORM_CONSTANT = 0
    UNIFORM = 2
    WORKGROUP = 4
    CROSS_WORKGROUP = 5
    FUNCTION = 7
    GENERIC = 8
    PUSH_CONSTANT = 9
    STORAGE_BUFFER = 12
    SHADER_RECORD_BUFFER = 5343
    PHYSICAL_STORAGE_BUFFER = 5349
    DEVICE_ONLY = 5936
    HOST_ONLY = 5937


class Mode(IntEnum):
    LOCAL_SIZE = 17
    LOCAL_SIZE_ID = 38


class BuiltIn(IntEnum):
    WORKGROUP_SIZE = 25
    """It overrides an entry point's local size."""
    SAMPLER_HEAP = 5122
    RESOURCE_HEAP = 5123


KERNEL = 6
"""OpenCL's execution model."""
STAGES = {
    0: Stage.VERTEX,
    1: Stage.TESSELLATION_CONTROL,
    2: Stage.TESSELLATION_EVALUATION,
    3: Stage.GEOMETRY,
    4: Stage.FRAGMENT,
    5: Stage.COMPUTE,
    5267: Stage.TASK,  # NVIDIA's extension
    5268: Stage.MESH,
    5313: Stage.RAY_GENERATION,
    5314: Stage.INTERSECTION,
    5315: Stage.ANY_HIT,
    5316: Stage.CLOSEST_HIT,
    5317: Stage.MISS,
    5318: Stage.CALLABLE,
    5364: Stage.TASK,
    5365: Stage.MESH,
}
"""The other execution models."""
