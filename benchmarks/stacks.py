"""The specs in examples/stacks on 2,000 random signatures each, in all four languages.

    python -m benchmarks.stacks

DPC++ is left out unless `icpx` is on the path.
"""

import shutil
import tempfile
from pathlib import Path

from tests.stacks import opencl_kernels, sycl_kernels
from tests.stacks.languages import Programs
from tests.stacks.test_stacks import TRIPLES

COUNT, SEED = 2000, 2


def mismatches(ours: dict[str, object], theirs: dict[str, object]) -> int:
    assert len(theirs) == COUNT
    return sum(ours.get(name) != each for name, each in theirs.items())


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = {t: opencl_kernels.compiled(folder, t, SEED, COUNT) for t in set(TRIPLES.values())}
        modules = {name: files[triple] for name, triple in TRIPLES.items()}
        ir = modules["pocl-argbuffer"]
        theirs = opencl_kernels.read_by_pocl(ir)
        wrong = {"pocl-argbuffer": mismatches(opencl_kernels.read_by_abidsl(ir), theirs)}
        if shutil.which("icpx"):
            modules["dpcpp"], sizes = sycl_kernels.compiled(folder, SEED, COUNT)
            wrong["dpcpp"] = mismatches(sycl_kernels.read_by_abidsl(modules["dpcpp"]), sizes)
        programs = Programs(folder, list(modules))
        for name, module in modules.items():
            oracle = (
                f"{wrong[name]} differ from its oracle" if name in wrong else "it has no oracle"
            )
            print(f"{name}: {programs.check(name, module)} alike in four languages; {oracle}")
    return int(any(wrong.values()))


if __name__ == "__main__":
    raise SystemExit(main())
