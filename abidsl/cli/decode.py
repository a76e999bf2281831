"""`abidsl decode`: a captured buffer as named values."""

import argparse

from ..formats import hex_dump
from ..kernels.names import listing
from ..loading.load import borrow_types, read_kernels
from ..loading.typed import typed_module
from ..report import decoded
from ..runtime import Error, Kernel
from ..runtime.packing.blocks import is_block, is_shader
from ..system.files import STDIN, display_name, read_input
from ..targets.catalog import target
from ._flags import CPU_HELP, add_json_flag, add_module_flag, add_specialize_flag, add_types_flag
from ._input import chosen_kernels
from ._output import print_json, warn
from ._shaders import specialized

MAX_CAPTURE_BYTES = 8 << 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bytes", metavar="BYTES", help="a file of raw bytes, or - for stdin")
    parser.add_argument("--hex", action="store_true", help="BYTES is a hex dump")
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("--layout", metavar="FILE", help="any file that `layout` reads")
    subject.add_argument("--record", metavar="R", help="a record of the target")
    parser.add_argument("--kernel", metavar="K", help="needed when FILE has several")
    parser.add_argument("--target", metavar="T", help="a target's name or a spec's path")
    parser.add_argument("--cpu", metavar="C", help=CPU_HELP)
    add_module_flag(parser)
    add_types_flag(parser)
    add_specialize_flag(parser)
    parser.add_argument("--typed", action="store_true", help="refuse a kernel without source types")
    parser.add_argument("--block", metavar="B", help="BYTES is this block or struct argument alone")
    parser.add_argument("--variable", metavar="V", help="BYTES is this variable of the module")
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    choices = options.kernel, options.cpu, options.block, options.variable
    of_a_kernel = any(choices) or options.typed or options.types
    if options.record is not None and (not options.target or of_a_kernel):
        options.usage_error("--record needs --target, and takes no option that is about a kernel")
    if options.variable and (options.kernel or options.block):
        options.usage_error("--variable goes with neither --kernel nor --block")
    if options.bytes == options.layout == STDIN:
        options.usage_error("BYTES and --layout cannot both be stdin")
    data = read_input(options.bytes, MAX_CAPTURE_BYTES)
    if options.hex:
        data = hex_dump.parse(data, display_name(options.bytes))
    if options.record is None:
        kernel, warnings = _kernel(options)
        captured = decoded.of_kernel(kernel, data, warnings)
    else:
        captured = decoded.of_record(target(options.target).record(options.record), data)
    warn(captured.warnings)
    if options.json:
        print_json(captured.document())
    else:
        print(captured.table())
    return 0


def _kernel(options: argparse.Namespace) -> tuple[Kernel, list[str]]:
    if options.variable is not None:
        module = read_kernels(options.layout, options.target, options.cpu, options.module)
        module = borrow_types(module, options.types, options.target, options.cpu)
        return module.variable(options.variable).buffer, list(module.warnings)
    asked = [] if options.kernel is None else [options.kernel]
    module = specialized(chosen_kernels(options.layout, options, asked), options)
    if not module.names:
        raise Error(f"{display_name(options.layout)}: it has no kernels")
    if len(module.names) > 1:
        options.usage_error(f"choose a kernel with --kernel: {listing(module.names)}")
    module = typed_module(module) if options.typed else module
    kernel = module[next(iter(module.names))]
    if options.block is None and is_shader(kernel) and kernel.size == 0:
        blocks = listing([argument.name for argument in kernel.arguments if is_block(argument)])
        options.usage_error(f"it has no push constants; choose a block with --block: {blocks}")
    return kernel if options.block is None else kernel.block(options.block), list(module.warnings)
