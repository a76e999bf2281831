"""Finding what each kernel or variable of one build became in another."""

import re
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import Generic, Protocol, TypeVar

from ...kernels.names import qualified_name

# With separate compilation, nvcc puts a prefix before a private symbol, and clang a suffix after.
_PREFIX = re.compile(r"__nv_static_([0-9]{1,4})_")
_SUFFIX = re.compile(r"(?:\.|__)(?:intern|static|anon)(?:\.|__)[0-9a-f]{1,32}\Z")
# nvcc names a file's private scope by a hash of its path, the file's name after its length, and
# a hash or a symbol that it defines: 36_GLOBAL__N__c927ce69_4_x_cu__Z2goPii.
_SCOPE = re.compile(r"([0-9]{1,3})(_GLOBAL__N__|_INTERNAL_)")
_UNIT = re.compile(r"[0-9a-f]{8}_([0-9]{1,3})_")
_PLAIN_SCOPES = {"_GLOBAL__N__": "12_GLOBAL__N_1", "_INTERNAL_": "9_INTERNAL"}


def without_hashes(symbol: str) -> tuple[str, str]:
    """The symbol as every build of its source would have it, and that source's name if it tells."""
    file = ""
    if prefix := _PREFIX.match(symbol):
        end = prefix.end() + int(prefix[1])
        file, symbol = _file_of(symbol[prefix.end() + 1 : end]), symbol[end + 1 :]
    parts, done = [], 0
    while scope := _SCOPE.search(symbol, done):
        named = _file_of(symbol[scope.end() : scope.end() + 999])
        # The name before it may end in a digit, so the length is the least that holds the file.
        least = len(scope[2]) + len("01234567_1_") + len(named)
        lengths = (scope[1][-count:] for count in (2, 3))
        length = next((digits for digits in lengths if int(digits) > least), scope[1])
        parts += [symbol[done : scope.start(2) - len(length)], _PLAIN_SCOPES[scope[2]]]
        done = max(scope.start(2) + int(length), scope.end())
        file = file or named
    return _SUFFIX.sub("", "".join([*parts, symbol[done:]])), file


def _file_of(unit: str) -> str:
    found = _UNIT.match(unit)
    return unit[found.end() : found.end() + int(found[1])] if found else ""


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
