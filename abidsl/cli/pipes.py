"""`abidsl pipes`: list a module's pipe calls, or specialise them."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

from ..display import columns
from ..formats.llvm_process import canonical
from ..llvm_text.pipes import CallSite, call_sites, specialize
from ..runtime import Error
from ..system.authorship import banner
from ..system.files import STDIN, write_output
from ._flags import add_json_flag
from ._ir import add_subject, read_subject
from ._output import print_json, warn


def configure(parser: argparse.ArgumentParser) -> None:
    add_subject(parser)
    parser.add_argument(
        "-o", "--output", metavar="OUT.ll", help="write the specialised module; - is stdout"
    )
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    if options.output == STDIN and options.json:
        options.usage_error("--json and -o - cannot share stdout")
    subject = read_subject(options)
    warn(subject.warnings)
    sites = call_sites(subject.module, subject.target)
    if options.output is not None:
        if subject.module.warnings:
            raise Error(f"{subject.name}: writing it out would lose what is new; upgrade llvmlite")
        text = specialize(subject.module, subject.target).encode(errors="surrogateescape")
        verified = canonical(text, f"{subject.name} (specialised)", strict=True)
        name = Path(subject.name).name
        command = shlex.join(
            ["abidsl", "pipes", name, "--target", subject.target.name, "-o", "OUT"]
        )
        head = f"; {columns.printable(banner(name, command))}\n"
        write_output(options.output, (head + verified).encode(errors="surrogateescape"))
    if options.json:
        print_json(
            {
                "format": 1,
                "target": subject.target.name,
                "warnings": subject.warnings,
                "calls": [_document(site) for site in sites],
            }
        )
    elif options.output != STDIN:
        print(_table(sites) if sites else "no pipe calls")
    return 0


def _document(site: CallSite) -> dict[str, object]:
    packet = site.selected.packet_type
    return {
        "function": site.function,
        "builtin": site.builtin,
        "callee": site.callee,
        "size": site.size,
        "align": site.align,
        "symbol": site.selected.symbol,
        "operands": site.selected.operands,
        "packet_type": packet and str(packet),
        "reason": site.reason,
    }


def _table(sites: Sequence[CallSite]) -> str:
    rows = [["function", "calls", "size", "align", "selected"]]
    for site in sites:
        packet = site.selected.packet_type
        generic = f"generic: {site.reason}" if site.reason else "generic"
        numbers = ["?" if number is None else str(number) for number in (site.size, site.align)]
        selected = f"{site.selected.symbol} ({packet})" if packet else generic
        rows.append([site.function, site.callee, *numbers, selected])
    return columns.align(rows, right=(2, 3))
