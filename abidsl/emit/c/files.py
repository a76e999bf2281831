"""The C header of a target."""

from functools import cache, partial
from hashlib import sha256

from ... import runtime as rt
from ...runtime.model.launch import FORMULAS
from ...spec.conditions import Condition
from ...spec.names import snake
from ..backend import Files, Job
from ..cpp.literals import string
from ..facts import CLASSES
from ..render import Templates
from ..steps import REASONS, Steps
from ..tables import Tables
from ..text import WIDTH, filled
from . import conditions, literals
from .names import Names, member

_render = Templates(
    {
        "comment": literals.comment,
        "commented": literals.commented,
        "declaration": literals.declaration,
        "filled": filled,
        "member": member,
        "number": literals.number,
        "scalar_type": literals.scalar_type,
        "string": string,
        "strings": literals.strings,
    }
).render


def target_files(tables: Tables, job: Job) -> Files:
    return {f"{job.package}/{snake(tables.spec.name)}.h": partial(_header, tables, job)}


def _header(tables: Tables, job: Job) -> str:
    steps, names = Steps(tables), Names(job.package, tables.spec.name)
    dialect = conditions.dialect(names, steps.facts.searches)

    def condition(when: Condition, column: int) -> str:
        return conditions.broken(dialect.lines(when, WIDTH - column - len(") {")), column)

    context = job.context(spec=tables.spec, tables=tables, steps=steps, facts=steps.facts)
    context |= {
        "names": names,
        "gpu": job.package,
        "GPU": job.package.upper(),
        "own": names.own(""),
        "constant": names.constant,
        "shared": _shared(job.package),
        "reasons": REASONS,
        "condition": condition,
        "expression": partial(literals.expression, names=names),
    }
    return _render("c/target.h.j2", context)


@cache
def _shared(package: str) -> str:
    """What every header repeats. Copies that differ clash, where one would otherwise be skipped."""
    enums = {"class": CLASSES, "access": rt.Access, "extension": rt.Extension, "source": rt.Source}
    context = {"gpu": package, "GPU": package.upper(), "formulas": FORMULAS, "kinds": rt.Kind}
    text = _render("c/shared.h.j2", {**context, "enums": enums})
    guard = f"{package.upper()}_SHARED_{sha256(text.encode()).hexdigest()[:8].upper()}"
    return f"#ifndef {guard}\n#define {guard}\n\n{text}\n#endif /* {guard} */"
