"""A batch of kernels with the compiler's answers, and the verdict on a spec."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ...ir import signatures
from ...ir.input import read_module
from ...ir.module import PrintedModule
from ...runtime import Error, Kernel, Refusal, Target, layout
from ..differences import Comparison, Difference, compare_kernels
from ..toolchain import Rejection
from .known_bugs import CRASHES, DELIBERATE_REFUSALS, QUIRKS, Crash
from .oracles import Oracle
from .samples import Sample, Setting, module_text

Answer = Kernel | Crash | str
"""A layout, the known bug that keeps the compiler from giving one, or its complaint."""


class Result(StrEnum):
    SAME = "same"
    BOTH_REFUSE = "both_refuse"
    SPEC_REFUSES = "spec_refuses"
    KNOWN_BUG = "known_bug"
    MISMATCH = "mismatch"


@dataclass(frozen=True)
class Outcome:
    result: Result
    reason: str = ""
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True)
class Trial:
    setting: Setting
    samples: Sequence[Sample]
    module: PrintedModule
    answers: Mapping[str, Answer]


class Examiner:
    """Puts kernels to one compiler, and remembers which of the known bugs it has."""

    def __init__(self, oracle: Oracle, strict: bool = False) -> None:
        self.oracle = oracle
        self._strict = strict
        self._crashes: list[Crash] = []

    def examine(
        self, target: Target, setting: Setting, samples: Sequence[Sample]
    ) -> tuple[Trial, list[Outcome]]:
        module = read_module(module_text(setting, samples).encode(), "a random module")
        ours = dict(_layouts(target, module))
        # The compiler will most likely fail on these, and bisecting for them would be slow.
        alone = {name for name, kernel in ours.items() if not isinstance(kernel, Kernel)}
        trial = Trial(setting, samples, module, self._answers(setting, samples, alone))
        return trial, [
            self._outcome(target, ours.get(s.name), trial.answers[s.name]) for s in samples
        ]

    def judge(self, target: Target, trial: Trial) -> Iterator[Outcome]:
        """The outcomes for another spec, from the answers that the compiler gave before."""
        ours = dict(_layouts(target, trial.module))
        return (
            self._outcome(target, ours.get(s.name), trial.answers[s.name]) for s in trial.samples
        )

    def _answers(
        self, setting: Setting, samples: Sequence[Sample], alone: Collection[str]
    ) -> dict[str, Answer]:
        answers: dict[str, Answer] = {}
        waiting = [[s for s in samples if s.name not in alone]]
        waiting += [[s] for s in samples if s.name in alone]
        while waiting:
            batch = waiting.pop()
            for crash in self._crashes:
                answers |= {sample.name: crash for sample in batch if crash.affects(sample)}
            if not (batch := [sample for sample in batch if sample.name not in answers]):
                continue
            try:
                found = self.oracle.ask(setting, batch)
            except Rejection as rejection:
                known = (c for c in CRASHES if c.explains(setting, str(rejection)))
                if new := [crash for crash in known if any(map(crash.affects, batch))]:
                    self._crashes += new
                    waiting.append(batch)
                elif len(batch) > 1:
                    waiting += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
                else:
                    answers[batch[0].name] = str(rejection)
            else:
                answers |= {s.name: found.get(s.name, "its output lacks the kernel") for s in batch}
        return answers

    def _outcome(self, target: Target, ours: Kernel | Error | None, theirs: Answer) -> Outcome:
        if isinstance(theirs, Crash):
            return Outcome(Result.KNOWN_BUG, f"{theirs.name}: {theirs.reason}")
        if ours is None:
            return Outcome(Result.MISMATCH, "the spec does not take it for a kernel")
        if isinstance(ours, Error):
            reason = ours.reason if isinstance(ours, Refusal) else str(ours)
            if isinstance(theirs, str):
                return Outcome(Result.BOTH_REFUSE, reason)
            if self._is_excused(target, reason):
                return Outcome(Result.SPEC_REFUSES, reason)
            return Outcome(Result.MISMATCH, f"the compiler takes what the spec refuses: {ours}")
        if isinstance(theirs, str):
            return Outcome(
                Result.MISMATCH, f"the spec lays out what the compiler fails on: {theirs}"
            )
        visible, scope = self.oracle.visible(ours, target)
        comparison = Comparison()
        compare_kernels(visible, theirs, scope, comparison)
        if not (differences := tuple(comparison.differences)):
            return Outcome(Result.SAME)
        for quirk in QUIRKS:
            if quirk.explains(theirs, differences):
                return Outcome(Result.KNOWN_BUG, f"{quirk.name}: {quirk.reason}")
        return Outcome(Result.MISMATCH, "the layouts differ", differences)

    def _is_excused(self, target: Target, reason: str) -> bool:
        """A rule may refuse what its runtime cannot pass. A limit is a claim about the compiler."""
        if self._strict:
            return reason.startswith(DELIBERATE_REFUSALS)
        return all(reason != limit.reason for limit in target.limits)


def _layouts(target: Target, module: PrintedModule) -> Iterator[tuple[str, Kernel | Error]]:
    for signature in signatures.kernels(module, target):
        try:
            if signature.error:
                raise Error(signature.error)
            yield signature.name, layout(target, signature.parameters, signature.function)
        except Error as error:
            yield signature.name, error
