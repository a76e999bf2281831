"""What the vendors' headers make of 8-bit floats.

No package that CI installs has AMD's header, so its answers are saved in hip-6.2.txt, by
`python -m tests.runtime.float8.answers INCLUDE`. Triton 3.5.1's wheel has that folder, as
triton/backends/amd/include.
"""

import math
import struct
import sys
import tempfile
from pathlib import Path

from tests.tools import run

SAVED = Path(__file__).with_name("hip-6.2.txt")


def numbers():
    """Each value of each format and each tie between two, with the doubles beside them."""
    exact = [math.ldexp(units, power) for power in range(-23, 14) for units in range(16, 32)]
    exact += [math.ldexp(units, power) for power in range(-131, 129) for units in (2, 3)]
    near = [math.nextafter(number, side) for number in exact for side in (0, math.inf)]
    positive = [*exact, *near, 0.0, 5e-324, 1e300, math.inf, math.nan]
    return [*positive, *(-number for number in positive)]


def printed(compiler, *flags):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "answers")
        run(compiler, "-w", *flags, Path(__file__).with_suffix(".cc"), "-o", program)
        words = ("-" * (math.copysign(1, n) < 0) + abs(n).hex() for n in numbers())
        return run(program, input=" ".join(words)).stdout


def parsed(text):
    """By type, the code of each of the `numbers`, and the value of each code."""
    rows = (line.split() for line in text.splitlines())
    return {
        name: (bytes.fromhex(codes), struct.unpack(">256f", bytes.fromhex(values)))
        for name, codes, values in rows
    }


if __name__ == "__main__":
    host = ["-xhip", "--cuda-host-only", "-nogpuinc", "-nogpulib", "-no-hip-rt", "-lstdc++"]
    amd = ["-D__HIP_PLATFORM_AMD__", "-D__AMDGCN_WAVEFRONT_SIZE=64", f"-I{sys.argv[1]}"]
    SAVED.write_text(printed("clang-22", *host, *amd))
