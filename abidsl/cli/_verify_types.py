"""`abidsl verify PROGRAM` and `abidsl verify HEADER`, which compare two views of a type."""

import argparse
from collections.abc import Iterator, Sequence
from itertools import groupby

from ..compare.header import verify_header
from ..compare.program import verify_program
from ..compare.views import Finding
from ..display.columns import printable
from ..runtime.model.errors import Error, did_you_mean, listed
from ..spec.load import load_spec
from ._headers import chosen_structs, compiled_header
from ._output import print_json, report_errors, warn

_LISTED_REASONS = 5
"""Of the things that were not compared for one reason. JSON has them all."""


def run_on_program(path: str, options: argparse.Namespace) -> int:
    report = verify_program(path, options.target, options.cpu, options.module, options.kernel)
    if options.json:
        print_json(
            _document(report.passed, report.differences, report.uncompared)
            | {"cpus": report.cpus, "kernels": report.kernels, "variables": report.variables}
            | {"warnings": report.warnings, "errors": report.errors}
        )
    else:
        counts = f"kernels: {len(report.kernels)}, variables: {len(report.variables)}"
        print("\n".join(_lines(report.differences, report.uncompared, counts)))
    warn(report.warnings)
    report_errors(report.errors)
    return 0 if report.passed else 1


def run_on_header(path: str, options: argparse.Namespace) -> int:
    if not options.target:
        options.usage_error("--record needs --target, the spec that has the record")
    structs, spec = chosen_structs(options), load_spec(options.target)
    known = [record.name for record in spec.records]
    for record in (record for record in structs if record not in known):
        hint = did_you_mean(record, known) or f"; it has {listed(known) or 'none'}"
        raise Error(f"{spec.name} has no record '{record}'{hint}")
    views = verify_header(compiled_header(path, structs, options), spec, structs)
    if options.json:
        document = _document(not views.differences, views.differences, views.uncompared)
        print_json(document | {"target": spec.name, "records": list(structs)})
    else:
        print("\n".join(_lines(views.differences, views.uncompared, f"records: {len(structs)}")))
    return 1 if views.differences else 0


def _lines(
    differences: Sequence[Finding], uncompared: Sequence[Finding], counts: str
) -> Iterator[str]:
    for user, found in groupby(differences, lambda finding: finding.user):
        yield printable(user)
        yield from (printable(f"  {finding.place}: {finding.text}") for finding in found)
    places: dict[str, list[str]] = {}
    for finding in uncompared:
        places.setdefault(finding.text, []).append(finding.place)
    for reason, those in places.items():
        yield printable(f"not compared, since {reason}:")
        yield from (printable(f"  {place}") for place in those[:_LISTED_REASONS])
        if len(those) > _LISTED_REASONS:
            yield f"  and {len(those) - _LISTED_REASONS} more"
    yield f"{counts}, differences: {len(differences)}"


def _document(
    passed: bool, differences: Sequence[Finding], uncompared: Sequence[Finding]
) -> dict[str, object]:
    return {
        "format": 1,
        "passed": passed,
        "differences": [finding._asdict() for finding in differences],
        "not_compared": [finding._asdict() for finding in uncompared],
    }
