"""The C header of a target, and its snippets."""

from ...lower.stated import FIELD
from ...spec.names import snake
from ..backend import Files, Job
from ..cpp.literals import string
from ..render import Templates
from ..sections import Page, guarded, pages
from ..tables import Tables
from ..text import filled
from . import literals
from .names import CONVENTIONS
from .printer import CPrinter
from .structs import print_types

_render = Templates(
    {
        "comment": literals.comment,
        "commented": literals.commented,
        "filled": filled,
        "guarded": guarded,
        "number": literals.number,
        "string": string,
    }
).render


def target_files(tables: Tables, job: Job) -> Files:
    return pages(tables, job, snake(tables.spec.name), ".h", _header)


def _header(page: Page) -> str:
    spec, package = page.spec, page.job.package
    prefix = "_".join(page.namespace or [package, snake(spec.name)])
    names = page.naming(CONVENTIONS, prefix)
    context = page.context(
        names,
        heading=literals.heading(page.job.style.banner, page.job.banner),
        printer=CPrinter(names, package),
        prefix=prefix,
        gpu=package,
        GPU=package.upper(),
        structs=lambda types: print_types(types, names).text,
        field_struct=FIELD,
    )
    if not page.section:
        context |= page.rules("find_image")
    return _render("c/file.h.j2", context)
