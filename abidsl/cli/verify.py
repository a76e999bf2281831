"""`abidsl verify`"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

from ..columns import align, printable
from ..compare.verify import Verdict, verify
from ..readers.load import processor_name
from ._compilers import add_toolchain_flags, differences_table, toolchain_of
from ._output import add_json_flag, print_json, report_errors, warn


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("ir", metavar="IR", help="LLVM IR or bitcode, or - for stdin")
    add(
        "binary",
        metavar="BINARY",
        nargs="?",
        help="a code object, cubin, PTX or zebin made from it (default: compile it now)",
    )
    add("--target", metavar="T", help="a target's name or a spec's path (default: detected)")
    add("--cpu", metavar="C", help="the processor (default: the binary's, or else the IR's)")
    add("--kernel", metavar="K", help="only this kernel, and no constants")
    add_toolchain_flags(parser)
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    if options.ir == options.binary == "-":
        options.usage_error("only one file can come from stdin")
    if options.llc and options.binary:
        options.usage_error("--llc compiles the IR, so it cannot go with a BINARY")
    cpu, toolchain = processor_name(options.cpu), toolchain_of(options)
    verdict = verify(options.ir, options.binary, toolchain, options.target, cpu, options.kernel)
    if options.json:
        print_json(_document(verdict))
    else:
        print("\n".join(_lines(verdict)))
    warn(verdict.warnings)
    report_errors(verdict.errors)
    return 0 if verdict.passed else 1


def _lines(verdict: Verdict) -> Iterator[str]:
    yield printable(f"{verdict.target} against {verdict.against}")
    for name, found in groupby(verdict.kernels.differences, lambda d: d.subject):
        yield printable(f"kernel {name}")
        yield differences_table(found)
    for name, found in groupby(verdict.variables.differences, lambda d: d.subject):
        yield printable(f"variable {name}")
        rows = [(d.fact, str(d.spec), str(d.compiler)) for d in found]
        yield align([("fact", "spec", "compiler"), *rows], indent="  ")
    yield f"compared: {_counts(verdict.compared) or 'nothing'}"
    if verdict.unknown:
        yield f"not in the compiler's output: {_counts(verdict.unknown)}"
    yield from (printable(f"not compared: {limit}") for limit in verdict.limits)
    if verdict.compared:
        found_any = len(verdict.kernels.differences) + len(verdict.variables.differences)
        yield f"kernels: {len(verdict.compared_kernels)}, differences: {found_any}"


def _counts(facts: Counter[str]) -> str:
    return ", ".join(f"{fact} ({count})" for fact, count in facts.items())


def _document(verdict: Verdict) -> dict[str, Any]:
    return {
        "format": 1,
        "target": verdict.target,
        "against": verdict.against,
        "passed": verdict.passed,
        "kernels": verdict.compared_kernels,
        "differences": [
            {"in": where} | asdict(difference)
            for where, part in (("kernel", verdict.kernels), ("variable", verdict.variables))
            for difference in part.differences
        ],
        "compared": verdict.compared,
        "not_in_output": verdict.unknown,
        "not_compared": verdict.limits,
        "warnings": verdict.warnings,
        "errors": verdict.errors,
    }
