"""Values that a caller gives by name, for implicit arguments and for the fields of records."""

from collections.abc import Iterable, Mapping

from ..model.errors import Error
from ..model.launch import GEOMETRY, Launch
from ..model.sources import Source
from . import host_values as host
from .encoding import Unfit


def lane_groups(fields: Iterable[tuple[str, int]]) -> dict[str, list[str]]:
    """The names of each field's lanes, by the name that they share. It takes names and lanes."""
    runs: list[list[str]] = []
    for name, lane in fields:
        if lane == 0:
            runs.append([name])
        elif runs and lane == len(runs[-1]):
            runs[-1].append(name)
    groups = {}
    for run in runs:
        stem = run[0]
        while stem and not all(name.startswith(f"{stem}_") for name in run):
            stem = stem.rpartition("_")[0]
        if stem and len(run) > 1:
            groups[stem] = run
    return groups


def by_lane(given: Mapping[str, object], groups: Mapping[str, list[str]]) -> dict[str, object]:
    """`given`, with each sequence under a shared name spread over its lanes."""
    spread = dict(given)
    for stem, names in groups.items():
        if stem in given:
            value = spread.pop(stem)
            values = [None] * len(names) if value is None else host.elements(value)
            if values is None or len(values) != len(names):
                raise Unfit(f"'{stem}' takes a sequence of {len(names)}: {', '.join(names)}")
            for name, lane in zip(names, values, strict=True):
                if name in given:
                    raise Unfit(f"'{name}' is given twice: by itself and in '{stem}'")
                spread[name] = lane
    return spread


def check_launch(launch: object) -> None:
    # A copy of this runtime has a Launch class of its own, which serves as well.
    if launch is not None and not hasattr(launch, "_geometry"):
        raise Error(f"launch must be a Launch, not {host.describe(launch)}")


def from_geometry(launch: Launch, source: Source, lane: int) -> int:
    if (source, lane) not in GEOMETRY:
        raise Unfit(f"it is read in dimension {lane + 1}, and a launch has at most 3")
    return launch._geometry[GEOMETRY[source, lane]]
