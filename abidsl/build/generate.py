"""One run of the generator: from specs and what is on disk to the changes that are due."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..emit.backend import MARK, Files
from ..runtime import Error
from ..spec.model import Spec
from . import manifest, plan
from .manifest import Entry, Manifest

STAGED = ".abidsl-tmp"
"""The suffix of a file that waits to take its place."""


@dataclass(frozen=True)
class Change:
    path: str
    """Under the output folder."""
    old: bytes | None
    new: bytes | None
    """None removes the file."""


@dataclass(frozen=True)
class Run:
    files: Files
    before: Manifest
    after: Manifest

    def changes(self) -> list[Change]:
        """All but the manifest's. Raises rather than replace a file that is not the generator's."""
        folder, owned = self.before.folder, self.before.files()
        changes = []
        for path, make in sorted(self.files.items()):
            old, new = _read(folder / path), make().encode()
            # A checkout on Windows may have turned the line ends into CRLF.
            if old is not None and new in (old, old.replace(b"\r\n", b"\n")):
                continue
            if old is not None and path not in owned and MARK.encode() not in old[:400]:
                raise Error(f"{folder / path}: abidsl did not write this file; move it away")
            changes.append(Change(path, old, new))
        for path in sorted({*owned, *self._abandoned()} - self.after.files()):
            if (old := _read(folder / path)) is not None:
                changes.append(Change(path, old, None))
        return changes

    def _abandoned(self) -> list[str]:
        """What a killed run had staged."""
        folder = self.before.folder
        places = {Path(path).parent for path in (manifest.NAME, *self.before.files(), *self.files)}
        found = (file for place in places for file in (folder / place).glob(f".*{STAGED}"))
        return [file.relative_to(folder).as_posix() for file in found]

    def with_manifest(self, changes: Sequence[Change]) -> list[Change]:
        """In an order that keeps every output listed, wherever a run is killed."""
        old, new = _read(self.before.folder / manifest.NAME), self.after.text().encode()
        own = [] if old == new else [Change(manifest.NAME, old, new)]
        return sorted([*own, *changes], key=lambda change: change.new is not None)


def prepare(selected: Sequence[Spec], loaded: Sequence[Spec], request: plan.Request) -> Run:
    """`loaded` is every spec that the run read, selected or not."""
    before = Manifest.read(request.folder)
    after = Manifest(request.folder, _surviving(before, loaded))
    files: Files = {}
    for spec in selected:
        part = plan.target_part(spec, request)
        key = f"{request.package}/{spec.name}"
        entry = after.entries.get(key, Entry("", []))
        templates = dict(entry.templates)
        if request.own_templates:
            own = plan.target_part(spec, replace(request, outputs=())).files
            templates[after.refer(request.own_templates.resolve())] = sorted(own)
        paths = sorted({*_kept_of_target(entry, templates.values(), request), *part.files})
        after.entries[key] = Entry(
            after.refer(spec.files[0]),
            paths,
            part.summary or entry.summary,
            [*spec.detect.triple],
            templates,
        )
        _add(files, part.files)

    summaries = {k.split("/")[-1]: e.summary for k, e in after.entries.items() if e.summary}
    mine = (e for key, e in after.entries.items() if key.startswith(f"{request.package}/"))
    held = {path for entry in mine for path in entry.files}
    shared = plan.shared_files(request, summaries, before.files(), held)
    _add(files, shared)
    written = {_top(path) for path in files} & {name for name, _, _ in request.jobs()}
    earlier = before.entries.get(request.package, Entry("", [])).files
    kept = (path for path in earlier if _top(path) not in written)
    after.entries[request.package] = Entry("", sorted({*kept, *shared}))
    return Run(files, before, after)


def _surviving(before: Manifest, loaded: Sequence[Spec]) -> dict[str, Entry]:
    """A target is gone when its file is, or when that file now holds something else."""
    read = {spec.files[0] for spec in loaded}
    targets = {spec.name for spec in loaded if not spec.abstract}
    entries = {}
    for key, entry in before.entries.items():
        file = before.locate(entry.spec)
        if not entry.spec or key.split("/")[-1] in targets or (file.is_file() and file not in read):
            entries[key] = entry
    return entries


def _kept_of_target(entry: Entry, own: Collection[list[str]], request: plan.Request) -> set[str]:
    """Earlier files stay, since this run may select less, but for those of a spec's old contents.

    Those are the output of templates that are gone, and the pictures beside a page.
    """
    rewritten = {name for name, backend, _ in request.jobs() if backend.overview}
    templated = {path for paths in entry.templates.values() for path in paths}
    kept = {path for path in entry.files if _top(path) not in rewritten} - templated
    return kept.union(*own)


def _top(path: str) -> str:
    return path.partition("/")[0]


def _add(files: Files, more: Files) -> None:
    if clash := files.keys() & more.keys():
        raise Error(f"two outputs would be written to {min(clash)}")
    files |= more


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Error(f"{path}: cannot use it as an output: {error.strerror}") from None
