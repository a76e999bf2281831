"""The files of the Python package."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ...lower import tree
from ...lower.blocks import Blocks
from ...lower.placement import Placement
from ...lower.typed import Typed, formula_of
from ...spec.model import Spec
from ...system import locations
from ..backend import Files, Job
from ..render import Filters, Templates
from ..sections import Page, pages
from ..tables import Tables
from . import literals, names
from .printer import PythonPrinter
from .structs import print_shapes, print_types

FILTERS: Filters = {
    "py": literals.literal,
    "py_comment": literals.comment,
    "py_docstring": literals.docstring,
}
render = Templates(FILTERS).render


def classifier(spec: Spec) -> str:
    """A target's module, for the tool to run."""
    return _target(Page(Tables(spec), Job(), None))


def target_files(tables: Tables, job: Job) -> Files:
    module = names.module(tables.spec.name)
    files = pages(tables, job, module, ".py", _module)
    if job.extras and not tables.spec.is_records_only:
        page = Page(tables, job.for_extras(), None)
        files[f"{job.package}/llvm/{module}.py"] = partial(_llvm_module, page)
    return files


def shared_files(job: Job) -> Files:
    root, context = job.package, job.context(heading=_heading(job))
    files = _copies(job, locations.PACKAGE, (locations.PACKAGE / "runtime").rglob("*.py"))
    front = context | {"exports": names.EXPORTS.split()}
    files[f"{root}/__init__.py"] = partial(render, "python/__init__.py.j2", front)
    files[f"{root}/types.py"] = partial(render, "python/types.py.j2", context)
    files[f"{root}/py.typed"] = lambda: ""
    if job.extras:
        job = job.for_extras()
        builders = (locations.TEMPLATES / "llvm/runtime").glob("*.py")
        files |= _copies(job, locations.PACKAGE, (locations.PACKAGE / "llvm_text").glob("*.py"))
        files |= _copies(job, locations.TEMPLATES, builders)
        context = job.context(heading=_heading(job))
        files[f"{root}/llvm/__init__.py"] = partial(render, "llvm/__init__.py.j2", context)
    return files


def _copies(job: Job, root: Path, files: Iterable[Path]) -> Files:
    """The library that targets share, as it is. Each file keeps its path from `root`."""

    def copy(file: Path) -> str:
        return _heading(job) + file.read_text(encoding="utf-8")

    return {f"{job.package}/{f.relative_to(root).as_posix()}": partial(copy, f) for f in files}


def _heading(job: Job) -> str:
    return job.heading(literals.comment) + "# fmt: off\n"


def _context(page: Page) -> dict[str, object]:
    naming = page.naming(names.CONVENTIONS)
    printer = PythonPrinter(naming)
    return page.context(
        naming,
        heading=_heading(page.job),
        printer=printer,
        module=names.module(page.spec.name),
        query=names.query,
        value=partial(literals.literal, indent=0, resolve=printer.reference),
        structs=partial(print_types, naming=naming),
        shapes=partial(print_shapes, naming=naming, reference=printer.reference),
    )


def _module(page: Page) -> str:
    return render("python/snippet.py.j2", _context(page)) if page.section else _target(page)


def _target(page: Page) -> str:
    typed = Typed(page.spec)
    placement = Placement(typed)
    by_rule = typed.implicit.by_rule.values()
    more = {
        "placement": placement,
        "blocks": Blocks(page.spec, tree.Origin.SHARED),
        "formulas": {formula_of(field): field.formula for field in by_rule if field.formula},
        "target": page.tables.target(placement),
    }
    return render("python/target.py.j2", _context(page) | more)


def _llvm_module(page: Page) -> str:
    return render("llvm/target.py.j2", _context(page))
