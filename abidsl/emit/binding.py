"""From kernels, variables and pipelines to what `abidsl bind` prints for them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from ..kernels.names import demangle
from ..kernels.pipeline import Pipeline
from ..kernels.variable import Variable
from ..runtime import Argument, DataLayout, InBuffer, Kernel, Kind, Source
from ..runtime.model.launch import GEOMETRY
from ..runtime.model.shapes import Array, Scalar, Shape, Struct
from ..runtime.packing import blocks
from ..runtime.packing.lowering import lower, require_known_version
from ..runtime.packing.plan import Place, Plan, fault
from ..runtime.packing.slots import is_bound_apart
from ..runtime.packing.type_shapes import shape_of
from ..runtime.source_types.pointees import reachable
from .backend import BindOptions
from .bound import LOCAL_SIZES, Bound, Number, Rows, RowType, Subject, Value
from .bound_names import stems, type_name
from .scope import Scope

_DESCRIPTOR = RowType(
    "descriptor",
    "A VkDescriptorSetLayoutBinding's numbers, with its set. A count of 0 is yours to choose.",
    ("set", "binding", "descriptor_type", "descriptor_count", "stages"),
)
_PUSH_RANGE = RowType(
    "push_range", "It is laid out as VkPushConstantRange.", ("stages", "offset", "size")
)
_MAP_ENTRY = RowType(
    "map_entry",
    "It is laid out as VkSpecializationMapEntry.",
    ("id", "offset", "size"),
    has_wide_end=True,
)
_SHADER_RECORD = "shader-record"
"""The rule of the target that such an argument gets."""
_LAUNCH_FACTS = (
    *("dynamic_local_size", "cooperative", "overlaps_previous"),
    *("global_scratch_size", "global_scratch_align"),
    *("profile_scratch_size", "profile_scratch_align"),
)


def subjects(kernels: Sequence[Kernel], options: BindOptions, longest: int) -> list[Subject]:
    """`longest` is the length past which a name is cut."""
    if options.pipeline:
        return _pipeline(*options.pipeline)
    symbols = [(kernel.name, kernel.is_typed) for kernel in kernels]
    symbols += [(variable.name, True) for variable in options.variables]
    own = stems(symbols, longest)
    scope = Scope(lambda _: False, own)
    made = [_kernel(kernel, stem, scope) for kernel, stem in zip(kernels, own, strict=False)]
    pairs = zip(options.variables, own[len(kernels) :], strict=True)
    return made + [_variable(variable, stem, scope) for variable, stem in pairs]


def _kernel(kernel: Kernel, stem: str, scope: Scope) -> Subject:
    name = demangle(kernel.name) if kernel.is_typed else kernel.name
    title = f"Kernel {name}, on {kernel.cpu}." if kernel.cpu else f"Kernel {name}."
    made = Subject(stem, title, kernel.entry_point, kernel.data_layout, kernel.is_typed, kernel)
    if blocks.is_shader(kernel):
        _add_stage(made, kernel)
        _add_parts(made, kernel, kernel.explicit, f"kernel {name}", scope)
    elif kernel.size is None or kernel.is_indirect:
        _add_arguments(made, kernel, name, scope)
    else:
        made.buffers.append(Bound(stem, title, kernel, _plan(kernel)))
        _add_parts(made, kernel, kernel.explicit, f"kernel {name}", scope)
    if not blocks.is_shader(kernel):
        made.numbers += _launch_numbers(kernel, stem)
    _add_pointees(made, kernel.arguments, scope)
    return made


def _launch_numbers(kernel: Kernel, stem: str) -> Iterator[Number]:
    """What every launch must state, and what a tensor map must be made with."""
    for what, sizes in (("group", kernel.group.required), ("cluster", kernel.group.cluster)):
        if sizes:
            for lane, size in zip("xyz", (*sizes, 1, 1), strict=False):
                yield Number(stem, "", f"{what}_size_{lane}", size)
    for what, value in kernel.dispatch.known().items():
        if what in _LAUNCH_FACTS:
            yield Number(stem, "", what, int(value))
    for argument in kernel.explicit:
        if argument.tensor_map:
            data_type, box, swizzle = argument.tensor_map
            facts = {"data_type": data_type, "swizzle": swizzle, "rank": len(box)}
            facts |= {f"box_{dimension}": size for dimension, size in enumerate(box)}
            part = f"{stem}_{argument.name}"
            yield from (Number(part, argument.name, *fact) for fact in facts.items())


def _variable(variable: Variable, stem: str, scope: Scope) -> Subject:
    name, layout = demangle(variable.name), variable.data_layout
    title = f"Variable {name}."
    made = Subject(stem, title, variable.name, layout, variable.shape is not None)
    shape = shape_of(variable.buffer.arguments[0], layout)
    made.values.append(Value(stem, "", title, shape, layout))
    _add_pointees(made, variable.buffer.arguments, scope)
    return made


def _pipeline(stem: str, pipeline: Pipeline) -> list[Subject]:
    """What the stages share is printed once. Each stage keeps its constants and its record."""
    merged, scope = pipeline.merged, Scope(lambda _: False, [stem])
    title = f"What the stages share: {', '.join(pipeline.kernels)}."
    shared = Subject(stem, title, None, merged.data_layout, is_typed=True)
    descriptors = [
        (each.set, each.binding, each.descriptor_type, each.count, each.stages)
        for each in pipeline.descriptors
    ]
    ranges = [(each.stages, each.offset, each.size) for each in pipeline.push_ranges]
    shared.tables += [Rows("descriptors", _DESCRIPTOR, descriptors)]
    shared.tables += [Rows("push_ranges", _PUSH_RANGE, ranges)]
    _add_parts(shared, merged, merged.arguments, "the pipeline", scope)
    parts = {number.argument: number.stem for number in shared.numbers}
    for each in pipeline.push_ranges:
        shared.numbers.append(Number(parts[each.name], each.name, "stages", each.stages))
    _add_pointees(shared, merged.arguments, scope)

    made = [shared]
    uses = Counter(kernel.stage for kernel in pipeline.kernels.values())
    for label, kernel in pipeline.kernels.items():
        word = kernel.stage if uses[kernel.stage] == 1 else PurePath(label).name.replace(".spv", "")
        own_stem, title = scope.claim(f"{stem}_{word}"), f"Stage {label}."
        stage = Subject(own_stem, title, kernel.entry_point, kernel.data_layout, is_typed=True)
        own = [a for a in kernel.arguments if a.constant_id is not None or a.rule == _SHADER_RECORD]
        _add_stage(stage, kernel)
        _add_parts(stage, kernel, own, label, scope)
        _add_pointees(stage, own, scope)
        made.append(stage)
    return made


def _add_stage(subject: Subject, kernel: Kernel) -> None:
    assert kernel.stage
    subject.numbers.append(Number(subject.stem, "", "stage", kernel.stage.flag))
    if kernel.specialized:
        entries, data = kernel.specialization
        subject.tables.append(Rows("specialization_entries", _MAP_ENTRY, entries))
        subject.tables.append(Rows("specialization_data", None, [data]))


def _add_parts(
    subject: Subject, kernel: Kernel, arguments: Sequence[Argument], owner: str, scope: Scope
) -> None:
    """The blocks, descriptors and constants among some arguments."""
    for argument in arguments:
        if not (blocks.is_block(argument) or is_bound_apart(argument)):
            continue
        # A block goes by its variable's name, since Slang makes up the names of their types.
        part = scope.claim(f"{subject.stem}_{argument.name}")
        if blocks.is_block(argument):
            block = blocks.block_of(kernel, argument)
            about = f"Block {argument.name} ({block.name}) of {owner}."
            subject.buffers.append(Bound(part, about, block, lower(block), argument.name))
        subject.numbers += [Number(part, argument.name, *pair) for pair in _numbers(argument)]


def _numbers(argument: Argument) -> Iterator[tuple[str, int]]:
    for what in ("set", "binding", "count", "constant_id", "input_attachment"):
        value = getattr(argument, what)
        if value is not None:
            yield what, value
    if blocks.is_block(argument) and argument.offset is not None:
        yield "offset", blocks.range_of(argument).offset


def _add_arguments(subject: Subject, kernel: Kernel, name: str, scope: Scope) -> None:
    """Without offsets, a host sets each argument by its index."""
    declared = [argument for argument in kernel.parameters if not _is_omitted(argument)]
    for index, argument in enumerate(declared):
        part = scope.claim(f"{subject.stem}_{argument.name}")
        subject.numbers.append(Number(part, argument.name, "index", index))
        shape = shape_of(argument, kernel.data_layout)
        if argument.kind is Kind.VALUE and shape.size:
            title = f"Argument {argument.name} of kernel {name}."
            subject.values.append(Value(part, argument.name, title, shape, kernel.data_layout))


def _is_omitted(argument: Argument) -> bool:
    """Whether the source has it, and the compiled function does not."""
    return argument.is_used is False and argument.type is None and argument.size == 0


def _add_pointees(subject: Subject, arguments: Sequence[Argument], scope: Scope) -> None:
    """A shader lists the blocks behind its addresses among its arguments, so those are there."""
    listed = {argument.shape for argument in arguments if blocks.is_block(argument)}
    for shape in _pointees([argument.shape for argument in arguments if argument.shape]):
        if shape in listed:
            continue
        name = type_name(shape) or "pointee"
        title = f"{shape.name or 'A type'}, which a pointer leads to."
        stem = scope.claim(f"{subject.stem}_{name}")
        if blocks.is_open_ended(shape):
            holder = _holder(stem, shape, subject.data_layout)
            block = blocks.block_of(holder, holder.arguments[0])
            subject.buffers.append(Bound(stem, title, block, lower(block), name))
        elif shape.size:
            subject.values.append(
                Value(stem, name, title, shape, subject.data_layout, is_pointee=True)
            )


def alone(value: Value) -> Bound:
    """As a buffer that holds nothing else."""
    holder = _holder(value.stem, value.shape, value.data_layout)
    return Bound(value.stem, value.title, holder, lower(holder))


def _holder(name: str, shape: Shape, layout: DataLayout) -> Kernel:
    value = Argument(
        name="value",
        index=0,
        kind=Kind.VALUE,
        location=InBuffer(0),
        size=shape.size,
        align=None,
        shape=shape,
    )
    return Kernel(name, (value,), shape.size, None, layout, is_typed=True)


def _pointees(roots: Sequence[Shape]) -> list[Shape]:
    """The structs and enums behind pointers, to any depth, each once."""
    found: dict[Shape, None] = {}
    for shape in reachable(roots):
        while isinstance(shape, Array):
            shape = shape.element
        if isinstance(shape, Struct) or (isinstance(shape, Scalar) and shape.enumerators):
            found[shape] = None
    return list(found)


def _plan(kernel: Kernel) -> Plan:
    """Where only a compiler knows the static size, the caller places local memory."""
    plan = lower(kernel)
    require_known_version(kernel)
    if plan.static_local_size is None:
        explicit = tuple(replace(place, block_align=None) for place in plan.explicit)
        plan = replace(plan, explicit=explicit, implicit=tuple(_left_to_caller(plan.implicit)))
    for place in plan.implicit:
        if place.source is Source.SUPPLIED:
            continue
        if (place.source, 0) in GEOMETRY and (place.source, place.lane) not in GEOMETRY:
            raise fault(kernel.name, "it is read in a dimension past the third", place.name)
        is_whole = getattr(place.shape, "width", 8 * place.size) == 8 * place.size
        if place.size not in (1, 2, 4, 8) or place.is_split or not is_whole:
            raise fault(kernel.name, "it is computed, but is not one integer", place.name)
    return plan


def _left_to_caller(places: Sequence[Place]) -> Iterator[Place]:
    for place in places:
        is_local = place.source in LOCAL_SIZES
        yield replace(place, source=Source.SUPPLIED) if is_local else place
