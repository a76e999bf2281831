"""Identifiers for kernels and arguments, whose own names can hold anything."""

import re
from collections.abc import Callable, Iterable

LONGEST = 200


class Scope:
    """It hands out each identifier once."""

    def __init__(self, is_reserved: Callable[[str], bool], taken: Iterable[str] = ()) -> None:
        self._is_reserved = is_reserved
        self._uses = dict.fromkeys(taken, 1)

    def claim(self, wanted: str) -> str:
        name = first = self._safe(wanted)
        while name in self._uses:
            self._uses[first] += 1
            name = f"{first.rstrip('_')}_{self._uses[first]}"
        self._uses[name] = 1
        return name

    def claim_all(self, wanted: Iterable[str]) -> list[str]:
        """Names that need no change go first, so that they keep their spelling."""
        names = list(wanted)
        order = sorted(range(len(names)), key=lambda at: self._safe(names[at]) != names[at])
        for at in order:
            names[at] = self.claim(names[at])
        return names

    def _safe(self, wanted: str) -> str:
        name = identifier(wanted)
        return f"{name}_" if self._is_reserved(name) and not name.endswith("_") else name


def identifier(name: str) -> str:
    """Without leading or doubled underscores: C and C++ reserve those."""
    words = "_".join(re.findall("[A-Za-z0-9]+", name)) or "unnamed"
    if name.endswith("_"):
        words += "_"
    return f"n{words}" if words[0].isdigit() else words
