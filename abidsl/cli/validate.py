import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ..display.columns import printable
from ..spec.diagnostics import Diagnostic, Report, SpecError
from ..spec.examples import run_examples
from ..spec.load import build_specs
from ..spec.model import Spec
from ..system import locations
from ..targets.catalog import compile_spec
from ._output import print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", metavar="PATH", nargs="*", help="a spec, or a folder of specs (default: --specs)"
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON")
    output.add_argument(
        "--format",
        choices=("text", "github"),
        type=str.lower,
        default="text",
        help="github also prints each error as an annotation for GitHub Actions",
    )


def run(options: argparse.Namespace) -> int:
    if not (paths := options.paths or locations.own_folders()):
        options.usage_error("give a PATH, or --specs")
    specs: Sequence[Spec] = ()
    errors: Sequence[Diagnostic] = ()
    report = Report()
    try:
        specs = _validate(paths, report)
    except SpecError as error:
        errors = error.diagnostics
    warnings = report.warnings()
    for diagnostic in (*warnings, *errors):
        print(diagnostic, file=sys.stderr)
        if options.format == "github":
            print(_annotation(diagnostic))
    if options.json:
        names = [spec.name for spec in specs]
        found = {"errors": list(map(_as_json, errors)), "warnings": list(map(_as_json, warnings))}
        print_json({"format": 1, "specs": names, **found})
    elif not errors:
        examples = sum(len(spec.examples) for spec in specs)
        print(f"ok: {_count(len(specs), 'spec')}, {_count(examples, 'example')}")
    return 1 if errors else 0


def _validate(paths: Sequence[str | Path], report: Report) -> list[Spec]:
    every = build_specs(paths, report)
    for built in every:
        for edition in built.editions:
            if edition.spec.examples:
                run_examples(edition, compile_spec(edition.spec), report)
    report.raise_if_any()
    return [built.spec for built in every]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _as_json(error: Diagnostic) -> dict[str, object]:
    place = {"file": str(error.at.path), "line": error.at.line, "column": error.at.column}
    return {**place, "code": error.code, "message": error.message}


def _annotation(error: Diagnostic) -> str:
    file = printable(str(error.at.path)).translate({ord(c): f"%{ord(c):X}" for c in "%:,"})
    place = f"file={file},line={error.at.line},col={error.at.column}"
    return f"::{error.severity} {place},title={error.code}::{error.message.replace('%', '%25')}"
