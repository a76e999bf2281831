"""`abidsl import`: a spec from a header's structs."""

import argparse
import os
import tempfile
from pathlib import Path

from ..loading.from_header import Imported
from ..loading.header_names import spec_name
from ..report.imported import spec_text
from ..runtime import Error
from ..spec.load import load_spec
from ..system.files import STDIN, read_input, write_output
from ._headers import add_header_flags, chosen_structs, compiled_header


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("header", metavar="HEADER", help="a C or C++ header")
    add_header_flags(parser, required=True)
    parser.add_argument(
        "-o",
        "--output",
        metavar="SPEC",
        default=STDIN,
        help="a new file, after which the spec is named (default: stdout)",
    )


def run(options: argparse.Namespace) -> int:
    structs = chosen_structs(options)
    for record in structs:
        if spec_name(record) != record.replace("-", "_"):
            options.usage_error(f"'{record}' cannot name a record; write --record NAME={record}")
    imported = Imported(compiled_header(options.header, structs, options), structs)
    stem = Path(options.header if options.output == STDIN else options.output).stem
    name = stem if spec_name(stem) == stem.replace("-", "_") else spec_name(stem)
    data = spec_text(imported, name, Path(options.header).name).encode()
    _check(data, name, options.header)
    is_file = options.output != STDIN and os.path.isfile(options.output)
    if is_file and read_input(options.output) not in (b"", data):
        raise Error(f"{options.output} already exists, and may have been edited; name another file")
    write_output(options.output, data)
    return 0


def _check(data: bytes, name: str, header: str) -> None:
    """A struct can pass a spec's limits, and then nothing is written."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.yaml")
        path.write_bytes(data)
        try:
            load_spec(path)
        except Error as error:
            faults = str(error).replace(f"{folder}{os.sep}", "")
            raise Error(f"{header}: a spec cannot describe its structs:\n{faults}") from None
