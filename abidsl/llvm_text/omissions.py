"""Arguments of the source that a compiler took out of a kernel's signature."""

from collections.abc import Sequence

from ..runtime import Error, Parameter
from ..runtime.model.types import Opaque

_OMITTED = Parameter(Opaque("omitted"), omitted=True)


def with_omitted(
    parameters: Sequence[Parameter], key: str, flags: Sequence[object]
) -> tuple[Parameter, ...]:
    """`flags` are the metadata's: for each argument of the source, whether the kernel lacks it."""
    if any(flag not in (0, 1) for flag in flags) or flags.count(0) != len(parameters):
        raise Error(
            f"!{key} must have `i1 false` for each of the kernel's {len(parameters)} parameters,"
            " and `i1 true` for each argument that was dropped"
        )
    kept = iter(parameters)
    return tuple(_OMITTED if flag else next(kept) for flag in flags)
