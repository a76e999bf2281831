"""The Rust module of a target, and its snippets."""

from ...lower import tree
from ...lower.stated import FIELD
from ...spec.names import snake
from ..backend import Files, Job
from ..render import Templates
from ..sections import Page, pages
from ..tables import Tables
from . import literals
from .names import CONVENTIONS
from .printer import RustPrinter
from .structs import print_types

_render = Templates(
    {
        "comment": literals.comment,
        "doc": literals.doc,
        "number": literals.number,
        "string": literals.string,
    }
).render


def target_files(tables: Tables, job: Job) -> Files:
    return pages(tables, job, snake(tables.spec.name), ".rs", _module)


def _module(page: Page) -> str:
    names, types = page.naming(CONVENTIONS), page.types(page.section)
    # A struct's `new` has its constants already.
    initializers = [f for f in page.initializers(types) if f.failure is tree.Failure.FLAG]
    context = page.context(
        names,
        heading=page.job.heading(literals.comment),
        printer=RustPrinter(names),
        structs=print_types(types, names).text,
        initializers=initializers,
        field_struct=FIELD,
    )
    if not page.section:
        context |= page.rules("image")
    return _render("rust/file.rs.j2", context)
