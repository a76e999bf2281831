"""Expected bytes are written out from the cases' offsets and from LLVM's LangRef."""

import copy
import ctypes
import math
import pickle
import struct
import subprocess
import sys
from dataclasses import replace

import ml_dtypes
import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abidsl import Error, Launch, Local
from abidsl.runtime import (
    Argument,
    DataLayout,
    GroupLimits,
    InBuffer,
    Kernel,
    Kind,
    Parameter,
    Piece,
)
from abidsl.runtime.model import types as t
from abidsl.runtime.model.locations import at_offset
from tests import echo, everything
from tests.kernels import big_endian, kernel_of, launch_for

PTR = t.pointer(1)
ENTRY = t.structure([t.i64, t.i16])


class Entry(ctypes.Structure):
    _fields_ = (("key", ctypes.c_int64), ("tag", ctypes.c_int16))


class Either(ctypes.Union):
    _fields_ = (("whole", ctypes.c_int32), ("real", ctypes.c_float))


class Tensor:
    """Like PyTorch's, it converts to an integer when it has one element."""

    def __init__(self, is_cpu=False, pinned=False):
        self.is_cpu, self.is_pinned = is_cpu, lambda: pinned

    def data_ptr(self):
        return 0x7F00

    def __index__(self):
        return 5


class DeviceArray:
    __cuda_array_interface__ = {"data": (0x7F00, False), "version": 3}  # noqa: RUF012


def untyped(*arguments, size=64):
    """Each argument is `(offset, size)`, or the fields that differ."""
    plain = Argument("", 0, Kind.UNKNOWN, None, None, None)
    fields = (
        a if isinstance(a, dict) else {"location": at_offset(a[0]), "size": a[1]} for a in arguments
    )
    made = tuple(replace(plain, name=f"arg{n}", index=n, **f) for n, f in enumerate(fields))
    return Kernel("k", made, size, None, DataLayout("e-i64:64"))


@pytest.mark.parametrize(
    ("type", "value", "expected"),
    [
        (t.i32, -(2**31), "00000080"),
        (t.i32, 2**32 - 1, "ffffffff"),
        (t.i8, 200, "c8"),
        (t.i64, -1, "ff" * 8),
        (t.i1, True, "01"),
        (t.i1, numpy.True_, "01"),
        (t.integer(3), -1, "07"),
        (t.integer(24), -2, "feffff00"),
        (t.i128, -(2**64), "00" * 8 + "ff" * 8),
        (t.i32, numpy.int64(7), "07000000"),
        (t.i32, ctypes.c_uint8(7), "07000000"),
        (t.i8, ctypes.c_char(b"A"), "41"),
        (t.f32, 1, "0000803f"),
        (t.f32, numpy.float64(1), "0000803f"),
        (t.f32, ctypes.c_double(1), "0000803f"),
        (t.f32, numpy.int32(1), "0000803f"),
        (t.f32, -math.inf, "000080ff"),
        (t.f64, numpy.array(1, ">f4"), "000000000000f03f"),
        (t.f16, 1.0, "003c"),
        (t.bf16, 1.0, "803f"),
        (t.f128, 1.0, "00" * 14 + "ff3f"),
        (t.f32, b"\x01\x00\x80\x7f", "0100807f"),
        (PTR, -1, "ff" * 8),
        (PTR, Tensor(), "007f000000000000"),
        (PTR, Tensor(is_cpu=True, pinned=True), "007f000000000000"),
        (PTR, DeviceArray(), "007f000000000000"),
        (PTR, ctypes.c_void_p(), "00" * 8),
        (PTR, ctypes.cast(0x7F00, ctypes.POINTER(ctypes.c_float)), "007f000000000000"),
        (PTR, numpy.uint64(0x7F00), "007f000000000000"),
        (t.vector(t.i8, 3), [1, 2, 3], "01020300"),
        (t.vector(t.i16, 2), numpy.array([1, 2]), "01000200"),
        (t.vector(t.i16, 2), (ctypes.c_int * 2)(1, 2), "01000200"),
        (t.vector(t.i1, 4), (1, 0, 1, 1), "0d"),
        (t.structure([t.i8, t.i32], packed=True), (1, 2), "0102000000"),
        (t.structure([t.i8, PTR]), (1, Tensor()), "01" + "00" * 7 + "007f000000000000"),
        (t.array(t.vector(t.i8, 3), 2), [(1, 2, 3), b"abcd"], "0102030061626364"),
        (ENTRY, Entry(1, 2), "01" + "00" * 7 + "02" + "00" * 7),
        (ENTRY, bytearray(range(16)), bytes(range(16)).hex()),
        (ENTRY, numpy.frombuffer(bytes(range(16)), numpy.dtype(Entry))[0], bytes(range(16)).hex()),
        (t.structure([]), (), ""),
        (t.f32, numpy.ones((), [("gain", "f4")])[()], "0000803f"),
        (t.i32, Either(1), "01000000"),
        (t.i128, Entry(1, 2), "01" + "00" * 7 + "02"),
    ],
)
def test_a_value_is_encoded_by_its_type(type, value, expected):
    kernel = kernel_of(type)
    for _ in range(2):  # The first call chooses a reader for the class, and the second uses it.
        assert kernel.pack(value) == bytes.fromhex(expected).ljust(kernel.size, b"\0")


