"""Offsets are those of NEO's implicit_args_base.h, hsa.h and AMDHSAKernelDescriptor.h."""

import struct

import pytest

from abidsl import Error, Launch
from abidsl.targets import catalog
from tests.tools import ROOT, abidsl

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
        ({"header": -1}, "field 'header': -1 is outside the range of u16, 0 to 65535"),
        ({"header": 1.0}, "field 'header': takes an"),
        (
            {"header_barrier": 2},
            "field 'header_barrier': 2 is outside the range of a 1-bit field, 0 to 1",
        ),
        ({"header": 2, "header_type": 3}, "disagree"),
        ({"launch": None}, "field 'setup': it comes from the launch"),
        ({"launch": Launch(2**32, 1)}, "field 'grid_size_x': 4294967296 is outside"),
    ],
)
def test_a_fault_names_the_field(values, message):
    with pytest.raises(Error, match=message):
        record("amdhsa-v5", "dispatch_packet").pack(**{"launch": LAUNCH} | values)


def ring():
    return catalog.target(ROOT / "tests" / "records" / "ring.yaml").record("ring")


def test_a_nested_record_takes_names_and_may_leave_fields_out():
    """The offsets are those of tests/cases/55_ring.h."""
    scratch = [{}, {"length": 9}]
    data = ring().pack(kind="copy", paused=1, priority=5, doorbell_words=(1, 2), scratch=scratch)
    assert data == struct.pack("<16x4I40xI52x", 2, 13, 1, 2, 9)
    assert ring().unpack(data)["doorbell"] == 2 << 32 | 1
    assert ring().pack(**ring().unpack(data)) == data


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"doorbell": 1, "doorbell_words": (2, 0)}, r"'doorbell_words\[0\]': .* disagree"),
        ({"scratch": [{}, {"lenght": 1}]}, r"'scratch\[1\]': .* did you mean 'length'"),
        ({"scratch": [{}, {"length": -1}]}, r"'scratch\[1\].length': -1 is outside"),
        ({"scratch": [{}]}, "field 'scratch': takes 2 elements, not 1"),
        ({"priority": 8}, "field 'priority': 8 is outside the range of a 3-bit field"),
        ({"kind": "cpy"}, "did you mean 'copy'"),
    ],
)
def test_a_fault_inside_names_its_path(values, message):
    with pytest.raises(Error, match=message):
        ring().pack(**values)


def test_decode_shows_nested_members(tmp_path):
    (tmp_path / "bytes").write_bytes(struct.pack("<16x2I48xI51xB", 2, 13 | 1 << 9, 9, 7))
    spec = ROOT / "tests" / "records" / "ring.yaml"
    done = abidsl("decode", tmp_path / "bytes", "--target", spec, "--record", "ring")
    rows = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert "16 02 00 00 00 kind 2 (copy)" in rows and "20 0d paused 1" in rows
    assert "72 09 00 00 00 scratch[1].length 9" in rows
    assert "non-zero padding at 21+1, 127+1" in done.stderr
