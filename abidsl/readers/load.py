"""Laying out any file that holds kernels, recognised by its content."""

from __future__ import annotations

import os
import re

from ..files import display_name, read_input
from . import binary
from .llvm.input import begin_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..module import Module

_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")


def load(
    path: str | os.PathLike[str],
    target: str | os.PathLike[str] | None = None,
    cpu: str | None = None,
) -> Module:
    """The kernels of LLVM IR, bitcode, a GPU binary, PTX or saved layout JSON, by name.

    `target` is a shipped target's name or a spec's path; by default it is detected. `cpu`
    replaces the processor that the file names.
    """
    return begin_load(path, target, cpu)()


def begin_load(
    path: str | os.PathLike[str], target: str | os.PathLike[str] | None, cpu: str | None
) -> Callable[[], Module]:
    """Returns while LLVM is still parsing, so the caller can use the wait."""
    data, name = read_input(path), display_name(path)
    cpu = processor_name(cpu)
    if _JSON.match(data):
        from .saved import read_layout

        return lambda: _as_given(read_layout(data, name), name, target, cpu)
    if binary.recognise(data):
        return lambda: _as_given(binary.read(data, name, cpu), name, target, None)

    printed = begin_module(data, name)
    from .. import catalog
    from .from_ir import lay_out

    named = None if target is None else catalog.target(target)
    return lambda: lay_out(printed(), name, named, cpu)


def processor_name(text: str | None) -> str | None:
    """As LLVM spells it: in lower case, and without the features of a target ID."""
    return (text or "").strip().lower().partition(":")[0] or None


def _as_given(
    module: Module, name: str, target: str | os.PathLike[str] | None, cpu: str | None
) -> Module:
    """These files are already laid out, so a target or a processor can only agree with them."""
    from .. import catalog
    from ..runtime import Error

    if target is not None and (wanted := catalog.target(target).name) != module.target:
        raise Error(
            f"{name}: it was laid out for {module.target}, not {wanted}; leave the target out"
        )
    for kernel in module.values():
        if cpu and kernel.cpu != cpu:
            raise Error(f"{name}: it was laid out for {kernel.cpu}, not {cpu}; leave the cpu out")
    return module
