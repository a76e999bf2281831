"""A report as text. A long one groups like changes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ...display.columns import align, printable
from ...kernels.names import shortened
from .changes import GONE, NEW, Change, Code, Impact, Report
from .pairing import family, source_name

_LONGEST_LIST = 40
_GROUPS_SHOWN = {Impact.BINARY: 5, Impact.NAMES: 3, Impact.NONE: 1}
"""For each code."""


def report_text(report: Report, sides: Sequence[str], in_full: bool) -> str:
    if in_full or report.kernels is None or len(report.changes) <= _LONGEST_LIST:
        rows = [(c.code.impact, c.code.word, _line(c, c.symbol)) for c in report.changes]
        lines = [align(rows)] if rows else []
    else:
        lines = [*_grouped(report.changes), "--all lists every change"]
    return "\n".join([*lines, printable(_summary(report, sides))])


def _line(change: Change, symbol: str) -> str:
    return ": ".join(filter(None, (change.target, symbol, change.place, change.message)))


def _grouped(changes: Sequence[Change]) -> Iterator[str]:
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
    return "" if change.message in (GONE, NEW) else _line(change, "")


def _extent(changes: Sequence[Change]) -> str:
    kernels = {change.kernel for change in changes if change.kernel}
    variables = {change.variable for change in changes if change.variable}
    counts = ((len(kernels), "kernel"), (len(variables), "variable"))
    return " and ".join(_counted(count, noun) for count, noun in counts if count)


def _summary(report: Report, sides: Sequence[str]) -> str:
    counts = ((report.kernels, "kernel"), (report.variables or None, "variable"))
    compared = [_counted(count, noun) for count, noun in counts if count is not None]
    if report.targets is not None:
        compared.append(_counted(report.targets, "target"))
    subject = " to ".join(dict.fromkeys(sides))
    if compared:
        subject += f", {' and '.join(compared)} compared"
    if untyped := sum(map(len, report.sizes_only.values())):
        subject += f" ({_counted(untyped, 'argument')} by size only)"
    impacts = Counter(change.code.impact for change in report.changes)
    verdict = [f"{impacts[impact]} {impact}" for impact in Impact if impacts[impact]]
    if report.ignored:
        verdict.append(f"{sum(report.ignored.values())} ignored")
    return f"{subject}: {', '.join(verdict) or 'no changes'}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
