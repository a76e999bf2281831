"""Source types for a build that has none, from a debug build of the same source."""

from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import replace
from functools import partial

from ..formats.source_types.finder import Settled, beyond_name
from ..kernels.deferred import deferred
from ..kernels.module import Module
from ..kernels.private_names import without_hashes
from ..runtime import Error, Kernel, Refusal
from ..runtime.model.prototype import Declared, Prototype
from ..runtime.model.shapes import Shape
from ..runtime.source_types.typed import reason

_ShapeFinders = tuple[Callable[[], Shape | None], ...]


def with_types_from(module: Module, lender: Module, lender_name: str) -> Module:
    """A kernel that `lender` lays out differently is refused. One that it lacks stays as it is."""
    symbols = counterparts(module.names, lender.names)
    lent_kernels = (lender.kernels[each] for each in symbols.values() if each in lender.kernels)
    finders = _shape_finders(module, lender)
    if not any(finders.values()) and not any(map(_has_types, lent_kernels)):
        raise Error(
            f"{lender_name}: it has debug information for none of these kernels; give a build of"
            " the same source with -g (nvcc: -G)"
        )
    kernels, errors = deferred(
        (name, partial(_kernel, module, name, lender, symbols.get(name), lender_name))
        for name in module.names
    )
    # A variable holds its shape against its size by itself.
    variables = tuple(
        replace(variable, shape_finders=finders.get(variable.name) or variable.shape_finders)
        for variable in module.variables
    )
    warnings = module.warnings
    if missing := len(module.names) - len(symbols):
        warnings += (f"{lender_name} lacks {missing} of the kernels, so they get no types from it",)
    return replace(module, kernels=kernels, errors=errors, warnings=warnings, variables=variables)


def counterparts(ours: Collection[str], theirs: Collection[str]) -> dict[str, str]:
    """Symbols that are the same, or private ones that differ by a hash where no other does."""
    found = {symbol: symbol for symbol in ours if symbol in theirs}
    # First with the name of the source file, which not every symbol tells.
    for key in (without_hashes, lambda symbol: without_hashes(symbol)[0]):
        paired = {*found, *found.values()}
        own, other = (_grouped(set(side) - paired, key) for side in (ours, theirs))
        for word in own.keys() & other.keys():
            (first, *more), (second, *others) = own[word], other[word]
            if not more and not others and _may_share_a_file(first, second):
                found[first] = second
    return found


def _grouped(symbols: Iterable[str], key: Callable[[str], Hashable]) -> dict[Hashable, list[str]]:
    groups: dict[Hashable, list[str]] = {}
    for symbol in symbols:
        groups.setdefault(key(symbol), []).append(symbol)
    return groups


def _may_share_a_file(one: str, other: str) -> bool:
    return len({without_hashes(one)[1], without_hashes(other)[1]} - {""}) <= 1


def _shape_finders(module: Module, lender: Module) -> dict[str, _ShapeFinders]:
    lent: dict[str, _ShapeFinders] = {}
    for variable in lender.variables:
        lent[variable.name] = lent.get(variable.name, ()) + variable.shape_finders
    symbols = counterparts({variable.name for variable in module.variables}, lent)
    return {ours: lent[theirs] for ours, theirs in symbols.items()}


def _has_types(kernel: Kernel) -> bool:
    return kernel.is_typed or beyond_name(kernel) is not None


def _kernel(
    module: Module, name: str, lender: Module, symbol: str | None, lender_name: str
) -> Kernel:
    if name not in module.kernels:
        raise Refusal(module.errors[name])
    kernel, other = module.kernels[name], lender.kernels.get(symbol or "")
    if kernel.is_typed or other is None or not _has_types(other):
        return kernel
    try:
        lent = other.typed()
        borrower = replace(kernel, find_prototype=Settled(_prototype(lent)))
        _compare(borrower.typed(), lent)
    except Error as error:
        raise Refusal(f"it cannot take the types of {lender_name}: {reason(error, name)}") from None
    return borrower


def _prototype(typed: Kernel) -> Prototype:
    parameters = [Declared(each.name, each.shape) for each in typed.explicit if each.shape]
    return Prototype(
        "that build's prototype", parameters, is_laid_out=True, warnings=typed.warnings
    )


def _compare(own: Kernel, lent: Kernel) -> None:
    """The sizes fit by now, but another alignment would show in the offsets."""
    for ours, theirs in zip(own.explicit, lent.explicit, strict=True):
        if None not in (ours.offset, theirs.offset) and ours.offset != theirs.offset:
            raise Error(f"'{ours.name}' is at {ours.offset} here, and at {theirs.offset} there")
