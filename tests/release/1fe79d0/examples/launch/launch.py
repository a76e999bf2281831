"""Launch quote.cu on an NVIDIA GPU. docs/launching.md shows how to build quote.ll and quote.ptx."""

from ctypes import CDLL, addressof, byref, c_double, c_size_t, c_void_p, create_string_buffer
from pathlib import Path

import abidsl

driver = CDLL("libcuda.so.1")


def cuda(name, *arguments):
    if status := getattr(driver, name)(*arguments):
        raise SystemExit(f"{name} failed with CUDA error {status}")


context, module, function, total = c_void_p(), c_void_p(), c_void_p(), c_void_p()
cuda("cuInit", 0)
cuda("cuDevicePrimaryCtxRetain", byref(context), 0)
cuda("cuCtxSetCurrent", context)
cuda("cuModuleLoadData", byref(module), Path("quote.ptx").read_bytes())
cuda("cuModuleGetFunction", byref(function), module, b"quote")
cuda("cuMemAlloc_v2", byref(total), c_size_t(8))

data = abidsl.load("quote.ll")["quote"].pack(total, (True, 7.5, 3), 2.5)

buffer, size, result = create_string_buffer(data), c_size_t(len(data)), c_double()
extra = (c_void_p * 5)(1, addressof(buffer), 2, addressof(size), 0)  # CU_LAUNCH_PARAM_*
cuda("cuLaunchKernel", function, 1, 1, 1, 1, 1, 1, 0, None, None, extra)
cuda("cuMemcpyDtoH_v2", byref(result), total, c_size_t(8))
print(result.value)
