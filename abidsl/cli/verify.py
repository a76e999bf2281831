"""`abidsl verify`"""

import argparse
import os
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

from ..compare.verify import Verification, verify
from ..display.columns import align, printable
from ..formats.registry import identify
from ..formats.source import open_source
from ..loading.load import JSON_START
from ..system.files import read_input
from ._compilers import add_toolchain_flags, differences_table, facts_lines, toolchain_of
from ._flags import KERNEL_HELP, add_json_flag, add_module_flag, add_specialize_flag
from ._headers import add_header_flags
from ._output import print_json, report_errors, warn
from ._verify_shaders import verify_shaders
from ._verify_types import run_on_header, run_on_program

_HOST_FILES = ("host", "archive", "windows")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "ir",
        metavar="FILE",
        help="LLVM IR, bitcode or a shader's SPIR-V, or - for stdin; a program or library, whose"
        " host and device are compared; or with --record a header",
    )
    add(
        "binary",
        metavar="BINARY",
        nargs="?",
        help="a code object, cubin, PTX, zebin or library made from it (default: compile it now)",
    )
    add("more", metavar="SHADER", nargs="*", help="after a shader, the pipeline's other stages")
    add("--target", metavar="T", help="a target's name or a spec's path (default: detected)")
    add("--cpu", metavar="C", help="the processor (default: the binary's, or else the IR's)")
    add("--kernel", metavar="K", help=f"{KERNEL_HELP}; no constants are then compared")
    add_module_flag(parser)
    add_specialize_flag(parser)
    add_toolchain_flags(parser)
    add_header_flags(parser, required=False)
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    if options.record or _is_program(options.ir):
        if options.binary or options.llc or options.ptxas or options.oracle or options.specialize:
            options.usage_error("a header or a program takes no second file, back end or oracle")
        return (run_on_header if options.record else run_on_program)(options.ir, options)
    if options.compiler or options.ir.lower().endswith((".h", ".hpp")):
        options.usage_error("a header needs --target SPEC and --record RECORD=STRUCT")
    if options.ir == options.binary == "-":
        options.usage_error("only one file can come from stdin")
    if options.llc and options.binary:
        options.usage_error("--llc compiles the IR, so it cannot go with a BINARY")
    if options.oracle is not None and options.binary:
        options.usage_error("--oracle reads the IR, so it cannot go with a BINARY")
    if options.module is not None and not options.binary:
        options.usage_error("--module chooses in a BINARY, and there is none")
    data = read_input(options.ir)
    if JSON_START.match(data):
        options.usage_error("a saved layout cannot come first; start with the IR or a shader")
    if identify(data) == "spirv" and options.oracle is None:
        files = [options.ir, *filter(None, [options.binary]), *options.more]
        return verify_shaders(data, files, options)
    if options.more or options.specialize:
        options.usage_error("a third file and --specialize are only for shaders")
    choices = options.target, options.cpu, options.kernel, options.module, data
    result = verify(options.ir, options.binary, toolchain_of(options), *choices)
    if options.json:
        print_json(_document(result))
    else:
        print("\n".join(_lines(result)))
    warn(result.warnings)
    report_errors(result.errors)
    return 0 if result.passed else 1


def _is_program(path: str) -> bool:
    return os.path.isfile(path) and identify(open_source(path)[0]) in _HOST_FILES


def _lines(result: Verification) -> Iterator[str]:
    yield printable(f"{result.target} against {result.against}")
    for name, found in groupby(result.kernels.differences, lambda d: d.subject):
        yield printable(f"kernel {name}")
        yield differences_table(found)
    for name, found in groupby(result.variables.differences, lambda d: d.subject):
        yield printable(f"variable {name}")
        rows = [(d.fact, str(d.spec), str(d.compiler)) for d in found]
        yield align([("fact", "spec", "compiler"), *rows], indent="  ")
    yield from facts_lines(result.compared, result.unknown)
    yield from (printable(f"not compared: {limit}") for limit in result.limits)
    if result.compared:
        found_any = len(result.kernels.differences) + len(result.variables.differences)
        yield f"kernels: {len(result.compared_kernels)}, differences: {found_any}"


def _document(result: Verification) -> dict[str, Any]:
    return {
        "format": 1,
        "target": result.target,
        "against": result.against,
        "passed": result.passed,
        "kernels": result.compared_kernels,
        "differences": [
            {"in": where} | asdict(difference)
            for where, part in (("kernel", result.kernels), ("variable", result.variables))
            for difference in part.differences
        ],
        "compared": result.compared,
        "not_in_output": result.unknown,
        "not_compared": result.limits,
        "warnings": result.warnings,
        "errors": result.errors,
    }
