"""Which files a run generates, and what is in them."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from .. import locations
from ..runtime import Error
from ..spec.model import Spec
from ..spec.names import snake
from . import pages
from .render import DEFAULT_PACKAGE, MARK, render, render_own, target_context
from .text import cpp_comment, python_comment

OUTPUTS = ("python", "cpp", "llvm", "docs")
SECTIONS = ("address_spaces", "images", "implicit_arguments", "pipes", "records", "annotations")

# These run LLVM in a child process, which generated code has no need of.
_TOOL_ONLY = ("process.py", "worker.py", "input.py", "diagnosis.py")

Files = dict[str, Callable[[], str]]
"""By path under the output folder. The text is made only when it is asked for."""


@dataclass(frozen=True)
class Request:
    folder: Path
    package: str = DEFAULT_PACKAGE
    outputs: Sequence[str] = OUTPUTS
    sections: Sequence[str] = ()
    """When there are any, they are generated in place of whole modules and headers."""
    own_templates: Path | None = None

    def wants(self, output: str) -> bool:
        if self.sections:
            return output in self.outputs and output in ("python", "cpp")
        # What is under llvm/ builds on the plain files.
        return output in self.outputs or (output in ("python", "cpp") and self.wants_llvm(output))

    def wants_llvm(self, language: str) -> bool:
        """`llvm` goes with the languages that are named beside it, or with both."""
        named = {"python", "cpp"} & set(self.outputs) or {"python", "cpp"}
        return "llvm" in self.outputs and not self.sections and language in named


@dataclass(frozen=True)
class Part:
    """The files of one spec."""

    files: Files
    summary: Mapping[str, str] | None
    """Its row of the page that compares all targets."""


def target_part(spec: Spec, request: Request) -> Part:
    origin = _relative_path(spec.files[0], request.folder)
    banner = _banner(request, f" from {origin}", [origin])
    context = target_context(spec, request.package, banner)
    module, python, cpp = snake(spec.name), *_roots(request)
    if module == request.package:  # In C++, the inner namespace would hide the outer.
        raise Error(f"the target {spec.name} has the package's name; choose another --package")
    files: Files = {}
    for language, root, suffix in (("python", python, "py"), ("cpp", cpp, "hpp")):
        if not request.wants(language):
            continue
        for section in request.sections:
            files[f"{root}/sections/{module}_{section}.{suffix}"] = partial(
                render, f"{language}/snippet.{suffix}.j2", context | {"section": section}
            )
        if not request.sections:
            files[f"{root}/{module}.{suffix}"] = partial(
                render, f"{language}/target.{suffix}.j2", context
            )
        if request.wants_llvm(language):
            files[f"{root}/llvm/{module}.{suffix}"] = partial(
                render, f"llvm/target.{suffix}.j2", context
            )
    if request.wants("docs"):
        files |= pages.target_files(spec, context)
    files |= _own_files(request, module, context)
    return Part(files, pages.summary(spec) if request.wants("docs") else None)


def shared_files(request: Request) -> Files:
    """What all targets use: ordinary source files, copied beside the generated ones."""
    python, cpp = _roots(request)
    context = {"banner": _banner(request, "", []), "package": request.package}
    files: Files = {}
    if request.wants("python"):
        files[f"{python}/__init__.py"] = partial(render, "python/__init__.py.j2", context)
        files[f"{python}/types.py"] = partial(render, "python/types.py.j2", context)
        files[f"{python}/py.typed"] = str
        files |= _copies(locations.PACKAGE / "runtime", "*.py", f"{python}/runtime", request)
    if request.wants("cpp"):
        files |= _copies(locations.TEMPLATES / "cpp/runtime", "*.hpp", f"{cpp}/runtime", request)
    runtime = locations.TEMPLATES / "llvm/runtime"
    if request.wants_llvm("python"):
        files[f"{python}/llvm/__init__.py"] = partial(render, "llvm/__init__.py.j2", context)
        files |= _copies(
            locations.PACKAGE / "readers/llvm", "*.py", f"{python}/readers/llvm", request
        )
        files[f"{python}/readers/__init__.py"] = str
        files |= _copies(runtime, "*.py", f"{python}/llvm/runtime", request)
    if request.wants_llvm("cpp"):
        files |= _copies(runtime, "*.hpp", f"{cpp}/llvm/runtime", request)
    return files


def _roots(request: Request) -> tuple[str, str]:
    return f"python/{request.package}", f"cpp/{request.package}"


def _relative_path(spec: Path, folder: Path) -> str:
    """From the folder that holds both the spec and the output, so that a checkout can move."""
    if spec.parent == locations.SPECS:
        return f"specs/{spec.name}"
    shared = Path(os.path.commonpath([spec, folder.resolve()]))
    return spec.name if shared == shared.parent else spec.relative_to(shared).as_posix()


def _banner(request: Request, origin: str, paths: list[str]) -> str:
    words = ["abidsl", "generate", *paths, "-o", "DIR"]
    if request.package != DEFAULT_PACKAGE:
        words += ["--package", request.package]
    return f"{MARK}{origin}. Do not edit; run `{shlex.join(words)}`."


def _copies(folder: Path, pattern: str, destination: str, request: Request) -> Files:
    sources = sorted(file for file in folder.rglob(pattern) if file.name not in _TOOL_ONLY)
    return {
        f"{destination}/{file.relative_to(folder).as_posix()}": partial(_copy, file, request)
        for file in sources
    }


def _copy(file: Path, request: Request) -> str:
    comment = python_comment if file.suffix == ".py" else cpp_comment
    text = file.read_text(encoding="utf-8").replace(DEFAULT_PACKAGE, request.package)
    return comment(_banner(request, "", [])) + text


def _own_files(request: Request, module: str, context: Mapping[str, object]) -> Files:
    folder = request.own_templates
    if folder is None:
        return {}
    # `tables` is a view for the shipped templates, and free to change.
    public = {key: value for key, value in context.items() if key != "tables"}
    return {
        _own_path(template, module): partial(render_own, folder, str(template), public)
        for template in _own_templates(folder)
    }


def _own_templates(folder: Path) -> Iterator[PurePosixPath]:
    found = sorted(file for file in folder.rglob("*.j2") if not file.name.startswith("_"))
    if not found:
        raise Error(f"{folder}: no templates here; their names end in .j2")
    return (PurePosixPath(file.relative_to(folder).as_posix()) for file in found)


def _own_path(template: PurePosixPath, module: str) -> str:
    path = template.with_suffix("")
    if "{target}" not in str(path):
        path = path.with_name(f"{{target}}_{path.name}")
    return str(path).replace("{target}", module)
