"""`abidsl bind` for Python: each buffer's plan, printed as `Kernel.pack` prints it."""

import keyword
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...runtime import Error, Kernel, Source
from ...runtime.model.shapes import Scalar
from ...runtime.packing.plan import Place
from ...spec.names import camel
from ..backend import BindOptions
from ..binding import alone, subjects
from ..bound import Bound, Rows, RowType, Subject, is_local_buffer, row_types
from ..bound_names import is_text, symbol_bytes
from ..render import Templates
from ..scope import LONGEST, Scope
from . import literals
from .annotations import Annotations
from .packers import LAUNCH_PARAMETERS, Packers, reserved_names

_GENERIC = (("collections.abc", "Sequence"), ("typing", "Literal"), ("typing", "NotRequired"))
_OWN = ("Pointer", "NamedTuple", "TypedDict", *(name for _, name in _GENERIC))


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
    bound = subjects(kernels, options, LONGEST)
    omissions: list[str] = []
    buffers = [pair for subject in bound for pair in _buffers(subject, omissions)]
    exports = []
    for buffer, _ in buffers:
        exports.append(f"pack_{buffer.stem}")
        if buffer.plan.places_local_memory:
            exports += [f"local_memory_{buffer.stem}", f"dynamic_local_memory_{buffer.stem}"]
    file, packers = Scope(keyword.iskeyword, [*exports, *reserved_names(), *_OWN]), Packers()
    classes = {type: file.claim(camel(type.name)) for type in row_types(bound)}
    constants = {
        file.claim(name): text for subject in bound for name, text in _constants(subject, classes)
    }
    annotations = Annotations(file)
    views = [_view(buffer, stem, annotations, packers) for buffer, stem in buffers]
    exports += [*classes.values(), *constants, *(struct.name for struct in annotations.structs)]
    imports = _imports(views, annotations)
    if classes:
        imports.append(("typing", "NamedTuple"))
    context = {
        "banner": options.banner,
        "views": views,
        "classes": classes,
        "constants": constants,
        "omissions": omissions,
        "structs": annotations.structs,
        "exports": sorted(exports),
        "runtime": packers.runtime(imports),
        "encoders": packers.constants,
    }
    return _render("python/bind.py.j2", context)


def _buffers(subject: Subject, omissions: list[str]) -> Iterator[tuple[Bound, str]]:
    """Each gets a function. It comes with the stem for the names of its types."""
    for buffer in subject.buffers:
        yield buffer, buffer.stem
    for value in subject.values:
        if value.is_pointee and isinstance(value.shape, Scalar):
            continue
        try:
            yield alone(value), subject.stem
        except Error as error:
            # It is past a limit of size, which must not cost the kernels their functions.
            omissions.append(f"There is no pack_{value.stem}: {error}.")


def _constants(subject: Subject, classes: Mapping[RowType, str]) -> Iterator[tuple[str, str]]:
    if subject.symbol is not None and subject.is_renamed:
        yield f"{subject.stem}_name", _symbol(subject.symbol)
    for number in subject.numbers:
        yield f"{number.stem}_{number.what}", str(number.value)
    for value in subject.values:
        yield f"{value.stem}_size", str(value.shape.size)
    for rows in subject.tables:
        yield f"{subject.stem}_{rows.name}", _table(rows, classes)


def _table(table: Rows, classes: Mapping[RowType, str]) -> str:
    if table.type is None:
        return f'bytes.fromhex("{bytes(table.rows[0]).hex(" ", -4)}")'
    lines = []
    for row in table.rows:
        members = (f"{name}={n}" for name, n in zip(table.type.members, row, strict=True))
        lines.append(f"    {classes[table.type]}({', '.join(members)}),\n")
    return f"(\n{''.join(lines)})" if lines else "()"


def _symbol(name: str) -> str:
    """One that is not UTF-8 is bytes, since no `str` encodes to it."""
    return literals.string(name) if is_text(name) else repr(symbol_bytes(name))


def _view(bound: Bound, stem: str, annotations: Annotations, packers: Packers) -> View:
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
        else Parameter(name, annotations.of(place.shape, stem, name), False)
        for place, name in zip(given, names, strict=True)
    ]
    body = packers.body(bound.stem, plan, names[:count], names[count:])
    if checks_sizes:
        body = packers.checked_sizes(bound.stem, plan) + body
    sizes = [parameter.name for parameter in parameters if parameter.is_block]
    placed = packers.placed_blocks(bound.stem, plan, sizes) if plan.places_local_memory else ""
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


_render = Templates({"comment": literals.comment, "string": literals.string}).render
