"""Which files a run generates, and what is in them."""

import os
import posixpath
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from ..emit.backend import DEFAULT_PACKAGE, MARK, SECTIONS, Backend, Files, Job, Summaries
from ..emit.registry import BACKENDS
from ..emit.tables import Tables
from ..runtime import Error
from ..spec.model import Spec
from ..system import locations
from . import own_templates

_GENERATORS = {name: backend for name, backend in BACKENDS.items() if backend.target_files}


def outputs(defaults_only: bool = False) -> list[str]:
    """What `--only` can name."""
    listed = {n: b for n, b in _GENERATORS.items() if b.is_default or not defaults_only}
    return [*listed, *sorted({extra for backend in listed.values() for extra in backend.extras})]


@dataclass(frozen=True)
class Request:
    folder: Path
    package: str = DEFAULT_PACKAGE
    outputs: Sequence[str] = tuple(outputs(defaults_only=True))
    sections: Sequence[str] = ()
    own_templates: Path | None = None
    flat: bool = False

    def jobs(self, origin: Spec | None = None) -> Iterator[tuple[str, Backend, Job]]:
        """One for each back end that has work. `origin` is the spec, if they are about one."""
        for name, backend in _GENERATORS.items():
            extras = [extra for extra in backend.extras if self._adds(extra, name)]
            is_asked_for = name in self.outputs and not backend.is_default
            if is_asked_for and self.sections and not backend.has_sections:
                raise Error(f"{name} has no snippets; leave out --section")
            if (extras or name in self.outputs) and (backend.has_sections or not self.sections):
                flags = [] if backend.is_default and not self.flat else ["--only", name]
                flags += [word for each in self.sections if origin for word in ("--section", each)]
                banner = self.banner(origin, *flags)
                yield name, backend, Job(self.package, banner, extras, self.sections)

    def _adds(self, extra: str, name: str) -> bool:
        """An extra goes with the languages that are named beside it, or with all that have it."""
        named = [n for n, b in _GENERATORS.items() if extra in b.extras and n in self.outputs]
        return extra in self.outputs and not self.sections and (name in named or not named)

    def placed(self, name: str, files: Files) -> Files:
        """A back end's files, by their paths in the output folder."""
        if not self.flat:
            return {f"{name}/{path}": make for path, make in files.items()}
        if not (relink := BACKENDS[name].relink):
            raise Error(f"{name} needs its folders, so it cannot be flat; name others with --only")

        def text(folder: str, make: Callable[[], str]) -> str:
            return relink(make(), lambda path: _flat(posixpath.join(folder, path)))

        return _flattened({p: partial(text, posixpath.dirname(p), m) for p, m in files.items()})

    def banner(self, origin: Spec | None, *flags: str) -> str:
        source, words = "", ["abidsl", "generate"]
        if origin:
            path = _relative_path(origin.files[0], self.folder)
            source = f" from {path}"
            words += self._naming(origin, path)
        words += ["-o", "DIR", *flags]
        if self.package != DEFAULT_PACKAGE:
            words += ["--package", self.package]
        words += ["--flat"] * self.flat
        return f"{MARK}{source}. Do not edit; run `{shlex.join(words)}`."

    def _naming(self, spec: Spec, path: str) -> Iterator[str]:
        """The words of a command that find the spec, which is at `path`, and its parents."""
        own, *parents = spec.files
        # By name, a spec is found in the default folder or else among the shipped ones.
        yield from ("--target", spec.name) if path == f"specs/{own.name}" else (path,)
        for folder in dict.fromkeys(file.parent for file in parents):
            if folder not in (own.parent, locations.SPECS):
                yield from ("--specs", _relative_path(folder, self.folder))


@dataclass(frozen=True)
class Part:
    """The files of one spec."""

    files: Files
    summary: dict[str, str]
    """What overviews say of it."""


def target_part(spec: Spec, request: Request) -> Part:
    tables, part = Tables(spec), Part({}, {})
    # Each section is a request of its own, so that its banner names no other.
    requests = [replace(request, sections=[each]) for each in request.sections] or [request]
    for name, backend, job in (work for each in requests for work in each.jobs(spec)):
        assert backend.target_files
        part.files.update(request.placed(name, backend.target_files(tables, job)))
        part.summary.update(backend.overview.summary(spec) if backend.overview else {})
    if request.own_templates:
        folder = _relative_path(request.own_templates.resolve(), request.folder)
        banner = request.banner(spec, "--only", "templates", "--templates", folder)
        own = own_templates.files(request.own_templates, tables, Job(request.package, banner))
        part.files.update(_flattened(own) if request.flat else own)
    return part


def shared_files(
    request: Request, summaries: Summaries, earlier: Collection[str], held: Collection[str]
) -> Files:
    """What the package's targets use. `held` is all their files, from this run or an earlier one.

    An overview that is among the folder's `earlier` files is kept up to date.
    """
    files: Files = {}
    wanted = set()
    for name, backend, job in request.jobs():
        files |= request.placed(name, backend.shared_files(_widened(job, name, backend, held)))
        wanted.add(name)
    for name, backend in _GENERATORS.items():
        if (overview := backend.overview) and (
            name in wanted or (not request.flat and f"{name}/{overview.path}" in earlier)
        ):
            files |= request.placed(name, {overview.path: partial(overview.write, summaries)})
    return files


def _widened(job: Job, name: str, backend: Backend, held: Collection[str]) -> Job:
    """The job that would have made all of a back end's files that the folder holds."""
    root = f"{name}/{job.package}/"
    paths = [PurePosixPath(path.removeprefix(root)) for path in held if path.startswith(root)]
    folders = {str(path.parent) for path in paths}
    extras = [extra for extra in backend.extras if extra in job.extras or extra in folders]
    sections = [
        section
        for section in SECTIONS
        if section in job.sections or any(path.stem.endswith(f"_{section}") for path in paths)
    ]
    return replace(
        job, extras=extras, sections=sections if job.sections and "." not in folders else ()
    )


def _flat(path: str) -> str:
    return posixpath.normpath(path).replace("/", "_")


def _flattened(files: Files) -> Files:
    flat: Files = {}
    for path, make in files.items():
        if flat.setdefault(_flat(path), make) is not make:
            raise Error(f"two outputs would be written to {_flat(path)}")
    return flat


def _relative_path(source: Path, folder: Path) -> str:
    """From the folder that holds both the source and the output, so that a checkout can move."""
    if source.parent == locations.SPECS:
        return f"specs/{source.name}"
    shared = Path(os.path.commonpath([source, folder.resolve()]))
    return source.name if shared == shared.parent else source.relative_to(shared).as_posix()
