"""`abidsl extract`: one module of a library, as a driver loads it."""

import argparse
import sys
from pathlib import Path

from ..display.columns import printable
from ..formats.containers.contents import MAX_PADDING
from ..loading.extract import Extracted, find_module
from ..runtime import Error
from ..system.files import STDIN, check_output, replace_files, write_output
from ._flags import KERNEL_HELP, add_module_flag
from ._input import progress
from ._output import warn


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="LIBRARY", help="a library, program, fat binary, bundle or archive")
    add("--cpu", metavar="C", help="the processor that is to load the module")
    add("--kernel", metavar="K", help=KERNEL_HELP)
    add_module_flag(parser)
    add("-o", "--output", metavar="FILE", required=True, help="where to write it; - for stdout")


def run(options: argparse.Namespace) -> int:
    found = find_module(options.file, options.cpu, options.kernel, options.module, progress)
    output = Path(options.output)
    if options.output != STDIN and _is_earlier_output(output, found):
        replace_files({output.resolve(): found.data})
    else:
        if output.is_file() and output.resolve() != Path(options.file).resolve():
            _check(options.output, found.data)
        write_output(options.output, found.data)
    member = found.member
    build = f"{member.kind} for {member.cpu}" if member.cpu else member.kind
    lines = [f"module {member.index} ({build}), {len(found.data)} bytes", *found.kernels]
    print("\n  ".join(map(printable, lines)), file=sys.stderr)
    warn(found.warnings)
    return 0


def _check(path: str, data: bytes) -> None:
    try:
        check_output(path, data)
    except Error:
        raise Error(
            f"{path}: it exists, and is no module of this library; to replace it all the same,"
            " use `-o - > FILE`"
        ) from None


def _is_earlier_output(path: Path, found: Extracted) -> bool:
    """A module has no room for a banner. But replacing one that the library holds loses nothing."""
    if not path.is_file():
        return False
    size = path.stat().st_size
    alike = [member for member in found.siblings if 0 <= member.size - size <= MAX_PADDING]
    return any(member.data() == path.read_bytes() for member in alike)
