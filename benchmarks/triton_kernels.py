"""Triton's IR, against the binaries that Triton itself compiles from it. No GPU is needed.

Triton follows LLVM's main branch, so this shows whether abidsl still reads what is newest.
Run it after `pip install triton`.
"""

import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

TARGETS = [
    *(GPUTarget("cuda", sm, 32) for sm in (80, 90, 100)),
    *(GPUTarget("hip", cpu, 64) for cpu in ("gfx90a", "gfx942", "gfx950")),
    *(GPUTarget("hip", cpu, 32) for cpu in ("gfx1100", "gfx1201")),
]


@triton.jit
def pick(out, x, keep, level, tiny, n):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    value = tl.load(x + i, mask=i < n, other=float("nan"))
    tl.store(out + i, tl.where(keep, value * level + tiny, float("-inf")), mask=i < n)


@triton.jit
def softmax(out, x, stride, n):
    i = tl.arange(0, 256)
    row = tl.load(x + tl.program_id(0) * stride + i, mask=i < n, other=float("-inf"))
    powers = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + i, powers / tl.sum(powers, axis=0), mask=i < n)


@triton.jit
def matmul(c, a, b, k, scale):
    i = tl.arange(0, 64)
    total = tl.zeros((64, 64), tl.float32)
    for step in range(0, k, 64):
        left = tl.load(a + i[:, None] * k + i[None, :] + step)
        total = tl.dot(left, tl.load(b + (i[:, None] + step) * 64 + i[None, :]), total)
    tl.store(c + i[:, None] * 64 + i[None, :], total * scale)


@triton.jit
def noisy(counts, x, seed, shift):
    i = tl.arange(0, 128)
    value = tl.cumsum(tl.load(x + i) + tl.rand(seed, i), 0)
    tl.device_print("value", value)
    tl.atomic_add(counts + value.to(tl.int32) + shift, 1)


KERNELS = {
    pick: "*fp16 *fp16 u1 fp32 i8 i32",
    softmax: "*fp32 *fp32 i64 i32",
    matmul: "*bf16 *bf16 *bf16 i32 fp64",
    noisy: "*i32 *fp32 u64 i16",
}


def main() -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("TRITON_CACHE_DIR", folder)
        ir, binary = Path(folder, "kernel.ll"), Path(folder, "kernel.bin")
        for target, (kernel, types) in itertools.product(TARGETS, KERNELS.items()):
            signature = dict(zip(kernel.arg_names, types.split(), strict=True))
            built = triton.compile(triton.compiler.ASTSource(kernel, signature), target=target)
            ir.write_text(built.asm["llir"])
            binary.write_bytes(built.kernel)
            command = [sys.executable, "-m", "abidsl", "verify", ir, binary]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                failures += 1
                print(f"{kernel.__name__} for {target.arch}:\n{done.stdout}{done.stderr}")
    count = len(TARGETS) * len(KERNELS)
    print(f"Triton {triton.__version__}: {count - failures} of {count} modules agree")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
