"""The Rust module of a target."""

from functools import partial

from ... import runtime as rt
from ...runtime.model.launch import FORMULAS
from ...spec.conditions import Condition
from ...spec.names import snake
from ..backend import Files, Job
from ..facts import CLASSES
from ..render import Templates
from ..steps import REASONS, Steps
from ..tables import Tables
from ..text import WIDTH, filled
from . import conditions, literals
from .names import Names

_render = Templates(
    {
        "comment": literals.comment,
        "doc": literals.doc,
        "fact_type": literals.fact_type,
        "filled": filled,
        "left_out": literals.left_out,
        "number": literals.number,
        "scalar_type": literals.scalar_type,
        "string": literals.string,
    }
).render


def target_files(tables: Tables, job: Job) -> Files:
    return {f"{job.package}/{snake(tables.spec.name)}.rs": partial(_module, tables, job)}


def _module(tables: Tables, job: Job) -> str:
    steps, names = Steps(tables), Names()
    dialect = conditions.dialect(names, steps.facts.searches)

    def condition(when: Condition, indent: int, column: int) -> str:
        return f"\n{' ' * (indent + 4)}".join(dialect.lines(when, WIDTH - column - len(" {")))

    def opening(keyword: str, when: Condition, indent: int) -> str:
        """After several lines, the brace has one to itself."""
        text = condition(when, indent, indent + len(keyword) + 1)
        gap = f"\n{' ' * indent}" if "\n" in text else " "
        return f"{' ' * indent}{keyword} {text}{gap}{{"

    context = job.context(spec=tables.spec, tables=tables, steps=steps, facts=steps.facts)
    context |= {
        "names": names,
        "reasons": REASONS,
        "formulas": FORMULAS,
        "classes": CLASSES,
        "rt": rt,
        "condition": condition,
        "opening": opening,
        "expression": partial(literals.expression, names=names),
        "assigned": partial(literals.assigned, names=names),
    }
    return _render("rust/target.rs.j2", context)
