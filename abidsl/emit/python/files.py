"""The files of the Python package."""

from functools import partial

from ...spec.model import Spec
from ...system import locations
from ..backend import Files, Job
from ..copies import copies
from ..render import Filters, Templates
from ..tables import Tables
from . import conditions, imports, literals, names

FILTERS: Filters = {
    "py": literals.literal,
    "py_by_name": literals.by_name,
    "py_comment": literals.comment,
    "py_condition": conditions.condition,
    "py_docstring": literals.docstring,
    "py_without_rt": imports.without_rt,
}
render = Templates(FILTERS).render


def classifier(spec: Spec) -> str:
    """A target's module, for the tool to run."""
    return render("python/target.py.j2", _context(Tables(spec), Job()))


def target_files(tables: Tables, job: Job) -> Files:
    context, module = _context(tables, job), names.module(tables.spec.name)
    files: Files = {
        f"{job.package}/sections/{module.rstrip('_')}_{section}.py": partial(
            render, "python/snippet.py.j2", context | {"section": section}
        )
        for section in job.sections
    }
    if not job.sections:
        files[f"{job.package}/{module}.py"] = partial(render, "python/target.py.j2", context)
    if job.extras:
        files[f"{job.package}/llvm/{module}.py"] = partial(render, "llvm/target.py.j2", context)
    return files


def _context(tables: Tables, job: Job) -> dict[str, object]:
    return job.context(spec=tables.spec, tables=tables, names=names)


def shared_files(job: Job) -> Files:
    root, context = job.package, job.context()
    copy = partial(copies, job=job, comment=literals.comment)
    everything = set((locations.PACKAGE / "runtime").rglob("*.py"))
    runtime = imports.files_for(job.sections) if job.sections else everything
    files = copy(runtime, locations.PACKAGE)
    # Without the types there is nothing to export, and Python imports a plain folder as well.
    if locations.PACKAGE / "runtime/model/types.py" in runtime:
        exports = [name for name in names.EXPORTS.split() if imports.file_of(name) in runtime]
        front = job.context(exports=exports, imports=imports.lines(exports, "."))
        files[f"{root}/__init__.py"] = partial(render, "python/__init__.py.j2", front)
        files[f"{root}/types.py"] = partial(render, "python/types.py.j2", context)
        files[f"{root}/py.typed"] = str
    if job.extras:
        files |= copy((locations.PACKAGE / "llvm_text").glob("*.py"), locations.PACKAGE)
        files |= copy((locations.TEMPLATES / "llvm/runtime").glob("*.py"), locations.TEMPLATES)
        files[f"{root}/llvm/__init__.py"] = partial(render, "llvm/__init__.py.j2", context)
    return files
