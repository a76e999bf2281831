"""Compiling a user's module, to see what the back end makes of it."""

import re
from collections.abc import Collection, Iterable, Mapping

from ..formats.llvm_process import read_module
from ..llvm_text.local_blocks import with_implied_aligns
from ..llvm_text.module import PrintedModule
from ..runtime import Error, Function, Target
from ..targets.triples import normalised
from .answers import emits_ptx, has_back_end
from .ir_strings import quoted
from .toolchain import Rejection, Toolchain, default_features

_PROCESSOR = re.compile(r'"target-(?:cpu|features)"="[^"\n]*"')
_ATTRIBUTE_GROUP = re.compile(r"^attributes #.*", re.MULTILINE)
_PTX_VERSION = re.compile(r"\+ptx\d+")
_PTX_TOO_OLD = "Minimum required PTX version"
_FREE_NODE = 1 << 30


def triple_for(module: PrintedModule, target: Target) -> str:
    # Back ends before LLVM 23 know only the old name, and the processor is given apart.
    triple = re.sub(r"^amdgpu[^-]*", "amdgcn", normalised(module.triple or target.triple or ""))
    if not has_back_end(triple):
        fault = f"no back end here compiles for {triple or target.name}"
        raise Error(f"{fault}; give a BINARY or an --oracle")
    return triple


def with_stubs(module: PrintedModule, kernels: Collection[str]) -> PrintedModule:
    """These kernels lose their parameters and bodies. They stay, since the rest may name them."""
    text, parts, end = module.text, [], 0
    for kernel in (function for function in module.definitions if function.name in kernels):
        start = text.rfind("\n", 0, kernel.body_start)
        parts += [text[end:start], f"\n{kernel.lead} {kernel.symbol}() {{\n  ret void"]
        end = text.find("\n}", kernel.body_start)
    return read_module("".join([*parts, text[end:]]).encode(), "the rest of the module")


def compile_module(
    module: PrintedModule,
    target: Target,
    kernels: Iterable[Function],
    cpu: str,
    toolchain: Toolchain,
) -> bytes:
    """An object, or PTX."""
    triple = triple_for(module, target)
    missing = {k: v for k, v in target.detection.module_flags.items() if k not in module.flags}
    text, features = with_implied_aligns(module, target) + _flags(missing), default_features(cpu)
    if all(kernel.cpu in (None, cpu) for kernel in kernels):
        versions = _PTX_VERSION.findall(" ".join(_PROCESSOR.findall(text)))
        own = max(versions, key=lambda word: (len(word), word), default=features)
        try:
            return toolchain.compile(text, triple, cpu, own, emits_ptx(triple))
        except Rejection as rejection:
            if _PTX_TOO_OLD not in str(rejection):
                raise
    # A function's own processor and features would win. A group may not be empty.
    text = _ATTRIBUTE_GROUP.sub(lambda group: _PROCESSOR.sub('"abidsl"', group[0]), text)
    return toolchain.compile(text, triple, cpu, features, emits_ptx(triple))


def _flags(flags: Mapping[str, int]) -> str:
    """LLVM joins lists of the same name."""
    return "".join(
        f"!llvm.module.flags = !{{!{node}}}\n!{node} = !{{i32 1, !{quoted(flag)}, i32 {value}}}\n"
        for node, (flag, value) in enumerate(flags.items(), _FREE_NODE)
    )
