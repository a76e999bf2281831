"""What is wrong with a spec, where, and how that reads."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ..display.columns import printable
from ..runtime.model.errors import Error, did_you_mean
from .position import Position

MAX_ERRORS = 500
_EXCERPT_WIDTH = 120
# Past these, finding the closest choice would take longer than the rest of the run.
_MAX_CHOICES = 300
_MAX_PAIRS = 100_000
# The line ends that the YAML parser counts.
LINE_END = re.compile("\r\n|[\r\n\x85\u2028\u2029]")


class Code(StrEnum):
    """Stable. docs/error-codes.md explains each."""

    NO_SPEC = "no-spec"
    UNREADABLE = "unreadable"
    ENCODING = "encoding"
    SYNTAX = "syntax"
    UNSUPPORTED_YAML = "unsupported-yaml"
    LIMIT = "limit"
    DUPLICATE_KEY = "duplicate-key"
    FORMAT_VERSION = "format-version"
    UNKNOWN_KEY = "unknown-key"
    MISSING_KEY = "missing-key"
    CONFLICTING_KEYS = "conflicting-keys"
    WRONG_TYPE = "wrong-type"
    BAD_VALUE = "bad-value"
    OUT_OF_RANGE = "out-of-range"
    NOT_POWER_OF_TWO = "not-power-of-two"
    UNKNOWN_PARENT = "unknown-parent"
    EXTENDS_CYCLE = "extends-cycle"
    BAD_REMOVE = "bad-remove"
    UNPLACED_RULE = "unplaced-rule"
    UNKNOWN_NAME = "unknown-name"
    DUPLICATE_NAME = "duplicate-name"
    DUPLICATE_NUMBER = "duplicate-number"
    NAME_COLLISION = "name-collision"
    RESERVED_NAME = "reserved-name"
    BAD_DATA_LAYOUT = "bad-data-layout"
    OVERLAP = "overlap"
    MISALIGNED = "misaligned"
    OUTSIDE_BLOCK = "outside-block"
    BAD_LANES = "bad-lanes"
    BAD_ROUTE = "bad-route"
    BAD_TEMPLATE = "bad-template"
    UNREACHABLE_RULE = "unreachable-rule"
    EXAMPLE_FAILED = "example-failed"
    # Warnings.
    NEVER_MATCHES = "never-matches"
    WRONG_CONVENTION = "wrong-convention"
    DROPPED_FACT = "dropped-fact"
    ASSUMED_FACT = "assumed-fact"


_Messages = dict[tuple[Position, Code, str], str]


@dataclass(frozen=True, order=True)
class Diagnostic:
    at: Position
    code: Code
    message: str
    line: str = ""
    """The text of the line that `at` is in."""
    severity: str = "error"

    def __str__(self) -> str:
        head = printable(f"{self.at}: {self.severity}[{self.code}]: {self.message}")
        if not self.line.strip():
            return head
        start = max(0, min(self.at.column - _EXCERPT_WIDTH // 2, len(self.line) - _EXCERPT_WIDTH))
        excerpt = self.line[start : start + _EXCERPT_WIDTH].replace("\t", " ")
        indent = len(printable(excerpt[: self.at.column - 1 - start]))
        number = f"{self.at.line:5}"
        return f"{head}\n{number} | {printable(excerpt)}\n{' ' * len(number)} | {' ' * indent}^"


class SpecError(Error):
    """Everything that one run found wrong."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Report:
    """Collects a run's diagnostics. Of those with one code at one place, the first counts."""

    def __init__(self, limit: int | None = MAX_ERRORS) -> None:
        self._limit = limit
        self._texts: dict[Path, str] = {}
        self._found: _Messages = {}
        self._warnings: _Messages = {}

    def remember(self, path: Path, text: str) -> None:
        self._texts[path] = text

    def add(self, at: Position, code: Code, message: str, topic: str = "") -> None:
        """`topic` tells apart the errors in a shipped parent, which are all shown at `extends`."""
        if len(self._found) == self._limit:
            self._found[at, Code.LIMIT, ""] = f"stopped here, at the limit of {self._limit} errors"
            self.raise_if_any()
        self._found.setdefault((at, code, topic), message)

    def warn(self, at: Position, code: Code, message: str) -> None:
        if len(self._warnings) < MAX_ERRORS:
            self._warnings.setdefault((at, code, ""), message)

    def absorb(self, other: "Report") -> None:
        self._texts.update(other._texts)
        for (at, code, topic), message in other._found.items():
            self.add(at, code, message, topic)

    def raise_if_any(self) -> None:
        if self._found:
            raise SpecError(self._diagnostics(self._found, "error"))

    def warnings(self) -> list[Diagnostic]:
        return self._diagnostics(self._warnings, "warning")

    def _diagnostics(self, messages: _Messages, severity: str) -> list[Diagnostic]:
        paths = {at.path for at, _, _ in messages}
        lines = {path: LINE_END.split(self._texts.get(path, "")) for path in paths}
        return sorted(
            Diagnostic(
                at, code, printable(text), "".join(lines[at.path][at.line - 1 : at.line]), severity
            )
            for (at, code, _), text in messages.items()
        )


def quote(value: object) -> str:
    text = str(value)
    return f"'{text[:80]}...'" if len(text) > 80 else f"'{text}'"


def suggest(word: str, choices: Collection[str]) -> str:
    """A clause that names the closest choice, or else all of them if they are few."""
    if not 0 < len(choices) <= _MAX_CHOICES or len(word) * sum(map(len, choices)) > _MAX_PAIRS:
        return ""
    listed = f"; the choices are {', '.join(choices)}" if len(choices) <= 12 else ""
    return did_you_mean(word, choices) or listed
