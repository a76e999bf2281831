"""What the commands that ask a real compiler share."""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator

from ..compare.differences import Difference
from ..compare.toolchain import Toolchain
from ..display.columns import align


def add_toolchain_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--llc", metavar="PATH", help="compile with this llc (default: llvmlite's back end)")
    add("--ptxas", metavar="PATH", help="default: the one on PATH, or in nvidia-cuda-nvcc")
    add(
        "--oracle", metavar="COMMAND", help="your own tool, which prints a module's layouts as JSON"
    )


def toolchain_of(options: argparse.Namespace) -> Toolchain:
    if options.oracle is not None and (options.llc or options.ptxas):
        options.usage_error("--oracle answers in place of --llc and --ptxas")
    return Toolchain.find(options.llc, options.ptxas, options.oracle)


def facts_lines(compared: Counter[str], unknown: Counter[str]) -> Iterator[str]:
    def counts(facts: Counter[str]) -> str:
        return ", ".join(f"{fact} ({count})" for fact, count in facts.items())

    yield f"compared: {counts(compared) or 'nothing'}"
    if unknown:
        yield f"not in the compiler's output: {counts(unknown)}"


def differences_table(differences: Iterable[Difference]) -> str:
    rows = [
        (d.argument or "-", d.fact, str(d.spec), str(d.compiler), d.rule or "") for d in differences
    ]
    table = align([("argument", "fact", "spec", "compiler", "rule"), *rows], indent="  ")
    if any(row[1] == "implicit argument" and row[3] == "absent" and "+" in row[2] for row in rows):
        table += "\n  If only a runtime knows a field, mark it `runtime_only: true`."
    return table
