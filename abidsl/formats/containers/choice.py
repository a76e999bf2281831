"""Which of a file's modules to read, and what to say when that is not clear."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ...runtime import Error
from .. import registry
from .contents import Member
from .processors import also_runs, device, is_built_for, order

_LISTED = 8
_FALLBACKS = ("ptx", "lto_ir", "unknown")
"""What stands beside machine code for the same processor, and describes the same kernels."""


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
    fitting = [m for m in members if m.cpu and is_built_for(m.cpu, cpu)]
    fitting = fitting or [member for member in members if _answers_to(member, cpu)]
    groups = {member.group for member in fitting}
    left = [member for member in members if member.group not in groups]
    usable = [member for member in left if also_runs(_kind(member), member.cpu, cpu)]
    serving = "".join(_serving(usable, cpu))
    if not fitting:
        raise Error(f"nothing in it is built for {cpu}, only for {_names(built)}{serving}")
    warnings = []
    if any(map(_may_have_kernels, usable)):
        warnings.append(f"some of its code is not built for {cpu}, and is left out{serving}")
    if loose := [m for m in left if not m.cpu and _may_have_kernels(m)]:
        warnings.append(f"what names no processor is left out: {numbers(loose)}")
    return list(_best(fitting)), warnings


def numbers(members: Sequence[Member]) -> str:
    listed = ", ".join(str(member.index) for member in members[:_LISTED])
    more = f" and {len(members) - _LISTED} more" if len(members) > _LISTED else ""
    return f"module{'s' * (len(members) > 1)} {listed}{more}"


def _names(built: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(cpu.partition(":")[0] for cpu in built))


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


def _kind(member: Member) -> str:
    """Without decompressing it: only bundles leave the kind open, and they are AMD's as a rule."""
    return member.part.kind or ("amdgpu" if member.cpu else member.kind)


def _may_have_kernels(member: Member) -> bool:
    try:
        return not member.is_laid_out or bool(member.names())
    except Error:
        return True


def _best(members: list[Member]) -> Iterator[Member]:
    for _, group in groupby(members, lambda member: member.group):
        alike = list(group)
        compiled = [member for member in alike if member.part.kind not in _FALLBACKS]
        yield from compiled or [member for member in alike if member.part.kind == "ptx"] or alike


def _serving(members: Iterable[Member], cpu: str) -> Iterator[str]:
    """For each kind of module that a driver could use instead, those of the latest processor."""
    by_kind: dict[str, list[Member]] = {}
    for member in members:
        by_kind.setdefault(_kind(member), []).append(member)
    for kind, found in by_kind.items():
        latest = max((member.cpu or "" for member in found), key=order)
        those = [member for member in found if (member.cpu or "") == latest]
        what = registry.BY_KIND[kind].what + (f" for {latest}" if latest else "")
        flags = f"--module {those[0].index}" + f" --cpu {cpu}" * (kind == "ptx")
        flags = flags if kind in ("ptx", "spirv") else f"--cpu {latest}"
        yield f"; {what} in {numbers(those)} would serve (read it with {flags})"
