"""A SPIR-V module's entry points. opencl.py and vulkan.py read what each one takes."""

from collections import Counter

from ...runtime import Error
from ...runtime.model.stages import Stage
from ..variables import Symbol
from .grammar import KERNEL, STAGES
from .parsing import EntryPoint, Parsed, corrupt

_TRIPLES = {1: "spirv32-unknown-unknown", 2: "spirv64-unknown-unknown"}
"""By addressing model. The others are a shader's."""


def triple_of(module: Parsed) -> str | None:
    """That of an OpenCL module's LLVM IR. A shader has none."""
    return _TRIPLES.get(module.addressing or 0)


def stage_of(entry: EntryPoint) -> Stage:
    return STAGES.get(entry.model, Stage.UNKNOWN)


def entry_points(module: Parsed) -> dict[str, EntryPoint]:
    """By the name of its kernel. Stages may share a name, and are then named like `main@vertex`."""
    is_opencl = triple_of(module) is not None
    entries = [entry for entry in module.entry_points if (entry.model == KERNEL) == is_opencl]
    uses = Counter(entry.name for entry in entries)
    found: dict[str, EntryPoint] = {}
    for entry in entries:
        name = entry.name if uses[entry.name] == 1 else f"{entry.name}@{stage_of(entry)}"
        if name in found:
            raise corrupt(f"two entry points are named '{entry.name}'")
        found[name] = entry
    return found


def symbols(data: bytes) -> dict[str, Symbol]:
    raise Error("the variables of SPIR-V are not read; translate it to IR with llvm-spirv -r")
