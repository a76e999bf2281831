"""The alignment of a local block in IR from before clang 15, which wrote no `align` for it.

The kernel's code reads the block at the alignment of the pointer's type, but a back end takes 1.
"""

import re
from contextlib import suppress

from ..runtime import Error, Parameter, Target
from ..runtime.model.types import Pointer
from .globals import PrintedFunction
from .module import PrintedModule
from .parameters import read_parameter
from .pointees import Pointee

_FIRST_CLANG_WITH_ALIGN = 15
_LARGEST = 128
"""That of `long16`. It serves any of OpenCL's types, where a newer tool has erased which it was."""


def implied_align(
    parameter: Parameter, pointee: Pointee, module: PrintedModule, target: Target
) -> int | None:
    """For a parameter without `align`. None for any but a local pointer of old IR."""
    memory = target.local_memory
    is_inline = parameter.byval or parameter.byref
    if not memory or parameter.type != Pointer(memory.address_space) or is_inline:
        return None
    if pointee.type:
        with suppress(Error):  # It has no size, as an image or a sampler has none.
            return target.data_layout.align(pointee.type)
    is_old = (module.clang_version or _FIRST_CLANG_WITH_ALIGN) < _FIRST_CLANG_WITH_ALIGN
    return _LARGEST if is_old and pointee == Pointee() else None


def with_implied_aligns(module: PrintedModule, target: Target) -> str:
    """The module's text, with the `align` that a later clang would have written."""
    text, parts, end = module.text, [], 0
    for function in module.definitions:
        start = function.body_start - len(function.rest)
        parts += [text[end:start], _aligned(function, module, target)]
        end = function.body_start
    return "".join([*parts, text[end:]])


def _aligned(function: PrintedFunction, module: PrintedModule, target: Target) -> str:
    rest, pointees = function.rest, module.pointees.get(function.symbol, {})
    for index, tokens in enumerate(function.parameters):
        if tokens[0] != "ptr" or "align" in tokens:
            continue
        try:
            parameter = read_parameter(tokens, module.types)
        except Error:
            continue  # The kernel is refused, with this reason.
        if align := implied_align(parameter, pointees.get(index, Pointee()), module, target):
            name = re.search(rf" {re.escape(tokens[-1])}[,)]", rest)
            at = name.start() if name else len(rest)
            rest = f"{rest[:at]} align {align}{rest[at:]}"
    return rest
