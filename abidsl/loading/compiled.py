"""The kernels of one compiled module: a reader's facts, joined with the target that they name."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from ..formats import registry
from ..formats.elf.tables import Bytes
from ..formats.facts import Facts, KernelFacts
from ..formats.source_types.finder import Finder, shape_finders
from ..kernels.deferred import deferred
from ..kernels.module import Module
from ..kernels.variable import Variable
from ..runtime import Argument, DataLayout, Kernel, Source, Target
from ..runtime.model import types
from ..runtime.packing.slots import takes_block
from ..runtime.placement.bounds import limits_from
from ..targets import catalog
from .assembly import placed


def read(data: Bytes, name: str, cpu: str | None = None, target: Target | None = None) -> Module:
    """`name` is for messages. `target` lays out a file that holds no offsets and names none."""
    module = read_lazily(data, name, cpu, target)
    with registry.naming(name):
        return module.built()


def read_lazily(
    data: Bytes,
    name: str,
    cpu: str | None = None,
    target: Target | None = None,
    kind: str | None = None,
) -> Module:
    """The result builds its kernels from `data` as they are used. A container may give `kind`."""
    if (kind or registry.identify(data)) == "spirv":
        from .from_spirv import lay_out  # Other inputs do not wait for this import.

        with registry.naming(name):
            return lay_out(bytes(data), target, cpu)
    facts = registry.read_facts(data, name, cpu, kind)
    with registry.naming(name):
        return _module(facts)


def _module(facts: Facts) -> Module:
    target = catalog.target(facts.target)
    layout = catalog.target(facts.sized_like or facts.target).data_layout
    kernels, errors = deferred(
        (name, partial(_kernel, name, read, facts, target, layout)) for name, read in facts.kernels
    )
    variables = tuple(
        Variable(name, size, align, space, layout, type, shape_finders(facts.debug, name))
        for name, size, align, space, type in facts.variables
    )
    return Module(target.name, kernels, errors, annotated=facts.annotated, variables=variables)


def _kernel(
    name: str, read: Callable[[], KernelFacts], module: Facts, target: Target, layout: DataLayout
) -> Kernel:
    facts = read()
    if module.unplaced:
        facts = placed(name, facts, module.cpu, module.unplaced, target)
    arguments = tuple(
        _completed(argument, target, layout) if _lacks_facts(argument) else argument
        for argument in facts.arguments
    )
    return Kernel(
        name,
        arguments,
        facts.size,
        facts.align,
        layout,
        cpu=module.cpu,
        static_local_size=facts.static_local_size,
        first_local_offset=_first_local_offset(facts, target.reserved_local(module.cpu)),
        launch_bounds=facts.launch_bounds,
        group=replace(limits_from(facts.launch_bounds), uniform=facts.uniform_groups),
        buffer_align=target.buffer_align(facts.align),
        dispatch=facts.dispatch,
        find_prototype=Finder(module.debug, facts.argument_infos),
        assumed_cpu=facts.assumed_cpu,
        warnings=facts.warnings,
    )


def _lacks_facts(argument: Argument) -> bool:
    if argument.index is None:
        return argument.source is None
    return bool(argument.address_space or argument.image)


@lru_cache(maxsize=4096)
def _completed(argument: Argument, target: Target, layout: DataLayout) -> Argument:
    """A library's kernels have most of their arguments in common, so they share the results."""
    if argument.index is None:
        for field in target.implicit.fields:
            if field.name == argument.name:
                return replace(argument, source=field.source, lane=field.lane)
        return replace(argument, source=Source.SUPPLIED)
    if argument.image and argument.image not in target.images:
        argument = replace(argument, image=None)
    space = target.address_space(argument.address_space or "")
    if space and layout.pointer(space.number).bits == 8 * (argument.size or 0):
        argument = replace(argument, type=types.Pointer(space.number))
    return argument


def _first_local_offset(facts: KernelFacts, reserved: int) -> int | None:
    """Blocks follow the kernel's own variables, which follow what the system reserves."""
    if not any(map(takes_block, facts.arguments)):
        return None
    if facts.adds_static_local:
        return 0
    if reserved and facts.static_local_size is not None:
        return reserved + facts.static_local_size
    return None
