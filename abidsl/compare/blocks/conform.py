"""Seeded blocks under each of a target's rules, beside glslang's layout of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...loading import compiled
from ...runtime import Error, Target, types
from .departures import Departure, departures
from .glslang import RULES, Glslang, shader
from .random_blocks import random_block, smaller

_BATCH = 100
"""Blocks in one shader. glslang's time grows faster than their number."""


class Mismatch(NamedTuple):
    rule: str
    departure: Departure
    text: str


@dataclass
class Report:
    target: str
    compiler: str
    seed: int
    rules: tuple[str, ...]
    untried: tuple[str, ...]
    """The rules that the compiler lacks."""
    blocks: int = 0
    mismatched: Counter[str] = field(default_factory=Counter)
    smallest: Mismatch | None = None


def conform(target: Target, blocks: int, seed: int, progress: Callable[[Report], None]) -> Report:
    rules = tuple(rule for rule in target.block_layouts if rule in RULES)
    untried = tuple(rule for rule in target.block_layouts if rule not in RULES)
    if not rules:
        raise Error(f"glslang knows none of {target.name}'s block layouts, only {', '.join(RULES)}")
    glslang = Glslang()
    report = Report(target.name, glslang.version, seed, rules, untried)
    while report.blocks < blocks:
        numbers = range(report.blocks, min(blocks, report.blocks + _BATCH))
        batch = [random_block(seed, number) for number in numbers]
        trials = [(rule, block) for block in batch for rule in rules]
        for rule, block, departure in _failures(target, glslang, trials):
            report.mismatched[rule] += 1
            report.smallest = report.smallest or _shrunk(target, glslang, rule, block, departure)
        report.blocks += len(batch)
        progress(report)
    return report


def _failures(
    target: Target, glslang: Glslang, trials: Sequence[tuple[str, types.Struct]]
) -> list[tuple[str, types.Struct, Departure]]:
    module = compiled.read(glslang.compile(shader(trials)), "glslang's output")
    shapes = {argument.binding: argument.shape for argument in module["main"].arguments}
    failures = []
    for number, (rule, block) in enumerate(trials):
        if (shape := shapes.get(number)) is None:
            raise Error(f"cannot read glslang's layout of this block:\n{shader([(rule, block)])}")
        found = departures(target.block_layouts[rule], target.data_layout, block, shape)
        if departure := next(found, None):
            failures.append((rule, block, departure))
    return failures


def _shrunk(
    target: Target, glslang: Glslang, rule: str, block: types.Struct, departure: Departure
) -> Mismatch:
    while failures := _failures(target, glslang, [(rule, each) for each in smaller(block)]):
        _, block, departure = min(failures, key=lambda failure: len(str(failure[1])))
    return Mismatch(rule, departure, shader([(rule, block)]))
