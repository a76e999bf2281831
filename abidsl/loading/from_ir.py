"""Laying out a module's kernels with a target's generated classifier."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from ..formats.source_types.finder import Finder
from ..formats.source_types.ir_metadata import metadata_of
from ..formats.source_types.opencl import ArgumentInfo
from ..kernels.module import Module
from ..llvm_text import doubts, signatures
from ..llvm_text.local_memory import with_variables
from ..llvm_text.module import PrintedModule
from ..runtime import DataLayout, Error, Kernel, Target, layout
from ..runtime.model import types
from ..targets import detection
from . import versions
from .growth import check_growth
from .ir_variables import variables_of

# Layout strings differ between LLVM releases in ways that no kernel sees. These types tell
# whether a difference is one that matters.
_COMMON_TYPES: tuple[types.Type, ...] = (
    *(types.i8, types.i16, types.i32, types.i64, types.f32, types.f64),
    *(types.Vector(types.i8, count) for count in (2, 4, 8, 16)),
    *(types.Pointer(space) for space in (0, 1, 3)),
    types.Struct((types.i8,)),
)
_UNKNOWN_SYNTAX = "what abidsl cannot compare"
_data_layout = lru_cache(maxsize=16)(DataLayout)


def lay_out(module: PrintedModule, name: str, named: Target | None, cpu: str | None) -> Module:
    """`name` is the file's, for messages."""
    try:
        named = versions.for_ir(named, module)
        target, warnings, assumed_version = detection.for_module(named, module)
        found = signatures.kernels(module, target)
        if not found:
            _check_none_is_missed(module, target)
        check_growth(found, len(module.text))
        annotated = signatures.annotated_variables(module, target)
    except Error as error:
        raise Error(f"{name}: {error}") from None

    kernels, errors = {}, {}
    namesakes = Counter(signature.name for signature in found)
    debug = metadata_of(module, namesakes, target.data_layout)
    for signature in found:
        try:
            if namesakes[signature.name] > 1:
                raise Error("an unnamed kernel has this number, and another has it as its name")
            if signature.error:
                raise Error(signature.error)
            kernel = layout(target, signature.parameters, signature.function, cpu)
            if named is None:
                _check_data_layout(module, target, kernel)
        except Error as error:
            errors[signature.name] = str(error)
        else:
            infos = (
                ArgumentInfo(p.type_name, "const" in p.qualifiers) for p in signature.parameters
            )
            finder = Finder(debug, tuple(infos))
            kernels[kernel.name] = replace(
                kernel,
                arguments=with_variables(kernel.arguments, signature.variables, target),
                warnings=signature.warnings + kernel.warnings,
                assumed_version=assumed_version,
                find_prototype=finder,
            )
    return Module(
        target.name,
        kernels,
        errors,
        (*warnings, *_doubts(module, target, kernels.values(), bool(found))),
        annotated,
        tuple(variables_of(module, target, debug)),
    )


def _check_none_is_missed(module: PrintedModule, target: Target) -> None:
    """LLVM ends the name of each calling convention for kernels in the same way."""
    for function in module.definitions:
        for word in function.keywords:
            if word.endswith("_kernel"):
                raise Error(
                    f"{target.name} finds no kernel, although '{function.name}' has the calling"
                    f" convention {word}; name another target, or list it under `kernels`"
                )


def _check_data_layout(module: PrintedModule, target: Target, kernel: Kernel) -> None:
    """Only the user knows whether the compiler that follows keeps the module's own."""
    used = [argument.type for argument in kernel.explicit if argument.type]
    differing = _differing(module, target, used)
    if differing and differing != _UNKNOWN_SYNTAX:
        raise Error(
            f"the module's data layout differs from that of {target.name} for {differing};"
            f" name {target.name} as the target if llc compiles it without special flags,"
            " or else a spec that has the module's data layout"
        )


def _doubts(
    module: PrintedModule, target: Target, kernels: Iterable[Kernel], any_found: bool
) -> Iterator[str]:
    kernels = list(kernels)
    if not any_found:
        yield f"the module defines no kernel for {target.name}"
    elif target.offsets == "stated":
        yield (
            f"the offsets of {target.name} depend on what its optimiser keeps, which IR does not"
            " tell; a caller that knows can state it to the generated code"
        )
    yield from dict.fromkeys(warning for kernel in kernels for warning in kernel.warnings)
    used = {a.type for kernel in kernels for a in kernel.explicit if a.type}
    if warning := data_layout_warning(module, target, used):
        yield warning
    yield from doubts.about_age(target, module, kernels)


def data_layout_warning(
    module: PrintedModule, target: Target, used: Iterable[types.Type] = ()
) -> str | None:
    """A back end replaces a module's data layout with its own, and so does abidsl."""
    differing = _differing(module, target, (*_COMMON_TYPES, *used))
    if not differing:
        return None
    return (
        f"the module's data layout differs from that of {target.name} (for {differing});"
        " the target's is used"
    )


def _differing(module: PrintedModule, target: Target, used: Iterable[types.Type]) -> str:
    """The shortest of these types that the two data layouts disagree on, or nothing."""
    ours = target.data_layout
    if module.data_layout in ("", ours.text):
        return ""
    try:
        differing = _differences(_data_layout(module.data_layout), ours, used)
    except Error:  # LLVM knows more of the syntax, and has no limit on a type's size.
        return _UNKNOWN_SYNTAX
    return min(differing, key=len, default="")[:60]


def _differences(theirs: DataLayout, ours: DataLayout, used: Iterable[types.Type]) -> list[str]:
    if theirs.byte_order != ours.byte_order:
        return ["byte order"]
    sized = (type for type in used if not isinstance(type, types.Opaque))
    return [str(type) for type in sized if _geometry(theirs, type) != _geometry(ours, type)]


def _geometry(layout: DataLayout, type: types.Type) -> object:
    offsets = layout.offsets(type) if isinstance(type, types.Struct) else ()
    return layout.size(type), layout.align(type), offsets
