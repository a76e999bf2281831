"""Choosing the target that a module means, by its triple and its flags."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from ..llvm_text.doubts import about_flags
from ..llvm_text.module import PrintedModule
from ..runtime import Error, Target
from .catalog import names, shipped, target, triple_patterns
from .triples import fits, is_same_machine


class Choice(NamedTuple):
    target: Target
    warnings: tuple[str, ...] = ()
    assumed_version: bool = False


def for_module(named: str | os.PathLike[str] | Target | None, module: PrintedModule) -> Choice:
    """Like `choose`, but a module that has no triple may be told by its calling conventions."""
    triple, warnings = module.triple, module.warnings
    if named is None and not triple and (triple := _implied_triple(module)):
        warnings += (f"the module has no triple; its calling convention suggests {triple}",)
    choice = choose(named, triple, module.flags)
    return choice._replace(warnings=warnings + choice.warnings)


def _implied_triple(module: PrintedModule) -> str:
    """Nothing, unless all the targets that would find a kernel in it are for one architecture."""
    keywords = {word for function in module.definitions for word in function.keywords}
    finders = [t for t in shipped() if not keywords.isdisjoint(t.kernels.calling_conventions)]
    triples = [t.triple or "" for t in sorted(finders, key=lambda t: -t.detection.priority)]
    return triples[0] if len({triple.partition("-")[0] for triple in triples}) == 1 else ""


def choose(
    named: str | os.PathLike[str] | Target | None, triple: str, flags: Mapping[str, int]
) -> Choice:
    """The named target, or else the likeliest for a module with this triple and these flags."""
    if named is None:
        return _detect(triple, flags)
    chosen = named if isinstance(named, Target) else target(named)
    warnings = []
    if triple and not _is_for(chosen, triple):
        warnings.append(f"the module's triple is {triple}, which {chosen.name} is not for")
    if is_for_another_version(chosen, triple, flags):
        warnings += about_flags(chosen, flags)
    return Choice(chosen, tuple(warnings))


def is_for_another_version(target: Target, triple: str, flags: Mapping[str, int]) -> bool:
    """Whether a module's flags ask for a version whose arguments lie otherwise."""
    if not any(about_flags(target, flags)):
        return False
    try:
        return not are_alike(target, _detect(triple, flags).target)
    except Error:
        return True


def are_alike(one: Target, other: Target) -> bool:
    """Whether they are for one machine, and add the same implicit arguments."""
    ours, theirs = ((t.triple, t.data_layout.text, t.header, t.implicit) for t in (one, other))
    return ours == theirs


def _is_for(target: Target, triple: str) -> bool:
    """A target that names no triple is for any."""
    if target.triple and is_same_machine(target.triple, triple):
        return True
    patterns = target.detection.triples
    return fits(triple, patterns) if patterns else not target.triple


def _detect(triple: str, flags: Mapping[str, int]) -> Choice:
    patterns = triple_patterns()
    family = [target(name) for name, each in patterns.items() if triple and fits(triple, each)]
    exact = [t for t in family if t.detection.module_flags.items() <= flags.items()]
    assumed = [
        t
        for t in family
        if t.detection.without_flags and not t.detection.module_flags.keys() & flags.keys()
    ]
    if not (candidates := exact or assumed):
        raise Error(_no_target(triple, flags, family))
    candidates = [t for t in candidates if t.name not in names()] or candidates  # A user's first.
    best, *others = sorted(candidates, key=lambda t: -t.detection.priority)
    warnings = []
    if not exact:
        missing = " or ".join(best.detection.module_flags)
        warnings.append(f"the module has no {missing} flag; assuming {best.name} (see --target)")
    if others:
        rest = ", ".join(t.name for t in others)
        warnings.append(f"assuming {best.name}; the module also fits {rest} (see --target)")
    return Choice(best, tuple(warnings), assumed_version=not exact)


def _no_target(triple: str, flags: Mapping[str, int], family: list[Target]) -> str:
    asked = sorted({flag for t in family for flag in t.detection.module_flags} & flags.keys())
    values = "".join(f" with {flag} {flags[flag]}" for flag in asked)
    fault = f"no target is for {triple}{values}" if triple else "the module has no triple"
    return f"{fault}; name one with --target: {', '.join(names())}, or a spec's path"
