"""Writes the files beside it. It needs `pip install triton`, and no GPU.

python tests/layers/triton/build.py [FOLDER]
"""

import os
import sys
from pathlib import Path

os.environ["TRITON_DISABLE_LINE_INFO"] = "1"  # It would hold this file's path.

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def scale(x, factor, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, mask=at < n) * factor, mask=at < n)


folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
signature = {"x": "*fp32", "factor": "fp32", "out": "*fp32", "n": "i32", "BLOCK": "constexpr"}
for target, stages in (
    (GPUTarget("cuda", 80, 32), ("llir", "ptx", "cubin")),
    (GPUTarget("hip", "gfx942", 64), ("llir", "hsaco")),
):
    built = triton.compile(ASTSource(scale, signature, {"BLOCK": 256}), target=target)
    for stage in stages:
        output = built.asm[stage]
        name = f"scale.{target.backend}.{stage.replace('llir', 'll')}"
        (folder / name).write_bytes(output.encode() if isinstance(output, str) else output)
