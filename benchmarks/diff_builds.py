"""`abidsl diff` on two releases of a library, beside cuobjdump. It also needs llvm-cxxfilt-22.

python benchmarks/diff_builds.py old/libtorch_cuda.so new/libtorch_cuda.so sm_90
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from real_libraries import by_cuobjdump

_OF_SLOTS = {"size-changed", *(f"argument-{w}" for w in ("added", "removed", "moved", "resized"))}


def diff(*words: object) -> tuple[dict, float]:
    """Its report, and its processor time."""
    start = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    command = [sys.executable, "-m", "abidsl", "diff", *map(str, words), "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return report, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start


def printed(library: Path, cpu: str) -> dict[str, tuple[str, object]]:
    """By symbol, each kernel's declaration and its slots."""
    with tempfile.TemporaryDirectory() as folder:
        slots = {k.name: (k.size, k.slots) for k in by_cuobjdump(library, cpu, Path(folder))}
    names = subprocess.check_output(["llvm-cxxfilt-22"], input="\n".join(slots), text=True)
    declarations = re.sub(r"_INTERNAL_\w+", "", names).splitlines()
    return {name: (text, slots[name]) for name, text in zip(slots, declarations, strict=True)}


def agrees(old: Path, new: Path, cpu: str) -> bool:
    report, seconds = diff(old, new, "--cpu", cpu)
    before, after = printed(old, cpu), printed(new, cpu)
    later: dict[str, list[object]] = {}
    for declaration, slots in after.values():
        later.setdefault(declaration, []).append(slots)
    theirs = {
        "gone": {name for name, (text, _) in before.items() if text not in later},
        "moved": {
            n for n, (text, slots) in before.items() if slots not in later.get(text, [slots])
        },
    }

    def reported(codes: set[str]) -> set[str]:
        return {change["kernel"] for change in report["changes"] if change["code"] in codes}

    gone = reported({"kernel-removed", "symbol-changed"})
    ours = {"gone": gone, "moved": reported(_OF_SLOTS) - gone}
    print(f"{len(before)} kernels to {len(after)}, in {seconds:.0f} s")
    print(f"{len(before.keys() - after.keys())} symbols are gone")
    for fact, meaning in (("gone", "declarations are gone"), ("moved", "others have other slots")):
        wrong = ours[fact] ^ theirs[fact]
        print(f"{len(theirs[fact])} {meaning}; abidsl differs on {len(wrong)}", *[*wrong][:3])
    return ours == theirs


if __name__ == "__main__":
    if len(sys.argv) == 4:
        sys.exit(not agrees(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3]))
    else:
        sys.exit(__doc__)
