"""The kernels of a SPIR-V module: what its entry points take, joined with a target."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..formats.source_types.finder import Finder
from ..formats.spirv.kernels import entry_points, triple_of
from ..formats.spirv.opencl import SPACES, OpenCL
from ..formats.spirv.parsing import EntryPoint, Parsed, TooLarge
from ..formats.spirv.vulkan import Vulkan
from ..kernels.module import Module
from ..runtime import Error, Kernel, Target, layout
from ..targets import catalog, detection
from .from_shader import shader_kernel


def lay_out(data: bytes, named: Target | None, cpu: str | None) -> Module:
    module = Parsed(data)
    build: Callable[[str, EntryPoint], Kernel]
    if triple := triple_of(module):
        choice = detection.choose(named, triple, {})
        target, warnings = choice.target, list(choice.warnings)
        found = {name: target.address_space(name) for name in SPACES.values()}
        spaces = {name: space.number for name, space in found.items() if space}
        build = partial(_opencl_kernel, OpenCL(module, spaces, target.data_layout), target, cpu)
    else:
        target, warnings = named or catalog.target("vulkan"), []
        if not target.block_layouts:
            raise Error(f"it is a shader, which {target.name} is not for; leave the target out")
        build = partial(shader_kernel, Vulkan(module), target, cpu)

    kernels, errors = {}, dict(module.unread_entry_points)
    for name, entry in entry_points(module).items():
        try:
            kernels[name] = build(name, entry)
            errors.pop(name, None)
        except TooLarge:
            raise
        except Error as error:
            errors[name] = str(error)
    if not kernels and not errors:
        warnings.append(f"the module defines no kernel for {target.name}")
    warnings += dict.fromkeys(text for kernel in kernels.values() for text in kernel.warnings)
    return Module(target.name, kernels, errors, tuple(warnings))


def _opencl_kernel(
    reader: OpenCL, target: Target, cpu: str | None, name: str, entry: EntryPoint
) -> Kernel:
    parameters, function = reader.signature(entry)
    return replace(layout(target, parameters, function, cpu), find_prototype=Finder())
