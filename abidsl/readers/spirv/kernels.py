"""A SPIR-V module's entry points, each read by its execution model."""

from collections import Counter

from ... import catalog
from ...module import Module
from ...runtime import Error, Target
from ..variables import Symbol
from .grammar import Stage
from .opencl import OpenCL
from .parsing import Parsed, TooLarge, corrupt

_TRIPLES = {1: "spirv32-unknown-unknown", 2: "spirv64-unknown-unknown"}
"""By addressing model. The others are a shader's."""


def read(data: bytes, cpu: str | None, named: Target | None) -> Module:
    module = Parsed(data)
    if module.addressing not in _TRIPLES:
        raise Error("this is SPIR-V for a shader, not for OpenCL")
    choice = catalog.choose(named, _TRIPLES[module.addressing], {})
    target, warnings = choice.target, list(choice.warnings)
    entries = [entry for entry in module.entry_points if entry.stage == Stage.KERNEL]
    if not entries:
        warnings.append(f"the module defines no kernel for {target.name}")
    if twice := [name for name, count in Counter(e.name for e in entries).items() if count > 1]:
        raise corrupt(f"two entry points are named '{twice[0]}'")
    reader = OpenCL(module, target, cpu)

    kernels, errors = {}, {}
    for entry in entries:
        try:
            kernels[entry.name] = reader.kernel(entry)
        except TooLarge:
            raise
        except Error as error:
            errors[entry.name] = str(error)
    warnings += dict.fromkeys(text for kernel in kernels.values() for text in kernel.warnings)
    return Module(target.name, kernels, errors, tuple(warnings))


def symbols(data: bytes) -> dict[str, Symbol]:
    raise Error("the variables of SPIR-V are not read; translate it to IR with llvm-spirv -r")
