"""Saves what the real Numba makes of some kernels: their PTX, and what its launcher passes.

Run `python -m tests.runtime.numba_kernels.record` with numba-cuda (here 0.30.4) and
nvidia-cuda-nvrtc installed. It needs no GPU.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy

from tests.runtime.arrays import ADDRESS

HERE = Path(__file__).parent
RECORD = numpy.dtype([("a", "f4"), ("b", "i2")])


class OnDevice:
    """A view of an allocation at ADDRESS."""

    def __init__(self, view):
        base = view if view.base is None else view.base
        address = ADDRESS + view.ctypes.data - base.ctypes.data
        self.__cuda_array_interface__ = view.__array_interface__ | {"data": (address, False)}


def axpy(y, x, a, n):
    y[n] += a * x[n, 0]


def mixed(z, pair, records, flag, cube, total, sizes, waves):
    total[()] = cube[0, 0, 0] + z.real + pair[0] + pair[1][0] + flag + records[0].a + sizes[1]
    waves[0] = z


def values(name):
    if name == "axpy":
        y, x = numpy.zeros(8, "f4"), numpy.zeros((6, 10), "f4")[1::2, ::-3]
        return [OnDevice(y), OnDevice(x), 2.5, -7]
    return [
        1 - 2j,
        (-3, OnDevice(numpy.zeros(9, "f4")[::2])),
        OnDevice(numpy.zeros(3, RECORD)),
        True,
        OnDevice(numpy.zeros((2, 3, 4), "u1", order="F")),
        OnDevice(numpy.zeros((), "f8")),
        (640, 480),
        OnDevice(numpy.zeros(5, "c16")),
    ]


def main():
    from cuda.core.utils import StridedMemoryView
    from numba import cuda, from_dtype
    from numba import types as t
    from numba.cuda import dispatcher

    def device_array(value):
        """The view that the launcher gets of an array. One of host memory needs no driver."""
        holder = SimpleNamespace(__array_interface__=value.__cuda_array_interface__)
        return SimpleNamespace(to_device=lambda *_: StridedMemoryView.from_array_interface(holder))

    dispatcher.wrap_arg = device_array
    launcher = SimpleNamespace(extensions=())
    launcher._prepare_args = lambda *given: dispatcher._Kernel._prepare_args(launcher, *given)
    signatures = {
        axpy: (t.float32[::1], t.Array(t.float32, 2, "A", readonly=True), t.float32, t.int32),
        mixed: (
            *(t.complex64, t.Tuple((t.int32, t.float32[:])), from_dtype(RECORD)[:], t.boolean),
            *(t.Array(t.uint8, 3, "F"), t.Array(t.float64, 0, "C"), t.UniTuple(t.uint16, 2)),
            t.complex128[::1],
        ),
    }
    passed = {}
    for function, signature in signatures.items():
        name, row = function.__name__, []
        ptx, _ = cuda.compile_ptx(function, t.void(*signature), cc=(8, 0))
        (HERE / f"{name}.ptx").write_text(ptx)
        for type, value in zip(signature, values(name), strict=True):
            launcher._prepare_args(type, value, 0, [], row)
        passed[name] = [getattr(item, "value", item) for item in row]
    (HERE / "passed.json").write_text(json.dumps(passed) + "\n")


if __name__ == "__main__":
    main()
