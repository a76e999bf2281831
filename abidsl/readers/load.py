"""Laying out any file that holds kernels, recognised by its content."""

import os
import re

from .. import catalog
from ..files import display_name, read_input
from ..module import Module
from ..runtime import Error, Target
from . import formats
from .from_ir import lay_out
from .llvm_process import read_module
from .saved import read_layout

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
    data, name = read_input(path), display_name(path)
    cpu, named = processor_name(cpu), None if target is None else catalog.target(target)
    if _JSON.match(data):
        return _as_given(read_layout(data, name), name, named, cpu)
    if formats.identify(data):
        return _as_given(formats.read(data, name, cpu, named), name, named, None)
    return lay_out(read_module(data, name), name, named, cpu)


def processor_name(text: str | None) -> str | None:
    """As LLVM spells it: in lower case, and without the features of a target ID."""
    return (text or "").strip().lower().partition(":")[0] or None


def _as_given(module: Module, name: str, target: Target | None, cpu: str | None) -> Module:
    """These files are already laid out, so a target or a processor can only agree with them."""
    if target is not None and target.name != module.target:
        raise Error(
            f"{name}: it was laid out for {module.target}, not {target.name}; leave the target out"
        )
    for kernel in module.values():
        if cpu and kernel.cpu != cpu:
            raise Error(f"{name}: it was laid out for {kernel.cpu}, not {cpu}; leave the cpu out")
    return module