@pytest.mark.parametrize(
    ("type", "value", "message"),
    [
        (t.i32, 1.0, ": takes an integer, not 1.0"),
        (t.i32, numpy.float32(1), ": takes an integer, not a numpy.float32"),
        (t.i32, ctypes.c_float(1), ": takes an integer, not a c_float"),
        (t.i32, "1", ": takes an integer, not a str"),
        (t.i32, 2**32, ": 4294967296 is outside the range of i32, -2147483648 to 4294967295"),
        (t.i64, -(2**63) - 1, ": -9223372036854775809 is outside the range of i64"),
        (t.i8, 1 << 20000, ": an integer of 20001 bits is outside"),
        (t.i1, 2, ": 2 is outside the range of i1, 0 to 1"),
        (t.i1, -1, ": -1 is outside"),
        (t.f32, 1e39, ": 1e+39 is too large for float"),
        (t.f16, 65520.0, ": 65520.0 is too large for half"),
        (t.f64, 10**400, ": an integer of 1329 bits is too large for double"),
        (t.f32, numpy.complex64(1), ": takes a real number"),
        (t.f32, Tensor(), ": takes a real number"),
        (
            t.FLOATS["x86_fp80"],
            1.0,
            ": x86_fp80 takes raw bytes only, or a NumPy or ctypes value of its size",
        ),
        (PTR, None, ": takes an address or a device array, not None; a null pointer is 0"),
        (PTR, 1.0, ": takes an address"),
        (PTR, ml_dtypes.bfloat16(1), ": takes an address"),
        (t.f32, numpy.ones((), "f2,f2")[()], ": takes one float, or its bytes"),
        (PTR, True, ": takes an address"),
        (PTR, numpy.zeros(1, "u8"), ": a numpy.ndarray is host memory"),
        (PTR, numpy.zeros((), "u8"), ": a numpy.ndarray is host memory"),
        (PTR, numpy.zeros(1, "u4,u4"), ": a numpy.ndarray is host memory"),
        (PTR, (ctypes.c_int * 2)(), ": a c_int_Array_2 is host memory"),
        (PTR, Tensor(is_cpu=True), ": a Tensor is host memory"),
        (PTR, Local(4), ": Local is for a local buffer, and its kind is buffer"),
        (t.pointer(3), 64, ": takes Local(nbytes), not 64"),
        (t.pointer(3), Local(2**32 + 1), ": its block ends at 4294967297"),
        (ENTRY, bytes(10), ": takes 16 bytes, not 10"),
        (ENTRY, (1,), ": takes 2 members, not 1"),
        (
            t.structure([t.i8, t.array(t.i8, 15), t.i32, t.array(t.i8, 12)]),
            (1, 2),
            ": takes 4 members, not 2; the compiler's padding counts, and may need "
            "bytes(15) for member 1, bytes(12) for member 3",
        ),
        (t.i32, (1,), ": takes an integer, not a tuple; if it was a struct of one member"),
        (t.i64, Tensor(), ": takes an integer, not a device array"),
        (t.i64, numpy.datetime64(3, "ns"), ": takes an integer"),
        (t.f64, ctypes.c_void_p(16), ": takes a real number"),
        (ENTRY, 1, ": takes a sequence of 2 members or raw bytes, not 1"),
        (t.vector(t.f32, 3), [1, 2, 3, 4], ": takes 3 lanes, not 4"),
        (t.vector(t.i32, 2), numpy.zeros(2, "f4"), "[0]: takes an integer"),
        (t.array(ENTRY, 2), [(1, 2), (3, 4.0)], "[1][1]: takes an integer, not 4.0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unfit_value_is_refused_by_name(type, value, message):
    kernel = kernel_of(t.i8, Parameter(type, "x"))
    for _ in range(2):
        with pytest.raises(Error) as raised:
            kernel.pack(0, value)
        assert str(raised.value).startswith(f"kernel 'k', argument 'x'{message}")


@pytest.mark.parametrize("values", [(), (1,), (1, 2, 3)])
def test_a_wrong_count_lists_the_arguments(values):
    with pytest.raises(Error, match=rf"it takes 2 values \(arg0, arg1\), not {len(values)}"):
        kernel_of(t.i32, t.i32).pack(*values)


def test_clover_2016_widens_and_takes_the_sizes_of_its_api():
    signed = Parameter(t.i8, attributes=["signext"])
    kernel = kernel_of(signed, t.i8, signed, t.vector(t.i8, 3), t.i16, target="clover-r600-2016")
    data = kernel.pack(-2, -2, b"\x80", b"abcd", 7, launch=Launch(10, 4, 9))
    header = struct.pack("<9I", 3, 1, 1, 12, 1, 1, 4, 1, 1)
    assert data == header + struct.pack("<iIi3sxI4I", -2, 254, -128, b"abc", 7, 1, 9, 0, 0)
    assert list(kernel.unpack(data).values())[:5] == [-2, 254, -128, (97, 98, 99), 7]


def test_big_endian_keeps_lanes_and_members_in_order():
    types = [
        t.i32,
        t.vector(t.i16, 2),
        t.structure([t.i8, t.i16]),
        t.vector(t.i1, 4),
        t.integer(24),
    ]
    data = big_endian(kernel_of(*types)).pack(1, (2, 3), (4, 5), (1, 0, 1, 1), 6)
    assert data.hex(" ", 4) == "00000001 00020003 04000005 0b000000 00000600"


def test_implicit_arguments_follow_the_launch():
    kernel = kernel_of(PTR, t.i8, attributes={})
    waived = dict.fromkeys(launch_for(kernel).supplied)
    launch = Launch((1000, 30), (64, 7), (5, 6), waived | {"heap_v1": Tensor(), "other": 1})
    expected = bytearray(272)
    struct.pack_into("<QB7x3I6H16x3QH", expected, 0, 1, 2, 15, 4, 1, 64, 7, 1, 40, 2, 0, 5, 6, 0, 2)
    struct.pack_into("<Q", expected, 16 + 96, 0x7F00)
    assert kernel.pack(1, 2, launch=launch) == expected

    with pytest.raises(Error, match="'block_count_x' comes from the launch"):
        kernel.pack(1, 2)
    with pytest.raises(Error, match="'group_size_x': 65536 is outside the range of i16"):
        unbounded = replace(kernel, group=GroupLimits())
        unbounded.pack(1, 2, launch=Launch(2**20, 2**16, supplied=waived))
    with pytest.raises(Error, match="launch must be a Launch, not a tuple"):
        kernel.pack(1, 2, launch=(1, 1))
    with pytest.raises(Error, match="name the target"):
        replace(kernel, assumed_version=True).pack(1, 2, launch=launch)
    assert replace(kernel_of(t.i32), assumed_version=True).pack(1) == b"\1\0\0\0"


def test_a_value_of_unknown_type_takes_the_kernels_byte_order():
    big = ctypes.c_int16.__ctype_be__
    kernel = untyped((0, 2), (2, 2), (4, 4), size=8)
    assert kernel.pack(big(1), numpy.array(2, ">i2"), (big * 2)(3, 4)) == struct.pack(
        "<4h", 1, 2, 3, 4
    )


def test_no_global_offset_may_be_none_as_in_opencl():
    assert Launch((8, 2), (4, 1), None).global_offset == (0, 0)


def test_every_missing_service_pointer_is_listed():
    kernel = kernel_of(attributes={})
    supplied = dict(launch_for(kernel).supplied)
    supplied["hostcall"] = supplied.pop("hostcall_buffer")
    del supplied["queue_ptr"]
    with pytest.raises(Error) as raised:
        kernel.pack(launch=Launch(1, 1, supplied=supplied))
    assert str(raised.value) == (
        "kernel 'k': only the caller knows hostcall_buffer, queue_ptr; give each in "
        "Launch(supplied=...), or waive it with None, which writes zero: "
        "supplied={'hostcall_buffer': None, 'queue_ptr': None}. "
        "It has no 'hostcall'; did you mean 'hostcall_buffer'?"
    )


def test_nothing_is_written_past_a_shortened_block():
    kernel = kernel_of(attributes={"amdgpu-implicitarg-num-bytes": "8"})
    assert kernel.pack(launch=Launch((6, 6), (2, 3))) == struct.pack("<II", 3, 2)


def test_lanes_can_be_supplied_together():
    image = Parameter(t.pointer(4), "src", type_name="image2d_t", access="read_only")
    size = Parameter(t.array(t.i32, 3), type_name="__llvm_image_size")
    format = Parameter(t.array(t.i32, 2), type_name="__llvm_image_format")
    kernel = kernel_of(image, size, format, target="clover-r600")

    def pack(**supplied):
        return kernel.pack(3, launch=Launch(1, 1, supplied=supplied))[36:60]

    assert pack(src_image_size=(4, 5, 6), src_image_format=[7, 8]) == struct.pack(
        "<6I", *range(3, 9)
    )
    with pytest.raises(Error, match="'src_image_size' takes a sequence of 3"):
        pack(src_image_size=(4, 5), src_image_format=None)
    with pytest.raises(Error, match="'src_image_size_x' is given twice"):
        pack(src_image_size=(4, 5, 6), src_image_size_x=4, src_image_format=None)


def test_local_blocks_follow_the_static_memory_at_their_alignment():
    blocks = [Parameter(t.pointer(3), align=align) for align in (1, 64)]
    kernel = kernel_of(*blocks, attributes={}, static_local_size=6)
    values, launch = (Local(5), Local(128)), launch_for(kernel)
    found = kernel.unpack(kernel.pack(*values, launch=launch))
    assert (found["arg0"], found["arg1"], found["dynamic_lds_size"]) == (6, 64, 0)
    assert kernel.local_memory(*values) == 192
    assert kernel.local_memory(*values, launch=replace(launch, dynamic_local_size=60)) == 256
    with pytest.raises(Error, match="load the compiled binary"):
        replace(kernel, static_local_size=None).pack(*values, launch=launch)
    with pytest.raises(Error, match="load the compiled binary"):
        kernel_of(static_local_size=None).local_memory()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Launch((), ()), "a launch has 1 to 3 dimensions, but global_size has 0"),
        (lambda: Launch((1,) * 4, (1,) * 4), "global_size has 4"),
        (lambda: Launch((8, 8), 8), "global_size and local_size differ in dimensions: 2 and 1"),
        (lambda: Launch(8, 8, (0, 0)), "global_size and global_offset differ"),
        (lambda: Launch(8, 0), "local_size takes integers from 1"),
        (lambda: Launch(8, 1, -1), "global_offset takes integers from 0"),
        (lambda: Launch(8.0, 1), "global_size takes integers, not float"),
        (lambda: Launch(8, None), "local_size takes integers, not NoneType"),
        (lambda: Launch(8, 1, supplied=["heap"]), "supplied must map names to values"),
        (lambda: Local(-1), "Local's size takes integers from 0"),
    ],
)
def test_a_launch_validates_itself(make, message):
    with pytest.raises(Error, match=message):
        make()


