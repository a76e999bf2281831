"""A module as layout JSON. schema.json describes it, and loading/saved.py reads it back."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache

from ..kernels.module import Module
from ..kernels.names import demangle
from ..runtime import Argument, DataLayout, GroupLimits, Kernel, Source
from ..runtime.model import types
from .prototypes import prototype_entry
from .shaders import shader_keys
from .shapes import ShapeWriter

FORMAT = 1

Json = dict[str, object]

_OPTIONAL = (
    "rule",
    "slot_rule",
    "address_space",
    "image",
    "access",
    "pointee_align",
    "pointee_size",
    "api_size",
    "extension",
    "source",
    "is_declared",
    "set",
    "binding",
    "count",
    "is_used",
    "image_format",
    "input_attachment",
    "constant_id",
    "default",
)


def module_document(module: Module) -> Json:
    # Kernels share their implicit arguments, which are most of all arguments.
    made: dict[int, Json] = {}
    shapes = ShapeWriter()
    fields = cache(lambda type, start, layout: list(_fields(type, start, layout)))

    def arguments(kernel: Kernel, listed: tuple[Argument, ...]) -> list[Json]:
        for argument in listed:
            if id(argument) not in made:
                made[id(argument)] = entry = _argument(argument)
                if isinstance(argument.type, types.Struct | types.Array):
                    start = None if argument.pieces else argument.offset
                    entry["fields"] = fields(argument.type, start, kernel.data_layout)
                if argument.shape:
                    entry["shape"] = shapes.entry(argument.shape)
        return [made[id(argument)] for argument in listed]

    kernels = [
        {
            "name": kernel.name,
            "demangled": demangle(kernel.name),
            "cpu": kernel.cpu,
            "size": kernel.size,
            "align": kernel.align,
            "buffer_align": kernel.buffer_align,
            "header": arguments(kernel, kernel.header),
            "arguments": arguments(kernel, kernel.arguments),
            "static_local_size": kernel.static_local_size,
            "launch_bounds": {name: list(lanes) for name, lanes in kernel.launch_bounds.items()},
            "assumed_version": kernel.assumed_version,
            "data_layout": kernel.data_layout.text,
        }
        | ({"typed": True} if kernel.is_typed else {})
        | ({"indirect": True} if kernel.is_indirect else {})
        | prototype_entry(kernel, shapes)
        | ({"build": asdict(kernel.build)} if kernel.build else {})
        | _first_local_offset(kernel)
        | shader_keys(kernel)
        | ({"group": _group(kernel.group)} if kernel.knows_group else {})
        | ({"dispatch": facts} if (facts := kernel.dispatch.known()) else {})
        for kernel in module.values()
    ]
    document: Json = {
        "format": FORMAT,
        "target": module.target,
        "warnings": list(module.warnings),
        "errors": [{"name": name, "reason": reason} for name, reason in module.errors.items()],
        "kernels": kernels,
        "globals": [
            {"name": name, "annotations": list(marks)} for name, marks in module.annotated.items()
        ],
    }
    if module.host:
        document["host"] = module.host
    if pointees := shapes.pointees():
        document["pointees"] = pointees
    return document


def _first_local_offset(kernel: Kernel) -> Json:
    first = kernel.first_local_offset
    return {} if first is None else {"first_local_offset": first}


def _group(group: GroupLimits) -> Json:
    required = list(group.required) if group.required else None
    return {
        "most": group.most,
        "required": required,
        "uniform": group.uniform,
        "cluster": list(group.cluster) if group.cluster else None,
        "grid_counts_clusters": group.grid_counts_clusters,
    }


def _argument(argument: Argument) -> Json:
    entry: Json = {
        "name": argument.name,
        "index": argument.index,
        "kind": argument.kind,
        "offset": argument.offset,
        "size": argument.size,
        "align": argument.align,
    }
    if argument.type:
        entry["type"] = str(argument.type)
    entry |= {key: value for key in _OPTIONAL if (value := getattr(argument, key)) is not None}
    if argument.source is Source.CONSTANT:
        entry["constant"] = argument.constant
    elif argument.source:
        entry["lane"] = argument.lane
    if argument.bound:
        entry["bound"] = True
    if argument.pieces:
        entry["pieces"] = [
            {"offset": piece.offset, "size": piece.size, "source_offset": piece.source_offset}
            for piece in argument.pieces
        ]
    return entry


def _fields(
    type: types.Struct | types.Array, start: int | None, layout: DataLayout
) -> Iterator[Json]:
    """An array has one field, for its first element, with a count."""
    if isinstance(type, types.Array):
        yield _field("0", type.element, 0, start, layout) | {"count": type.count}
        return
    for index, (member, offset) in enumerate(zip(type.members, layout.offsets(type), strict=True)):
        yield _field(str(index), member, offset, start, layout)


def _field(name: str, type: types.Type, within: int, start: int | None, layout: DataLayout) -> Json:
    offset = None if start is None else start + within
    entry: Json = {
        "name": name,
        "offset": offset,
        "relative_offset": within,
        "size": layout.size(type),
        "align": layout.align(type),
    }
    if isinstance(type, types.Struct | types.Array):
        return entry | {"fields": list(_fields(type, offset, layout))}
    return entry | {"type": str(type)}
