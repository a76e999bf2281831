"""The record, kept in the output folder, of which files the generator wrote and for whom."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath

from ..runtime import Error
from ..system import locations
from ..system.authorship import has_banner
from ..system.files import path_from

NAME = locations.MANIFEST.name
_SHIPPED = "shipped:"
_ANY = "unrecorded"


@dataclass
class Entry:
    spec: str
    """See `locate`. Empty for the files that a package's targets share."""
    files: list[str]
    summary: dict[str, str] | None = None
    triples: list[str] = field(default_factory=list)
    """What it is detected by, so that the catalogue loads only the targets that might fit."""
    templates: dict[str, list[str]] = field(default_factory=dict)
    """Which of the files came from which folder of a user's templates."""
    is_lost: bool = False
    """Its spec is not where `spec` says, which may only mean that the output folder has moved."""


@dataclass
class Manifest:
    folder: Path
    entries: dict[str, Entry] = field(default_factory=dict)
    """By `package/target`, or by `package` for the shared files."""
    digests: dict[str, str] = field(default_factory=dict)
    """Of the outputs that have no banner to be known by."""

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / NAME
        try:
            document = json.loads(path.read_text(encoding="utf-8-sig"))
            entries = {key: Entry(**entry) for key, entry in document["entries"].items()}
            for entry in entries.values():
                _check(entry)
            digests = dict(document.get("digests", _unrecorded(entries.values())))
        except FileNotFoundError:
            return cls(folder)
        except OSError as error:
            raise Error(f"{path}: cannot read: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise Error(f"{path}: damaged ({error}); delete it and generate again") from None
        return cls(folder, entries, digests)

    def text(self) -> str:
        entries = {key: asdict(self.entries[key]) for key in sorted(self.entries)}
        digests = dict(sorted(self.digests.items()))
        return json.dumps({"format": 1, "entries": entries, "digests": digests}, indent=1) + "\n"

    def wrote(self, path: str, data: bytes) -> bool:
        """Whether the generator made what the file at `path` holds. Being listed is not enough."""
        return not data or has_banner(data) or self.digests.get(path) in (digest(data), _ANY)

    def files(self) -> set[str]:
        return {file for entry in self.entries.values() for file in entry.files}

    def refer(self, spec: Path) -> str:
        """A way to find a spec again that survives moving the whole project."""
        if spec.parent == self._shipped_specs():
            return _SHIPPED + spec.name
        if spec.parent == locations.LAYERS:
            return f"{_SHIPPED}../layers/{spec.name}"
        return path_from(self.folder.resolve(), spec)

    def locate(self, reference: str) -> Path:
        if self.is_shipped(reference):
            return self._shipped_specs() / reference.removeprefix(_SHIPPED)
        return Path(os.path.normpath(self.folder.resolve() / reference))

    def is_shipped(self, reference: str) -> bool:
        return reference.startswith(_SHIPPED)

    def _shipped_specs(self) -> Path:
        """A checkout's own specs are the shipped ones there, even if another abidsl is running."""
        root = self.folder.resolve().parent
        return root / "specs" if locations.is_checkout(root) else locations.SPECS


def digest(data: bytes) -> str:
    """A checkout on Windows may have turned the line ends into CRLF."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _unrecorded(entries: Iterable[Entry]) -> dict[str, str]:
    """The first manifests hold no digests, so their word is taken for a template's output."""
    return {path: _ANY for entry in entries for paths in entry.templates.values() for path in paths}


def _check(entry: Entry) -> None:
    words = [entry.spec, *entry.files, *(entry.summary or {}).values()]
    if not isinstance(entry.files, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("an entry is not made of text")
    if not all(path in entry.files for paths in entry.templates.values() for path in paths):
        raise ValueError("a template's output is not among the files")
    for file in map(PurePosixPath, entry.files):
        if file.is_absolute() or ".." in file.parts or not file.parts:
            raise ValueError(f"{file} is outside the folder")
