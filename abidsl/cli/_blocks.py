"""What `verify` and `conform` print for a target that has block layouts."""

import argparse
import sys

from ..compare.blocks.conform import Report, conform
from ..compare.blocks.departures import Departure, findings
from ..display.columns import align, printable
from ..loading import compiled
from ..runtime import Error, Target
from ..system.files import display_name
from ..targets import catalog
from ._mismatch import write_mismatch
from ._output import print_json, report_errors, warn


def verify_blocks(data: bytes, options: argparse.Namespace) -> int:
    name, named = display_name(options.ir), options.target and catalog.target(options.target)
    module = compiled.read(data, name, None, named or None)
    module = module.only(options.kernel) if options.kernel else module
    target = named or catalog.target(module.target)
    if not target.block_layouts:
        raise Error(f"{name}: it holds no offsets to verify, since its consumer chooses them")
    found = findings(module, target)
    errors = [f"kernel '{name}': {reason}" for name, reason in module.errors.items()]
    errors += [] if found else ["nothing was compared, since no kernel has a block"]
    passed = not errors and all(finding.follows for finding in found)
    if options.json:
        blocks = [
            {
                "name": block,
                "follows": follows,
                "departs": {rule: departure._asdict() for rule, departure in departed.items()},
            }
            for block, follows, departed in found
        ]
        print_json(
            {"format": 1, "target": target.name, "passed": passed, "blocks": blocks}
            | {"warnings": module.warnings, "errors": errors}
        )
    elif found:
        rows = [("block", "follows")]
        for block, follows, departed in found:
            rows.append((block, ", ".join(follows) or "no rule"))
            rows += [("", f"  {_sentence(*each)}") for each in departed.items() if not follows]
        print(align(rows))
    warn(module.warnings)
    report_errors(errors)
    return 0 if passed else 1


def _sentence(rule: str, departure: Departure) -> str:
    member, fact, expected, actual = departure
    return f"{member} has {fact} {actual}, where {rule} gives {expected}"


def conform_blocks(target: Target, options: argparse.Namespace) -> int:
    def progress(report: Report) -> None:
        is_done = report.blocks == options.kernels
        if is_done or sys.stderr.isatty():
            line = (
                f"{report.blocks}/{options.kernels} blocks, {report.mismatched.total()} mismatched"
            )
            print(line, end="\n" if is_done else "\r", file=sys.stderr, flush=True)

    report = conform(target, options.kernels, options.seed, progress)
    smallest = report.smallest
    if options.json:
        print_json(
            {
                "format": 1,
                "target": report.target,
                "passed": not smallest,
                "seed": report.seed,
                "compilers": [report.compiler],
                "blocks": report.blocks,
                "mismatched": {rule: report.mismatched[rule] for rule in report.rules},
                "untried_rules": report.untried,
                "mismatch": smallest
                and {
                    "rule": smallest.rule,
                    **smallest.departure._asdict(),
                    "module": smallest.text,
                },
            }
        )
    else:
        print(f"{report.target} against {printable(report.compiler)}, seed {report.seed}")
        counts = ((rule, report.mismatched[rule]) for rule in report.rules)
        rows = [(rule, str(report.blocks - count), str(count)) for rule, count in counts]
        print(align([("rule", "laid out alike", "mismatched"), *rows], right=[1, 2]))
        if smallest:
            reason = _sentence(smallest.rule, smallest.departure)
            print(f"\nThe first mismatch, shrunk: {reason}\n\n{smallest.text.rstrip()}")
    if report.untried:
        warn([f"not compared, since the compiler lacks them: {', '.join(report.untried)}"])
    if smallest and options.output:
        write_mismatch(options, "//", smallest.text)
    return 1 if smallest else 0
