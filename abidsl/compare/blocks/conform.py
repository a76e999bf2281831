"""Seeded blocks under each of a target's rules, beside a compiler's layout of them."""

import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...loading import compiled
from ...runtime import Error, Target, types
from .departures import Departure, departures
from .glslang import Glslang
from .random_blocks import smaller
from .slang import Slang

_BATCH = 100
"""Blocks in one shader. glslang's time grows faster than their number."""

Compiler = Glslang | Slang


class Mismatch(NamedTuple):
    rule: str
    departure: Departure
    text: str


@dataclass
class Report:
    target: str
    compilers: list[str]
    seed: int
    rules: list[str]
    untried: dict[str, str]
    """Why each of the other rules was not compared."""
    blocks: int = 0
    mismatched: Counter[str] = field(default_factory=Counter)
    smallest: Mismatch | None = None


def conform(target: Target, blocks: int, seed: int, progress: Callable[[Report], None]) -> Report:
    compilers: dict[Compiler, list[str]] = {}
    untried = dict.fromkeys(target.block_layouts, "abidsl knows no compiler that has it")
    for kind in (Glslang, Slang):
        rules = [rule for rule in target.block_layouts if rule in kind.rules]
        program = next(filter(None, map(shutil.which, kind.names)), None)
        if rules and program:
            compilers[kind(program)] = rules
        untried |= dict.fromkeys(rules, f"{kind.names[0]} is not on PATH; {kind.package} has it")
    tried = [rule for rules in compilers.values() for rule in rules]
    untried = {rule: reason for rule, reason in untried.items() if rule not in tried}
    if not tried:
        rule, reason = next(iter(untried.items()))
        raise Error(f"no block layout of {target.name} can be compared; for {rule}, {reason}")

    report = Report(target.name, [each.version for each in compilers], seed, tried, untried)
    while report.blocks < blocks:
        numbers = range(report.blocks, min(blocks, report.blocks + _BATCH))
        for compiler, rules in compilers.items():
            batch = [compiler.block(seed, number) for number in numbers]
            trials = [(rule, block) for block in batch for rule in rules]
            for rule, block, departure in _failures(target, compiler, trials):
                report.mismatched[rule] += 1
                if report.smallest is None:
                    report.smallest = _shrunk(target, compiler, rule, block, departure)
        report.blocks += len(numbers)
        progress(report)
    return report


def _failures(
    target: Target, compiler: Compiler, trials: Sequence[tuple[str, types.Struct]]
) -> list[tuple[str, types.Struct, Departure]]:
    if not trials:
        return []
    module = compiled.read(compiler.compile(compiler.source(trials)), "the compiler's output")
    shapes = {argument.binding: argument.shape for argument in module["main"].arguments}
    failures = []
    for number, (rule, block) in enumerate(trials):
        if (shape := shapes.get(number)) is None:
            text = compiler.source([(rule, block)])
            raise Error(f"cannot read the layout that {compiler.version} gives this block:\n{text}")
        found = departures(target.block_layouts[rule], target.data_layout, block, shape)
        if departure := next(found, None):
            failures.append((rule, block, departure))
    return failures


def _shrunk(
    target: Target, compiler: Compiler, rule: str, block: types.Struct, departure: Departure
) -> Mismatch:
    while failures := _failures(target, compiler, [(rule, each) for each in smaller(block)]):
        _, block, departure = min(failures, key=lambda failure: len(str(failure[1])))
    return Mismatch(rule, departure, compiler.source([(rule, block)]))
