"""The printed function, and the declarations that a bound file gets."""

import ast
import ctypes
import struct
from collections import Counter, namedtuple

import ml_dtypes
import numpy
import pytest

from abidsl import Error, Local
from abidsl.emit.python.declarations import closure
from abidsl.runtime import Parameter
from abidsl.runtime.model import types as t
from abidsl.runtime.packing import encoding
from abidsl.runtime.packing.encoders.base import Buffer, Encoder
from abidsl.runtime.packing.launches import Computed, Groups, LocalMemory
from tests.bind.programs import bound
from tests.kernels import kernel_of
from tests.runtime.arrays import Exported, Interfaced, Tensor, packers
from tests.runtime.test_host_values import POINTERS, ROCM_ARRAY
from tests.runtime.test_launches import changed
from tests.runtime.test_pack import ENTRY, Entry, untyped

FLOATS = numpy.zeros(4, "f4")
ARRAYS = [
    *(p for p in POINTERS if p is not ROCM_ARRAY),
    Tensor(),
    Interfaced(FLOATS),
    Exported(FLOATS),
    -1,
]
INTEGERS = [
    -3,
    True,
    numpy.int32(-3),
    numpy.uint32(3),
    ctypes.c_int(-3),
    numpy.array(3, "i4"),
    b"abcd",
]
REALS = [2, 2.5, numpy.float32(2), numpy.float64(2), ml_dtypes.bfloat16(2), ctypes.c_float(2)]
STRUCTS = [(1, 2), [1, 2], Entry(1, 2), bytes(16), numpy.zeros((), numpy.dtype(Entry))[()]]


@pytest.mark.parametrize(
    ("make", "values"),
    [
        (lambda: kernel_of(t.pointer(1)), ARRAYS[:-1]),
        (lambda: untyped((0, 8)), [*ARRAYS, numpy.float64(2), bytes(8)]),
        (lambda: untyped((0, 4)), [*INTEGERS, numpy.float32(2), ctypes.c_float(2)]),
        (lambda: kernel_of(t.i32), INTEGERS),
        (lambda: kernel_of(t.f32), [*REALS, b"abcd"]),
        (lambda: kernel_of(t.bf16), REALS),
        (lambda: kernel_of(t.f128), REALS[:2]),
        (lambda: kernel_of(t.i1), [True, 1, numpy.True_]),
        (lambda: kernel_of(t.vector(t.f32, 4)), [(1, 2.0, 3, 4), [1.0] * 4, FLOATS]),
        (lambda: kernel_of(ENTRY), [*STRUCTS, namedtuple("Pair", "a b")(1, 2)]),
        (lambda: kernel_of(t.pointer(3)), [Local(4)]),
    ],
)
def test_no_class_leaves_the_printed_call_after_its_first_time(monkeypatch, make, values):
    """The encoders catch whatever does, so a fault here would only show as lost speed."""
    pack = make().pack
    first = [pack(value) for value in values]
    monkeypatch.setattr(Buffer, "encode", lambda *given: pytest.fail(f"{given[1:]} left it"))
    assert [pack(value) for value in values] == first


def test_a_class_that_has_passed_still_has_each_value_checked():
    pack = kernel_of(t.i8, t.f16, ENTRY).pack
    good = [numpy.int32(1), numpy.float32(1), bytes(16)]
    pack(*good)
    for position, bad in enumerate([numpy.int32(256), numpy.float32(1e6), bytes(15)]):
        with pytest.raises(Error, match=f"'arg{position}'"):
            pack(*good[:position], bad, *good[position + 1 :])


def test_raw_bytes_keep_a_nans_payload_every_time():
    pack, signalling = kernel_of(t.f32).pack, bytes.fromhex("0100a07f")
    assert [pack(data) for data in (bytes(4), signalling, signalling)][1:] == [signalling] * 2


def test_an_argument_may_have_the_name_of_a_built_in():
    names = ["int", "float", "bool", "tuple", "type", "ValueError", "Exception"]
    types = [t.i32, t.f32, t.i1, t.vector(t.i8, 2), t.i8, t.i8, t.i8]
    kernel = kernel_of(*map(Parameter, types, names)).typed(
        "int a, float b, bool c, char2 d, char e, char f, char g"
    )
    renamed = [{"name": name} for name in names]
    expected = struct.pack("<if?x5b", 1, 2, True, 3, 4, 5, 6, 7)
    for pack in packers(changed(kernel, *renamed)) * 2:
        assert pack(1, 2.0, True, (3, 4), 5, 6, 7)[:15] == expected


def declared(text):
    body = ast.parse(text).body
    return [node.name for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef)]


def test_a_bound_file_has_only_the_encoders_that_it_uses():
    names = declared(bound("python", [kernel_of(t.i32, t.f32)]))
    assert {"Integer", "Real"} <= set(names)
    assert {"Address", "BFloat", "Items", "Groups", "dlpack_view", "compare"}.isdisjoint(names)


def test_no_two_declarations_that_a_bound_file_may_get_share_a_name():
    kinds = [kind for kind in vars(encoding).values() if isinstance(kind, type)]
    encoders = [kind for kind in kinds if issubclass(kind, Encoder)]
    found = closure([*encoders, Buffer, Computed, Groups, LocalMemory], ["Error"])
    names = Counter(declared("\n".join(found.declarations)))
    for node in ast.parse("\n".join([*found.imports, *found.declarations])).body:
        if isinstance(node, ast.Assign):
            names[node.targets[0].id] += 1
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names.update(alias.name for alias in node.names)
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
