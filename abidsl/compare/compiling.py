"""Compiling a user's module, to see what the back end makes of it."""

import re
from collections.abc import Iterable, Mapping

from ..ir.module import PrintedModule
from ..runtime import Error, Function, Target, matches
from .answers import emits_ptx
from .conform.samples import quoted
from .toolchain import Toolchain, default_features

_PROCESSOR = re.compile(r'"target-(?:cpu|features)"="[^"\n]*"')
_ATTRIBUTE_GROUP = re.compile(r"^attributes #.*", re.MULTILINE)
_PTX_VERSION = re.compile(r"\+ptx\d+")
_FREE_NODE = 1 << 30


def triple_for(module: PrintedModule, target: Target) -> str:
    triple = module.triple or target.triple or ""
    if not (emits_ptx(triple) or matches(triple, "amdgcn-*", "r600", "r600-*")):
        raise Error(f"no back end here compiles for {triple or target.name}; give a BINARY")
    return triple


def compile_module(
    module: PrintedModule,
    target: Target,
    kernels: Iterable[Function],
    cpu: str,
    toolchain: Toolchain,
) -> bytes:
    """An object, or PTX."""
    triple, text = triple_for(module, target), module.text
    versions = []
    if any(kernel.cpu not in (None, cpu) for kernel in kernels):
        # A function's own processor would win. A group may not be empty.
        text = _ATTRIBUTE_GROUP.sub(lambda group: _PROCESSOR.sub('"abidsl"', group[0]), text)
    else:
        versions = _PTX_VERSION.findall(" ".join(_PROCESSOR.findall(text)))
    features = max(versions, key=lambda word: (len(word), word), default=default_features(cpu))
    missing = {k: v for k, v in target.detection.module_flags.items() if k not in module.flags}
    return toolchain.compile(text + _flags(missing), triple, cpu, features, emits_ptx(triple))


def _flags(flags: Mapping[str, int]) -> str:
    """LLVM joins lists of the same name."""
    return "".join(
        f"!llvm.module.flags = !{{!{node}}}\n!{node} = !{{i32 1, !{quoted(flag)}, i32 {value}}}\n"
        for node, (flag, value) in enumerate(flags.items(), _FREE_NODE)
    )
