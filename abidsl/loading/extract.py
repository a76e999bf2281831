"""One module of a library, as the bytes that a driver loads."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ..formats.containers.choice import choose, nearest, numbers
from ..formats.containers.contents import Member, members
from ..formats.registry import BY_KIND, naming
from ..formats.source import Source, open_source
from ..kernels.names import matching, qualified_name, select, shortened
from ..runtime import Error
from . import compiled
from .library import Progress, can_search, likely, read_bitcode, target_id


class Extracted(NamedTuple):
    member: Member
    data: bytes
    kernels: list[str]
    """The mangled names that were asked for, by which a driver finds them."""
    warnings: list[str]
    siblings: list[Member]
    """All the library's modules."""


def extract(
    source: Source, cpu: str | None = None, *, kernel: str | None = None, module: int | None = None
) -> bytes:
    """The module that `cpu` would load `kernel` from, for `cuModuleLoadData` or the like.

    `kernel` is a name or a pattern, and may be left out where there is only one module to choose.
    `module` is an index from `modules`.
    """
    return find_module(source, cpu, kernel, module).data


def find_module(
    source: Source,
    cpu: str | None,
    kernel: str | None,
    index: int | None,
    progress: Progress = iter,
) -> Extracted:
    data, name = open_source(source)
    found, device = members(data, name), target_id(cpu)
    with naming(name):
        chosen, _ = choose(found, device, index)
        kernels: list[str] = []
        if kernel is not None:
            kernels, chosen = _holders(chosen, kernel, progress)
            chosen = nearest(chosen, device)
        member = _one_of(_loadable(chosen), kernels)
        _check(member, device)
        with naming(member):
            return Extracted(member, bytes(member.data()), kernels, _warnings(member), found)


def _holders(
    chosen: Sequence[Member], asked: str, progress: Progress
) -> tuple[list[str], list[Member]]:
    """The kernels that the name or pattern means, and the modules that hold all of them."""
    names: dict[Member, Collection[str]] = {}
    if can_search([asked]):
        names = {member: _names(member) for member in likely(progress(chosen), [asked])}
    if not matching(asked, _joined(names.values())):
        names = {member: _names(member) for member in progress(chosen)}
    kernels = select(asked, _joined(names.values()))
    holders = [member for member, held in names.items() if all(name in held for name in kernels)]
    if not holders:
        some = [member for member, held in names.items() if any(name in held for name in kernels)]
        raise Error(
            f"'{shortened(asked)}' matches {len(kernels)} kernels, and no one module holds them"
            f" all; they are in {numbers(some)}"
        )
    return kernels, holders


def _joined(lists: Iterable[Collection[str]]) -> Collection[str]:
    return {name: None for names in lists for name in names}.keys()


def _names(member: Member) -> Collection[str]:
    place = str(member)
    if member.kind == "bitcode":
        return read_bitcode(member, None, None).names
    if not BY_KIND[member.kind].reader:
        return ()
    return compiled.read_lazily(member.data(), place, kind=member.kind).names


def _check(member: Member, cpu: str | None) -> None:
    """Only the reader knows whether it is whole, and for this processor."""
    if member.kind != "bitcode":
        plain_cpu = cpu.partition(":")[0] if cpu else None
        compiled.read_lazily(member.data(), str(member), plain_cpu, kind=member.kind)


def _loadable(chosen: list[Member]) -> list[Member]:
    """A program keeps relocatable copies beside the linked one, and PTX beside machine code."""
    if len(chosen) == 1:
        return chosen
    linked = [member for member in chosen if not member.needs_linking()] or chosen
    ready = [member for member in linked if member.is_machine_code] or linked
    # Code that asks for no feature runs under any setting.
    return [member for member in ready if ":" not in (member.cpu or "")] or ready


def _one_of(chosen: list[Member], kernels: list[str]) -> Member:
    first, *others = chosen
    if not others:
        return first
    if not kernels:
        raise Error(f"choose with --kernel or --module among {numbers(chosen)}")
    builds = list(dict.fromkeys(member.cpu or "" for member in chosen))
    if len(builds) > 1 and ":" in "".join(builds):
        raise Error(f"it is built with different features; choose with --cpu: {', '.join(builds)}")
    # C++ requires every instance of a template to be the same, wherever it was compiled.
    is_instance = all(qualified_name(name).endswith(">") for name in kernels)
    if is_instance and _is_laid_out_alike(chosen, kernels):
        return first
    content = bytes(first.data())
    if all(member.data() == content for member in others):
        return first
    raise Error(
        f"{numbers(chosen)} each have a kernel of this name, and they may do different things;"
        " choose with --module"
    )


def _is_laid_out_alike(chosen: list[Member], kernels: list[str]) -> bool:
    """Two source files can each have a static template of one name."""
    if not all(member.is_laid_out for member in chosen):
        return False
    layouts = set()
    for member in chosen:
        module = compiled.read_lazily(member.data(), str(member), kind=member.kind)
        layouts.add(tuple(module[name].arguments for name in kernels))
    return len(layouts) == 1


def _warnings(member: Member) -> list[str]:
    if member.needs_linking():
        return [f"{member} is relocatable code, so link it before a driver loads it"]
    return []
