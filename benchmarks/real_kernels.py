"""`abidsl verify` on GEGL's OpenCL kernels, as clang compiles them for AMD and NVIDIA.

GEGL keeps their source as strings in its libraries, which Debian has in libgegl-0.4-0.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from abidsl.compare.toolchain import Toolchain
from abidsl.compare.verify import Verification, verify

AMD, NVIDIA = "--target=amdgcn-amd-amdhsa", "--target=nvptx64-nvidia-nvcl"
BUILDS = {
    "gfx803 v4 -O2": [AMD, "-mcpu=gfx803", "-mcode-object-version=4", "-O2"],
    "gfx942 v5 -O0": [AMD, "-mcpu=gfx942", "-mcode-object-version=5", "-O0"],
    "gfx1100 v6 -O2": [AMD, "-mcpu=gfx1100", "-mcode-object-version=6", "-O2"],
    "sm_80 -O2": [NVIDIA, "-march=sm_80", "-O2"],
    "sm_120 -O2": [NVIDIA, "-march=sm_120", "-O2"],
}
_TEXT = re.compile(rb"[^\0]{100,}")


def programs(root: Path = Path("/usr/lib")) -> list[bytes]:
    libraries = [*root.glob("*/libgegl-0.4.so.0"), *root.glob("*/gegl-0.4/*.so")]
    strings = {text for library in libraries for text in _TEXT.findall(library.read_bytes())}
    # GEGL puts its random number generator before the programs that use it.
    random = b"".join(text for text in strings if b" GeglRandom;" in text)
    sources = sorted(text for text in strings if re.search(rb"kernel\s+void", text))
    return [random + text if b"GeglRandom" in text else text for text in sources]


def check(program: bytes, flags: list[str], clang: str, toolchain: Toolchain) -> Verification:
    """The IR and the binary come from separate runs of clang, as they would in a user's build."""
    with tempfile.TemporaryDirectory() as folder:
        source, ir, binary = (Path(folder, name) for name in ("gegl.cl", "gegl.bc", "gegl.out"))
        source.write_bytes(program)
        command = [clang, *flags, "-nogpulib", "-cl-std=CL1.2", "-w", source]
        subprocess.run([*command, "-c", "-emit-llvm", "-o", ir], check=True)
        subprocess.run([*command, "-c" if AMD in flags else "-S", "-o", binary], check=True)
        return verify(ir, binary, toolchain)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=Path("/usr/lib"), help="where GEGL lies")
    parser.add_argument("--clang", default="clang-22")
    options = parser.parse_args(arguments)
    if not (sources := programs(options.root)):
        parser.error(f"there is no GEGL under {options.root}; install libgegl-0.4-0")
    failed, toolchain = False, Toolchain.find()
    for name, flags in BUILDS.items():
        verdicts = [check(source, flags, options.clang, toolchain) for source in sources]
        facts = sum((verdict.compared for verdict in verdicts), Counter[str]())
        kernels = sum(len(verdict.compared_kernels) for verdict in verdicts)
        failures = [verdict for verdict in verdicts if not verdict.passed]
        print(
            f"{name}: {len(sources)} programs, {kernels} kernels, {facts['offset']} offsets,"
            f" {facts['constant']} constants, {len(failures)} failures",
            *failures[:3],
            sep="\n",
            flush=True,
        )
        failed |= bool(failures)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
