"""The changes between two large builds, by code and then by the template that made the kernels."""

from collections.abc import Iterator, Mapping, Sequence

from ...display.columns import printable
from ...kernels.names import shortened
from .changes import GONE, NEW, Change, Code, Impact, counted
from .pairing import family, source_name

_GROUPS_SHOWN = {Impact.BINARY: 5, Impact.NAMES: 3, Impact.NONE: 1}
"""For each code."""


def grouped(changes: Sequence[Change]) -> Iterator[str]:
    families = {symbol: family(symbol) for symbol in {change.symbol for change in changes}}
    by_code: dict[Code, list[Change]] = {}
    for change in changes:
        by_code.setdefault(change.code, []).append(change)
    for code, found in by_code.items():
        yield f"{code.impact}  {code.word}  {_extent(found)}"
        groups, shown = _groups(found, families), _GROUPS_SHOWN[code.impact]
        yield from (printable(f"    {_group_line(group, families)}") for group in groups[:shown])
        if rest := [change for group in groups[shown:] for change in group]:
            yield f"    and {_extent(rest)} more"


def _groups(changes: Sequence[Change], families: Mapping[str, str]) -> list[list[Change]]:
    """The instances of a template, and then templates that changed alike. The largest is first."""
    by_family: dict[str, list[Change]] = {}
    for change in changes:
        by_family.setdefault(families[change.symbol], []).append(change)
    by_text: dict[str, list[Change]] = {}
    for name, group in by_family.items():
        by_text.setdefault(_detail(group[0]) or name, []).extend(group)
    return sorted(by_text.values(), key=lambda group: -len({change.symbol for change in group}))


def _group_line(group: Sequence[Change], families: Mapping[str, str]) -> str:
    first, detail = group[0], shortened(_detail(group[0]))
    if all(change.symbol == first.symbol for change in group):
        subject = shortened(source_name(first.symbol))
    elif all(families[change.symbol] == families[first.symbol] for change in group):
        subject = f"{shortened(families[first.symbol])} ({_extent(group)})"
    else:
        subject = f"{shortened(families[first.symbol])} and others ({_extent(group)})"
    if any(_detail(change) != _detail(first) for change in group):
        detail += ", and more"
    return f"{subject}: {detail}" if detail else subject


def _detail(change: Change) -> str:
    """What its code does not say."""
    return "" if change.message in (GONE, NEW) else change.detail


def _extent(changes: Sequence[Change]) -> str:
    kernels = {change.kernel for change in changes if change.kernel}
    variables = {change.variable for change in changes if change.variable}
    counts = ((len(kernels), "kernel"), (len(variables), "variable"))
    return " and ".join(counted(count, noun) for count, noun in counts if count)
