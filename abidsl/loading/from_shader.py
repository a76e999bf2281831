"""A shader's entry point as a kernel, before and after it is specialised."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..formats.spirv.parsing import EntryPoint, Parsed
from ..formats.spirv.vulkan import Interface, Resource, Vulkan
from ..runtime import (
    Argument,
    DeviceLimit,
    Error,
    GroupLimits,
    Kernel,
    Parameter,
    Target,
    classify,
)
from ..runtime.model import types
from ..runtime.model.layout import Layout
from ..runtime.model.shapes import Struct
from ..runtime.packing.blocks import overlap
from ..runtime.packing.plan import fault
from .block_tails import with_tails
from .device_limits import exceeded_limits

_IS_DEFAULT = "is a default, which specialisation can change"


def shader_kernel(
    reader: Vulkan, target: Target, cpu: str | None, name: str, entry: EntryPoint
) -> Kernel:
    interface = reader.interface(entry)
    kernel = Kernel(
        name,
        tuple(_classified(resource, target) for resource in interface.resources),
        0,
        None,
        target.data_layout,
        cpu=cpu,
        is_typed=True,
        stage=interface.stage,
        specializer=_Specializer(reader.data, entry, tuple(target.device_limits)),
    )
    return _sized(kernel, interface, target.device_limits)


@dataclass(frozen=True)
class _Specializer:
    """It reads the module again. Constants change sizes, but never the arguments' kinds."""

    data: bytes
    entry: EntryPoint
    limits: tuple[DeviceLimit, ...]

    def __call__(self, kernel: Layout, given: Mapping[int, bytes]) -> Layout:
        assert isinstance(kernel, Kernel)
        try:
            interface = Vulkan(Parsed(self.data), given).interface(self.entry)
        except Error as error:
            raise fault(kernel.name, f"with these constants, {error}") from None
        arguments = []
        for before, resource in zip(kernel.arguments, interface.resources, strict=True):
            after = resource.argument
            problem = after.shape and overlap(after.shape)
            if problem and not (before.shape and overlap(before.shape) == problem):
                raise fault(kernel.name, f"with these constants, {problem}", after.name)
            arguments.append(replace(before, shape=after.shape, size=after.size, count=after.count))
        changed = replace(
            kernel, arguments=tuple(arguments), specialized=tuple(sorted(given.items()))
        )
        return _sized(changed, interface, self.limits)


def _classified(resource: Resource, target: Target) -> Argument:
    """An object of a type that abidsl does not know keeps the kind `unknown`."""
    argument = resource.argument
    type: types.Type
    if resource.storage is not None and (resource.family or resource.holds_block):
        type = types.Pointer(resource.storage)
    elif resource.storage is None and argument.size:
        type = types.Integer(8 * argument.size)
    else:
        return argument
    found = classify(target, Parameter(type, argument.name, type_name=resource.family))
    return replace(
        argument,
        kind=found.kind,
        rule=found.rule,
        address_space=found.address_space,
        image=found.image,
    )


def _sized(kernel: Kernel, interface: Interface, limits: Sequence[DeviceLimit]) -> Kernel:
    group, is_fixed = interface.group, not interface.group_is_default
    kernel = replace(
        with_tails(kernel),
        static_local_size=interface.shared_size,
        launch_bounds={"required_threads": group} if group else {},
        group=GroupLimits(required=group if group and is_fixed else None, uniform=is_fixed),
    )
    warnings = (*_warnings(kernel, interface), *exceeded_limits(limits, kernel))
    return replace(kernel, warnings=tuple(dict.fromkeys(warnings)))


def _warnings(kernel: Kernel, interface: Interface) -> Iterator[str]:
    yield from interface.warnings
    if interface.group_is_default:
        yield f"the work-group size of '{kernel.name}' {_IS_DEFAULT}"
    for resource in interface.resources:
        name, shape = resource.argument.name, resource.argument.shape
        if resource.unknown:
            yield f"the layout of '{name}' is not known: {resource.unknown}"
        if kernel.specialized is None:
            yield from (f"the length of {array} {_IS_DEFAULT}" for array in resource.varying)
        if resource.varying and isinstance(shape, Struct) and (problem := overlap(shape)):
            yield f"'{name}' cannot be packed: {problem}"
