"""The kernels of a library's chosen modules, read no further than the caller's names require."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress

from ..formats.containers.contents import Member
from ..formats.llvm_process import read_module
from ..formats.registry import naming
from ..kernels.module import Module
from ..kernels.names import matching, trace
from ..runtime import Error, Target
from ..targets import catalog
from .from_ir import lay_out
from .merged import Read, merge

Progress = Callable[[Sequence[Member]], Iterable[Member]]
"""It passes the modules on as they are read."""


def read_modules(
    chosen: Sequence[Member],
    read: Read,
    name: str,
    cpu: str | None,
    warnings: Sequence[str],
    asked: Sequence[str],
    progress: Progress,
) -> Module:
    """With names or patterns in `asked`, the result may lack the other kernels."""

    def wanted(names: Collection[str]) -> list[str]:
        return [found for each in asked for found in matching(each, names)]

    if len(chosen) > 1 and can_search(asked):
        with suppress(Error):  # Reading every module gives the better message.
            some = merge(likely(progress(chosen), asked), read, name, cpu, warnings, wanted)
            if all(matching(each, some.names) for each in asked):
                return some
    return merge(progress(chosen), read, name, cpu, warnings, wanted)


def read_bitcode(member: Member, named: Target | None, cpu: str | None) -> Module:
    place = str(member)
    with naming(place):
        data = bytes(member.data())
    module = read_module(data, place)
    if named is None and member.part.target:
        named = catalog.target(member.part.target)
        if module.triple.partition("-")[0] != (named.triple or "").partition("-")[0]:
            raise Error(
                f"{place}: it is for {module.triple}, and {named.name} is for {named.triple};"
                " name a spec for its driver with --target"
            )
    return lay_out(module, place, named, cpu)


def target_id(cpu: str | None) -> str | None:
    """A processor as the user gave it, with any features, in the form that files have."""
    return (cpu or "").strip().lower() or None


def can_search(asked: Sequence[str]) -> bool:
    """Whether each name has a word that a module's bytes can be searched for."""
    return bool(asked) and all(map(trace, asked))


def likely(members: Iterable[Member], asked: Sequence[str]) -> Iterable[Member]:
    """One at a time, so that each is read while it is still decompressed."""
    words = [trace(each) for each in asked]
    return (member for member in members if member.may_hold(words))
