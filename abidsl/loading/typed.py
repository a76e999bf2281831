"""Giving all the kernels of a module their source's types."""

from dataclasses import replace
from functools import partial

from ..kernels.deferred import Deferred
from ..kernels.module import Module
from ..kernels.names import demangle
from ..runtime import Error, Kernel, Refusal
from ..runtime.model.arguments import changed
from ..runtime.model.shapes import Encoding, Scalar
from ..runtime.packing.type_shapes import shape_of
from ..runtime.source_types.typed import NoSourceTypes, reason


def with_source_types(module: Module) -> Module:
    """What `load` returns: each kernel gets the types that its file has, when it is looked up."""
    return replace(module, kernels=_TypedLate(module))


class _TypedLate(Deferred[Kernel]):
    """Listing and counting the kernels works out no types."""

    def __init__(self, module: Module) -> None:
        super().__init__(Kernel, {n: [partial(_by_default, module, n)] for n in module.names}, {})
        self._untyped = module.kernels

    def __contains__(self, name: object) -> bool:
        return name in self._untyped


def _by_default(module: Module, name: str) -> Kernel:
    if name not in module.kernels:
        raise Refusal(module.errors[name])
    kernel = _with_host(module.kernels[name], module.host)
    if kernel.is_typed and demangle(name) != name:
        return _guarded(kernel)  # Saved layouts can give a small struct as UNKNOWN.
    try:
        return kernel.typed()
    except NoSourceTypes:
        return kernel
    except Error as error:
        warning = f"{error}; so an argument whose type is open takes no bare number"
        return replace(_guarded(kernel), warnings=(*kernel.warnings, warning))


def _with_host(kernel: Kernel, host: str | None) -> Kernel:
    return replace(kernel, host=host) if host else kernel


def _guarded(kernel: Kernel) -> Kernel:
    """The file has a type for each argument, so a bare number cannot be taken at its word."""
    arguments = []
    for argument in kernel.arguments:
        shape = shape_of(argument, kernel.data_layout)
        is_open = isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN
        if is_open and shape.size and argument.index is not None:
            name = shape.name if argument.shape else "a value whose source type cannot be read"
            argument = changed(argument, shape=Scalar(name, shape.size, Encoding.BYTES))
        arguments.append(argument)
    return replace(kernel, arguments=tuple(arguments))


def typed_module(module: Module) -> Module:
    """A kernel whose types are missing or do not fit becomes a refusal."""
    kernels, failures = _attempts(module)
    reasons = {name: reason(error, name) for name, error in failures.items()}
    return replace(_with(module, kernels), errors={**module.errors, **reasons})


def typed_where_known(module: Module) -> Module:
    """For reports: any other kernel stays as it is, and types that cannot be used get a warning."""
    kernels, failures = _attempts(module)
    unused = [error for error in failures.values() if not isinstance(error, NoSourceTypes)]
    module = _with(module, {**module.kernels, **kernels})
    if not unused:
        return module
    warning = f"{unused[0]}; so its source types are not used"
    if len(unused) > 1:
        warning += f", nor are those of {len(unused) - 1} more"
    return replace(module, warnings=(*module.warnings, warning))


def _with(module: Module, kernels: dict[str, Kernel]) -> Module:
    lines = (line for kernel in kernels.values() for line in kernel.warnings)
    return replace(
        module, kernels=kernels, warnings=tuple(dict.fromkeys((*module.warnings, *lines)))
    )


def _attempts(module: Module) -> tuple[dict[str, Kernel], dict[str, Error]]:
    kernels, failures = {}, {}
    for name, kernel in module.items():
        try:
            kernels[name] = _with_host(kernel, module.host).typed()
        except Error as error:
            failures[name] = error.with_traceback(None)
    return kernels, failures
