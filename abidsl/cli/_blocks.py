"""What `conform` prints for a target that has block layouts."""

import argparse
import sys

from ..compare.blocks.conform import Report, conform
from ..display.columns import align, printable
from ..runtime import Target
from ._mismatch import write_mismatch
from ._output import print_json, warn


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
                "compilers": report.compilers,
                "blocks": report.blocks,
                "mismatched": {rule: report.mismatched[rule] for rule in report.rules},
                "untried_rules": list(report.untried),
                "mismatch": smallest
                and {
                    "rule": smallest.rule,
                    **smallest.departure._asdict(),
                    "module": smallest.text,
                },
            }
        )
    else:
        compilers = printable(" and ".join(report.compilers))
        print(f"{report.target} against {compilers}, seed {report.seed}")
        counts = ((rule, report.mismatched[rule]) for rule in report.rules)
        rows = [(rule, str(report.blocks - count), str(count)) for rule, count in counts]
        print(align([("rule", "laid out alike", "mismatched"), *rows], right=[1, 2]))
        if smallest:
            reason = smallest.departure.sentence(smallest.rule)
            print(f"\nThe first mismatch, shrunk: {reason}\n\n{smallest.text.rstrip()}")
    warn(f"{rule} was not compared: {reason}" for rule, reason in report.untried.items())
    if smallest and options.output:
        write_mismatch(options, "//", smallest.text)
    return 1 if smallest else 0
