"""One run of the generator: from specs and what is on disk to the changes that are due."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..runtime import Error
from ..spec.model import Spec
from . import manifest, plan
from .backend import MARK, Files
from .manifest import Entry, Manifest

STAGED = ".abidsl-tmp"
"""The suffix of a file that waits to take its place."""
_MADE_WHOLE = ("runtime", "readers", "docs")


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
        for path in sorted(owned - self.after.files()):
            if (old := _read(folder / path)) is not None:
                changes.append(Change(path, old, None))
        return changes

    def manifest_changes(self) -> list[Change]:
        old, new = _read(self.before.folder / manifest.NAME), self.after.text().encode()
        return [] if old == new else [Change(manifest.NAME, old, new)]


def prepare(selected: Sequence[Spec], loaded: Sequence[Spec], request: plan.Request) -> Run:
    """`loaded` is every spec that the run read, selected or not."""
    before = Manifest.read(request.folder)
    after = Manifest(request.folder, _surviving(before, loaded))
    files: Files = {}
    for spec in selected:
        part = plan.target_part(spec, request)
        key = f"{request.package}/{spec.name}"
        entry = after.entries.get(key, Entry("", []))
        summary = part.summary or entry.summary
        paths = sorted({*_kept(entry, part.files), *part.files})
        after.entries[key] = Entry(
            after.refer(spec.files[0]), paths, summary, [*spec.detect.triple]
        )
        _add(files, part.files)

    summaries = {k.split("/")[-1]: e.summary for k, e in after.entries.items() if e.summary}
    shared = plan.shared_files(request, summaries, before.files())
    _add(files, shared)
    kept = _kept(before.entries.get(request.package, Entry("", [])), shared)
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


def _kept(entry: Entry, planned: Files) -> Iterable[str]:
    """Earlier files stay, since this run may have selected others, unless it makes them all."""
    rebuilt = {up for path in planned for up in Path(path).parents if up.name in _MADE_WHOLE}
    return (path for path in entry.files if rebuilt.isdisjoint(Path(path).parents))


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
