"""Kernels from the real Numba, against the values that its own launcher passes."""

import ctypes
import json
import struct

import numpy
import pytest

from abidsl import Error, load
from tests.runtime.arrays import ADDRESS, Exported, Interfaced, Tensor, packers
from tests.runtime.numba_kernels.record import HERE, values
from tests.tools import abidsl, run

PASSED = json.loads((HERE / "passed.json").read_text())
Y, X = numpy.zeros(8, "f4"), numpy.zeros((6, 10), "f4")


def only(module):
    (kernel,) = module.values()
    return kernel


def as_bytes(value, size):
    if isinstance(value, float):
        return struct.pack("<f", value)
    return int(value).to_bytes(size, "little", signed=value < 0)


@pytest.mark.parametrize("form", ["ptx", "cubin", "json"])
@pytest.mark.parametrize("name", PASSED)
def test_an_array_fills_the_slots_that_numbas_launcher_fills(tmp_path, name, form):
    files = {"ptx": HERE / f"{name}.ptx", "cubin": tmp_path / "k", "json": tmp_path / "k.json"}
    run("ptxas", "-arch=sm_80", files["ptx"], "-o", files["cubin"])
    files["json"].write_text(abidsl("layout", files["cubin"], "--json").stdout)
    slots = json.loads(files["json"].read_text())["kernels"][0]["arguments"]
    expected = [as_bytes(v, slot["size"]) for v, slot in zip(PASSED[name], slots, strict=True)]

    kernel = only(load(files[form]))
    assert not kernel.warnings
    for pack in packers(kernel) * 2:
        data = pack(*values(name))
        assert [data[slot["offset"] :][: slot["size"]] for slot in slots] == expected
    assert kernel.pack(**kernel.unpack(data)) == data
    pointers = kernel.pack_pointers(*values(name))
    assert list(map(ctypes.string_at, pointers, map(len, expected))) == expected


@pytest.fixture(scope="module")
def axpy():
    return only(load(HERE / "axpy.ptx"))


def test_tensors_and_dlpack_give_their_strides_too(axpy):
    class View(Tensor):
        def stride(self):
            return 20, 3

    tensor, view = View(is_strided=True), X[::2, ::3]
    tensor.shape = view.shape
    for array, address in [(tensor, ADDRESS), (Exported(view), view.ctypes.data)] * 2:
        row = axpy.pack(Interfaced(Y), array, 1, 1)[56:128]
        assert row == struct.pack("<9Q", 0, 0, 12, 4, address, 3, 4, 80, 12)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (Interfaced(Y[::2]), "is not contiguous in the order C"),
        (Interfaced(X), "takes an array of 1 dimensions, not of 2"),
        (Interfaced(Y.astype("f8")), "takes an array of float32, not of float64"),
        (Interfaced(numpy.frombuffer(bytes(8), "f4")), "is read-only"),
        (Y, "is host memory"),
        (ADDRESS, "takes a dict"),
    ],
)
def test_an_array_that_the_kernel_was_not_compiled_for_is_refused(axpy, y, message):
    axpy.pack(Interfaced(Y), Interfaced(X), 1, 1)
    with pytest.raises(Error, match=f"'arg0'.*{message}"):
        axpy.pack(y, Interfaced(X), 1, 1)
