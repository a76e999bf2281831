"""Modules with source types, from the real compilers. Each is built once."""

import os
import tempfile
from functools import cache
from pathlib import Path

import abidsl
from tests.tools import run

HIP = "-x hip --offload-arch=gfx900 --cuda-device-only -nogpuinc -nogpulib"
CUDA = "-x cuda --cuda-gpu-arch=sm_75 --cuda-device-only -nocudainc -nocudalib"
OPENCL = "-x cl -target amdgcn-amd-amdhsa -mcpu=gfx900 -cl-std=CL2.0 -nogpulib -cl-kernel-arg-info"
BUILDS = {
    "nvcc": "nvcc -std=c++17 -G --extended-lambda -arch=sm_80 -cubin",
    "nvcc-plain": "nvcc -std=c++17 -arch=sm_80 -cubin",
    "nvcc-fat": "nvcc -std=c++17 -arch=sm_80 -fatbin",
    "hip-object": f"clang-22 {HIP} --no-gpu-bundle-output -g -O2 -c",
    "hip-plain": f"clang-22 {HIP} --no-gpu-bundle-output -O2 -c",
    "hip-ir": f"clang-22 {HIP} -g -O2 -S -emit-llvm",
    "hip-ir-plain": f"clang-22 {HIP} -O2 -S -emit-llvm",
    "hip-ir-14": f"clang-14 {HIP} -std=c++17 -g -S -emit-llvm -O0",
    "cuda-cubin": f"clang-22 {CUDA} -g -O2 --cuda-noopt-device-debug -c",
    "cuda-ir-19": f"clang-19 {CUDA} -g -O2 --cuda-noopt-device-debug -S -emit-llvm",
    "cuda-ptx": f"clang-22 {CUDA} -O2 -S",
    "opencl-unlinked": f"clang-22 {OPENCL} -g -O2 -c",
}
KEYWORDS = """
#ifndef __NVCC__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#endif
"""
HIP_RUNTIME = """
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, struct Stream *);
"""
RUST = """
#![feature(no_core, lang_items, abi_gpu_kernel)]
#![no_core]
#![crate_type = "lib"]
#![allow(warnings)]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[lang = "copy"] trait Copy {}
"""


def _output(source, suffix, *command, **options):
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, f"source{suffix}"), Path(folder, "out")
        path.write_text(source)
        run(*command, path, "-o", output, **options)
        return output.read_bytes()


@cache
def built(source, build, *flags):
    return _output(source, ".cu", *BUILDS[build].split(), *flags)


@cache
def rust_ir(source, triple, cpu, *flags):
    command = ["rustc", "--target", triple, f"-Ctarget-cpu={cpu}", "-g", "--emit=llvm-ir", *flags]
    return _output(source, ".rs", *command, env=os.environ | {"RUSTC_BOOTSTRAP": "1"})


def load(data):
    """clang 14 leaves the version of the code object open."""
    is_old = b"amdgcn" in data[:400] and b"clang version 14" in data
    return abidsl.load(data, target="amdhsa-v4" if is_old else None)


def kernel(declarations, build, name="k", *flags):
    return load(built(KEYWORDS + declarations, build, *flags))[name]