def test_a_launch_takes_any_integers():
    assert Launch(numpy.array([8]), numpy.int8(2)) == Launch([8], (2,), 0) == Launch(8, 2)


def test_pack_into_writes_all_or_nothing():
    kernel, buffer = kernel_of(t.i8, t.i16), bytearray(b"." * 8)
    for offset, values in [(0, (1, 2.0)), (5, (1, 2)), (-3, (1, 2)), (-9, (1, 2)), (0.0, (1, 2))]:
        with pytest.raises(Error):
            kernel.pack_into(buffer, offset, *values)
    with pytest.raises(Error, match="writable"):
        kernel.pack_into(bytes(8), 0, 1, 2)
    assert buffer == b"." * 8
    kernel.pack_into(buffer, -5, 1, 2)
    assert buffer == b"...\1\0\2\0."
    words = (ctypes.c_uint16 * 3)()
    kernel.pack_into(words, 2, 1, 2)
    assert list(words) == [0, 1, 2]


def test_slots_of_unknown_type_take_only_what_needs_no_guess():
    kernel = untyped((0, 4), (8, 8), (16, 16), size=32)
    expected = struct.pack("<f4xQqh6x", 1.5, 0x7F00, 1, 2)
    assert kernel.pack(numpy.float32(1.5), Tensor(), Entry(1, 2)) == expected
    assert kernel.pack(ctypes.c_float(1.5), 0x7F00, numpy.array([1, 2], ">i8")) == expected
    for values, message in [
        ((1.5, 0, 0), "numpy.float32, ctypes.c_float"),
        ((numpy.float64(1.5), 0, 0), "takes 4 bytes, not 8"),
        ((Tensor(), 0, 0), "its 4 bytes are not a pointer"),
        ((0, numpy.zeros(2, "f4"), 0), "is host memory"),
        ((0, 0, (1, 2)), "takes 16 raw bytes"),
    ]:
        with pytest.raises(Error, match=message):
            kernel.pack(*values)


