"""Kernels that are built when they are first used, since a library holds thousands."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Generic, TypeVar

from ..runtime import Kernel, Refusal

Builder = Callable[[], Kernel]
"""It raises Refusal for a kernel that has no layout."""

_Outcome = TypeVar("_Outcome", Kernel, str)


def deferred(
    builders: Iterable[tuple[str, Builder]],
) -> tuple[Mapping[str, Kernel], Mapping[str, str]]:
    """A Module's `kernels` and `errors`. Builders that share a name must agree."""
    by_name: dict[str, list[Builder]] = {}
    for name, build in builders:
        by_name.setdefault(name, []).append(build)
    outcomes: dict[str, Kernel | str] = {}
    return Deferred(Kernel, by_name, outcomes), Deferred(str, by_name, outcomes)


class Deferred(Mapping[str, _Outcome], Generic[_Outcome]):
    """The outcomes of one type. Looking a name up builds that kernel; iterating builds them all."""

    def __init__(
        self,
        kept: type[_Outcome],
        builders: Mapping[str, list[Builder]],
        outcomes: dict[str, Kernel | str],
    ) -> None:
        self._type: type[_Outcome] = kept
        self.builders, self._outcomes = builders, outcomes

    def __getitem__(self, name: str) -> _Outcome:
        if name not in self._outcomes:
            self._outcomes[name] = _outcome(self.builders[name])
        if isinstance(outcome := self._outcomes[name], self._type):
            return outcome
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.builders if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)


def _outcome(builders: list[Builder]) -> Kernel | str:
    try:
        first, *others = [build() for build in builders]
    except Refusal as refusal:
        return str(refusal)
    if any(other != first for other in others):
        return "the file has different kernels of this name"
    return first
