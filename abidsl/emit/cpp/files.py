"""The C++ headers."""

import re
from collections.abc import Callable
from functools import partial

from ...runtime.model.launch import FORMULAS
from ...spec.names import snake
from ...system import locations
from ..backend import Files, Job
from ..copies import copies, needed
from ..render import Filters, Templates
from ..tables import Tables
from . import conditions, literals, names
from .definitions import Definitions

FILTERS: Filters = {
    "cpp": literals.literal,
    "cpp_changes": literals.changes,
    "cpp_comment": literals.comment,
    "cpp_condition": conditions.condition,
    "cpp_initializer": literals.initializer,
    "cpp_scalar_type": literals.scalar_type,
    "cpp_words": literals.words,
}
render = Templates(FILTERS).render

_INCLUDE = re.compile(r'^#include "(.*)"', re.MULTILINE)
_SECTION_HEADERS = {
    "address_spaces": "tables.hpp",
    "images": "images.hpp",
    "implicit_arguments": "fields.hpp",
    "pipes": "pipes.hpp",
    "records": "pack_record.hpp",
    "annotations": "annotations.hpp",
}


def target_files(tables: Tables, job: Job) -> Files:
    spec, stem = tables.spec, snake(tables.spec.name)
    context = job.context(spec=spec, tables=tables, names=names, module=names.namespace(spec.name))
    context["Definitions"] = Definitions
    files: Files = {
        f"{job.package}/sections/{stem}_{section}.hpp": partial(
            render,
            "cpp/snippet.hpp.j2",
            context | {"section": section, "header": _SECTION_HEADERS[section]},
        )
        for section in job.sections
    }
    if not job.sections:
        files[f"{job.package}/{stem}.hpp"] = partial(render, "cpp/target.hpp.j2", context)
    if job.extras:
        files[f"{job.package}/llvm/{stem}.hpp"] = partial(render, "llvm/target.hpp.j2", context)
    return files


def shared_files(job: Job) -> Files:
    copy = partial(copies, job=job, comment=literals.comment)
    files = copy((locations.TEMPLATES / "cpp/runtime").glob("*.hpp"), locations.TEMPLATES / "cpp")
    formulas = partial(render, "cpp/formulas.hpp.j2", job.context(formulas=FORMULAS))
    runtime = f"{job.package}/runtime/"
    files[f"{runtime}formulas.hpp"] = formulas
    if job.sections:
        first = map(_SECTION_HEADERS.__getitem__, job.sections)
        used = needed(first, lambda name: _INCLUDE.findall(files[runtime + name]()))
        return {runtime + name: files[runtime + name] for name in used}
    if job.extras:
        files |= copy((locations.TEMPLATES / "llvm/runtime").glob("*.hpp"), locations.TEMPLATES)
    return files


def relink(text: str, flat_name: Callable[[str], str]) -> str:
    return _INCLUDE.sub(lambda found: f'#include "{flat_name(found[1])}"', text)
