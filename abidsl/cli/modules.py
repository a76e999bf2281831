"""`abidsl modules`: what a library, fat binary, bundle or archive holds."""

import argparse
from dataclasses import asdict

from ..display.columns import align
from ..loading.load import list_modules
from ..system.files import display_name
from ._flags import add_json_flag
from ._input import progress
from ._output import print_json, warn


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="any file that `layout` reads")
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    found = list_modules(options.file, progress)
    if options.json:
        print_json({"format": 1, "modules": [asdict(entry) for entry in found]})
    elif found:
        last = "member" if any(entry.member for entry in found) else ""
        rows = [(str(m.index), m.kind, m.cpu or "-", str(m.size), m.member or "") for m in found]
        print(align([("index", "kind", "cpu", "size", last), *rows], right=(0, 3)))
    if not found:
        warn([f"{display_name(options.file)}: it holds no GPU code"])
    return 0
