"""The specs in examples/stacks, against their oracles or the rules in their sources."""

import json
import struct

import pytest

import abidsl
from tests import tools
from tests.compare.commands import command
from tests.stacks import opencl_kernels, sycl_kernels
from tests.stacks.languages import STACKS, Programs

TRIPLES = {
    "construction-kit": "spir64",
    "intel-fpga": "spir64",
    "pocl-argbuffer": "riscv32",
    "vortex32": "riscv32",
    "vortex64": "riscv64",
}
SOURCE = """
typedef struct { int x, y, z; } Point;
kernel void k(char tag, local int *first, Point point, global int *out, local int *second) {
  OWN
  *out = *first + *second + point.z;
}
"""
OWN = "local short own[3]; own[tag] = 1; barrier(CLK_LOCAL_MEM_FENCE); *first = own[1];"
VALUES = (7, abidsl.Local(20), (1, 2, 3), 0x1000, abidsl.Local(8))


def kernel_for(name, folder, own=""):
    (folder / "k.cl").write_text(SOURCE.replace("OWN", own))
    ir = tools.clang_opencl(folder / "k.cl", folder / "k.ll", TRIPLES[name], "-S", "-emit-llvm")
    module = abidsl.load(ir, STACKS / f"{name}.yaml")
    assert module.warnings == ()
    return module["k"]


@pytest.fixture(scope="module")
def signatures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stacks")
    return {each: opencl_kernels.compiled(folder, each, 1, 60) for each in set(TRIPLES.values())}


def test_their_examples_hold():
    done = command("validate", STACKS)
    assert (done.status, done.err) == (0, "")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("construction-kit", struct.pack("<b7xQ3i4xQQ", 7, 20, 1, 2, 3, 0x1000, 8)),
        ("pocl-argbuffer", struct.pack("<b3xI8x3iII", 7, 20, 1, 2, 3, 0x1000, 8)),
        ("vortex32", struct.pack("<b3xII3iII", 7, 28, 0, 1, 2, 3, 0x1000, 20)),
        ("vortex64", struct.pack("<b7xI4xI4x3i4xQI4x", 7, 28, 0, 1, 2, 3, 0x1000, 20)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_buffer_is_filled_as_the_source_fills_it(tmp_path, name, expected):
    assert kernel_for(name, tmp_path).pack(*VALUES) == expected


def test_the_fpga_runtime_leaves_no_gap(tmp_path):
    packed = kernel_for("intel-fpga", tmp_path).pack(7, 0, (1, 2, 3), 0x1000, 1024)
    assert packed == struct.pack("<bI3iQI", 7, 0, 1, 2, 3, 0x1000, 1024)


def test_vortex_takes_a_local_variable_as_one_more_block(tmp_path):
    kernel = kernel_for("vortex32", tmp_path, OWN)
    assert (kernel.explicit[-1].name, kernel.explicit[-1].pointee_size) == ("k.own", 6)
    expected = struct.pack("<b3xII3iIII", 7, 34, 0, 1, 2, 3, 0x1000, 20, 28)
    assert kernel.pack(*VALUES, abidsl.Local(6)) == expected
    assert kernel.pack(*VALUES, abidsl.Local(0)) == expected


def test_pocls_pass_reads_each_argument_where_the_spec_puts_it(signatures, tmp_path):
    ir = signatures["riscv32"]
    theirs = opencl_kernels.read_by_pocl(ir)
    assert len(theirs) == 60
    assert opencl_kernels.read_by_abidsl(ir) == theirs

    text = (STACKS / "pocl-argbuffer.yaml").read_text()
    text = text.replace("extends: pocl-device", f"extends: {STACKS / 'pocl-device.yaml'}")
    for old, new in [("size: store", "size: alloc"), ("{power_of_two: store}", "natural")]:
        (tmp_path / "wrong.yaml").write_text(text.replace(old, new))
        assert opencl_kernels.read_by_abidsl(ir, tmp_path / "wrong.yaml") != theirs


def test_dpcpps_dropped_arguments_keep_their_index():
    theirs = json.loads(sycl_kernels.SAMPLE.with_suffix(".json").read_text())
    assert sum(None in sizes for sizes in theirs.values()) > 8
    assert sycl_kernels.read_by_abidsl(sycl_kernels.SAMPLE) == theirs


def test_all_four_languages_agree(signatures, tmp_path):
    programs = Programs(tmp_path, [*TRIPLES, "dpcpp"])
    for name, triple in TRIPLES.items():
        assert programs.check(name, signatures[triple]) == 60
    assert programs.check("dpcpp", sycl_kernels.SAMPLE) == 16
