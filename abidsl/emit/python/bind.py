"""`abidsl bind` for Python: each buffer's plan, printed as `Kernel.pack` prints it."""

import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import Enum
from typing import NamedTuple

from ...runtime import Kernel, Source
from ...runtime.packing.plan import Place, Plan
from ...runtime.packing.printing import Printed, print_plan
from ...system import locations
from ..backend import BindOptions
from ..bound import Bound, bindings, is_local_buffer
from ..scope import LONGEST, Scope
from . import literals
from .annotations import Annotations
from .files import render
from .single_file import joined

_SIZES = ("global_size", "local_size", "global_offset")
_DEFINED = re.compile(r"^(?:def |class )?(\w+)", re.MULTILINE)


class Parameter(NamedTuple):
    name: str
    annotation: str
    is_block: bool


@dataclass(frozen=True)
class View:
    bound: Bound
    number: int
    plan: Plan
    parameters: Sequence[Parameter]
    supplied: Sequence[Parameter]
    values: Sequence[str]
    """The variable of each explicit place."""
    printed: Printed | None


def write(kernels: Sequence[Kernel], options: BindOptions) -> str:
    bound_kernels = bindings(kernels, LONGEST)
    buffers = [bound for kernel in bound_kernels for bound in kernel.buffers]
    exports = []
    for bound in buffers:
        prefixes = ["pack", *("local_memory", "dynamic_local_memory") * bound.places_local_memory]
        exports += [f"{prefix}_{bound.stem}" for prefix in prefixes]
    imports, runtime = joined(locations.PACKAGE / "runtime/packing/shortcuts.py")
    # A kernel's name must not replace anything that the file's copy of the runtime defines.
    file = Scope(
        keyword.iskeyword, [*exports, *_DEFINED.findall(runtime), *" ".join(imports).split()]
    )
    constants = {}
    for k in bound_kernels:
        if k.is_renamed:
            constants[file.claim(f"{k.stem}_name")] = literals.string(k.kernel.name)
        constants |= {file.claim(f"{n.stem}_{n.what}"): str(n.value) for n in k.numbers}
    annotations = Annotations(file)
    views = [_view(bound, number, annotations) for number, bound in enumerate(buffers, 1)]
    exports += [*constants, *(struct.name for struct in annotations.structs)]
    context = {
        "banner": options.banner,
        "views": views,
        "constants": constants,
        "structs": annotations.structs,
        "exports": sorted(exports),
        "imports": imports,
        "runtime": runtime.replace("class Error(Exception)", "class Error(ValueError)"),
        "literal": _literal,
    }
    return render("python/bind.py.j2", context)


def _view(bound: Bound, number: int, annotations: Annotations) -> View:
    plan, supplied = bound.plan, bound.fed_by(Source.SUPPLIED)
    given = (*plan.explicit, *supplied)
    taken = [*_SIZES * bool(bound.geometry), *["dynamic_local_size"] * bound.places_local_memory]
    names = Scope(keyword.iskeyword, taken).claim_all(_wanted(bound, place) for place in given)
    # Errors then name the function's own parameters.
    renamed = {place.key: name for place, name in zip(given, names, strict=True)}
    places = [replace(place, name=renamed.get(place.key, place.name)) for place in plan.places]
    count = len(plan.explicit)
    group = plan.group if bound.geometry else None
    plan = replace(
        plan, explicit=tuple(places[:count]), implicit=tuple(places[count:]), group=group, lanes=()
    )
    parameters = [
        Parameter(name, "int", True)
        if place.block_align
        else Parameter(name, annotations.of(place.shape, bound.stem, name), False)
        for place, name in zip(given, names, strict=True)
    ]
    values = [f"_v{position}" for position in range(count)]
    printed = print_plan(plan, f"_PLAN_{number}", values, "_launch")
    return View(bound, number, plan, parameters[:count], parameters[count:], values, printed)


def _literal(value: object) -> str:
    """A part of a plan, by the names that the file's copy of the runtime has."""
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, tuple):
        if value and isinstance(value[0], Place):
            return "(\n" + "".join(f"    {_literal(place)},\n" for place in value) + ")"
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if not is_dataclass(value):
        return literals.string(value) if isinstance(value, str) else repr(value)
    given = [(f, getattr(value, f.name)) for f in fields(value)]
    changed = [f"{f.name}={_literal(item)}" for f, item in given if item != f.default]
    return f"{type(value).__name__}({', '.join(changed)})"


def _wanted(bound: Bound, place: Place) -> str:
    if place.block_align:
        return f"{place.key}_bytes"
    return f"{place.key}_offset" if is_local_buffer(bound, place) else place.key
