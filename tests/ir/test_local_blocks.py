"""clang 14 states no alignment for a local block. It gets the one that the kernel reads it at."""

import pytest

import abidsl
from abidsl.formats.llvm_process import canonical
from tests import tools

AMD = ("amdgcn-amd-amdhsa", "-mcpu=gfx900")
LAUNCH = abidsl.Launch(1, 1, supplied={"hostcall_buffer": None, "multigrid_sync_arg": None})
SOURCE = """
typedef struct { char tag; double weight; } Entry;
typedef struct { short n; Entry entries[2]; float4 sum; } Bin;
typedef struct __attribute__((packed)) { char tag; int n; } Tight;
typedef float3 Point;
kernel void k(local char *a, local long8 *b, local Entry *c, local Bin *d, local Tight *e,
              local Point *f, local void *g, local short (*h)[3], global long *out) {
  *out = *a + b->s7 + c->weight + d->sum.x + e->n + f->y + *(local char *)g + h[1][1];
}
"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clang14")
    (folder / "k.cl").write_text(SOURCE)

    def build(name, *flags, version=14):
        return tools.clang_opencl(folder / "k.cl", folder / name, *flags, version=version)

    return build


def aligns(source):
    return [argument.pointee_align for argument in abidsl.load(source)["k"].explicit]


@pytest.mark.parametrize("form", ["-S", "-c"])
def test_the_alignments_are_those_that_clang_22_states(build, form):
    expected = aligns(build("new.o", *AMD, "-c", version=22))
    assert expected == [1, 64, 8, 16, 1, 16, 1, 2, None]
    assert aligns(build("k.ir", *AMD, form, "-emit-llvm")) == expected
    assert aligns(build("n.ir", "nvptx64-nvidia-nvcl", form, "-emit-llvm")) == expected


def test_its_binaries_note_1_which_is_not_believed(build):
    binary = build("k.o", *AMD, "-c")
    assert aligns(binary) == [1, 64, *[None] * 7]
    kernel = abidsl.load(binary)["k"]
    values = kernel.unpack(kernel.pack(*[abidsl.Local(1)] * 8, 0, launch=LAUNCH))
    offsets = list(values.values())[:8]
    needed = aligns(build("new.o", *AMD, "-c", version=22))
    assert [offset % align for offset, align in zip(offsets, needed, strict=False)] == [0] * 8


def test_verify_finds_no_difference(build):
    ir = build("k.ll", *AMD, "-S", "-emit-llvm")
    assert "differences: 0" in tools.abidsl("verify", ir).stdout
    assert "differences: 0" in tools.abidsl("verify", ir, build("k.o", *AMD, "-c")).stdout


def test_erased_types_get_an_alignment_that_serves_them_all(build):
    upgraded = canonical(build("k.ll", *AMD, "-S", "-emit-llvm").read_bytes(), "k.ll")
    assert aligns(upgraded.encode()) == [128] * 8 + [None]
