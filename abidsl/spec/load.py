"""Files in, checked models out: parse, check the schema, inherit, build, check the meaning."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..runtime.model.errors import Error, did_you_mean
from .build import Built, build_editions
from .checks import check_meaning
from .checks.identifiers import check_spec_names
from .diagnostics import Code, Report, SpecError, quote
from .inherit import inherit
from .model import Spec
from .nodes import BROKEN, Node
from .schema import check_schema
from .sources import Source, Sources, is_spec_file, known_specs, plain_name
from .upgrade import upgraded
from .versions import at_version, split_version

__all__ = ["SpecError", "load_spec", "load_specs"]

MAX_EXTENDS_DEPTH = 32


def load_specs(paths: Iterable[str | Path]) -> tuple[Spec, ...]:
    """The specs in these files and folders, abstract ones included, by name."""
    return tuple(built.spec for built in build_specs(paths))


def load_spec(name_or_path: str | Path) -> Spec:
    """It may end in `@` and a version."""
    name, version = split_version(os.fspath(name_or_path))
    spec = load_specs([find_spec(name)])[0]
    return at_version(spec, version) if version else spec


def find_spec(name_or_path: str | Path) -> Path:
    """The file that a spec's name, or a path, stands for."""
    text = os.fspath(name_or_path)
    known = {} if is_spec_file(text) else known_specs()
    if plain_name(text) in known:
        return known[plain_name(text)]
    if os.path.isdir(text):
        raise Error(f"{text} is a folder; give one spec's file, or a target's name")
    if is_spec_file(text) or os.path.exists(text):
        return Path(text)
    hint = did_you_mean(text, known) or "; `abidsl targets` lists them"
    raise Error(f"no target or spec file is named '{text}'{hint}")


def build_specs(paths: Iterable[str | Path], report: Report | None = None) -> list[Built]:
    """As `load_specs`, but each model comes with its nodes. Warnings go to the report."""
    report = report or Report()
    built = Loader(paths, report).load()
    report.raise_if_any()
    return built


class Loader:
    def __init__(self, paths: Iterable[str | Path], report: Report) -> None:
        given = [Path(path) for path in paths]
        if not given:
            raise Error("no spec was given")
        self._report = report
        self._sources = Sources(given, report)
        self._built: dict[Source, Built | None] = {}

    def load(self) -> list[Built]:
        """What could be built of the given specs. The report tells whether it can be trusted."""
        for source in self._sources.given:
            self._load_with_ancestors(source)
        built = list(filter(None, (self._built[source] for source in self._sources.given)))
        check_spec_names(built, self._report)
        return sorted(built, key=lambda found: found.spec.name)

    def _load_with_ancestors(self, source: Source) -> None:
        lineage: dict[Source, Node] = {}
        link: Source | None = source
        while link and link not in self._built and link not in lineage:
            self._report.absorb(link.report)
            lineage[link] = root = check_schema(upgraded(link.root), self._report)
            extends = root.entries.get("extends")
            link = self._sources.parent(link, extends) if extends and not extends.broken else None
        if link in lineage:
            names = [member.name for member in lineage][list(lineage).index(link) :]
            message = f"`extends` makes a cycle: {' -> '.join([*names, link.name])}"
            self._report.add(lineage[link].entries["extends"].at, Code.EXTENDS_CYCLE, message)
        parent = self._built.get(link) if link else None
        for member, root in reversed(lineage.items()):
            parent = None if root.broken else self._build(member, root, parent)
            self._built[member] = parent

    def _build(self, source: Source, root: Node, parent: Built | None) -> Built:
        if parent and len(parent.lineage) > MAX_EXTENDS_DEPTH:
            message = f"`extends` goes deeper than the limit of {MAX_EXTENDS_DEPTH} parents"
            self._report.add(root.entries["extends"].at, Code.LIMIT, message)
            parent = None
        if parent and "include" in root.entries:
            parent = self._include(source, root.entries["include"], parent)
        lost = root.holding(BROKEN) if "extends" in root.entries else None
        resolved = inherit(parent.root if parent else lost, root, self._report)
        built = build_editions(resolved, source, parent)
        for edition in built.editions:
            check_meaning(edition, self._report)
        return built

    def _include(self, source: Source, name: Node, parent: Built) -> Built | None:
        """The parent with the included spec laid over it."""
        if name.broken or not (included := self._sources.parent(source, name)):
            return None
        self._report.absorb(included.report)
        root = check_schema(upgraded(included.root), self._report)
        extends = root.entries.get("extends")
        if root.broken or (extends and extends.broken):
            return None
        if included is source or included in parent.lineage:
            message = f"{quote(included.name)} is already part of this spec"
        elif "include" in root.entries:
            message = f"{quote(included.name)} cannot be included, since it has an `include` itself"
        elif extends and self._sources.parent(included, extends) not in parent.lineage:
            message = (
                f"{quote(included.name)} extends {quote(extends.value)}, and this spec does not"
            )
        else:
            return Built(inherit(parent.root, root, self._report), included, parent)
        self._report.add(name.at, Code.CONFLICTING_KEYS, message)
        return None
