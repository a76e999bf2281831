"""Changes in what two binaries tell a launcher besides their arguments."""

from collections.abc import Iterator

from ...runtime import Kernel
from .changes import Change, Code, was

_ALLOWANCES = ("private_segment_size", "dynamic_stack")
"""A launcher that provided for the old value is still right for a smaller one."""
_OF_THE_PROCESSOR = ("wavefront_size", "constant_bank_offset")
"""A launcher that moves to another processor expects these to change."""


def compare_dispatch(old: Kernel, new: Kernel) -> Iterator[Change]:
    """A fact that only one side states is no change."""
    after = new.dispatch.known()
    for name, before in old.dispatch.known().items():
        now = after.get(name, before)
        if now == before:
            continue
        if name in _ALLOWANCES:
            binds = int(now) > int(before)
        elif name in _OF_THE_PROCESSOR:
            binds = old.cpu == new.cpu
        else:
            binds = name != "registers"
        code = Code.DISPATCH_CHANGED if binds else Code.RESOURCES_CHANGED
        yield Change(code, "", was(before, now, subject=name))
