"""A batch of kernels with the compiler's answers, and the verdict on a spec."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from ...formats.llvm_process import read_module
from ...kernels.module import Module
from ...llvm_text import signatures
from ...llvm_text.module import PrintedModule
from ...runtime import Error, Kernel, Parameter, Refusal, Target, layout
from ...runtime.placement.reasons import PAST_LIMIT
from ..answers import lists_arguments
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
    comparison: Comparison | None = None


@dataclass(frozen=True)
class Trial:
    setting: Setting
    samples: Sequence[Sample]
    module: PrintedModule
    answers: Mapping[str, Answer]


class Examiner:
    """Puts kernels to one compiler, and remembers which of the known bugs it has."""

    def __init__(self, oracle: Oracle, may_refuse: Callable[[Parameter], bool] | None) -> None:
        """`may_refuse` names the parameters that the spec alone may refuse. None allows any."""
        self.oracle = oracle
        self._may_refuse = may_refuse
        self._crashes: list[Crash] = []

    def examine(
        self, target: Target, setting: Setting, samples: Sequence[Sample]
    ) -> tuple[Trial, list[Outcome]]:
        module = read_module(module_text(setting, samples).encode(), "a random module")
        ours = dict(_layouts(target, module))
        # The compiler will most likely fail on these, and bisecting for them would be slow.
        alone = {name for name, kernel in ours.items() if not isinstance(kernel, Kernel)}
        trial = Trial(setting, samples, module, self._answers(setting, samples, alone))
        return trial, list(self._outcomes(target, ours, trial))

    def judge(self, target: Target, trial: Trial) -> Iterator[Outcome]:
        """The outcomes for another spec, from the answers that the compiler gave before."""
        return self._outcomes(target, dict(_layouts(target, trial.module)), trial)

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
                errors = found.errors if isinstance(found, Module) else {}
                for name in (sample.name for sample in batch):
                    lacking = errors.get(name, "its output lacks the kernel")
                    answers[name] = found.get(name, lacking)
        return answers

    def _outcomes(
        self, target: Target, ours: Mapping[str, Kernel | Error], trial: Trial
    ) -> Iterator[Outcome]:
        for sample in trial.samples:
            match ours.get(sample.name), trial.answers[sample.name]:
                case _, Crash() as crash:
                    yield Outcome(Result.KNOWN_BUG, f"{crash.name}: {crash.reason}")
                case Kernel() as kernel, Kernel() as theirs:
                    yield self._compared(target, sample, kernel, theirs)
                case Kernel(), complaint:
                    reason = f"the compiler fails on what the spec lays out: {complaint}"
                    yield Outcome(Result.MISMATCH, reason)
                case Error() as error, answer:
                    yield self._refused(sample, error, isinstance(answer, Kernel))
                case _:
                    yield Outcome(Result.MISMATCH, "the spec does not take it for a kernel")

    def _compared(self, target: Target, sample: Sample, ours: Kernel, theirs: Kernel) -> Outcome:
        visible, scope = self.oracle.visible(ours, target)
        comparison = Comparison()
        compare_kernels(visible, theirs, scope, comparison)
        if not (differences := tuple(comparison.differences)):
            return Outcome(Result.SAME, comparison=comparison)
        for quirk in QUIRKS:
            if quirk.explains(sample, theirs, differences):
                return Outcome(Result.KNOWN_BUG, f"{quirk.name}: {quirk.reason}")
        return Outcome(Result.MISMATCH, "the layouts differ", differences)

    def _refused(self, sample: Sample, error: Error, compiled: bool) -> Outcome:
        reason = error.reason if isinstance(error, Refusal) else str(error)
        if not compiled:
            return Outcome(Result.BOTH_REFUSE, reason)
        if self._may_refuse:
            is_excused = any(map(self._may_refuse, sample.parameters))
            is_excused &= reason.startswith(DELIBERATE_REFUSALS)
        else:
            # A rule may refuse what its runtime cannot pass, but a limit is about the compiler.
            is_excused = not reason.startswith(PAST_LIMIT)
        if is_excused:
            return Outcome(Result.SPEC_REFUSES, reason)
        return Outcome(Result.MISMATCH, f"the compiler takes what the spec refuses: {error}")


def _layouts(target: Target, module: PrintedModule) -> Iterator[tuple[str, Kernel | Error]]:
    # Metadata can confirm a slot even where the code reads from elsewhere.
    checks_reads = not lists_arguments(target.triple or "")
    for signature in signatures.kernels(module, target):
        try:
            if signature.error:
                raise Error(signature.error)
            # Where offsets wait for facts, these are those of a kernel for which none holds.
            function = replace(signature.function, stated=())
            kernel = layout(target, signature.parameters, function, checks_reads=checks_reads)
            yield signature.name, kernel
        except Error as error:
            yield signature.name, error
