"""`Kernel.typed`: choosing where the types come from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from ..model.arguments import renumbered
from ..model.errors import Error, Unfit, did_you_mean
from ..model.layout import Layout
from ..model.prototype import Declared, Prototype
from ..model.shapes import Encoding, Scalar, Shape
from ..packing.host_types import host_shape
from .c_types import NUMBERS, read_parameters
from .declarations import reconciled, unstated
from .hosts import HOSTS, OPENCL
from .matching import typed_arguments
from .slots import LARGEST_NUMBER

_Kernel = TypeVar("_Kernel", bound=Layout)

_ADVICE = (
    "nothing in its file gives the source's types. Compile it with -g (nvcc: -G; clang's"
    ' CUDA mode: -g --cuda-noopt-device-debug), or declare them, as in typed("float *out, int n")'
)


class NoSourceTypes(Error):
    """As opposed to types that are there, and cannot be used."""


def reason(error: Error, kernel: str) -> str:
    """Its message without the kernel's name, for a report that gives the name itself."""
    return str(error).removeprefix(f"kernel '{kernel}': ")


def with_types(kernel: _Kernel, declaration: Sequence[object]) -> _Kernel:
    if kernel.is_typed and not declaration:
        return kernel
    if not any(argument.is_declared for argument in kernel.arguments):
        return _typed(kernel, declaration)
    # A source may declare the parameters that a rule made implicit, or leave them out.
    likelier, other = _typed_with_implicit, _typed
    if declaration:
        likelier, other = other, likelier
    try:
        return likelier(kernel, declaration)
    except Error:
        with suppress(Error):
            return other(kernel, declaration)
        raise


def _typed_with_implicit(kernel: _Kernel, declaration: Sequence[object]) -> _Kernel:
    declared = [argument for argument in kernel.arguments if argument.is_declared]
    opened = (replace(a, index=0) if a.is_declared else a for a in kernel.arguments)
    typed = _typed(replace(kernel, arguments=renumbered(opened)), declaration)
    if len([argument for argument in typed.arguments if argument.is_declared]) != len(declared):
        raise Error(f"kernel '{kernel.name}': an implicit parameter is a part of another")
    originals = iter(declared)
    closed = [next(originals) if a.is_declared else a for a in typed.arguments]
    return replace(typed, arguments=renumbered(closed))


def _typed(kernel: _Kernel, declaration: Sequence[object]) -> _Kernel:
    try:
        prototype = _declared(kernel, declaration) if declaration else _found(kernel)
    except Error as error:
        raise type(error)(f"kernel '{kernel.name}': {error}") from None
    try:
        if kernel.is_typed:
            prototype = reconciled(prototype, kernel)
        arguments = typed_arguments(unstated(kernel) if declaration else kernel, prototype)
    except Error as error:
        raise Error(f"kernel '{kernel.name}': {prototype.source} does not fit: {error}") from None
    warnings = (*kernel.warnings, *prototype.warnings)
    return replace(kernel, arguments=arguments, is_typed=True, warnings=warnings)


def _found(kernel: Layout) -> Prototype:
    prototype = kernel.find_prototype and kernel.find_prototype(kernel)
    if not prototype and kernel.explicit:
        raise NoSourceTypes(_ADVICE)
    return prototype or Prototype("", ())


def _declared(kernel: Layout, declaration: Sequence[object]) -> Prototype:
    try:
        parameters = list(_parameters(kernel, declaration))
        names: set[str] = set()
        for name, _ in parameters:
            if name and name in names:
                raise Error(f"two parameters are named '{name}'")
            names.add(name or "")
        for (_, shape), slot in zip(parameters, kernel.explicit, strict=False):
            is_unknown = shape == Scalar(shape.name, 0, Encoding.UNKNOWN)
            is_number = 0 < (slot.size or 0) <= LARGEST_NUMBER and not (slot.image or slot.access)
            is_stated = slot.shape is not None and slot.shape.name == shape.name
            if is_unknown and is_number and not (is_stated or _is_surely_named(shape.name)):
                hint = did_you_mean(shape.name, NUMBERS) or (
                    "; write the type that it stands for, or put 'struct' or 'enum' before it"
                )
                raise Error(f"the type '{shape.name[:80]}' is not known{hint}")
    except Error as error:
        raise Error(f"the declaration: {error}") from None
    return Prototype("the declaration", parameters)


def _is_surely_named(name: str) -> bool:
    """A small slot with a misspelt type would take an integer where a float was meant."""
    return not {"enum", "pipe", "sampler_t", "queue_t"}.isdisjoint(name.split())


def _parameters(kernel: Layout, declaration: Sequence[object]) -> Iterator[Declared]:
    pointer_size = kernel.data_layout.pointer(0).bits // 8
    for name, item in _items(declaration):
        if isinstance(item, str):
            found = read_parameters(item, pointer_size, HOSTS.get(kernel.host or "", OPENCL))
        else:
            found = [Declared(None, _host_shape(item, kernel.data_layout.byte_order))]
        if name is not None and (len(found) != 1 or found[0].name):
            raise Error(f"'{name}' takes one type, without a name")
        yield from (Declared(name or own, shape) for own, shape in found)


def _items(declaration: Sequence[object]) -> Iterator[tuple[str | None, object]]:
    for given in declaration:
        if isinstance(given, Mapping):
            yield from ((str(name), item) for name, item in given.items())
        else:
            items = given if isinstance(given, list | tuple) else [given]
            yield from ((None, item) for item in items)


def _host_shape(given: Any, byte_order: str) -> Shape:
    try:
        shape = host_shape(given, byte_order)
        if isinstance(shape, Scalar) and shape.encoding is Encoding.ADDRESS:
            element = given._type_  # A code for `c_void_p`, and a type for `POINTER(c_float)`.
            if hasattr(element, "_type_") and isinstance(element._type_, str):
                shape = replace(shape, pointee=host_shape(element, byte_order))
    except Unfit as error:
        raise Error(f"a parameter that is not C text {error}") from None
    return shape
