"""Finding spec files: those given, and the parent that each one names."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..runtime import Error
from ..system.locations import LAYERS, SPECS, own_folders
from .diagnostics import Code, Report, quote, suggest
from .nodes import Node
from .parse import parse_file
from .position import Position

_SUFFIXES = (".yaml", ".yml")


def is_spec_file(name: str | Path) -> bool:
    return str(name).lower().endswith(_SUFFIXES)


def shipped_specs() -> dict[str, Path]:
    return {path.stem: path for folder in (SPECS, LAYERS) for path in sorted(folder.glob("*.yaml"))}


def known_specs() -> dict[str, Path]:
    """By `plain_name`. A user's own spec hides a shipped one."""
    return shipped_specs() | {name: s.path for name, s in Sources([], Report()).own.items()}


def plain_name(name: str) -> str:
    return name.strip().lower().replace("_", "-")


@dataclass(frozen=True, eq=False)
class Source:
    """A parsed file. What is wrong with it only counts once it turns out to be needed."""

    path: Path
    """As the user gave it."""
    real_path: Path
    root: Node
    report: Report

    @property
    def name(self) -> str:
        return self.root.text("name") or self.path.stem

    @property
    def is_abstract(self) -> bool:
        return (node := self.root.entries.get("abstract")) is not None and node.value is True

    @property
    def is_shipped(self) -> bool:
        return self.real_path.parent in (SPECS, LAYERS)


class Sources:
    """The files of one run, each parsed once."""

    def __init__(self, paths: Iterable[Path], report: Report) -> None:
        self._report = report
        self._shipped = shipped_specs()
        self._parsed: dict[Path, Source] = {}
        self._folders: dict[Path, dict[str, list[Source]]] = {}
        files = (file for path in paths for file in spec_files_under(path, report))
        self.given = list(dict.fromkeys(map(self._parse, files)))
        self._given_by_name = _by_name(self.given)

    @cached_property
    def own(self) -> dict[str, Source]:
        """The specs in a user's folders, by `plain_name`. The first folder that has a name wins."""
        found: dict[str, Source] = {}
        for folder in own_folders():
            here: dict[str, Source] = {}
            for source in map(self._parse, spec_files_under(folder, Report())):
                if (source.root.broken or _is_spec(source)) and not source.is_shipped:
                    first = here.setdefault(plain_name(source.name), source)
                    if first is not source:
                        raise Error(f"{first.path} and {source.path} are both named {source.name}")
            found = here | found
        return found

    def _parse(self, path: Path) -> Source:
        real_path = Path(os.path.realpath(path))
        if real_path not in self._parsed:
            report = Report(limit=None)
            self._parsed[real_path] = Source(path, real_path, parse_file(path, report), report)
        return self._parsed[real_path]

    def parent(self, child: Source, extends: Node) -> Source | None:
        """Reports a parent that cannot be found."""
        name = str(extends.value)
        if is_spec_file(name):
            if os.path.isfile(path := child.path.parent / name):
                return self._parse(path)
            message = f"cannot extend {quote(name)}: there is no file {path}"
        else:
            if found := next((s for s in self._named(name, child) if s is not child), None):
                return found
            if name == child.name:
                return child
            known = {*self._given_by_name, *self._beside(child), *self._shipped, *self.own}
            known.discard(child.name)
            message = f"no spec named {quote(name)} is given, beside this file, or shipped"
            message += suggest(name, sorted(known))
        self._report.add(extends.at, Code.UNKNOWN_PARENT, message)
        return None

    def _named(self, name: str, child: Source) -> Iterator[Source]:
        """The candidates, best first. Files are only opened as far as the caller looks."""
        if not child.is_shipped:
            yield from self._given_by_name.get(name, ())
            if os.path.isfile(path := child.path.parent / f"{name}.yaml"):
                source = self._parse(path)
                if source.name == name and (source.root.broken or _is_spec(source)):
                    yield source
            yield from self._beside(child).get(name, ())
            if own := self.own.get(plain_name(name)):
                yield own
        if name in self._shipped:
            yield self._parse(self._shipped[name])

    def _beside(self, child: Source) -> dict[str, list[Source]]:
        folder = child.path.parent
        if folder not in self._folders:
            _, _, names = next(os.walk(folder), ("", [], []))
            sources = map(self._parse, _spec_files(folder, names))
            self._folders[folder] = _by_name(filter(_is_spec, sources))
        return self._folders[folder]


def spec_files_under(path: Path, report: Report) -> list[Path]:
    def cannot_list(error: OSError) -> None:
        at = Position(Path(error.filename), 1, 1)
        report.add(at, Code.UNREADABLE, f"cannot read: {error.strerror}")

    if not os.path.isdir(path):
        return [path]
    found = []
    for folder, folders, names in os.walk(path, onerror=cannot_list):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += _spec_files(Path(folder), names)
    if not found:
        message = "no spec in this folder: it holds no .yaml or .yml file"
        report.add(Position(path, 1, 1), Code.NO_SPEC, message)
    return found


def _spec_files(folder: Path, names: Iterable[str]) -> list[Path]:
    """Hidden files belong to other tools, and opening a pipe would block."""
    paths = (folder / n for n in sorted(names) if is_spec_file(n) and not n.startswith("."))
    return [path for path in paths if os.path.isfile(path) or not os.path.exists(path)]


def _is_spec(source: Source) -> bool:
    return "abidsl" in source.root.entries


def _by_name(sources: Iterable[Source]) -> dict[str, list[Source]]:
    named: dict[str, list[Source]] = {}
    for source in sources:
        named.setdefault(source.name, []).append(source)
    return named
