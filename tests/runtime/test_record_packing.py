"""Offsets are those of NEO's implicit_args_base.h, hsa.h and AMDHSAKernelDescriptor.h."""

import struct

import pytest

from abidsl import Error, Launch
from abidsl.targets import catalog

LAUNCH = Launch((100, 30), (8, 7), (5, 6), {"printf_buffer_ptr": 0xAB, "unrelated": 1})


def record(target, name):
    return catalog.target(target).record(name)


def test_constants_launch_and_supplied_values_are_filled():
    data = record("intel-vc", "implicit_args").pack(LAUNCH, simd_width=16, global_offset_y=9)
    fields = (96, 0, 2, 16, 8, 7, 1, 100, 30, 1, 0xAB, 5, 9, 0, 0, 13, 5, 1)
    assert data == struct.pack("<4B3I8Q3I4x", *fields)


def test_unpack_needs_only_the_fields_and_feeds_pack():
    implicit = record("intel-neo-v0", "implicit_args")
    data = implicit.pack(LAUNCH)
    assert implicit.pack(**implicit.unpack(data[:112])) == data
    with pytest.raises(Error, match="needs 112 bytes, but 111 are given"):
        implicit.unpack(data[:111])


def test_bit_fields_lanes_signs_and_arrays():
    packet = record("amdhsa-v5", "dispatch_packet")
    data = packet.pack(LAUNCH, header_type=2, header_release_scope=2, workgroup_size=(1, 2, 3))
    assert data[:10] == struct.pack("<5H", 0x1002, 2, 1, 2, 3)
    assert packet.unpack(data)["header_release_scope"] == 2
    assert packet.pack(**packet.unpack(data)) == data

    descriptor = record("amdhsa-v5", "kernel_descriptor")
    data = descriptor.pack(kernel_code_entry_byte_offset=-256)
    assert data == struct.pack("<16xq40x", -256)
    assert descriptor.unpack(data)["kernel_code_entry_byte_offset"] == -256

    table = record("intel-neo-v0", "local_ids_simd16")
    assert table.pack(ids_y=range(16)) == struct.pack("<32x16H32x", *range(16))
    assert table.unpack(table.pack(ids_y=range(16)))["ids_y"] == tuple(range(16))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"kernal_object": 1}, "has no field 'kernal_object'; did you mean 'kernel_object'"),
        ({"header": -1}, "field 'header': -1 is outside the range of i16, 0 to 65535"),
        ({"header": 1.0}, "field 'header': takes an"),
        (
            {"header_barrier": 2},
            "'header_barrier': 2 is outside the range of a 1-bit field, 0 to 1",
        ),
        ({"header": 2, "header_type": 3}, "disagree"),
        ({"launch": None}, "field 'setup': it comes from the launch"),
        ({"launch": Launch(2**32, 1)}, "field 'grid_size_x': 4294967296 is outside"),
    ],
)
def test_a_fault_names_the_field(values, message):
    with pytest.raises(Error, match=message):
        record("amdhsa-v5", "dispatch_packet").pack(**{"launch": LAUNCH} | values)
