"""A user's own specs: those in the folders that `--specs` and `ABIDSL_SPECS` name."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from ..system import locations
from .diagnostics import Report
from .load import load_specs
from .model import Spec
from .sources import Source, Sources, shipped_specs, spec_files_under


@dataclass(frozen=True, eq=False)
class OwnSpecs:
    sources: dict[str, Source]
    """By `plain_name`."""

    @cached_property
    def detected(self) -> list[Spec]:
        """Those that a module can select. A broken spec is an error, since it might be the one."""
        sources = self.sources.values()
        shipped = shipped_specs()
        if not any(s.root.find("detect") or s.name in shipped for s in sources):
            return []
        found = list(filter(is_detected, load_specs(source.path for source in sources)))
        # Between equals, a parent wins over the children that inherit its `detect`.
        found.sort(key=lambda spec: len(spec.files))
        return [spec for spec in found if not spec.abstract]


def is_detected(spec: Spec) -> bool:
    """A user's spec that only inherits a shipped target's `detect` must be named.

    One that has a shipped target's name takes that target's place.
    """
    is_inherited = spec.detect.at.path.resolve().parent == locations.SPECS
    return bool(spec.detect.triple) and (spec.name in shipped_specs() or not is_inherited)


def own_specs() -> OwnSpecs:
    """The same object, until a file in those folders changes."""
    files = (f for folder in locations.own_folders() for f in spec_files_under(folder, Report()))
    stats = ((file, file.stat()) for file in files if file.exists())
    return _read(tuple((file, stat.st_ino, stat.st_mtime_ns, stat.st_size) for file, stat in stats))


@lru_cache(maxsize=1)
def _read(stamps: tuple[tuple[Path, int, int, int], ...]) -> OwnSpecs:
    """`stamps` is only the cache's key."""
    return OwnSpecs(Sources([], Report()).own)
