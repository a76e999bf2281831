"""What a launch gives to implicit arguments and to the fields of records."""

from collections.abc import Iterable, Mapping, Sequence

from ..model.errors import Error, Unfit
from ..model.launch import GEOMETRY, Launch
from ..model.sources import Source
from .host_values import as_sequence, describe


def lane_groups(fields: Iterable[tuple[str, int]]) -> tuple[tuple[str, ...], ...]:
    """The name that a field's lanes share, then their own. It takes names and lanes."""
    runs: list[list[str]] = []
    for name, lane in fields:
        if lane == 0:
            runs.append([name])
        elif runs and lane == len(runs[-1]):
            runs[-1].append(name)
    groups = []
    for run in runs:
        stem = run[0]
        while stem and not all(name.startswith(f"{stem}_") for name in run):
            stem = stem.rpartition("_")[0]
        if stem and len(run) > 1:
            groups.append((stem, *run))
    return tuple(groups)


def by_lane(given: Mapping[str, object], groups: Iterable[Sequence[str]]) -> dict[str, object]:
    """`given`, with each sequence under a shared name spread over its lanes."""
    spread = dict(given)
    for stem, *names in groups:
        if stem in spread:
            value = spread.pop(stem)
            values = [None] * len(names) if value is None else as_sequence(value)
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
        raise Error(f"launch must be a Launch, not {describe(launch)}")


def from_launch(launch: Launch | None, source: Source, lane: int) -> int:
    if source is Source.DYNAMIC_LOCAL_SIZE:
        return launch.dynamic_local_size if launch else 0
    if launch is None:
        raise Unfit("it comes from the launch; pass launch=Launch(...), or give its value")
    if (source, lane) not in GEOMETRY:
        raise Unfit(f"it is read in dimension {lane + 1}, and a launch has at most 3")
    return launch._geometry[GEOMETRY[source, lane]]
