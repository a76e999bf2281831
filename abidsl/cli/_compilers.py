"""What the commands that ask a real compiler share."""

import argparse
from collections.abc import Iterable

from ..columns import align
from ..compare.differences import Difference
from ..compare.toolchain import Toolchain


def add_toolchain_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--llc", metavar="PATH", help="compile with this llc (default: llvmlite's back end)")
    add("--ptxas", metavar="PATH", help="default: the one on PATH, or in nvidia-cuda-nvcc")


def toolchain_of(options: argparse.Namespace) -> Toolchain:
    return Toolchain.find(options.llc, options.ptxas)


def differences_table(differences: Iterable[Difference]) -> str:
    rows = [
        (d.argument or "-", d.fact, str(d.spec), str(d.compiler), d.rule or "") for d in differences
    ]
    return align([("argument", "fact", "spec", "compiler", "rule"), *rows], indent="  ")
