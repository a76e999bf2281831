"""One run of the generator: from specs and what is on disk to the changes that are due."""

import stat
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..emit.backend import Files
from ..runtime import Error
from ..spec.model import Spec
from ..system.authorship import has_banner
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
        folder, changes = self.before.folder, []
        for path, new in self._contents.items():
            old = _read(folder / path)
            # A checkout on Windows may have turned the line ends into CRLF.
            if old is not None and new in (old, old.replace(b"\r\n", b"\n")):
                continue
            _check_plain(folder / path)
            if old is not None and not self.before.wrote(path, old):
                raise Error(f"{folder / path}: abidsl did not write this file; move it away")
            changes.append(Change(path, old, new))
        abandoned = self._abandoned()
        for path in sorted((self.before.files() | abandoned) - self.after.files()):
            old = None if (folder / path).is_symlink() else _read(folder / path)
            if old is not None and (path in abandoned or self.before.wrote(path, old)):
                changes.append(Change(path, old, None))
        return changes

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        return {path: make().encode() for path, make in sorted(self.files.items())}

    def _abandoned(self) -> set[str]:
        """What a killed run had staged."""
        folder = self.before.folder
        places = {Path(path).parent for path in (manifest.NAME, *self.before.files(), *self.files)}
        pattern = f".{'[0-9a-f]' * 16}{STAGED}"
        found = (file for place in places for file in (folder / place).glob(pattern))
        return {file.relative_to(folder).as_posix() for file in found}

    def with_manifest(self, changes: Sequence[Change]) -> list[Change]:
        """In an order that keeps every output listed, wherever a run is killed."""
        untouched = self.after.files() - self.files.keys()
        digests = {path: old for path, old in self.before.digests.items() if path in untouched}
        for path, data in self._contents.items():
            if data and not has_banner(data):
                digests[path] = manifest.digest(data)
        file = self.before.folder / manifest.NAME
        old, new = _read(file), replace(self.after, digests=digests).text().encode()
        if old == new:
            return list(changes)
        _check_plain(file)
        existing = [change for change in changes if change.old is not None]
        fresh = [change for change in changes if change.old is None]
        return [*existing, Change(manifest.NAME, old, new), *fresh]


def prepare(
    given: Sequence[Path], selected: Sequence[Spec], loaded: Sequence[Spec], request: plan.Request
) -> Run:
    """`loaded` is every spec that the run read from the `given` paths, selected or not."""
    before = Manifest.read(request.folder)
    after = Manifest(request.folder, _surviving(before, given, loaded))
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
    shared = plan.shared_files(request, selected, summaries, before.files(), held)
    of_all = plan.files_of_all(selected, request)
    _add(files, shared)
    _add(files, of_all)
    written = {_top(path) for path in files} & {name for name, _, _ in request.jobs()}
    earlier = before.entries.get(request.package, Entry("", []))
    templates = dict(earlier.templates)
    if request.own_templates:
        templates[after.refer(request.own_templates.resolve())] = sorted(of_all)
    kept = {path for path in earlier.files if _top(path) not in written}
    kept = kept.difference(*earlier.templates.values()).union(*templates.values())
    after.entries[request.package] = Entry("", sorted({*kept, *shared}), templates=templates)
    return Run(files, before, after)


def _surviving(before: Manifest, given: Sequence[Path], loaded: Sequence[Spec]) -> dict[str, Entry]:
    """A target is gone when its file now holds something else, or is known to be deleted.

    The manifest finds a spec from the output folder, which may have moved. Then a spec that the run
    reads is not where the manifest says, and no missing file proves anything. Otherwise one counts
    as deleted from a folder that the run was given, or from beside a spec that is still found.
    """
    read = {spec.files[0] for spec in loaded}
    targets = {spec.name: spec.files[0] for spec in loaded if not spec.abstract}
    watched = [path.resolve() for path in given if path.is_dir()]
    unmoved, has_moved = set(), False
    for key, entry in before.entries.items():
        file = targets.get(key.split("/")[-1]) if entry.spec else None
        if file == before.locate(entry.spec):
            unmoved.add(before.locate(entry.spec).parent)
        elif file:
            has_moved = True

    entries = {}
    for key, entry in before.entries.items():
        file = before.locate(entry.spec)
        if not entry.spec or key.split("/")[-1] in targets:
            entries[key] = entry
        elif file.is_file():
            if file not in read:
                entries[key] = entry
        elif not before.is_shipped(entry.spec):
            is_seen = file.parent in unmoved or any(map(file.is_relative_to, watched))
            if has_moved or entry.is_lost or not is_seen:
                entries[key] = replace(entry, is_lost=True)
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


def _check_plain(path: Path) -> None:
    """Writing replaces whatever has the name."""
    if path.is_symlink():
        raise Error(f"{path}: abidsl did not make this symbolic link; move it away")
    if path.exists() and not path.is_file():
        raise Error(f"{path}: cannot use it as an output: it is not a plain file")


def _read(path: Path) -> bytes | None:
    """None unless it is a file. Opening a pipe would block."""
    try:
        return path.read_bytes() if stat.S_ISREG(path.stat().st_mode) else None
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Error(f"{path}: cannot use it as an output: {error.strerror}") from None
