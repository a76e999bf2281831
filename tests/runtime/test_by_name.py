"""Case 39, whose offsets are nvcc's. tests/source_types holds random structs to a host compiler."""

import ctypes
import gc
import struct
from collections import namedtuple
from dataclasses import make_dataclass

import numpy
import pytest

from abidsl import Error, load
from tests.binary.compilers import case
from tests.source_types.builds import built, kernel

SHAPE = {"dims": (4, 5, 6), "rank": 3}
PARAMS = {"src": 0x1000, "shape": SHAPE, "mode": 1, "flag": True, "lo": 5, "hi": 4000}
PARAMS |= {"stride": -2, "alpha": 0.5}
VALUES = {"p": PARAMS, "out": 0x2000, "n": -1, "u": 200}
PACKED = struct.pack("<Q3iH2xB?H4xqf4x", 0x1000, 4, 5, 6, 3, 1, True, 5 | 4000 << 3, -2, 0.5)
PACKED += struct.pack("<QiB", 0x2000, -1, 200)


@pytest.fixture(scope="module")
def step():
    return load(built(case("39_"), "nvcc"))["step"]


@pytest.mark.parametrize(
    "params",
    [
        PARAMS,
        dict(reversed(PARAMS.items())) | {"mode": "Mul"},
        tuple((PARAMS | {"shape": ((4, 5, 6), 3)}).values()),
        make_dataclass("Params", PARAMS)(**PARAMS),
        make_dataclass("Reordered", sorted(PARAMS))(**PARAMS),
        namedtuple("Reordered", sorted(PARAMS))(**PARAMS),
    ],
)
def test_a_struct_is_a_dict_a_sequence_or_a_dataclass(step, params):
    assert step.pack(**VALUES | {"p": params}) == PACKED
    assert step.pack(params, 0x2000, u=200, n=-1) == PACKED


def test_unpack_gives_names_and_signs(step):
    assert step.unpack(PACKED) == VALUES


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"u": -1}, "'u': -1 is outside the range of unsigned char, 0 to 255"),
        ({"n": 2**31}, "'n': 2147483648 is outside the range of int"),
        ({"N": 1}, "no argument 'N'; did you mean 'n'"),
        ({"p": PARAMS | {"lo": 8}}, r"'p'\.lo: 8 is outside the range of a 3-bit field"),
        ({"p": PARAMS | {"alhpa": 1}}, "no member 'alhpa'; did you mean 'alpha'"),
        ({"p": PARAMS | {"shape": {"rank": 3}}}, r"'p'\.shape: nothing is given for dims"),
        ({"p": PARAMS | {"mode": "Mull"}}, "did you mean 'Mul'"),
    ],
)
def test_a_wrong_value_is_named(step, changes, message):
    with pytest.raises(Error, match=message):
        step.pack(**VALUES | changes)


def test_a_wrong_call_is_named(step):
    with pytest.raises(Error, match="not 3; nothing is given for 'out'"):
        step.pack(PARAMS, n=1, u=1)
    for surplus in range(1, 4):
        with pytest.raises(Error, match=rf"takes 4 values \(p, out, n, u\), not {4 + surplus}"):
            step.pack(*VALUES.values(), *[0] * surplus, launch=None)
    with pytest.raises(TypeError, match="'step' has no source types"):
        load(built(case("39_"), "nvcc-plain"))["step"].pack(**VALUES)


def test_dtype_and_ctype_are_the_hosts_struct(step):
    value = step.ctype("p").from_buffer_copy(PACKED)
    assert (value.lo, value.hi, value.shape.dims[2], value.stride) == (5, 4000, 6, -2)
    record = numpy.frombuffer(PACKED, step.dtype("p"), 1)[0]
    assert (record["shape"]["rank"], record["alpha"], record.nbytes) == (3, 0.5, 48)
    for params in (value, record):
        assert step.pack(**VALUES | {"p": params}) == PACKED
    for mirror in (step.ctype(), step.dtype()):
        with pytest.warns(UserWarning, match=r"only the sizes of p\.lo"):
            step.check(mirror)


def test_a_union_takes_one_member():
    source = "union U { int i; float f; }; __global__ void k(U u, U *out) { *out = u; }"
    one = kernel(source, "nvcc").typed()
    data = one.pack({"f": 1}, 0)
    assert data[:4] == struct.pack("<f", 1) and one.pack(**one.unpack(data)) == data
    for value in ({}, {"i": 1, "f": 1}, (1,)):
        with pytest.raises(Error, match=r"a union takes .*one of i, f"):
            one.pack(value, 0)


def test_pointers_keep_their_storage_alive(step):
    pointers = step.pack_pointers(**VALUES)
    gc.collect()
    assert step.pack_pointers(**VALUES | {"n": 7})[2] != pointers[2]
    found = list(map(ctypes.string_at, pointers, (48, 8, 4, 1)))
    assert found == [PACKED[:48], PACKED[48:56], PACKED[56:60], PACKED[60:]]
