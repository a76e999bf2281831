"""Changes in what two binaries tell a launcher besides their arguments."""

from collections.abc import Iterator

from ...runtime import Kernel
from .changes import Code, Finding, was


def compare_dispatch(old: Kernel, new: Kernel) -> Iterator[Finding]:
    """A fact that only one side states is no change."""
    after = new.dispatch.known()
    for name, before in old.dispatch.known().items():
        now = after.get(name, before)
        follows_symbol = name == "descriptor_symbol" and old.name != new.name
        if now != before and not follows_symbol:
            code = Code.DISPATCH_CHANGED if _binds(name, old, new) else Code.RESOURCES_CHANGED
            yield code, was(before, now, subject=name)


def _binds(fact: str, old: Kernel, new: Kernel) -> bool:
    """Whether the launcher supplies or relies on the old value.

    A kernel that has a descriptor is started by a packet, which its launcher fills. For any other,
    the driver reads these facts from the binary.
    """
    fills_packet = new.dispatch.descriptor_symbol is not None
    match fact:
        case "descriptor_symbol":
            return True
        case "private_segment_size":
            sizes = old.dispatch.private_segment_size or 0, new.dispatch.private_segment_size or 0
            return fills_packet and sizes[1] > sizes[0]
        case "dynamic_local_size" | "global_scratch_size" | "profile_scratch_size":
            return int(new.dispatch.known()[fact]) > int(old.dispatch.known()[fact])
        case "global_scratch_align" | "profile_scratch_align":
            return int(old.dispatch.known()[fact]) % int(new.dispatch.known()[fact] or 1) != 0
        case "cooperative":
            return bool(new.dispatch.cooperative)
        case "overlaps_previous":
            # A kernel that no longer expects to overlap does not wait for the one before it.
            return not new.dispatch.overlaps_previous
        case "dynamic_stack":
            # No driver can know how deep a recursion goes, so the launcher has to set a limit.
            return bool(new.dispatch.dynamic_stack)
        case "wavefront_size":
            return fills_packet and old.cpu == new.cpu
    # The hardware preloads words by the descriptor, and a driver allots registers and the bank.
    return False