def test_pieces_and_slotless_arguments():
    split = {"kind": Kind.VALUE, "location": InBuffer(None, (Piece(44, 4, 0), Piece(48, 12, 8)))}
    expected = bytes(44) + bytes([0, 1, 2, 3, *range(8, 20)]) + bytes(4)
    assert untyped(split, (None, 0)).pack(bytes(range(24)), object()) == expected
    with pytest.raises(Error, match="the kernel reads 20 bytes of it, but it has 16"):
        untyped(split).pack(bytes(16))
    with pytest.raises(Error, match="takes 24 bytes, not 20"):
        untyped(split | {"api_size": 24}).pack(bytes(20))
    typed = untyped(split | {"type": t.structure([t.i8, t.i64, t.i16])})
    assert typed.pack((1, 2, 3))[44:60] == struct.pack("<IQI", 1, 2, 3)
    assert typed.unpack(typed.pack((1, 2, 3))) == {"arg0": (1, 2, 3)}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: kernel_of(t.i32, target="spir64"), "offsets are left to whoever compiles it"),
        (lambda: untyped((None, 4)), "its offset is left to whoever"),
        (lambda: untyped((62, 4)), "lies outside the buffer's 64 bytes"),
        (lambda: untyped((0, 4), (2, 4)), "'arg1': it overlaps 'arg0'"),
        (lambda: kernel_of(t.array(t.i8, 2**31)), "larger than the limit of 1 MiB"),
        (lambda: kernel_of(t.array(t.structure([]), 2**31)), "limit of 1048576 values"),
    ],
)
def test_a_layout_that_cannot_be_filled_is_refused(make, message):
    kernel = make()
    assert callable(kernel.pack)
    for call in (lambda: kernel.pack(1), lambda: kernel.unpack(bytes(64))):
        with pytest.raises(Error, match=message):
            call()


