"""Results go to stdout and messages to stderr."""

import argparse
import json
import sys
from collections.abc import Iterable


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def print_json(document: object) -> None:
    # Indenting takes the slow, pure-Python encoder, so only a terminal gets it.
    print(json.dumps(document, indent=2 if sys.stdout.isatty() else None))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"abidsl: warning: {warning}", file=sys.stderr)
