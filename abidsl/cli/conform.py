"""`abidsl conform`"""

import argparse
import sys
from dataclasses import asdict
from typing import Any

from ..compare.conform.run import Mismatch, Report, Run
from ..compare.conform.trials import Result
from ..display.columns import align, printable
from ..loading.load import processor_name
from ..spec.load import load_spec
from ..targets.catalog import compile_spec
from ._blocks import conform_blocks
from ._compilers import add_toolchain_flags, differences_table, facts_lines, toolchain_of
from ._flags import add_json_flag
from ._mismatch import write_mismatch
from ._output import print_json, report_errors, warn

_LABELS = {
    Result.SAME: "laid out alike",
    Result.BOTH_REFUSE: "refused by both",
    Result.SPEC_REFUSES: "refused by the spec alone",
    Result.KNOWN_BUG: "met a known compiler bug",
    Result.MISMATCH: "mismatched",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", help="a target's name or a spec's path")
    add(
        "--kernels",
        metavar="N",
        type=int,
        default=1000,
        help="how many, or how many blocks (default: 1000)",
    )
    add("--seed", metavar="S", type=int, default=0, help="which ones (default: 0)")
    add(
        "--cpu",
        metavar="C",
        action="append",
        default=[],
        help="a processor; repeat for more (default: many)",
    )
    add(
        "--strict",
        action="store_true",
        help="fail when a rule refuses what the compiler takes, unless a shipped spec means to",
    )
    add(
        "-o",
        "--output",
        metavar="OUT.ll",
        help="where to write a shrunk mismatch (default: only print it)",
    )
    add_toolchain_flags(parser)
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    if options.kernels < 1:
        options.usage_error("--kernels must be at least 1")
    if options.output == "-":
        options.usage_error("the shrunk mismatch is printed anyway; give -o a file")
    cpus = list(dict.fromkeys(filter(None, map(processor_name, options.cpu))))
    spec = load_spec(options.target)
    if spec.block_layouts:
        if options.oracle is not None:
            options.usage_error(f"{spec.name} lays out blocks, and --oracle reads LLVM IR")
        return conform_blocks(compile_spec(spec), options)
    trial = Run(spec, toolchain_of(options), options.seed, cpus, options.strict)
    report = trial.finish(options.kernels, lambda report: _progress(report, options.kernels))
    if options.json:
        print_json(_document(report))
    else:
        print(_text(report))
    if report.untried:
        warn([f"the compiler lacks these processors: {', '.join(report.untried)}"])
    if unreached := [cpu for cpu in cpus if cpu not in report.processors]:
        warn([f"too few kernels to reach {', '.join(unreached)}; raise --kernels"])
    if not report.compared and not report.smallest:
        report_errors(["no layout was compared"])
    if report.smallest and options.output:
        write_mismatch(options, ";", report.smallest.text)
    return 0 if report.passed else 1


def _progress(report: Report, kernels: int) -> None:
    done, mismatched = report.results.total(), report.results[Result.MISMATCH]
    end = "\r" if sys.stderr.isatty() and done < kernels else "\n"
    print(
        f"{done}/{kernels} kernels, {mismatched} mismatched", end=end, file=sys.stderr, flush=True
    )


def _reasons(report: Report, result: Result) -> dict[str, int]:
    return {why: count for (of, why), count in report.reasons.most_common() if of is result}


def _text(report: Report) -> str:
    rows = []
    for result, label in _LABELS.items():
        rows.append((str(report.results[result]), label))
        rows += [("", f"  {count}: {why}") for why, count in _reasons(report, result).items()]
    lines = [
        f"{report.target} against {' and '.join(report.compilers)}, seed {report.seed}",
        printable(f"processors: {' '.join(report.processors) or 'none is named'}"),
        align(rows, right=[0]),
        *facts_lines(report.compared, report.unknown),
    ]
    if report.smallest:
        lines += ["", _mismatch_text(report.smallest)]
    return "\n".join(lines)


def _mismatch_text(mismatch: Mismatch) -> str:
    outcome = mismatch.outcome
    table = [differences_table(outcome.differences)] if outcome.differences else []
    head = printable(f"The first mismatch, shrunk: {outcome.reason}")
    return "\n".join([head, *table, "", mismatch.text.rstrip()])


def _document(report: Report) -> dict[str, Any]:
    smallest = report.smallest
    reasons = {result: _reasons(report, result) for result in Result}
    return {
        "format": 1,
        "target": report.target,
        "passed": report.passed,
        "seed": report.seed,
        "compilers": report.compilers,
        "processors": report.processors,
        "untried_processors": report.untried,
        "kernels": report.results.total(),
        "results": {result: report.results[result] for result in Result},
        "reasons": {result: why for result, why in reasons.items() if why},
        "compared": report.compared,
        "not_in_output": report.unknown,
        "mismatch": smallest
        and {
            "reason": smallest.outcome.reason,
            "cpu": smallest.cpu,
            "differences": [asdict(difference) for difference in smallest.outcome.differences],
            "module": smallest.text,
        },
    }
