"""A user's own templates."""

from functools import partial
from pathlib import Path, PurePosixPath

from ..runtime import Error
from ..spec.names import snake
from .backend import Files, Job
from .registry import BACKENDS
from .render import Templates
from .tables import Tables


def files(folder: Path, tables: Tables, job: Job) -> Files:
    found = sorted(file for file in folder.rglob("*.j2") if not file.name.startswith("_"))
    if not found:
        raise Error(f"{folder}: no templates here; their names end in .j2")
    filters = {name: each for b in BACKENDS.values() for name, each in b.filters.items()}
    render, module = Templates(filters, folder).render_own, snake(tables.spec.name)
    context = job.context(spec=tables.spec, module=module)
    names = (file.relative_to(folder).as_posix() for file in found)
    return {_path(name, module): partial(render, name, context) for name in names}


def _path(template: str, module: str) -> str:
    path = PurePosixPath(template).with_suffix("")
    if "{target}" not in str(path):
        path = path.with_name(f"{{target}}_{path.name}")
    return str(path).replace("{target}", module)
