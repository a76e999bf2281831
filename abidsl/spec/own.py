"""A user's own specs: those in the folders that `--specs` and `ABIDSL_SPECS` name."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from ..system import locations
from .diagnostics import Report
from .load import build_specs
from .model import Spec
from .sources import Source, Sources, spec_files_under


@dataclass(frozen=True, eq=False)
class OwnSpecs:
    sources: dict[str, Source]
    """By `plain_name`."""

    @cached_property
    def detected(self) -> list[Spec]:
        """Those that a module can select. A child of a shipped target only inherits its `detect`.

        A broken spec is an error here, since it might have been the one.
        """
        sources = self.sources.values()
        shipped = {path.stem for path in locations.SPECS.iterdir()}
        if not any(s.root.find("detect") or s.name in shipped for s in sources):
            return []
        found = [
            built
            for built in build_specs(source.path for source in sources)
            if built.spec.name in shipped
            or any("detect" in s.root.entries and not s.is_shipped for s in built.lineage)
        ]
        # Between equals, a parent wins over the children that inherit its `detect`.
        found.sort(key=lambda built: len(built.lineage))
        return [built.spec for built in found if not built.spec.abstract]


def own_specs() -> OwnSpecs:
    """The same object, until a file in those folders changes."""
    files = (f for folder in locations.own_folders() for f in spec_files_under(folder, Report()))
    stats = ((file, file.stat()) for file in files if file.exists())
    return _read(tuple((file, stat.st_ino, stat.st_mtime_ns, stat.st_size) for file, stat in stats))


@lru_cache(maxsize=1)
def _read(stamps: tuple[tuple[Path, int, int, int], ...]) -> OwnSpecs:
    return OwnSpecs(Sources([], Report()).own)
