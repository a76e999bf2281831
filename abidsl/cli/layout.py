"""`abidsl layout`"""

import argparse

from ..files import write_output
from ..readers.source_types.modules import typed_module, typed_where_known
from ..report.document import module_document
from ..report.picture import module_svg
from ..report.table import module_text
from ._input import CPU_HELP, KERNEL_HELP, add_module_flag, chosen_kernels
from ._output import add_json_flag, print_json, report_errors, warn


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
    names = None if options.kernel is None else [options.kernel]
    module = chosen_kernels(options.file, options, names)
    shown = module = typed_module(module) if options.typed else module
    if options.svg or not options.json:
        shown = typed_where_known(module)
    if options.svg:
        write_output(options.svg, module_svg(shown).encode())
    if options.svg != "-":
        if options.json:
            print_json(module_document(module))
        elif text := module_text(shown):
            print(text)
    warn(shown.warnings)
    report_errors(f"kernel '{name}': {reason}" for name, reason in module.errors.items())
    return 1 if module.errors else 0
