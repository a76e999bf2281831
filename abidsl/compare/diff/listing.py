"""A report as text."""

from collections import Counter
from collections.abc import Sequence

from ...display.columns import align, printable
from .changes import Change, Impact, Report, counted
from .groups import grouped

_LONGEST_LIST = 40


def report_text(report: Report, sides: Sequence[str], in_full: bool) -> str:
    if in_full or report.kernels is None or len(report.changes) <= _LONGEST_LIST:
        rows = [(c.code.impact, c.code.word, _line(c)) for c in report.changes]
        lines = [align(rows)] if rows else []
    else:
        lines = [*grouped(report.changes), "--all lists every change"]
    return "\n".join([*lines, printable(_summary(report, sides))])


def _line(change: Change) -> str:
    return ": ".join(filter(None, (change.target, change.symbol, change.detail)))


def _summary(report: Report, sides: Sequence[str]) -> str:
    counts = ((report.kernels, "kernel"), (report.variables or None, "variable"))
    compared = [counted(count, noun) for count, noun in counts if count is not None]
    if report.targets is not None:
        compared.append(counted(report.targets, "target"))
    subject = " to ".join(dict.fromkeys(sides))
    if compared:
        subject += f", {' and '.join(compared)} compared"
    if untyped := sum(map(len, report.sizes_only.values())):
        subject += f" ({counted(untyped, 'argument')} by size only)"
    impacts = Counter(change.code.impact for change in report.changes)
    verdict = [f"{impacts[impact]} {impact}" for impact in Impact if impacts[impact]]
    if report.ignored:
        verdict.append(f"{sum(report.ignored.values())} ignored")
    return f"{subject}: {', '.join(verdict) or 'no changes'}"
