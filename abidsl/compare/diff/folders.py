"""Two folders of specs, either of which may be a git revision's."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...spec.load import load_specs
from ...spec.model import Spec
from ...system import locations
from .changes import GONE, NEW, Change, Code, Report
from .revisions import specs_at
from .specs import compare_specs


def compare_folders(old: str, new: str) -> Report:
    """Specs are paired by name. A change to an abstract one is reported for its children."""
    before, after = ({spec.name: spec for spec in _load(*two)} for two in ((old, new), (new, old)))
    parents = {file for spec in before.values() for file in spec.files[1:]}
    changes: list[Change] = []
    compared = 0
    for name, spec in (after | before).items():
        if spec.abstract and (name not in before or spec.files[0] in parents):
            continue
        if name not in after:
            found = [Change(Code.TARGET_REMOVED, "", GONE)]
        elif name not in before:
            found = [Change(Code.TARGET_ADDED, "", NEW)]
        else:
            found, compared = compare_specs(spec, after[name]).changes, compared + 1
        changes += (replace(change, target=name) for change in found)
    return Report(changes, targets=compared)


def _load(side: str, other: str) -> Sequence[Spec]:
    if not os.path.isdir(side):
        return specs_at(side, Path(other))
    # One side must not find its parents in the other.
    apart = Path(other).resolve() if os.path.isdir(other) else None
    searched = [f for f in locations.own_folders() if f.resolve() != apart]
    with locations.searching(searched):
        return load_specs([side])
