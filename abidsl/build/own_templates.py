"""A user's own templates. What they see is a promise, which docs/build-integration.md lists."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from types import SimpleNamespace
from typing import Any

import jinja2

from ..emit.backend import Files, Job
from ..emit.registry import BACKENDS
from ..emit.render import Templates
from ..emit.rows import Row
from ..emit.tables import Tables
from ..runtime import Error
from ..runtime.model.formulas import Formula, Operator, Term
from ..spec.conditions import AllOf, AnyOf, AnyParameter, Condition, Key, Not, Test
from ..spec.model import Slot
from ..spec.names import snake

_ALL = "{all}"
"""It marks a template that is filled once, for all the targets."""
_KEYS = (*Key, "all", "any", "not", "any_parameter")
_ALIGN_LIMITS = {"max_align": (Operator.MIN, None), "min_align": (Operator.MAX, 1)}
"""Templates can read the cap and the floor in a slot's formula under these names."""


def files(folder: Path, tables: Tables, job: Job) -> Files:
    """Those of one target."""
    target = _target(tables)
    names = (name for name in _names(folder) if _ALL not in name)
    render = _renderer(folder, job, **vars(target))
    return {_path(name, target.module): partial(render, name) for name in names}


def files_of_all(folder: Path, tables: Sequence[Tables], job: Job) -> Files:
    render = _renderer(folder, job, targets=list(map(_target, tables)))
    return {
        str(PurePosixPath(name).with_suffix("")).replace(_ALL, ""): partial(render, name)
        for name in _names(folder)
        if _ALL in name
    }


def _names(folder: Path) -> list[str]:
    found = sorted(file for file in folder.rglob("*.[jJ]2") if not file.name.startswith("_"))
    if not found:
        raise Error(f"{folder}: no templates here; their names end in .j2")
    names = [file.relative_to(folder).as_posix() for file in found]
    for name in (name for name in names if _ALL in name):
        parts = name[: -len(".j2")].replace(_ALL, "").split("/")
        if "{target}" in name or {"", ".", ".."} & set(parts):
            raise Error(f"{folder / name}: put {_ALL} before a file's name, and no {{target}}")
    return names


def _target(tables: Tables) -> SimpleNamespace:
    return SimpleNamespace(spec=tables.spec, view=_view(tables), module=snake(tables.spec.name))


def _renderer(folder: Path, job: Job, **more: object) -> Callable[[str], str]:
    filters = {name: each for b in BACKENDS.values() for name, each in b.filters.items()}
    context = job.context(licence=job.style.banner.splitlines(), **more)
    return partial(_render, Templates(filters, folder, _Environment), folder, context)


def _path(template: str, module: str) -> str:
    path = PurePosixPath(template).with_suffix("")
    if "{target}" not in str(path):
        path = path.with_name(f"{{target}}_{path.name}")
    return str(path).replace("{target}", module)


def _render(templates: Templates, folder: Path, context: Mapping[str, object], name: str) -> str:
    """Whatever goes wrong in a template is reported with its file and line."""
    try:
        return templates.render(name, context)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{f.filename}:{f.lineno}" for f in frames if f.filename.endswith(".j2")]
        cause = error.message if isinstance(error, jinja2.TemplateError) else error
        missing = "no template is named " if isinstance(error, jinja2.TemplateNotFound) else ""
        raise Error(f"{places[-1] if places else folder / name}: {missing}{cause}") from None


def _view(tables: Tables) -> SimpleNamespace:
    """The documented part of the back ends' tables."""
    records = [
        _entry(
            Row(view.record, view.doc),
            "name size align version",
            fields=[*map(_field, view.fields)],
            members=[
                SimpleNamespace(**vars(member) | {"field": member.field and _field(member.field)})
                for member in view.members
            ],
        )
        for view in tables.records
    ]
    return SimpleNamespace(
        address_spaces=[_entry(r, "name number pointer_size null") for r in tables.address_spaces],
        images=[_entry(row, "name dimensions access") for row in tables.images],
        header=[*map(_field, tables.header)],
        implicit_arguments=[*map(_field, tables.implicit)],
        pipes=[_entry(row, "name operands returns specialized") for row in tables.pipes],
        records=records,
    )


def _field(row: Row[Any]) -> SimpleNamespace:
    keys = "name offset size length signed is_float runtime_only source lane constant bits"
    return _entry(row, keys, when=row.when)


def _entry(row: Row[Any], keys: str, **more: object) -> SimpleNamespace:
    values = {key: getattr(row.value, key) for key in keys.split()}
    return SimpleNamespace(doc=row.doc, **values, **more)


class _Environment(jinja2.Environment):
    """It gives a condition the keys that it has in a spec."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Condition) and attribute in _KEYS:
            return _clauses(obj).get(attribute, _Values())
        if isinstance(obj, Slot) and attribute in _ALIGN_LIMITS:
            operator, otherwise = _ALIGN_LIMITS[attribute]
            return next(_constants(obj.align, operator), otherwise)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        is_key = isinstance(obj, Condition) and argument in _KEYS
        return self.getattr(obj, argument) if is_key else super().getitem(obj, argument)


def _constants(term: Term, operator: Operator) -> Iterator[int]:
    """The numbers that a formula gives to this operator."""
    for operand in term.operands if isinstance(term, Formula) else ():
        if isinstance(operand, int) and isinstance(term, Formula) and term.operator is operator:
            yield operand
        yield from _constants(operand, operator)


class _Values(tuple[object, ...]):
    def __str__(self) -> str:
        return ", ".join(map(str, self))


def _clauses(condition: Condition) -> dict[str, object]:
    match condition:
        case Test(key, values):
            return {key: _Values(values) or True}
        case Not(Test(key, ())):
            return {key: False}
        case Not(operand):
            return {"not": operand}
        case AnyParameter(operand):
            return {"any_parameter": operand}
        case AnyOf(operands):
            return {"any": operands}
        case AllOf(operands):
            # The model holds a mapping of several keys as it holds `all`.
            pairs = [pair for operand in operands for pair in _clauses(operand).items()]
            return dict(pairs) if len(dict(pairs)) == len(pairs) else {"all": operands}
