"""Which files a run generates, and what is in them."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from ..emit.backend import DEFAULT_PACKAGE, Backend, Files, Job, Summaries
from ..emit.registry import BACKENDS
from ..emit.tables import Tables
from ..runtime import Error
from ..spec.model import Spec
from ..spec.style import Style
from ..system import authorship, locations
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
    style: Style = field(default_factory=Style)

    def jobs(self, origin: Spec | None = None) -> Iterator[tuple[str, Backend, Job]]:
        """One for each back end that has work. `origin` is the spec, if they are about one."""
        for name, backend in _GENERATORS.items():
            extras = [extra for extra in backend.extras if self._adds(extra, name)]
            if (extras or name in self.outputs) and (backend.has_sections or not self.sections):
                flags = ["--only", name]
                flags += [word for each in self.sections if origin for word in ("--section", each)]
                more = [word for extra in backend.extras for word in ("--only", extra)]
                banners = self.banner(origin, *flags), self.banner(origin, *flags, *more)
                job = Job(self.package, banners[0], extras, self.sections, banners[1])
                yield name, backend, replace(job, style=self.style, is_flat=self.flat)

    def _adds(self, extra: str, name: str) -> bool:
        """An extra goes with the languages that are named beside it, or with all that have it."""
        named = [n for n, b in _GENERATORS.items() if extra in b.extras and n in self.outputs]
        return extra in self.outputs and not self.sections and (name in named or not named)

    def placed(self, name: str, files: Files) -> Files:
        """A back end's files, by their paths in the output folder."""
        if not self.flat:
            return {f"{name}/{path}": make for path, make in files.items()}
        if not BACKENDS[name].can_be_flat:
            raise Error(f"{name} needs its folders, so it cannot be flat; name others with --only")
        return _flattened(files)

    def banner(self, origin: Spec | None, *flags: str, targets: Sequence[Spec] = ()) -> str:
        """`targets` are for a file that is about several specs."""
        source, words = "", ["abidsl", "generate"]
        if origin:
            source = _relative_path(origin.files[0], self.folder)
            words += self._naming(origin, source)
        words += self._naming_all(targets)
        words += ["-o", "DIR", *flags]
        if self.package != DEFAULT_PACKAGE:
            words += ["--package", self.package]
        if self.flat:
            words.append("--flat")
        if self.style.path:
            words += ["--style", _relative_path(self.style.path.resolve(), self.folder)]
        return authorship.banner(source, shlex.join(words))

    def _naming_all(self, specs: Sequence[Spec]) -> list[str]:
        paths, flags = [], []
        for spec in specs:
            words = list(self._naming(spec, _relative_path(spec.files[0], self.folder)))
            if words[0] != "--target":
                paths.append(words.pop(0))
            flags += words if "--target" in words else ["--target", spec.name, *words]
        return paths + flags

    def _naming(self, spec: Spec, path: str) -> Iterator[str]:
        """The words of a command that find the spec, which is at `path`, and its parents."""
        own, *parents = spec.files
        # By name, a spec is found in the default folder or else among the shipped ones.
        is_found = path == f"specs/{own.name}" or own.parent == locations.LAYERS
        if not is_found:
            yield path
        if is_found or spec.stated_version:
            version = f"@{spec.stated_version}" if spec.stated_version else ""
            yield from ("--target", spec.name + version)
        for folder in dict.fromkeys(file.parent for file in parents):
            if folder not in (own.parent, locations.SPECS, locations.LAYERS):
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
        job = Job(request.package, banner, style=request.style)
        own = own_templates.files(request.own_templates, tables, job)
        part.files.update(_flattened(own) if request.flat else own)
    return part


def files_of_all(specs: Sequence[Spec], request: Request) -> Files:
    """The output of the user's templates that see all the targets at once."""
    if not request.own_templates:
        return {}
    folder = _relative_path(request.own_templates.resolve(), request.folder)
    banner = request.banner(None, "--only", "templates", "--templates", folder, targets=specs)
    job = Job(request.package, banner, style=request.style)
    own = own_templates.files_of_all(request.own_templates, list(map(Tables, specs)), job)
    return _flattened(own) if request.flat else own


def shared_files(
    request: Request,
    specs: Sequence[Spec],
    summaries: Summaries,
    earlier: Collection[str],
    held: Collection[str],
) -> Files:
    """What the package's targets use. `held` is all their files, from this run or an earlier one.

    An overview that is among the folder's `earlier` files is kept up to date.
    """
    files: Files = {}
    wanted = set()
    for name, backend, job in request.jobs():
        root = f"{name}/{job.package}/"
        folders = {PurePosixPath(path).parent for path in held if path.startswith(root)}
        extras = [x for x in backend.extras if x in job.extras or PurePosixPath(root, x) in folders]
        shared = request.placed(name, backend.shared_files(replace(job, extras=extras)))
        # A snippet needs none of them, and nor does a spec of records alone.
        has_rules = not job.sections and not all(spec.is_records_only for spec in specs)
        holds_whole_targets = request.flat or PurePosixPath(root) in folders
        if has_rules or (holds_whole_targets and not shared.keys().isdisjoint(earlier)):
            files |= shared
        wanted.add(name)
    for name, backend in _GENERATORS.items():
        if (overview := backend.overview) and (
            name in wanted or (not request.flat and f"{name}/{overview.path}" in earlier)
        ):
            files |= request.placed(name, {overview.path: partial(overview.write, summaries)})
    return files


def _flattened(files: Files) -> Files:
    flat: Files = {}
    for path, make in files.items():
        if flat.setdefault(Job.flat_name(path), make) is not make:
            raise Error(f"two outputs would be written to {Job.flat_name(path)}")
    return flat


def _relative_path(source: Path, folder: Path) -> str:
    """From the folder that holds both the source and the output, so that a checkout can move."""
    if source.parent in (locations.SPECS, locations.LAYERS):
        return f"{source.parent.name}/{source.name}"
    for shared in source.parents[:-1]:
        if folder.resolve().is_relative_to(shared):
            return source.relative_to(shared).as_posix()
    return source.name
