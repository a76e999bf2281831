"""The sizes that a host must supply, which are more than a shader's last member reaches."""

from dataclasses import replace

from ..runtime import Argument, Kernel
from ..runtime.model.data_layout import round_up
from ..runtime.model.shapes import Struct
from ..runtime.packing.blocks import PUSH_GRANULE, is_open_ended, range_of

UNIFORM_GRANULE = 16
"""OpenGL, Direct3D, Metal and WebGPU all count a uniform block in whole rows of this size."""


def with_tails(kernel: Kernel) -> Kernel:
    """A shader with its blocks padded, and with the size of its push range as its own."""
    arguments = tuple(map(_padded, kernel.arguments))
    pushed = [argument for argument in arguments if argument.offset is not None]
    size: int | None = None
    if all(argument.shape for argument in pushed):
        size = range_of(pushed[0]).size if pushed else 0
    return replace(kernel, arguments=arguments, size=size)


def _padded(argument: Argument) -> Argument:
    shape = argument.shape
    if not isinstance(shape, Struct) or is_open_ended(shape):
        return argument
    if argument.offset is not None:
        size = round_up(shape.size, PUSH_GRANULE)
    elif argument.address_space == "uniform":
        size = round_up(shape.size, UNIFORM_GRANULE)
    else:
        return argument
    return replace(argument, size=size, shape=replace(shape, size=size))
