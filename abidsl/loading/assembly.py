"""Offsets for a kernel in assembly, whose arguments have only sizes and alignments."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ..formats.facts import KernelFacts, Unplaced
from ..runtime import Function, InBuffer, Refusal, Target, matches
from ..runtime.placement.offsets import place

_Slots = Sequence[tuple[int, int]]


def placed(
    name: str, facts: KernelFacts, cpu: str | None, unplaced: Unplaced, target: Target
) -> KernelFacts:
    function = Function(
        name,
        cpu=cpu,
        attributes={"target-features": unplaced.features},
        static_local_size=facts.static_local_size,
    )
    slots = [(argument.size or 0, argument.align or 1) for argument in facts.arguments]
    try:
        found = place(target, slots, function)
    except Refusal as refusal:
        if refusal.position is None:
            raise
        culprit = facts.arguments[refusal.position].name
        raise Refusal(refusal.reason, refusal.position, culprit) from None

    warnings = [*facts.warnings, *found.warnings]
    others = _one_of_each_family(unplaced.other_cpus, target)
    moved = [
        o for o in others if _offsets(target, slots, replace(function, cpu=o)) != found.offsets
    ]
    if moved:
        warnings.append(
            f"kernel '{name}': these offsets hold on {cpu}; a driver that compiles"
            f" this PTX for {' or '.join(moved)} uses others, so name the GPU with --cpu"
        )
    arguments = tuple(
        replace(argument, location=InBuffer(offset)) if argument.size else argument
        for argument, offset in zip(facts.arguments, found.offsets, strict=True)
    )
    size = found.end
    if not unplaced.counts_final_padding:
        size = max(((a.offset or 0) + a.size for a in arguments if a.size), default=0)
    return replace(
        facts, arguments=arguments, size=size, assumed_cpu=bool(moved), warnings=tuple(warnings)
    )


@cache
def _one_of_each_family(cpus: Sequence[str], target: Target) -> list[str]:
    firsts = []
    for family in target.families:
        firsts += [cpu for cpu in cpus if matches(cpu, *family.patterns)][:1]
    return firsts


def _offsets(target: Target, slots: _Slots, function: Function) -> Sequence[int] | None:
    try:
        return place(target, slots, function).offsets
    except Refusal:
        return None
