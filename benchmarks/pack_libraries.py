"""Values of the real PyTorch and hip-python, which CI does not install, through `pack`.

It needs no GPU: a tensor is made to answer that it is not on the host. It exits with 1 if any
value is taken or refused wrongly.
"""

import ctypes
import struct
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from pack_python import ADDRESS, NVCC

import abidsl

SOURCE = """
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>
template <class T> __global__ void k(T *p) {}
#define K(T) template __global__ void k<T>(T *);
K(float) K(bool) K(__half) K(__nv_bfloat16) K(__nv_fp8_e4m3) K(__nv_fp8_e5m2) K(__nv_fp8_e8m0)
K(float2) K(long long)
"""
Case = tuple[str, object, int | str]
"""A pointee, a value, and its address or some words of its refusal."""


class Exported:
    """A real export, on a GPU's device number."""

    def __init__(self, tensor) -> None:
        self.__dlpack__ = tensor.__dlpack__

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 0


def from_torch() -> Iterator[Case]:
    import torch

    floats = torch.zeros(4, 6)
    yield "float", floats, "is host memory"
    yield "float", torch.empty(8, device="meta"), "has no storage"
    torch.Tensor.is_cpu = False
    types = {
        "float": torch.float32,
        "bool": torch.bool,
        "__half": torch.float16,
        "__nv_bfloat16": torch.bfloat16,
        "__nv_fp8_e4m3": torch.float8_e4m3fn,
        "__nv_fp8_e5m2": torch.float8_e5m2,
        "__nv_fp8_e8m0": torch.float8_e8m0fnu,
        "long long": torch.int64,
    }
    for pointee, own in types.items():
        for dtype in (*types.values(), torch.float64, torch.float8_e4m3fnuz):
            tensor = torch.empty(4, dtype=dtype)
            answer = tensor.data_ptr() if dtype is own else "takes an array of"
            yield from ((pointee, value, answer) for value in (tensor, Exported(tensor)))
    for view in (floats[1:], floats[2:3, 1:4], floats[1, 2], torch.nn.Parameter(floats)):
        yield "float", view, view.data_ptr()
        yield "float", Exported(view.detach()), view.data_ptr()
    for view in (floats.T, floats[::2], floats[0, :1].expand(8)):
        yield from (("float", value, "not contiguous") for value in (view, Exported(view)))
    freed = torch.zeros(1 << 20)
    rest = freed[1000:]
    freed.untyped_storage().resize_(0)
    meta = torch.empty(1 << 32, device="meta")
    for empty in (freed, rest, meta, meta[1 << 31 :], floats.to_sparse(), floats.to_sparse_csr()):
        yield "float", empty, "has no storage"
    yield "float", torch.zeros(0), 0
    waves = torch.zeros(4, dtype=torch.complex64)
    yield "float2", waves, waves.data_ptr()
    yield "float2", waves.conj(), "resolve_conj"


def from_hip() -> Iterator[Case]:
    from rocm.bindings.util.types import DeviceArray, Pointer

    yield "float", Pointer(ADDRESS), ADDRESS
    yield "float", Pointer(ctypes.c_void_p(ADDRESS)), ADDRESS
    yield "float", Pointer(None), 0
    yield "float", DeviceArray(ADDRESS), ADDRESS
    for options, answer in [
        ({"typestr": "f4"}, ADDRESS),
        ({"typestr": "float32", "itemsize": 4}, ADDRESS),
        ({"typestr": "f8"}, "not of float64"),
        ({"typestr": "f4", "read_only": True}, "is read-only"),
    ]:
        array = DeviceArray(ADDRESS)
        array.configure(_force=True, shape=(4,), **options)
        yield "float", array, answer


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cu").write_text(SOURCE)
        subprocess.run([NVCC, "-cubin", "-arch=sm_80", "k.cu"], cwd=folder, check=True)
        module = abidsl.load(Path(folder, "k.cubin").read_bytes())
    wrong = 0
    for library, cases in (("torch", from_torch), ("hip", from_hip)):
        if not find_spec(library):
            print(f"{library}: not tried, since it is not installed")
            continue
        count = 0
        for pointee, value, expected in cases():
            count += 1
            for _ in range(2):
                try:
                    (found,) = struct.unpack("<Q", module[f"k<{pointee}>"].pack(value))
                except abidsl.Error as error:
                    found = expected if str(expected) in str(error) else str(error)
                if found != expected:
                    wrong += 1
                    print(f"{library}, value {count}, for {pointee} *: {found}, not {expected}")
        print(f"{library}: {count} values tried")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
