"""Saving the mismatch that `conform` has shrunk."""

import argparse
import shlex
from pathlib import Path

from ..display.columns import printable
from ..system.authorship import banner
from ..system.files import write_output


def write_mismatch(options: argparse.Namespace, comment: str, text: str) -> None:
    """`comment` starts a comment in the text's language."""
    target = Path(options.target).name
    words = ["abidsl", "conform", target, "--kernels", str(options.kernels)]
    words += ["--seed", str(options.seed)]
    for cpu in options.cpu:
        words += ["--cpu", cpu]
    head = printable(banner(target, shlex.join([*words, "-o", "OUT"])))
    write_output(options.output, f"{comment} {head}\n{text}".encode())
