"""Kernels that take an array with a pointer to each argument, and use the caller's memory."""

import ctypes
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..model.data_layout import round_up
from ..model.layout import Layout
from ..model.locations import InBuffer
from ..model.sources import Source
from .plan import fault
from .running import block_size
from .slots import block_align

MAX_BLOCK_BYTES = 1 << 30

_Layout = TypeVar("_Layout", bound=Layout)


def in_one_buffer(kernel: _Layout) -> _Layout:
    """The same arguments one after another, for the pointers to point to."""
    arguments, end = [], 0
    for argument in kernel.arguments:
        start = round_up(end, argument.align or 1)
        source = argument.source if argument.pointee_size is None else Source.CONSTANT
        if argument.size:
            argument = replace(argument, location=InBuffer(start), source=source)
        arguments.append(argument)
        end = start + (argument.size or 0)
    align = max((argument.align or 1 for argument in arguments), default=1)
    return replace(kernel, arguments=tuple(arguments), size=end, align=align, is_indirect=False)


def pointers_to_each(stored: Layout, values: Sequence[object], launch: object, data: bytes) -> Any:
    """The array keeps the values alive, and a new block for each Local and each variable."""
    blocks = []

    def allocate(size: int, align: int | None, name: str | None = None) -> int:
        if size + (align or 1) > MAX_BLOCK_BYTES:
            problem = f"its memory is larger than the limit of {MAX_BLOCK_BYTES >> 30} GiB"
            raise fault(stored.name, problem, name)
        blocks.append(ctypes.create_string_buffer(size + (align or 1)))
        return round_up(ctypes.addressof(blocks[-1]), align or 1)

    start = allocate(len(data), stored.align)
    ctypes.memmove(start, data, len(data))
    addresses = [start + (argument.offset or 0) for argument in stored.arguments]
    for argument, address in zip(stored.arguments, addresses, strict=True):
        index = argument.index
        size = argument.pointee_size if index is None else block_size(values[index])
        if size is not None and argument.size:
            if argument.size != ctypes.sizeof(ctypes.c_void_p):
                raise fault(stored.name, "it cannot hold this process's addresses", argument.name)
            block = allocate(size, block_align(argument), argument.name)
            ctypes.c_void_p.from_address(address).value = block
    pointers: Any = (ctypes.c_void_p * len(addresses))(*addresses)
    pointers.kept = blocks, values, launch
    return pointers
