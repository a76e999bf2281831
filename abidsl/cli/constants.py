"""`abidsl constants`: a module's constants as bytes and relocations."""

import argparse
from collections.abc import Iterator
from dataclasses import replace

from ..display.columns import printable
from ..llvm_text.constants import Constant, Pool, constants
from ..runtime import DataLayout, Error
from ._flags import add_json_flag
from ._ir import Subject, add_subject, read_subject
from ._output import print_json, report_errors, warn

_ROW_BYTES = 16
_SHOWN_BYTES = 256

_RELOCATION_KEYS = ("offset", "size", "symbol", "addend", "address_space")


def configure(parser: argparse.ArgumentParser) -> None:
    add_subject(parser)
    parser.add_argument("--all", action="store_true", help="every global with an initialiser")
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    subject = read_subject(options)
    pool = constants(subject.module, subject.target, options.all)
    warnings = list(subject.warnings)
    if _own_layout_differs(subject, pool, options.all):
        warnings.append(
            f"the module's own data layout gives other bytes; these follow {subject.target.name}"
        )
    warn(warnings)
    if options.json:
        print_json(
            {
                "format": 1,
                "target": subject.target.name,
                "size": pool.size,
                "align": pool.align,
                "warnings": warnings,
                "errors": [{"name": name, "reason": why} for name, why in pool.errors.items()],
                "constants": [_document(constant) for constant in pool.constants],
            }
        )
    elif pool.constants:
        print(f"{subject.target.name}: a pool of {pool.size} bytes, aligned to {pool.align}")
        for constant in pool.constants:
            print("", *map(printable, _lines(constant)), sep="\n")
    elif not pool.errors:
        print("no constants" if options.all else "no constants; --all adds writable globals")
    report_errors(f"{subject.name}: constant '{name}': {why}" for name, why in pool.errors.items())
    return 1 if pool.errors else 0


def _own_layout_differs(subject: Subject, pool: Pool, everything: bool) -> bool:
    if subject.module.data_layout in ("", subject.target.data_layout.text):
        return False
    try:
        own = replace(subject.target, data_layout=DataLayout(subject.module.data_layout))
    except Error:
        return True
    return constants(subject.module, own, everything) != pool


def _document(constant: Constant) -> dict[str, object]:
    return {
        "name": constant.name,
        "offset": constant.offset,
        "size": constant.size,
        "align": constant.align,
        "address_space": constant.address_space,
        "bytes": constant.data.hex(),
        "relocations": [
            {key: getattr(relocation, key) for key in _RELOCATION_KEYS}
            for relocation in constant.relocations
        ],
    }


def _lines(constant: Constant) -> Iterator[str]:
    yield f"{constant.name}: offset {constant.offset}, size {constant.size}, align {constant.align}"
    for start in range(0, min(constant.size, _SHOWN_BYTES), _ROW_BYTES):
        yield f"{start:>6}  {constant.data[start : start + _ROW_BYTES].hex(' ', -4)}"
    if constant.size > _SHOWN_BYTES:
        yield f"{'':>6}  {constant.size - _SHOWN_BYTES} more bytes; --json has them all"
    for relocation in constant.relocations:
        addend = f"{relocation.addend:+}" if relocation.addend else ""
        address = f"{relocation.size}-byte address of {relocation.symbol}{addend}"
        yield f"{relocation.offset:>6}  {address}"
