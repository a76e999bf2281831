"""The variables of LLVM IR that a host can fill or read."""

from collections.abc import Iterator

from ..formats.source_types.finder import DebugInformation, shape_finders
from ..formats.variables import is_compiler_made
from ..kernels.variable import Variable
from ..llvm_text.globals import PrintedVariable, explicit_align
from ..llvm_text.module import PrintedModule
from ..runtime import Error, Target

_HOST_SPACES = ("global", "constant")


def variables_of(
    module: PrintedModule, target: Target, debug: DebugInformation | None
) -> Iterator[Variable]:
    layout = target.data_layout
    for variable in filter(_is_exposed, module.variables.values()):
        space = target.address_space(variable.declaration.address_space)
        if not space or space.name not in _HOST_SPACES:
            continue
        try:
            type, cursor = variable.open(module.types)
            size, align = layout.size(type), explicit_align(cursor) or layout.align(type)
        except Error:
            continue  # It has no size or passes a limit. `abidsl constants` says which.
        if size:
            finders = shape_finders(debug, variable.name)
            yield Variable(variable.name, size, align, space.name, layout, type, finders)


def _is_exposed(variable: PrintedVariable) -> bool:
    if is_compiler_made(variable.name) or not variable.declaration.has_initializer:
        return False
    is_local = variable.declaration.linkage in ("internal", "private")
    return not is_local or variable.declaration.is_externally_initialized
