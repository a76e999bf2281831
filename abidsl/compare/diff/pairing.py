"""Finding what each kernel or variable of one build became in another."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import Generic, Protocol, TypeVar

from ...kernels.names import qualified_name
from ...kernels.private_names import without_hashes


def source_name(symbol: str) -> str:
    """With its scopes and template arguments, but not its parameters."""
    return qualified_name(without_hashes(symbol)[0])


def family(symbol: str) -> str:
    """What the instances of one template share."""
    return source_name(symbol).partition("<")[0]


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int | None: ...


_Item = TypeVar("_Item", bound=Named)


class Pairing(Generic[_Item]):
    """Two lists, paired by symbol, and then by the symbol without the compiler's hashes.

    Private things of two source files can be namesakes, so those of one size are paired first.
    """

    def __init__(self, old: Iterable[_Item], new: Iterable[_Item]) -> None:
        self.pairs: list[tuple[_Item, _Item]] = []
        self.removed, self.added = list(old), list(new)
        self._match(lambda item: (item.name, item.size))
        self._match(lambda item: item.name)
        plain = cache(without_hashes)
        self._match(lambda item: (plain(item.name), item.size))
        self._match(lambda item: plain(item.name))
        self._match(lambda item: (plain(item.name)[0], item.size))
        self._match(lambda item: plain(item.name)[0])

    def match_overloads(self) -> None:
        """Pairs functions whose parameters changed, where that leaves no doubt which is which."""
        if not (self.removed and self.added):
            return
        names = {item.name: source_name(item.name) for item in (*self.removed, *self.added)}
        sides = (self.removed, self.added)
        old, new = (Counter(names[item.name] for item in side) for side in sides)

        def key(item: _Item) -> Hashable:
            name = names[item.name]
            return name if old[name] == new[name] == 1 else id(item)

        self._match(key)

    def _match(self, key: Callable[[_Item], Hashable]) -> None:
        """Of what is left, those that share a key are paired in their order."""
        if not (self.removed and self.added):
            return
        waiting: dict[Hashable, deque[int]] = {}
        for position, item in enumerate(self.added):
            waiting.setdefault(key(item), deque()).append(position)
        removed, taken = [], set()
        for item in self.removed:
            if positions := waiting.get(key(item)):
                taken.add(positions[0])
                self.pairs.append((item, self.added[positions.popleft()]))
            else:
                removed.append(item)
        self.removed = removed
        self.added = [item for position, item in enumerate(self.added) if position not in taken]
