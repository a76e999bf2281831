"""As much of an OpenCL host as the tests need. Drivers read their settings once, so `ask` runs
this file in a process of its own."""

import ctypes as c
import json
import os
import sys
from pathlib import Path

_HERE = Path(__file__).parent
_ALL_DEVICES, _DRIVER_VERSION, _BINARY_SIZES, _BUILD_LOG = 0xFFFFFFFF, 0x102D, 0x1165, 0x1183
_USE_HOST_PTR, _COPY_HOST_PTR, _IMAGE2D, _ADDRESS_NONE, _NEAREST = 8, 32, 0x10F1, 0x1130, 0x1140
_ADDRESS_QUALIFIER = 0x1196
_SPACES = {0x119B: "global", 0x119C: "local", 0x119D: "constant", 0x119E: "private"}


def ask(driver, folder, source, launches, is_newest=False):
    """Without launches, the driver compiles every kernel for any launch. It works in `folder`."""
    from tests import newest
    from tests.tools import missing, run

    vendors, python = (
        Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")),
        [sys.executable],
    )
    if is_newest:
        root = newest.folder("mesa" if driver == "rusticl" else driver)
        vendors = root / "etc" / "OpenCL" / "vendors"
    if not (vendor := vendors / f"{driver}.icd").is_file():
        missing(f"the OpenCL driver {driver}")
    settings = {"POCL_CACHE_DIR": str(folder), "POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES": "1"}
    if driver == "rusticl":
        capture = Path(folder, "capture.so")
        run("gcc", "-shared", "-fPIC", "-fno-builtin", _HERE / "capture.c", "-o", capture)
        settings = {"LD_PRELOAD": str(capture), "MESA_SHADER_CACHE_DISABLE": "true"}
        settings |= {"LP_CL": "1", "RUSTICL_ENABLE": "llvmpipe"}
    if driver == "rusticl" and is_newest:  # It needs the libc that came with it.
        libraries = root / "usr" / "lib" / "x86_64-linux-gnu"
        python = [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries, sys.executable]
    environment = os.environ | settings | {"OCL_ICD_VENDORS": str(vendor)}
    done = run(*python, __file__, input=json.dumps([source, launches]), env=environment)
    answer = json.loads(done.stdout)
    if driver == "rusticl" and not is_newest and not answer["version"].startswith("22.3"):
        missing("Mesa 22.3, whose optimiser the tests foresee,")
    return answer


def _words(*numbers):
    return (c.c_size_t * len(numbers))(*numbers)


def _call(name, *arguments):
    status = getattr(cl, name)(*arguments)
    assert status == 0, f"{name} returned {status}"


def _create(name, *arguments):
    function, status = getattr(cl, f"clCreate{name}"), c.c_int()
    function.restype = c.c_void_p
    handle = function(*arguments, c.byref(status))
    assert status.value == 0, f"clCreate{name} returned {status.value}"
    return c.c_void_p(handle)


class Program:
    def __init__(self, source):
        platform, device = c.c_void_p(), c.c_void_p()
        _call("clGetPlatformIDs", 1, c.byref(platform), None)
        _call("clGetDeviceIDs", platform, c.c_ulong(_ALL_DEVICES), 1, c.byref(device), None)
        version = c.create_string_buffer(256)
        _call("clGetDeviceInfo", device, _DRIVER_VERSION, len(version), version, None)
        self.version = version.value.decode()
        self._context = _create("Context", None, 1, c.byref(device), None, None)
        self._queue = _create("CommandQueue", self._context, device, c.c_ulong(0))
        text = c.byref(c.c_char_p(source.encode()))
        self._program = _create("ProgramWithSource", self._context, 1, text, None)
        if cl.clBuildProgram(self._program, 0, None, b"-cl-kernel-arg-info", None, None):
            log = c.create_string_buffer(1 << 20)
            cl.clGetProgramBuildInfo(self._program, device, _BUILD_LOG, len(log), log, None)
            raise AssertionError(log.value.decode())
        self._out = (c.c_uint64 * 1024)()

    def compile_all(self):
        _call("clGetProgramInfo", self._program, _BINARY_SIZES, 8, _words(0), None)

    def _object(self, word, *format):
        if word == "buffer":  # A processor's driver computes in the host's memory itself.
            return _create("Buffer", self._context, _USE_HOST_PTR, c.sizeof(self._out), self._out)
        if word == "sampler":
            return _create("Sampler", self._context, 0, _ADDRESS_NONE, _NEAREST)
        shape, pixels = _words(_IMAGE2D, 2, 2, 0, 0, 0, 0, 0, 0), bytes(64)
        return _create(
            "Image", self._context, _COPY_HOST_PTR, (c.c_uint * 2)(*format), shape, pixels
        )

    def run(self, name, values, global_size, local_size, global_offset):
        """A value is hexadecimal, the size of a local block, or a list that names an object."""
        kernel = _create("Kernel", self._program, name.encode())
        for index, value in enumerate(values):
            if isinstance(value, int):
                _call("clSetKernelArg", kernel, index, value, None)
            else:
                data = (
                    bytes.fromhex(value) if isinstance(value, str) else bytes(self._object(*value))
                )
                _call("clSetKernelArg", kernel, index, len(data), data)
        sizes = (_words(*each) for each in (global_offset, global_size, local_size))
        _call(
            "clEnqueueNDRangeKernel", self._queue, kernel, len(global_size), *sizes, 0, None, None
        )
        _call("clFinish", self._queue)
        spaces = [c.c_uint() for _ in values]
        for index, space in enumerate(spaces):
            _call("clGetKernelArgInfo", kernel, index, _ADDRESS_QUALIFIER, 4, c.byref(space), None)
        answer = {"out": list(self._out), "address": c.addressof(self._out)}
        answer["spaces"] = [_SPACES[space.value] for space in spaces]
        if hasattr(process := c.CDLL(None), "captured"):  # See capture.c.
            size = c.c_size_t.in_dll(process, "captured_size").value
            answer["input"] = bytes((c.c_char * size).in_dll(process, "captured")).hex()
        return answer


if __name__ == "__main__":
    cl = c.CDLL("libOpenCL.so.1")
    source, launches = json.load(sys.stdin)
    program = Program(source)
    results = [program.run(*each) for each in launches] if launches else program.compile_all()
    json.dump({"version": program.version, "launches": results}, sys.stdout)
