"""The C header of a target, and its snippets."""

from ...lower.blocks import Blocks, rule_values
from ...lower.launches import filler
from ...lower.placement import Placement
from ...lower.signature import CLASSES
from ...lower.stated import ARGUMENT, EMPTY_ARGUMENT, FIELD, PLAN, Stated
from ...lower.tree import Origin
from ...runtime.placement import reasons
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
        stated = Stated(spec, "find_image")
        context |= {
            "stated": stated,
            "placement": Placement(stated),
            "filler": filler(stated),
            "blocks": Blocks(spec, Origin.OWN),
            "rule_values": rule_values,
            "classes": CLASSES,
            "reasons": reasons,
            "argument_struct": ARGUMENT,
            "empty_argument": EMPTY_ARGUMENT,
            "plan_struct": PLAN,
        }
    return _render("c/file.h.j2", context)
