"""One spec for several versions of a tool. An entry's `since` and `until` say which it is for."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from ..runtime.model.errors import Error, listed

if TYPE_CHECKING:  # Opening any file imports this module, and few need the spec's model.
    from .model import Spec
    from .nodes import Node

Version = tuple[int, ...]

_PLACES = (
    ("arguments",),
    ("placement", "slots"),
    ("trailing_arguments",),
    ("records",),
    ("records", "*", "fields"),
    ("examples",),
)
"""The lists and mappings whose entries take `since` and `until`."""
_NAMED = re.compile(r"(.+)@([0-9]{1,9}(?:\.[0-9]{1,9})*)", re.DOTALL)


def numbers(version: str) -> Version:
    return tuple(int(part) for part in version.split("."))


def split_version(text: str) -> tuple[str, str | None]:
    """`driver@22.3` is a spec and a version."""
    named = _NAMED.fullmatch(text)
    return (named[1], named[2]) if named else (text, None)


def is_within(version: Version, since: Version = (), until: Version = ()) -> bool:
    """Only as many numbers count as both have, so 22.1.8 is within `until` 22."""
    is_early = version[: len(since)] < since[: len(version)]
    is_late = version[: len(until)] > until[: len(version)]
    return not is_early and not is_late


def described(spec: Spec) -> str:
    """Such as `Mesa 22.3 and 26.1`."""
    assert spec.versions
    return f"{spec.versions.of} {listed(spec.versions.known)}"


def at_version(spec: Spec, version: str) -> Spec:
    """The same spec, as if it knew only this version and no file could tell another."""
    if not spec.versions:
        raise Error(f"{spec.name} has no versions, so leave out '@{version}'")
    asked = numbers(version)
    fitting = tuple(each for each in spec.versions.known if is_within(numbers(each), asked, asked))
    if not fitting:
        raise Error(f"{spec.name} describes {described(spec)}, not {version}")
    editions = {each: spec.editions[each] for each in fitting}
    return replace(
        editions[max(fitting, key=numbers)],
        versions=replace(spec.versions, known=fitting),
        editions=editions,
        stated_version=version,
    )


def known_versions(root: Node) -> list[str]:
    """Oldest first."""
    known = root.find("versions", "known")
    written = [item.value for item in known.items] if known else []
    return sorted((each for each in written if isinstance(each, str)), key=numbers)


def dated_entries(root: Node) -> list[Node]:
    """Those that have `since` or `until`."""
    found = []
    for place in _PLACES:
        nodes = [root]
        for key in (*place, "*"):
            nodes = [child for node in nodes for child in _children(node, key)]
        found += [node for node in nodes if node.text("since") or node.text("until")]
    return found


def absent_entries(root: Node, version: str) -> frozenset[int]:
    """The `id` of each entry that this version does not have."""
    absent = set()
    for entry in dated_entries(root):
        since, until = entry.text("since"), entry.text("until")
        bounds = numbers(since) if since else (), numbers(until) if until else ()
        if not is_within(numbers(version), *bounds):
            absent.add(id(entry))
    return frozenset(absent)


def without(root: Node, absent: frozenset[int]) -> Node:
    for place in _PLACES if absent else ():
        root = _without(root, place, absent)
    return root


def _without(node: Node, place: tuple[str, ...], absent: frozenset[int]) -> Node:
    if isinstance(node.value, list):
        return node.holding([item for item in node.value if id(item) not in absent])
    if not isinstance(node.value, dict):
        return node
    entries = {key: child for key, child in node.value.items() if id(child) not in absent}
    for key, child in entries.items():
        if place and place[0] in (key, "*"):
            entries[key] = _without(child, place[1:], absent)
    return node.holding(entries)


def _children(node: Node, key: str) -> list[Node]:
    if isinstance(node.value, list):
        return node.value if key == "*" else []
    return [child for name, child in node.entries.items() if key in (name, "*")]
