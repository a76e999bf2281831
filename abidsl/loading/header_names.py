"""A header's identifiers as a spec's names, which have no stray underscores and cannot clash."""

import re
from collections.abc import Callable, Sequence

_LONGEST = 96
"""A spec allows 100 characters, and a number may have to follow."""


def spec_name(identifier: str) -> str:
    name = "_".join(re.findall(r"[A-Za-z0-9]+", identifier))[:_LONGEST].rstrip("_")
    return name if name[:1].isalpha() else f"n{name}"


def letters(name: str) -> str:
    """What a name keeps in every style."""
    return re.sub(r"[^a-z0-9]", "", spec_name(name).lower())


class Scope:
    """It numbers a name that has the same `key` as an earlier one."""

    def __init__(self, *reserved: str, key: Callable[[str], str] = letters) -> None:
        self._key = key
        self._uses = dict.fromkeys(map(key, reserved), 1)

    def claim(self, identifier: str) -> str:
        name = first = spec_name(identifier)
        while self._key(name) in self._uses:
            self._uses[self._key(first)] += 1
            name = f"{first}_{self._uses[self._key(first)]}"
        self._uses[self._key(name)] = 1
        return name


def member_scope() -> Scope:
    return Scope("launch")  # It is a parameter of every record's `pack`.


def affixes(record: str, struct: str) -> tuple[str, str]:
    """What the struct's name has around the record's: `hsa_` and `_t` for `queue=hsa_queue_t`."""
    struct = re.split(r" |::", struct.partition("<")[0])[-1]
    found = re.search("_?".join(letters(record)), struct, re.IGNORECASE)
    return (struct[: found.start()], struct[found.end() :]) if found else ("", "")


def shared_prefix(names: Sequence[str]) -> str:
    """The whole words that they all start with, as long as a letter follows in each."""
    first = names[0] if names else ""
    for underscore in reversed(list(re.finditer("_", first))):
        prefix = first[: underscore.end()]
        if all(name.startswith(prefix) and name[len(prefix) :][:1].isalpha() for name in names):
            return prefix
    return ""
