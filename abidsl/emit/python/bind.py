"""`abidsl bind` for Python: each buffer's plan, printed as `Kernel.pack` prints it."""

import keyword
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...runtime import Kernel, Source
from ...runtime.packing.plan import Place
from ..backend import BindOptions
from ..bound import Bound, bindings, is_local_buffer, is_text, symbol_bytes
from ..scope import LONGEST, Scope
from . import literals
from .annotations import Annotations
from .files import render
from .packers import LAUNCH_PARAMETERS, Packers, reserved_names

_GENERIC = (("collections.abc", "Sequence"), ("typing", "Literal"), ("typing", "NotRequired"))


class Parameter(NamedTuple):
    name: str
    annotation: str
    is_block: bool


@dataclass(frozen=True)
class View:
    bound: Bound
    parameters: Sequence[Parameter]
    supplied: Sequence[Parameter]
    body: Sequence[str]
    placed_blocks: str
    """An expression for the local blocks' offsets, and the bytes that the launch adds."""

    @property
    def takes_sizes(self) -> bool:
        return self.bound.plan.reads_sizes or self.bound.constrains_launch


def write(kernels: Sequence[Kernel], options: BindOptions) -> str:
    bound_kernels = bindings(kernels, LONGEST)
    buffers = [bound for kernel in bound_kernels for bound in kernel.buffers]
    exports = []
    for bound in buffers:
        exports.append(f"pack_{bound.stem}")
        if bound.plan.places_local_memory:
            exports += [f"local_memory_{bound.stem}", f"dynamic_local_memory_{bound.stem}"]
    file, packers = Scope(keyword.iskeyword, [*exports, *reserved_names()]), Packers()
    constants = {}
    for k in bound_kernels:
        if k.is_renamed:
            constants[file.claim(f"{k.stem}_name")] = _symbol(k.kernel.name)
        constants |= {file.claim(f"{n.stem}_{n.what}"): str(n.value) for n in k.numbers}
    annotations = Annotations(file)
    views = [_view(bound, annotations, packers) for bound in buffers]
    exports += [*constants, *(struct.name for struct in annotations.structs)]
    context = {
        "banner": options.banner,
        "views": views,
        "constants": constants,
        "structs": annotations.structs,
        "exports": sorted(exports),
        "runtime": packers.runtime(_imports(views, annotations)),
        "encoders": packers.constants,
        "literal": literals.string,
    }
    return render("python/bind.py.j2", context)


def _symbol(name: str) -> str:
    """One that is not UTF-8 is bytes, since no `str` encodes to it."""
    return literals.string(name) if is_text(name) else repr(symbol_bytes(name))


def _view(bound: Bound, annotations: Annotations, packers: Packers) -> View:
    plan, supplied = bound.plan, bound.fed_by(Source.SUPPLIED)
    given = (*plan.explicit, *supplied)
    checks_sizes = bound.constrains_launch and not plan.reads_sizes
    taken = ["Exception", *(LAUNCH_PARAMETERS if plan.reads_sizes or checks_sizes else ())]
    if bound.plan.places_local_memory:
        taken.append("dynamic_local_size")
    names = Scope(keyword.iskeyword, taken).claim_all(_wanted(bound, place) for place in given)
    # Errors then name the function's own parameters.
    renamed = {place.key: name for place, name in zip(given, names, strict=True)}
    places = [replace(place, name=renamed.get(place.key, place.name)) for place in plan.places]
    count = len(plan.explicit)
    plan = replace(plan, explicit=tuple(places[:count]), implicit=tuple(places[count:]))
    parameters = [
        Parameter(name, "int", True)
        if place.block_align
        else Parameter(name, annotations.of(place.shape, bound.stem, name), False)
        for place, name in zip(given, names, strict=True)
    ]
    body = packers.body(bound.stem, plan, names[:count], names[count:])
    if checks_sizes:
        body = packers.checked_sizes(bound.stem, plan) + body
    sizes = [parameter.name for parameter in parameters if parameter.is_block]
    placed = (
        packers.placed_blocks(bound.stem, plan, sizes) if bound.plan.places_local_memory else ""
    )
    return View(bound, parameters[:count], parameters[count:], body, placed)


def _imports(views: Sequence[View], annotations: Annotations) -> list[tuple[str, str]]:
    """What the annotations use."""
    used = [parameter.annotation for view in views for parameter in view.parameters]
    used += [parameter.annotation for view in views for parameter in view.supplied]
    used += [member for struct in annotations.structs for member in struct.members.values()]
    used += ["Sequence[" for view in views if view.takes_sizes]
    imports = [("typing", "TypedDict")] if annotations.structs else []
    return imports + [pair for pair in _GENERIC if any(f"{pair[1]}[" in text for text in used)]


def _wanted(bound: Bound, place: Place) -> str:
    if place.block_align:
        return f"{place.key}_bytes"
    return f"{place.key}_offset" if is_local_buffer(bound, place) else place.key
