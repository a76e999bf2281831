"""A whole run: batches of random kernels, a tally of their outcomes, and one shrunk mismatch."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle

from ...runtime import Error, Target
from ...spec.model import Spec
from ...targets import catalog
from ..toolchain import Rejection, Toolchain, default_features
from .oracles import oracle_for
from .random_kernels import Generator
from .samples import Sample, Setting, module_text
from .shrink import shrink
from .trials import Examiner, Outcome, Result, Trial
from .vocabulary import vocabulary

_LARGEST_BATCH = 250
_LEAST_BATCHES = 13
"""A short run still has a batch for each of the processors that come first."""


@dataclass(frozen=True)
class Mismatch:
    text: str
    """A module with one kernel."""
    cpu: str
    outcome: Outcome


@dataclass
class Report:
    target: str
    seed: int
    compilers: list[str]
    results: Counter[Result] = field(default_factory=Counter)
    reasons: Counter[tuple[Result, str]] = field(default_factory=Counter)
    """Of the kernels that are neither the same nor a mismatch."""
    compared: Counter[str] = field(default_factory=Counter)
    """The facts of the kernels that are the same."""
    unknown: Counter[str] = field(default_factory=Counter)
    """Those that only the spec stated."""
    processors: Counter[str] = field(default_factory=Counter)
    untried: dict[str, str] = field(default_factory=dict)
    """Processors that the compiler lacks, with its words."""
    smallest: Mismatch | None = None
    """The first mismatch, shrunk."""

    @property
    def passed(self) -> bool:
        return bool(self.compared) and not self.results[Result.MISMATCH]


class Run:
    def __init__(
        self,
        spec: Spec,
        toolchain: Toolchain,
        seed: int = 0,
        cpus: Sequence[str] = (),
        strict: bool = False,
    ) -> None:
        """With `strict`, a refusal that is neither the compiler's nor a known one is a mismatch."""
        self.target: Target = catalog.compile_spec(spec)
        words, oracle = vocabulary(spec), oracle_for(self.target, toolchain)
        self.examiner = Examiner(oracle, words.is_scarce if strict else None)
        self.report = Report(spec.name, seed, oracle.versions())
        self._generator = Generator(words, seed)
        # A back end has a data layout of its own, but a user's tool knows only what the IR says.
        self._data_layout = self.target.data_layout.text if toolchain.oracle else ""
        self._asked = cpus
        known = words.processors or (("", ""),)
        self._processors = [
            pair
            for cpu in cpus
            for pair in [p for p in known if p[0] == cpu] or [(cpu, default_features(cpu))]
        ] or list(known)

    def finish(self, kernels: int, progress: Callable[[Report], None] = lambda _: None) -> Report:
        report = self.report
        batches = len(self._processors) if self._asked else _LEAST_BATCHES
        for trial, outcomes in self.trials(kernels, min(-(-kernels // batches), _LARGEST_BATCH)):
            report.processors[trial.setting.cpu] += len(outcomes)
            for sample, outcome in zip(trial.samples, outcomes, strict=True):
                report.results[outcome.result] += 1
                if outcome.comparison:
                    report.compared += outcome.comparison.compared
                    report.unknown += outcome.comparison.unknown
                if outcome.result is Result.MISMATCH:
                    if report.smallest is None:
                        report.smallest = self._shrunk(trial.setting, sample, outcome)
                elif outcome.reason:
                    report.reasons[outcome.result, outcome.reason] += 1
            progress(report)
        return report

    def trials(self, kernels: int, batch: int) -> Iterator[tuple[Trial, list[Outcome]]]:
        for done, processor in zip(range(0, kernels, batch), cycle(self._usable()), strict=False):
            setting = self._setting(*processor)
            if setting.builtins and self._fault(setting):  # Some processors have no printf.
                setting = replace(setting, builtins=())
            samples = self._generator.samples(min(batch, kernels - done))
            yield self.examiner.examine(self.target, setting, samples)

    def _setting(self, cpu: str, features: str) -> Setting:
        return replace(self._generator.setting(cpu, features), data_layout=self._data_layout)

    def _usable(self) -> Iterator[tuple[str, str]]:
        """The processors for which the compiler takes the simplest kernel."""
        faults = []
        for cpu, features in self._processors:
            if fault := self._fault(replace(self._setting(cpu, features), builtins=())):
                self.report.untried[cpu] = fault
                place = f" for {cpu}" if cpu else ""
                faults.append(f"the compiler fails on the simplest kernel{place}: {fault}")
                if self._asked or len(faults) == len(self._processors):
                    raise Error(faults[0])
            else:
                yield cpu, features

    def _fault(self, setting: Setting) -> str | None:
        try:
            self.examiner.oracle.ask(setting, [self._generator.simplest()])
        except Rejection as rejection:
            return str(rejection)
        return None

    def _shrunk(self, setting: Setting, sample: Sample, first: Outcome) -> Mismatch:
        outcomes = {(setting, sample): first}

        def fails(setting: Setting, sample: Sample) -> bool:
            _, [outcome] = self.examiner.examine(self.target, setting, [sample])
            outcomes[setting, sample] = outcome
            return outcome.result is Result.MISMATCH and _sort(outcome) == _sort(first)

        setting, sample = shrink(setting, sample, fails)
        return Mismatch(module_text(setting, [sample]), setting.cpu, outcomes[setting, sample])


def _sort(outcome: Outcome) -> str:
    return outcome.reason.partition(":")[0]
