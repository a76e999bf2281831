"""`abidsl layout`"""

import argparse

from ..system import llvm_child
from ._flags import (
    CPU_HELP,
    KERNEL_HELP,
    add_json_flag,
    add_module_flag,
    add_specialize_flag,
    add_types_flag,
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        help="LLVM IR, a GPU binary, PTX, SPIR-V, a library or layout JSON; - for stdin",
    )
    add("--target", metavar="T", help="a target's name or a spec's path (default: detected)")
    add("--cpu", metavar="C", help=CPU_HELP)
    add("--kernel", metavar="K", help=KERNEL_HELP)
    add_module_flag(parser)
    add_types_flag(parser)
    add_specialize_flag(parser)
    add(
        "--svg", metavar="OUT", help="also draw the buffers in this file; - prints only the picture"
    )
    add(
        "--typed",
        action="store_true",
        help="put the source's names and types in the JSON, and refuse a kernel without them",
    )
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    if options.svg == "-" and options.json:
        options.usage_error("--json and --svg - cannot share stdout")
    if options.file.endswith((".ll", ".bc")):
        llvm_child.start()  # It boots on another core during the import below.
    from ._layout import show

    return show(options)
