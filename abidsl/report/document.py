"""A module as layout JSON. loading/saved has its schema, and reads it back."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache

from ..formats.source_types.finder import beyond_name
from ..kernels.module import Module
from ..kernels.names import demangle
from ..kernels.variable import Variable
from ..loading.saved import keys
from ..loading.saved.keys import Json
from ..runtime import Argument, DataLayout, GroupLimits, Kernel, Source
from ..runtime.model import formulas, types
from ..runtime.model.prototype import Prototype
from .shaders import shader_keys
from .shapes import ShapeWriter


def module_document(module: Module) -> Json:
    writer = _Writer()
    document = {
        "format": keys.FORMAT,
        "target": module.target,
        "warnings": list(module.warnings),
        "errors": [{"name": name, "reason": reason} for name, reason in module.errors.items()],
        "kernels": [writer.kernel(kernel) for kernel in module.values()],
        "globals": [
            {"name": name, "annotations": list(marks)} for name, marks in module.annotated.items()
        ],
    }
    if module.lists_variables:
        document["variables"] = [writer.variable(variable) for variable in module.variables]
    if module.host:
        document["host"] = module.host
    if pointees := writer.shapes.pointees():
        document["pointees"] = pointees
    return document


class _Writer:
    """Kernels share most of their arguments and groups, so each entry is made once."""

    def __init__(self) -> None:
        self.shapes = ShapeWriter()
        self._arguments: dict[int, Json] = {}
        self._fields = cache(lambda type, start, layout: list(_fields(type, start, layout)))
        self._group = cache(_group)

    def kernel(self, kernel: Kernel) -> Json:
        entry = keys.written(kernel, keys.KERNEL, keys.KERNEL_IF_KNOWN) | {
            "demangled": demangle(kernel.name),
            "header": [self._argument(each, kernel.data_layout) for each in kernel.header],
            "arguments": [self._argument(each, kernel.data_layout) for each in kernel.arguments],
            "launch_bounds": {name: list(lanes) for name, lanes in kernel.launch_bounds.items()},
            "group": self._group(kernel.group),
            "data_layout": kernel.data_layout.text,
        }
        entry |= {key: True for key, field in keys.KERNEL_FLAGS.items() if getattr(kernel, field)}
        if kernel.unknown_bounds:
            entry["unknown_bounds"] = sorted(kernel.unknown_bounds)
        if kernel.build:
            entry["build"] = asdict(kernel.build)
        if dispatch := kernel.dispatch.known():
            entry["dispatch"] = dispatch
        if prototype := beyond_name(kernel):
            entry["prototype"] = self._prototype(prototype)
        return entry | shader_keys(kernel)

    def variable(self, variable: Variable) -> Json:
        entry = keys.written(variable, keys.VARIABLE) | {"data_layout": variable.data_layout.text}
        if variable.type:
            entry["type"] = str(variable.type)
        if variable.known_shape:
            entry["shape"] = self.shapes.entry(variable.known_shape)
        return entry

    def _argument(self, argument: Argument, layout: DataLayout) -> Json:
        if id(argument) not in self._arguments:
            entry = self._arguments[id(argument)] = _slot(argument)
            if isinstance(argument.type, types.Struct | types.Array):
                start = None if argument.pieces else argument.offset
                entry["fields"] = self._fields(argument.type, start, layout)
            if argument.tensor_map:
                entry["tensor_map"] = argument.tensor_map._asdict()
            if argument.shape:
                entry["shape"] = self.shapes.entry(argument.shape)
        return self._arguments[id(argument)]

    def _prototype(self, found: Prototype | str) -> Json:
        if isinstance(found, str):
            return {"error": found}
        entry: Json = {
            "from": found.source,
            "parameters": [
                {"name": name, "shape": self.shapes.entry(shape)}
                for name, shape in found.parameters
            ],
            "is_laid_out": found.is_laid_out,
            "is_altered": found.is_altered,
            "warnings": list(found.warnings),
        }
        if found.origins is not None:
            entry["origins"] = [origin._asdict() for origin in found.origins]
        return entry


def _group(group: GroupLimits) -> Json:
    return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(group).items()}


def _slot(argument: Argument) -> Json:
    always, if_known = (*keys.ARGUMENT, "offset"), (*keys.ARGUMENT_IF_KNOWN, "set", "binding")
    entry = keys.written(argument, always, if_known)
    if argument.type:
        entry["type"] = str(argument.type)
    if argument.source is Source.CONSTANT:
        entry["constant"] = argument.constant
    elif argument.formula is not None:
        entry["formula"] = formulas.to_plain(argument.formula)
    elif argument.source:
        entry["lane"] = argument.lane
    if argument.bound:
        entry["bound"] = True
    if argument.pieces:
        entry["pieces"] = [asdict(piece) for piece in argument.pieces]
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
