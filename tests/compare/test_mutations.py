"""The check can fail: with any one fact of a spec wrong, conform finds a mismatch."""

from itertools import islice

import pytest

from abidsl.compare.conform.run import Run
from abidsl.compare.conform.trials import Result
from abidsl.compare.toolchain import Toolchain
from abidsl.spec.load import load_spec
from abidsl.targets import catalog
from tests.compare.mutations import mutants
from tests.tools import require

MOST_KERNELS = 2000
NO_PTXAS = "only ptxas 12 and older have these processors"
SURVIVORS = {
    "placement.slots.scalar.when: without type float": (
        "the alternative before it already takes the integers of 32 and 64 bits"
    ),
    "placement.slots.odd-scalar.when: without type float": (
        "the only float left is x86_fp80, which llc cannot compile"
    ),
    "placement.slots.reference.when: without annotation"
    " sampler/read_only_image/write_only_image/read_write_image": (
        "ptxas rejects a texture instruction on a parameter that has no annotation"
    ),
    "placement.slots.stack-aligned.then.align: stack_align_attribute": (
        "LLVM has no `alignstack(0)`, so the rule's other choice is never taken"
    ),
    "placement.limits.before-volta: deleted": NO_PTXAS,
    "placement.limits.before-volta.size: 4351": NO_PTXAS,
    "placement.limits.before-volta.size: 4353": NO_PTXAS,
}


class Corpus:
    """One run's batches. Each is compiled once, when a mutant has survived those before it."""

    def __init__(self, spec, seed):
        self.run = Run(spec, Toolchain(require("llc-22"), require("ptxas")), seed, strict=True)
        self.fresh = self.run.trials(MOST_KERNELS, batch=50)
        self.trials = []

    def __iter__(self):
        yield from self.trials
        for trial, outcomes in self.fresh:
            assert Result.MISMATCH not in [outcome.result for outcome in outcomes]
            self.trials.append(trial)
            yield trial

    def catches(self, mutant, batches=None):
        target = catalog.compile_spec(mutant)
        outcomes = (o for t in islice(self, batches) for o in self.run.examiner.judge(target, t))
        return any(outcome.result is Result.MISMATCH for outcome in outcomes)


# Any seed serves. These come upon the rarest kernels early, which keeps the test short.
@pytest.mark.parametrize(
    ("name", "section", "seed", "least"),
    [
        ("amdhsa-v4", "implicit_arguments", 0, 60),
        ("amdhsa-v5", "", 27, 160),
        ("nvptx-opencl", "", 11, 120),
    ],
)
def test_every_mutation_that_changes_a_layout_is_caught(name, section, seed, least):
    spec = load_spec(name)
    corpus = Corpus(spec, seed)
    changed = {change: mutant for change, mutant in mutants(spec) if change.startswith(section)}
    assert len(changed) >= least
    survivors = [
        change
        for change, mutant in changed.items()
        if not corpus.catches(mutant, batches=4 if change in SURVIVORS else None)
    ]
    assert survivors == [change for change in changed if change in SURVIVORS]


def test_the_other_specs_state_no_further_fact():
    v4, v5, v6, cuda, opencl = map(
        load_spec, ["amdhsa-v4", "amdhsa-v5", "amdhsa-v6", "nvptx-cuda", "nvptx-opencl"]
    )
    assert v4.placement == v5.placement == v6.placement
    assert v4.local_memory == v5.local_memory == v6.local_memory
    assert v5.implicit_arguments == v6.implicit_arguments
    assert dict(mutants(cuda)).keys() <= dict(mutants(opencl)).keys()
    assert set(cuda.placement.slots) <= set(opencl.placement.slots)
    assert SURVIVORS.keys() <= dict(mutants(opencl)).keys()
