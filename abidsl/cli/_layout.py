"""What `abidsl layout` does. It is imported while LLVM starts."""

import argparse

from ..loading.typed import typed_module, typed_where_known
from ..report.document import module_document
from ..report.picture import module_svg
from ..report.table import module_text
from ..system.files import display_name, write_output
from ._input import chosen_slots
from ._output import print_json, report_errors, warn
from ._shaders import specialized


def show(options: argparse.Namespace) -> int:
    names = None if options.kernel is None else [options.kernel]
    module = specialized(chosen_slots(options.file, options, names), options)
    if options.typed:
        module = typed_module(module)
    shown = typed_where_known(module) if options.svg or not options.json else module
    if options.svg:
        write_output(options.svg, module_svg(shown).encode())
    if options.svg != "-":
        if options.json:
            print_json(module_document(module))
        elif text := module_text(shown):
            print(text)
    warn(shown.warnings)
    report_errors(f"kernel '{name}': {reason}" for name, reason in module.errors.items())
    if not module.names and not module.variables:
        report_errors([f"{display_name(options.file)}: no kernel was found"])
        return 1
    return 1 if module.errors else 0