def test_unpack_needs_the_whole_buffer_and_keeps_names_apart():
    kernel = kernel_of(Parameter(t.i32, "local_size_x"), target="clover-r600")
    values = kernel.unpack(kernel.pack(9, launch=Launch(8, 4)) + b"more")
    assert (values["local_size_x"], values["local_size_x#2"]) == (9, 4)
    with pytest.raises(Error, match="its buffer has 56 bytes, but 55 are given"):
        kernel.unpack(bytes(55))
    with pytest.raises(Error, match="unpack takes bytes, not a str"):
        kernel.unpack("00")


def test_a_kernel_that_has_packed_can_be_pickled():
    kernel = kernel_of(ENTRY)
    data = kernel.pack((1, 2))
    for twin in (pickle.loads(pickle.dumps(kernel)), copy.deepcopy(kernel)):
        assert twin == kernel
        assert twin.pack((1, 2)) == data


def test_generated_python_packs_alone():
    script = (
        "from gpuabi import Launch, Local, amdhsa_v4 as hsa, types as t;"
        "k = hsa.layout([t.f16, t.pointer(3)]);"
        "waived = {a.name: None for a in k.arguments};"
        "print(k.pack(1.0, Local(4), launch=Launch(8, 2, 7, waived))[:16].hex())"
    )
    command = [sys.executable, "-S", "-c", script]
    output = subprocess.check_output(command, cwd=everything.folder() / "python", text=True)
    assert output == "003c0000000000000700000000000000\n"


