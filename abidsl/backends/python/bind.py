"""`abidsl bind` for Python: each buffer's plan, printed as `Kernel.pack` prints it."""

import keyword
from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import Enum
from typing import NamedTuple

from ... import locations
from ...runtime import Kernel, Source
from ...runtime.model.shapes import Encoding, Scalar
from ...runtime.packing.floats import FORMATS
from ...runtime.packing.members import is_named
from ...runtime.packing.plan import Place, Plan
from ...runtime.packing.printing import Printed, print_plan
from ..backend import BindOptions
from ..bound import Bound, bindings, is_local_buffer
from ..scope import LONGEST, Scope
from . import literals
from .files import render
from .single_file import joined

_SIZES = ("global_size", "local_size", "global_offset")
_ANNOTATIONS = dict.fromkeys(FORMATS, "float") | {
    Encoding.ADDRESS: "Address",
    Encoding.BOOL: "bool",
    Encoding.BYTES: "Any",
    Encoding.UNKNOWN: "Any",
}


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
    views = [_view(bound, number) for number, bound in enumerate(buffers, 1)]
    constants = {f"{n.stem}_{n.what}": n.value for k in bound_kernels for n in k.numbers}
    exports = [*constants]
    for bound in buffers:
        prefixes = ["pack", *("local_memory", "dynamic_local_memory") * bound.places_local_memory]
        exports += [f"{prefix}_{bound.stem}" for prefix in prefixes]
    imports, runtime = joined(locations.PACKAGE / "runtime/packing/shortcuts.py")
    context = {
        "banner": options.banner,
        "views": views,
        "constants": constants,
        "exports": sorted(exports),
        "imports": imports,
        "runtime": runtime.replace("class Error(Exception)", "class Error(ValueError)"),
        "literal": _literal,
    }
    return render("python/bind.py.j2", context)


def _view(bound: Bound, number: int) -> View:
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
        Parameter(name, _annotation(place), bool(place.block_align))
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


def _annotation(place: Place) -> str:
    shape = place.shape
    if place.block_align:
        return "int"
    if not isinstance(shape, Scalar):
        return "Any" if is_named(shape) else "Sequence[Any] | bytes"
    if shape.enumerators:
        return "int | str"
    return "bool" if shape.bits == 1 else _ANNOTATIONS.get(shape.encoding, "int")
