"""A SPIR-V module's entry points, each read by its execution model."""

from collections import Counter

from ...kernels.module import Module
from ...runtime import Error, Target
from ...targets import catalog
from ..variables import Symbol
from .grammar import Stage
from .opencl import OpenCL
from .parsing import Parsed, TooLarge, corrupt
from .vulkan import Vulkan

_TRIPLES = {1: "spirv32-unknown-unknown", 2: "spirv64-unknown-unknown"}
"""By addressing model. The others are a shader's."""
_STAGES = {stage.value: stage.name.lower().replace("_", " ") for stage in Stage}


def read(data: bytes, cpu: str | None, named: Target | None) -> Module:
    module = Parsed(data)
    reader: OpenCL | Vulkan
    if module.addressing in _TRIPLES:
        choice = catalog.choose(named, _TRIPLES[module.addressing], {})
        target, warnings, stage = choice.target, list(choice.warnings), Stage.KERNEL
        reader = OpenCL(module, target, cpu)
    else:
        target, warnings, stage = named or catalog.target("vulkan"), [], Stage.COMPUTE
        if not target.block_layouts:
            raise Error(f"it is a shader, which {target.name} is not for; leave the target out")
        reader = Vulkan(module, target, cpu)

    entries = [entry for entry in module.entry_points if entry.stage == stage]
    if twice := [name for name, count in Counter(e.name for e in entries).items() if count > 1]:
        raise corrupt(f"two entry points are named '{twice[0]}'")
    if not entries and stage == Stage.KERNEL:
        warnings.append(f"the module defines no kernel for {target.name}")
    elif not entries:
        others = dict.fromkeys(_STAGES.get(e.stage, "another") for e in module.entry_points)
        only = f", only {' and '.join(others)}" if others else ""
        warnings.append(f"the module has no compute entry point{only}")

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