SCALARS = st.sampled_from([*echo.SCALARS, t.integer(3), t.integer(24), t.i128, t.f128])
TYPES = st.recursive(
    SCALARS | st.builds(t.vector, SCALARS, st.integers(1, 4)),
    lambda inner: (
        st.builds(t.array, inner, st.integers(0, 3))
        | st.builds(t.structure, st.lists(inner, max_size=3), st.booleans())
    ),
    max_leaves=4,
)


def values_of(type):
    if (members := echo.members_of(type)) is not None:
        return st.tuples(*map(values_of, members))
    if type == t.bf16:
        return st.builds(math.ldexp, st.integers(-255, 255), st.integers(-133, 120))
    if isinstance(type, t.Float):
        return st.floats(width=min(type.bits, 64), allow_nan=False)
    return st.integers(0, 2 ** echo.width(type) - 1)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(TYPES, max_size=4), st.booleans(), st.data())
def test_unpack_undoes_pack_and_both_paths_agree(types, swapped, data):
    kernel = kernel_of(*types, attributes={})
    kernel, launch = big_endian(kernel) if swapped else kernel, launch_for(kernel)
    values = [data.draw(values_of(type)) for type in types]
    packed = kernel.pack(*values, launch=launch)
    assert len(packed) == kernel.size
    assert packed == kernel.pack(*values, launch=launch)  # Now each class has its reader.
    scalars = [
        numpy.uint64(v) if type == echo.POINTER else v
        for type, v in zip(types, values, strict=True)
    ]
    assert packed == kernel.pack(*scalars, launch=launch)
    assert repr(list(kernel.unpack(packed).values())[: len(values)]) == repr(values)
