"""A struct argument as a layout of its own, such as a uniform block or the push constants."""

from ..model.arguments import Argument, Kind
from ..model.errors import did_you_mean, listed
from ..model.layout import Layout
from ..model.shapes import Struct
from .plan import fault


def is_block(argument: Argument) -> bool:
    """Whether it is memory that the host fills member by member, rather than a value of a call."""
    return isinstance(argument.shape, Struct) and argument.access is not None


def is_shader(kernel: Layout) -> bool:
    """Whether it takes blocks, descriptors and specialisation constants, rather than a call."""
    return any(
        is_block(a) or a.binding is not None or a.constant_id is not None for a in kernel.arguments
    )


def argument_named(kernel: Layout, name: str) -> Argument:
    """By its own name, or else by that of its struct."""
    found = [argument for argument in kernel.arguments if argument.name == name]
    structs = [(a.shape.name, a) for a in kernel.arguments if isinstance(a.shape, Struct)]
    found = found or [argument for struct, argument in structs if struct == name]
    if len(found) > 1:
        raise fault(kernel.name, f"'{name}' could be any of {listed([a.name for a in found])}")
    if not found:
        names = [*dict.fromkeys([*(a.name for a in kernel.explicit), *dict(structs)])]
        hint = did_you_mean(str(name), names) or f"; it has {listed(names) or 'none'}"
        raise fault(kernel.name, f"it has no argument '{name}'{hint}")
    return found[0]


def block_of(kernel: Layout, argument: Argument) -> Layout:
    shape = argument.shape
    if not isinstance(shape, Struct) or shape.is_union:
        raise fault(kernel.name, "it is not a struct with known members", argument.name)
    if any(member.width is not None for member in shape.members):
        raise fault(kernel.name, "it has bit fields; pack it as a dict", argument.name)
    members = tuple(
        Argument(m.name or f"m{n}", n, Kind.VALUE, m.offset, m.shape.size, None, shape=m.shape)
        for n, m in enumerate(shape.members)
    )
    name = shape.name or argument.name
    return Layout(name, members, shape.size, None, kernel.data_layout, is_typed=True)
