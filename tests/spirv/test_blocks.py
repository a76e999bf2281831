"""Packing and checking a shader's blocks. The offsets are glslang's."""

import ctypes
import struct

import numpy
import pytest

import abidsl
from abidsl.compare.blocks.glslang import RULES, shader
from abidsl.compare.blocks.random_blocks import random_block
from tests.spirv.compilers import MAIN, glslang

SOURCE = """
struct Particle { vec3 at; float mass; vec2 speed; };
layout(binding = 0) uniform Flags { bool on; bvec2 pair; };
layout(binding = 1) uniform Turns { mat3 columns; layout(row_major) mat2x3 rows; };
layout(binding = 2) buffer Swarm { uint count; Particle particles[]; };
layout(binding = 3) buffer Points { vec3 points[]; };
layout(binding = 4) buffer Grids { layout(row_major) mat2 grids[]; };
layout(binding = 5) buffer Counts { uint counts[]; };
layout(push_constant) uniform Push { vec3 origin; float scale; } push;
"""
PARTICLE = [("at", "f4", 3), ("mass", "f4"), ("speed", "f4", 2)]


def block(name):
    return abidsl.load(glslang(SOURCE + MAIN))["main"].block(name)


def test_a_block_goes_by_its_type_or_its_variable():
    expected = struct.pack("<4f", 1, 2, 3, 4)
    assert block("Push").pack(origin=(1, 2, 3), scale=4) == expected
    assert block("push").pack((1, 2, 3), 4) == expected


@pytest.mark.parametrize("pair", [(False, True), numpy.array([False, True]), (0, 1)])
def test_a_bool_has_four_bytes(pair):
    assert block("Flags").pack(on=True, pair=pair) == struct.pack("<I4x2I", 1, 0, 1)
    with pytest.raises(abidsl.Error, match=r"host's field on is bool at 0\+1"):
        block("Flags").check(numpy.dtype([("on", "?"), ("pair", "?", 2)]))


def test_a_matrix_is_given_by_columns_however_it_lies():
    values = {"columns": ((1, 2, 3), (4, 5, 6), (7, 8, 9)), "rows": ((1, 2, 3), (4, 5, 6))}
    data = struct.pack("<" + "3f4x" * 3 + "2f8x" * 3, *range(1, 10), 1, 4, 2, 5, 3, 6)
    assert block("Turns").pack(**values) == data
    assert block("Turns").unpack(data) == values


def test_a_host_may_fill_a_stride_with_spare_lanes():
    block("Turns").check(numpy.dtype([("columns", "f4", (3, 4)), ("rows", "f4", (3, 4))]))
    with pytest.raises(abidsl.Error, match=r"host's field columns\[1\]\[0\] is float32 at 12\+4"):
        block("Turns").check(numpy.dtype([("columns", "f4", (3, 3)), ("rows", "f4", (3, 4))]))
    with pytest.raises(abidsl.Error, match=r"kernel's field rows\[0\]\[2\] is float at 80\+4"):
        block("Turns").check(numpy.dtype([("columns", "f4", (3, 4)), ("rows", "f4", (2, 4))]))


@pytest.mark.filterwarnings("error")
def test_every_block_accepts_its_own_host_types(seed=4):
    blocks = [(rule, random_block(seed, n)) for n in range(40) for rule in RULES]
    kernel = abidsl.load(glslang(shader(blocks)))["main"]
    for argument in kernel.arguments:
        if argument.bound:
            each = kernel.block(argument.name)
            each.check(each.dtype())
            each.check(each.ctype())
            assert each.dtype().itemsize == ctypes.sizeof(each.ctype()) == argument.size


def test_the_value_gives_a_run_time_length():
    swarm, particle = block("Swarm"), {"at": (1, 2, 3), "mass": 4, "speed": (5, 6)}
    data = struct.pack("<I12x" + "6f8x" * 2, 7, *range(1, 7), *range(1, 7))
    records = numpy.frombuffer(data, swarm.dtype("particles"), offset=16)
    structs = (swarm.ctype("particles") * 2).from_buffer_copy(data, 16)
    for particles in ([particle] * 2, records, structs, data[16:]):
        assert swarm.pack(count=7, particles=particles) == data
    assert swarm.pack(7, []) == data[:16]
    assert swarm.unpack(data) == {"count": 7, "particles": (particle,) * 2}


@pytest.mark.parametrize(
    "points",
    [
        [(1, 2, 3), (4, 5, 6)],
        numpy.array([(1, 2, 3), (4, 5, 6)], "f8"),
        numpy.array([(1, 4), (2, 5), (3, 6)], "f4").T,
        numpy.array([(1, 2, 3, 0), (4, 5, 6, 0)], "f4"),
    ],
)
def test_numbers_are_spread_to_the_stride(points):
    assert block("Points").pack(points) == struct.pack("<3f4x3f4x", *range(1, 7))


def test_an_array_of_numbers_is_indexed_as_in_the_shader():
    grids = [[(1, 2), (3, 4)]]
    for value in (grids, numpy.array(grids, "f4")):
        assert block("Grids").pack(value) == struct.pack("<4f", 1, 3, 2, 4)


@pytest.mark.parametrize(
    ("name", "values", "fault"),
    [
        ("Swarm", (0, numpy.zeros(4, PARTICLE)), "element has 24 bytes, but the stride is 32"),
        ("Swarm", (0, bytes(33)), "takes a multiple of 32 bytes, not 33"),
        ("Swarm", (0, 5), "takes a sequence of elements or raw bytes, not 5"),
        ("Points", (numpy.zeros((2, 4), "f8"),), r"\[0\]: takes 3 lanes, not 4"),
        ("Points", (numpy.array([(0, 0, 1e300)]),), r"\[0\]\[2\]: .* is too large"),
        ("Counts", (numpy.array([1, -1]),), r"'counts'\[1\]: -1"),
    ],
)
def test_what_does_not_fit_a_run_time_array(name, values, fault):
    with pytest.raises(abidsl.Error, match=fault):
        block(name).pack(*values)


def test_check_compares_the_stride_of_a_run_time_array():
    host = numpy.dtype([("count", "u4"), ("gap", "V12"), ("particles", PARTICLE, 2)])
    with pytest.raises(abidsl.Error, match=r"particles\[1\].at\[0\] is float32 at 40\+4"):
        block("Swarm").check(host)
    with pytest.raises(abidsl.Error, match="element has 12 bytes, but the stride is 16"):
        block("Points").check(numpy.dtype(("f4", 3)))
    block("Points").check(numpy.dtype(("f4", 4)))


def test_rows_in_memory_are_not_taken_for_a_matrix_that_goes_by_columns():
    source = "layout(binding = 0) buffer B { layout(row_major) mat4x3 m[]; };"
    wide = abidsl.load(glslang(source + MAIN))["main"].block("B")
    rows = numpy.arange(12, dtype="f4").reshape(1, 3, 4)
    assert wide.pack(rows.transpose(0, 2, 1)) == wide.pack(rows.tobytes()) == rows.tobytes()
    with pytest.raises(abidsl.Error, match="takes 4 elements, not 3"):
        wide.pack(rows)
