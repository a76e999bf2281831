"""What a launch decides: which grids are taken, and what local blocks and formulas give."""

import struct
from dataclasses import replace

import pytest

from abidsl import Error, Launch, Local, load
from abidsl.runtime import Kind, Parameter, Source
from abidsl.runtime.model import types as t
from abidsl.runtime.model.formulas import from_plain
from tests.kernels import kernel_of
from tests.runtime.arrays import packers
from tests.tools import CASES, run


@pytest.fixture(scope="module", params=["ptx", "cubin"])
def case_43(request, tmp_path_factory):
    file = CASES / "43_blocks_are_clusters.ptx"
    if request.param == "ptx":
        return load(file)
    cubin = tmp_path_factory.mktemp("clusters") / "k.cubin"
    run("ptxas", "-arch=sm_90", file, "-o", cubin)
    return load(cubin)


@pytest.mark.parametrize("method", ["pack", "pack_pointers"])
def test_case_43_a_grid_must_be_a_multiple_of_the_cluster(case_43, method):
    clustered, counted = (getattr(case_43[name], method) for name in ("clustered", "counted"))
    for blocks in (2, 4):
        clustered(8, launch=Launch((32 * blocks, 3), (32, 1)))
    for size in (96, 32, 70):  # The last has a partial third block.
        with pytest.raises(
            Error, match=r"clusters of 2 x 1 x 1 groups, which do not divide a grid"
        ):
            clustered(8, launch=Launch(size, 32))
    counted(8, launch=Launch(96, 32))


def changed(kernel, *facts):
    pairs = zip(kernel.arguments, facts, strict=True)
    return replace(kernel, arguments=tuple(replace(argument, **own) for argument, own in pairs))


def test_a_block_of_open_alignment_gets_one_that_suits_any_type():
    kernel = kernel_of(t.pointer(3), t.pointer(3), t.pointer(3))
    open_ones = {"pointee_align": None}, {"pointee_align": 1, "kind": Kind.UNKNOWN}
    kernel = changed(kernel, {"pointee_align": 1}, *open_ones)
    for _ in range(2):
        assert kernel.pack(Local(1), Local(1), Local(1)) == struct.pack("<3I", 0, 128, 132)


def test_sizes_of_local_blocks_and_formulas_reach_their_slots():
    kernel = kernel_of(t.i32, *[Parameter(t.pointer(3), align=8)] * 2, t.i32, t.i32)
    implicit = {"index": None, "kind": Kind.IMPLICIT}
    spare = from_plain({"subtract": [{"product": ["groups_x", 64]}, "dynamic_local_size"]})
    kernel = changed(
        kernel,
        implicit | {"source": Source.LOCAL_BLOCKS_SIZE},
        {"index": 0, "source": Source.BLOCK_SIZE},
        {"index": 1},
        implicit | {"source": Source.COMPUTED, "formula": spare},
        implicit | {"source": Source.DYNAMIC_LOCAL_SIZE},
    )
    pack, bound = packers(kernel)
    expected = struct.pack("<5I", 11, 5, 24, 3 * 64 - 16, 16)
    for _ in range(2):
        assert pack(Local(5), Local(3), launch=Launch(9, 4, dynamic_local_size=16)) == expected
        assert bound(5, 3, global_size=9, local_size=4, dynamic_local_size=16) == expected
    with pytest.raises(Error, match="'arg3': a formula's value is below 0"):
        pack(Local(5), Local(3), launch=Launch(9, 4, dynamic_local_size=200))
    with pytest.raises(Error, match="'arg3' comes from the launch"):
        pack(Local(5), Local(3))
