import ctypes
from ctypes import c_char, c_double, c_float, c_int16, c_int32, c_int64, c_uint16, c_void_p

import numpy
import pytest

from abidsl import Error
from abidsl.runtime import Parameter
from abidsl.runtime.model import types as t
from tests.kernels import kernel_of

INNER = t.structure([t.i8, t.f64])
OUTER = t.structure([t.i32, t.array(INNER, 2)])
VEC3 = t.vector(t.f32, 3)


def record(*types, base=ctypes.Structure, **extra):
    fields = [
        ("abcdefgh"[n], *t) if isinstance(t, tuple) else ("abcdefgh"[n], t)
        for n, t in enumerate(types)
    ]
    return type("Host", (base,), {"_fields_": fields, **extra})


@pytest.mark.parametrize(
    ("type", "host"),
    [
        (t.i32, ctypes.c_uint32),
        (t.i1, ctypes.c_bool),
        (t.pointer(1), c_void_p),
        (t.pointer(1), ctypes.POINTER(c_float)),
        (t.pointer(1), numpy.uint64),
        (t.f16, numpy.float16),
        (t.bf16, c_uint16),
        (t.i128, ctypes.c_uint64 * 2),
        (VEC3, c_float * 4),
        (VEC3, record(c_float, c_float, c_float, c_char * 4)),
        (t.vector(t.f32, 2), numpy.complex64),
        (OUTER, record(c_int32, record(c_char, c_double) * 2)),
        (OUTER, numpy.dtype(record(c_int32, record(ctypes.c_int8, c_double) * 2))),
        (INNER, record(c_char, c_char * 7, c_double)),
        (INNER, numpy.dtype("i1,V7,f8")),
        (t.structure([t.i8, t.array(t.i8, 7), t.f64]), record(c_char, c_double)),
        (
            t.structure([t.f64, t.i32]),
            record(record(c_double, c_int32, base=ctypes.Union), c_int32),
        ),
        (t.structure([t.i8, t.i32]), record((c_int32, 3), (c_int32, 4), c_int32)),
        (t.structure([t.i8, t.i32], packed=True), numpy.dtype("i1,i4")),
    ],
)
@pytest.mark.filterwarnings("ignore:.*only the sizes")
def test_matching_types_pass(type, host):
    assert kernel_of(type).check(host) is None


@pytest.mark.parametrize(
    ("type", "host", "message"),
    [
        (t.i32, c_float, "the host's type is c_float at 0+4, but the kernel's type is i32 at 0+4"),
        (
            t.bf16,
            numpy.float16,
            "the host's type is float16 at 0+2, but the kernel's type is bfloat",
        ),
        (t.i32, numpy.dtype(">i4"), "the host's type is big-endian"),
        (
            t.structure([t.i32]),
            record(c_int32, base=ctypes.BigEndianStructure),
            "the host's field a is big",
        ),
        (VEC3, c_float * 3, "the host's type has 12 bytes, but the kernel's has 16"),
        (
            t.array(VEC3, 2),
            c_float * 3 * 2,
            "the host's field [1][0] is c_float at 12+4, but the kernel's field [1][0] is float at",
        ),
        (t.structure([t.i64, t.i16]), numpy.dtype("i8,i2"), "the host's type has 10 bytes"),
        (
            OUTER,
            record(c_int32, record(c_char, c_float) * 2),
            "the host's field b[0].a is c_char at 4+1, "
            "but the kernel's field [1][0][0] is i8 at 8+1",
        ),
        (OUTER, record(c_int32, record(c_char, c_int64) * 2), "the host's field b[0].b is c_long"),
        (INNER, numpy.dtype("i1,f8"), "the host's field f1 is float64 at 1+8, but the kernel's"),
        (
            INNER,
            record(c_char),
            "the kernel's field [1] is double at 8+8, but the host has no more",
        ),
        (t.i32, c_char * 2**40, "the host's type has 1099511627776 bytes"),
        (t.i32, int, "takes a ctypes type or a NumPy dtype, not int"),
        (t.i64, numpy.dtype(object), "a kernel cannot read the dtype object"),
    ],
)
def test_the_first_difference_is_named(type, host, message):
    with pytest.raises(Error) as raised:
        kernel_of(t.i8, Parameter(type, "x")).check(c_char, host)
    assert str(raised.value).startswith(f"kernel 'k', argument 'x': {message}")


def test_one_struct_can_mirror_every_argument():
    kernel = kernel_of(t.i16, Parameter(VEC3, "f"), t.pointer(1), attributes={})
    assert kernel.check(record(c_int16, c_char * 14, c_float * 4, c_void_p)) is None
    with pytest.raises(Error, match=r"b\[0\] is c_float at 4\+4, but .* f\[0\] is float at 16\+4"):
        kernel.check(record(c_int16, c_float * 4, c_void_p))
    with pytest.raises(Error, match="it takes 3 types"):
        kernel.check(c_int16)
