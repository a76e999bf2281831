"""What the manual uses of CuPy, whose own runtime cannot start on the stand-in driver.

As cupy/cuda/function.pyx does, it passes a NumPy array of one element by value.
"""

import ctypes
from pathlib import Path

import numpy

from tests.gpu.driver import Driver


class zeros:
    def __init__(self, count):
        self._host = numpy.zeros(count)
        self.__cuda_array_interface__ = self._host.__array_interface__

    def get(self):
        return self._host


class RawModule:
    def __init__(self, *, path):
        self._driver = Driver()
        self._module = self._driver.load(Path(path).read_bytes())

    def get_function(self, name):
        def call(grid, block, args):
            assert grid == block == (1,)
            assert all(isinstance(each, numpy.ndarray) and each.size == 1 for each in args)
            pointers = (ctypes.c_void_p * len(args))(*(each.ctypes.data for each in args))
            self._driver.launch(self._driver.function(self._module, name), pointers)

        return call
