"""Pairing the named entries of two specs, renamed ones included."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from ...spec import model
from .changes import Change, Code, was

_Entry = TypeVar("_Entry", bound=model.Entry)

# What still tells an entry after a rename. The name of any other kind is its meaning.
_IDENTITIES: dict[type, Callable[[Any], Hashable]] = {
    model.AddressSpace: lambda space: space.number,
    model.Annotation: lambda key: (frozenset(key.key), key.attribute, key.calling_convention),
    model.Family: lambda family: frozenset(family.names),
    model.Companion: lambda companion: companion.type_name,
    model.Record: lambda record: frozenset((f.bit_range, f.type) for f in record.fields),
    model.Enumeration: lambda enum: frozenset(value for _, value in enum.values),
    model.Route: lambda route: replace(route, name=""),
    model.Field: lambda field: (field.bit_range, field.when),
    model.BitField: lambda bits: (bits.shift, bits.width),
}


def pairs(
    old: Iterable[_Entry], new: Iterable[_Entry]
) -> Iterator[tuple[_Entry | None, _Entry | None]]:
    """Each old entry with what it became, or None; then None with each added entry."""
    before = {entry.name: entry for entry in old}
    left = {entry.name: entry for entry in new}
    fresh: dict[Hashable, list[str]] = {}
    for entry in reversed(left.values()):
        if entry.name not in before:
            fresh.setdefault(_identity(entry), []).append(entry.name)
    for name, entry in before.items():
        if name not in left and fresh.get(_identity(entry)):
            name = fresh[_identity(entry)].pop()
        yield entry, left.pop(name, None)
    yield from ((None, entry) for entry in left.values())


def _identity(entry: model.Entry) -> Hashable:
    return _IDENTITIES[type(entry)](entry) if type(entry) in _IDENTITIES else entry.name


def renames(old: Iterable[_Entry], new: Iterable[_Entry]) -> dict[str, str]:
    return {a.name: b.name for a, b in pairs(old, new) if a and b and a.name != b.name}


def compare_tables(
    old: Mapping[str, object], new: Mapping[str, object], place: str
) -> Iterator[Change]:
    """A table may gain keys, but each old one must stay as it is."""
    for key, value in old.items():
        if key not in new:
            yield Change(Code.ENTRY_REMOVED, place, f"{key} is gone")
        elif new[key] != value:
            yield Change(Code.FACT_CHANGED, place, was(value, new[key], subject=key))
    yield from (Change(Code.ENTRY_ADDED, place, f"{key} is new") for key in new if key not in old)
