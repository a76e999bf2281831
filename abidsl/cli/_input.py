"""What the commands that read kernels share: choosing modules and kernels, and showing progress."""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from ..kernels.module import Module
from ..loading.load import borrow_types, read_kernels
from ..loading.typed import with_source_types

_QUIET_SECONDS, _UPDATE_SECONDS = 1.0, 0.1
_Item = TypeVar("_Item")


def chosen_kernels(file: str, options: argparse.Namespace, names: Sequence[str] | None) -> Module:
    """By `--target`, `--cpu`, `--module` and `--types`. With no names, every kernel."""
    return with_source_types(chosen_slots(file, options, names)).built()


def chosen_slots(file: str, options: argparse.Namespace, names: Sequence[str] | None) -> Module:
    """The same kernels, without their source's types."""
    module = read_kernels(file, options.target, options.cpu, options.module, progress, names or ())
    module = borrow_types(module, options.types, options.target, options.cpu)
    return module.only(*names) if names else module.built()


def progress(items: Sequence[_Item]) -> Iterator[_Item]:
    """Counts modules on a terminal, once the wait is long enough to notice."""
    due, line = time.monotonic() + _QUIET_SECONDS, ""
    try:
        for number, item in enumerate(items, 1):
            if time.monotonic() >= due and sys.stderr.isatty():
                due = time.monotonic() + _UPDATE_SECONDS
                line = f"reading module {number} of {len(items)}"
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
            yield item
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
