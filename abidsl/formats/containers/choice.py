"""Which of a file's modules a processor would load, and what to say when that is not clear."""

from collections.abc import Iterable, Sequence

from ...runtime import Error
from .. import registry
from .contents import Member
from .processors import Fit, device, fit, order, vendor

_LISTED = 8
_UNLOADABLE = ("lto_ir", "unknown")


def choose(
    members: Sequence[Member], cpu: str | None, index: int | None
) -> tuple[list[Member], list[str]]:
    """The modules, and warnings about kernels that they leave out."""
    if not members:
        raise Error("it holds no GPU code, so it has no kernels")
    if index is not None:
        if not 0 <= index < len(members):
            raise Error(f"it has no module {index}; they are numbered 0 to {len(members) - 1}")
        return [members[index]], []
    built = sorted({member.cpu for member in members if member.cpu}, key=order)
    if not built:
        return list(members), []
    if cpu is None and len({*map(device, built)}) > 1:
        raise Error(f"it is built for several processors; choose one with --cpu: {_names(built)}")
    cpu = cpu or device(built[0])
    groups: dict[int, list[Member]] = {}
    for member in members:
        groups.setdefault(member.group, []).append(member)
    chosen = [member for group in groups.values() for member in _loaded(group, cpu)]
    chosen = chosen or [member for member in members if _answers_to(member, cpu)]
    served = {member.group for member in chosen}
    left = [group for number, group in groups.items() if number not in served]
    portable = [member for group in left for member in _portable(group, cpu)]
    if not chosen:
        hint = _serving(portable) or _missing_archive(members)
        raise Error(f"nothing in it runs on {cpu}; it is built for {_names(built)}{hint}")
    warnings = []
    if portable:
        warnings.append(f"some of its code is left out for {cpu}{_serving(portable)}")
    loose = [m for group in left for m in group if not m.cpu and m not in portable]
    if loose := [member for member in loose if _may_have_kernels(member)]:
        warnings.append(f"what names no processor is left out: {numbers(loose)}")
    return chosen, warnings


def nearest(members: list[Member], cpu: str | None) -> list[Member]:
    """Of the modules that hold one kernel, those that were built for the closest processor.

    Some libraries have a fat binary for each processor, and pick among them as they run.
    """
    fits = [fit_of(member, cpu) for member in members]
    nearness = [each.nearness if each else 0 for each in fits]
    best = max(nearness)
    return [member for member, each in zip(members, nearness, strict=True) if each == best]


def fit_of(member: Member, cpu: str | None) -> Fit | None:
    if not member.cpu or not cpu:
        return None
    # Asking a member for its kind would decompress it. Only NVIDIA's kinds matter.
    kind = member.kind if vendor(member.cpu) == "nvidia" else ""
    return fit(kind, member.cpu, cpu, member.part.abi_version)


def numbers(members: Sequence[Member]) -> str:
    listed = ", ".join(str(member.index) for member in members[:_LISTED])
    if len(members) == 1:
        return f"module {listed}"
    more = f" and {len(members) - _LISTED} more" if len(members) > _LISTED else ""
    return f"modules {listed}{more}"


def _names(built: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(cpu.partition(":")[0] for cpu in built))


def _loaded(group: list[Member], cpu: str) -> list[Member]:
    """What no driver loads is chosen last, so that reading it says why it has no layout."""
    ranks = {}
    for member in group:
        if found := fit_of(member, cpu):
            ranks[member] = member.part.kind not in _UNLOADABLE, found
    best = max(ranks.values(), default=None)
    return [member for member, rank in ranks.items() if rank == best]


def _answers_to(member: Member, cpu: str) -> bool:
    """A device has the archive's label, and the several names that its reader knows."""
    if member.part.cpu == cpu:
        return True
    if member.part.kind != "zebin" or member.cpu == member.part.cpu or cpu[0].isdigit():
        return False
    try:
        return registry.read_facts(member.data(), "", cpu) is not None
    except Error:
        return False


def _portable(group: list[Member], cpu: str) -> list[Member]:
    """The SPIR-V that this processor's driver could compile. Only that would settle its offsets."""
    vendors = {vendor(member.cpu) for member in group if member.cpu} or {"other"}
    if vendor(cpu) not in vendors - {"nvidia"}:
        return []
    return [member for member in group if not member.cpu and member.kind == "spirv"]


def _serving(portable: Sequence[Member]) -> str:
    if not portable:
        return ""
    first = portable[0].index
    return f"; the SPIR-V in {numbers(portable)} would serve (read it with --module {first})"


def _missing_archive(members: Sequence[Member]) -> str:
    origin = members[0].part.origin or ""
    if not origin.endswith(".kpack"):
        return ""
    return f"; each processor needs an archive like {origin}"


def _may_have_kernels(member: Member) -> bool:
    try:
        return not member.is_laid_out or bool(member.names())
    except Error:
        return True
