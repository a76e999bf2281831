"""The C++ headers."""

import posixpath
from functools import partial

from ... import runtime as rt
from ...lower import launches, tree
from ...lower.blocks import RULE_FIELDS, Blocks
from ...lower.placement import Placement
from ...lower.typed import Typed, formula_of
from ...runtime.placement import reasons
from ...spec.names import snake
from ...system import locations
from ..backend import Files, Job
from ..naming import Naming
from ..render import Filters, Templates
from ..sections import Page, guarded, pages
from ..tables import Tables
from . import literals, names
from .definitions import Definitions
from .printer import CppPrinter
from .structs import print_types

FILTERS: Filters = {
    "cpp": literals.literal,
    "cpp_comment": literals.comment,
    "cpp_words": literals.words,
}
render = Templates({**FILTERS, "guarded": guarded}).render

_SHARED_NAMES = {"Slot": "Argument", "Launch": "Geometry"}
"""The runtime's `Launch` holds more than a launch's geometry."""


def target_files(tables: Tables, job: Job) -> Files:
    stem = snake(tables.spec.name)
    files = pages(tables, job, stem, ".hpp", _header)
    if job.extras and not tables.spec.is_records_only:
        page = Page(tables, job.for_extras(), None)
        files[f"{job.package}/llvm/{stem}.hpp"] = partial(_llvm_header, page)
    return files


def shared_files(job: Job) -> Files:
    folders = {"runtime": ("cpp/runtime", job)}
    if job.extras:
        folders["llvm/runtime"] = ("llvm/runtime", job.for_extras())
    return {
        f"{job.package}/{folder}/{template.stem}": partial(
            _shared_header, own, folder, f"{source}/{template.name}"
        )
        for folder, (source, own) in folders.items()
        for template in (locations.TEMPLATES / source).glob("*.hpp.j2")
    }


def _frame(job: Job, folder: str) -> dict[str, object]:
    """What every header can use. It lies in this folder of the package."""

    def link(path: str) -> str:
        return job.flat_name(posixpath.join(job.package, folder, path)) if job.is_flat else path

    return {
        "heading": job.heading(literals.comment) + "// clang-format off\n",
        "link": link,
        "shared_printer": lambda: CppPrinter(Naming(names.CONVENTIONS), "", _SHARED_NAMES),
    }


def _shared_header(job: Job, folder: str, template: str) -> str:
    context = job.context(rt=rt, launches=launches, shared=tree.Origin.SHARED, reasons=reasons)
    return render(template, context | _frame(job, folder) | {"block_rule_fields": RULE_FIELDS})


def _context(page: Page, folder: str) -> dict[str, object]:
    job, naming = page.job, page.naming(names.CONVENTIONS)
    usual = [job.package, names.namespace(page.spec.name)]
    if job.sections:
        usual.insert(1, "sections")
    printer = CppPrinter(naming, f"::{job.package}::" if page.section else "", _SHARED_NAMES)
    return page.context(
        naming,
        namespace="::".join([*map(names.styled_namespace, page.namespace)] or usual),
        printer=printer,
        detail=names.detail,
        query=names.query,
        structs=lambda types, extras: print_types(types, naming, extras, not page.section).text,
        define=Definitions(job.package, naming, printer),
        **_frame(job, folder),
    )


def _header(page: Page) -> str:
    if page.section:
        return render("cpp/snippet.hpp.j2", _context(page, "sections"))
    typed = Typed(page.spec)
    placement, blocks = Placement(typed), Blocks(page.spec, tree.Origin.SHARED)
    computations = [
        launches.computation(formula_of(field).name, field.formula)
        for field in typed.implicit.by_rule.values()
        if field.formula
    ]
    target = page.tables.target(placement)
    more = {"placement": placement, "blocks": blocks, "computations": computations}
    return render("cpp/target.hpp.j2", _context(page, "") | more | {"target": target})


def _llvm_header(page: Page) -> str:
    return render("llvm/target.hpp.j2", _context(page, "llvm"))
