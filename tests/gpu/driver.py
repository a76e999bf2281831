"""As much of NVIDIA's driver API as a launch needs. Declarations follow cuda.h."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_ubyte, c_uint, c_uint64, c_void_p

import pytest

_SIGNATURES = {
    "cuInit": [c_uint],
    "cuGetErrorName": [c_int, POINTER(c_char_p)],
    "cuDeviceGet": [POINTER(c_int), c_int],
    "cuDeviceGetAttribute": [POINTER(c_int), c_int, c_int],
    "cuDevicePrimaryCtxRetain": [POINTER(c_void_p), c_int],
    "cuDevicePrimaryCtxRelease_v2": [c_int],
    "cuCtxSetCurrent": [c_void_p],
    "cuCtxSynchronize": [],
    "cuModuleLoadData": [POINTER(c_void_p), c_char_p],
    "cuModuleGetFunction": [POINTER(c_void_p), c_void_p, c_char_p],
    "cuModuleGetGlobal_v2": [POINTER(c_uint64), POINTER(c_size_t), c_void_p, c_char_p],
    "cuFuncGetParamInfo": [c_void_p, c_size_t, POINTER(c_size_t), POINTER(c_size_t)],
    "cuMemAlloc_v2": [POINTER(c_uint64), c_size_t],
    "cuMemFree_v2": [c_uint64],
    "cuMemsetD8_v2": [c_uint64, c_ubyte, c_size_t],
    "cuMemcpyDtoH_v2": [c_void_p, c_uint64, c_size_t],
    "cuMemcpyHtoD_v2": [c_uint64, c_void_p, c_size_t],
    "cuLaunchKernel": [c_void_p, *[c_uint] * 7, c_void_p, POINTER(c_void_p), POINTER(c_void_p)],
}
_MAJOR, _MINOR = 75, 76
_END, _BUFFER_POINTER, _BUFFER_SIZE = 0, 1, 2


class DriverError(Exception):
    pass


class Driver:
    """The first device. Raises OSError without the library, and DriverError without a device."""

    def __init__(self, path="libcuda.so.1"):
        self.library = ctypes.CDLL(str(path))
        self._call("cuInit", 0)
        self._device = self._result(c_int, "cuDeviceGet", 0)
        self._call(
            "cuCtxSetCurrent", self._result(c_void_p, "cuDevicePrimaryCtxRetain", self._device)
        )
        major, minor = (
            self._result(c_int, "cuDeviceGetAttribute", key, self._device)
            for key in (_MAJOR, _MINOR)
        )
        self.sm = 10 * major + minor

    def close(self):
        self._call("cuDevicePrimaryCtxRelease_v2", self._device)

    def _call(self, name, *arguments):
        function = getattr(self.library, name)
        function.argtypes = _SIGNATURES[name]
        if status := function(*arguments):
            text = self._result(c_char_p, "cuGetErrorName", status, last=True).decode()
            raise DriverError(f"{name}: {text}")

    def _result(self, type, name, *arguments, last=False):
        result = type()
        self._call(name, *((*arguments, byref(result)) if last else (byref(result), *arguments)))
        return result.value

    def load(self, cubin):
        return self._result(c_void_p, "cuModuleLoadData", cubin)

    def function(self, module, name):
        return self._result(c_void_p, "cuModuleGetFunction", module, name.encode())

    def set_variable(self, module, name, data):
        size = c_size_t()
        address = self._result(c_uint64, "cuModuleGetGlobal_v2", byref(size), module, name.encode())
        assert size.value == len(data)
        self._call("cuMemcpyHtoD_v2", address, data, len(data))

    def parameter(self, function, index):
        """Its offset and size. The driver must be of CUDA 12.4 or later."""
        offset, size = c_size_t(), c_size_t()
        self._call("cuFuncGetParamInfo", function, index, byref(offset), byref(size))
        return offset.value, size.value

    def run(self, function, pack, output_size, blocks=1):
        """Launch blocks of one thread on `pack(output's address)`, and return the output."""
        address = self._result(c_uint64, "cuMemAlloc_v2", output_size)
        try:
            self._call("cuMemsetD8_v2", address, 0xEE, output_size)
            self.launch(function, pack(address), blocks)
            self._call("cuCtxSynchronize")
            output = ctypes.create_string_buffer(output_size)
            self._call("cuMemcpyDtoH_v2", output, address, output_size)
        finally:
            self._call("cuMemFree_v2", address)
        return output.raw

    def launch(self, function, packed, blocks=1):
        """It takes the whole buffer, or an array of pointers."""
        parameters, extra = packed, None
        if isinstance(packed, bytes):
            buffer, size = ctypes.create_string_buffer(packed, len(packed)), c_size_t(len(packed))
            pairs = _BUFFER_POINTER, ctypes.addressof(buffer), _BUFFER_SIZE, ctypes.addressof(size)
            parameters, extra = None, (c_void_p * 5)(*pairs, _END)
        self._call("cuLaunchKernel", function, blocks, 1, 1, 1, 1, 1, 0, None, parameters, extra)


def real_driver():
    try:
        driver = Driver()
    except (OSError, DriverError) as error:
        pytest.skip(f"no NVIDIA GPU: {error}")
    if driver.sm < 75:
        pytest.skip(f"ptxas 13 does not compile for sm_{driver.sm}")
    return driver
