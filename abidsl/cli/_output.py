"""Results go to stdout and messages to stderr."""

import json
import sys
from collections.abc import Iterable

from ..display.columns import printable


def print_json(document: object) -> None:
    # Indenting takes the slow, pure-Python encoder, so only a terminal gets it.
    print(json.dumps(document, indent=2 if sys.stdout.isatty() else None))


def warn(warnings: Iterable[str]) -> None:
    _say("warning", warnings)


def report_errors(errors: Iterable[str]) -> None:
    """For faults that leave the rest of a result standing. Any other is raised."""
    _say("error", errors)


def _say(severity: str, messages: Iterable[str]) -> None:
    for message in messages:
        print(f"abidsl: {severity}: {printable(message)}", file=sys.stderr)
