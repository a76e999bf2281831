"""What lies behind pointers and in variables. The expected offsets follow from the C."""

import ctypes
import pickle
import struct

import numpy
import pytest

from abidsl import Error, load
from abidsl.runtime.model.shapes import target_of
from abidsl.runtime.source_types.pointees import is_same_throughout, reachable
from tests.binary.compilers import case
from tests.source_types.builds import KEYWORDS, built, kernel
from tests.source_types.test_defaults import reloaded
from tests.tools import abidsl

DEBUG = ["nvcc", "hip-object", "hip-ir"]
TREE = """
struct Leaf { short id; double weight; struct Tree *owner; };
typedef struct { char tag; float (*rows)[3]; } Extra;
struct Tree { Tree *left, *right; const Leaf *leaves[2]; Extra **extras; struct Hidden *hidden; };
struct Job { int n; Tree *root; };
extern "C" __global__ void k(Job job, void *raw, float *out) {
  Tree *tree = job.root->left;
  *out = tree->leaves[1]->weight + (*tree->extras)->rows[0][1] + (raw != 0);
}
"""


def offsets(dtype):
    return {name: offset for name, (_, offset) in dtype.fields.items()}


@pytest.mark.parametrize("build", DEBUG)
def test_a_pointer_leads_to_any_depth_and_back(build, tmp_path):
    one = kernel(TREE, build)
    saved = reloaded(built(KEYWORDS + TREE, build), tmp_path)["k"]
    for copy in (one, saved, pickle.loads(pickle.dumps(one))):
        tree = target_of(copy.explicit[0].shape.members[1].shape)
        assert target_of(tree.members[0].shape) is tree
        assert copy.dtype("*job.root").itemsize == 48
        leaf = copy.dtype("*job.root->left->leaves")
        assert (offsets(leaf), leaf.itemsize) == ({"id": 0, "weight": 8, "owner": 16}, 24)
        assert copy.dtype("*job.root.leaves.owner") == copy.dtype("*job.root")
        assert copy.ctype("**job.root.extras").rows.offset == 8
        assert copy.dtype("*job.root.extras.rows") == numpy.dtype(("<f4", (3,)))
        assert copy.ctype("*out") is ctypes.c_float
        assert is_same_throughout(copy.explicit[0].shape, one.explicit[0].shape)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("*raw", "does not lay out what 'raw' points to"),
        ("*job.root.hidden", "does not lay out what 'job.root.hidden' points to"),
        ("*job.n", "'job.n' is int, which is no pointer"),
        ("*job.rot", "'job' has no member 'rot'; did you mean 'root'"),
        ("*jbo", "no argument 'jbo'"),
    ],
)
def test_a_path_that_leads_nowhere_is_named(path, message):
    with pytest.raises(Error, match=message):
        kernel(TREE, "nvcc").dtype(path)


def test_a_long_chain_of_pointers_is_not_nesting(tmp_path):
    structs = "".join(f"struct S{n} {{ S{n + 1} *next; }};" for n in reversed(range(1500)))
    source = f'struct S1500 {{ int last; }}; {structs} extern "C" __global__ void k(S0 *p) {{}}'
    data = built(KEYWORDS + source, "hip-object", "-fstandalone-debug")
    for one in (load(data)["k"], reloaded(data, tmp_path)["k"]):
        copy = pickle.loads(pickle.dumps(one))
        assert [*reachable([copy.explicit[0].shape])][-1].members[0].name == "last"


def test_two_builds_do_not_share_a_pointee():
    old, new = (load(built(case("49_"), "nvcc", *f))["advance"] for f in ((), ("-DNEXT",)))
    assert offsets(old.dtype("*p")) == {"kind": 0, "mass": 4}
    assert offsets(new.dtype("*p")) == {"mass": 0, "kind": 4}
    assert not is_same_throughout(old.explicit[0].shape, new.explicit[0].shape)


def test_nvccs_long_double_is_not_believed():
    """Its DWARF has `b` at 16 of 32 bytes. Its code reads `b` at 8 of 24."""
    source = """struct W { long double a; int b; };
        __global__ void k(W *p, W v, long double *d, int *o) { *o = p->b + v.b + !d; }"""
    one = kernel(source, "nvcc")
    assert (one.explicit[1].shape.encoding, one.explicit[1].shape.size) == ("bytes", 24)
    assert one.dtype("*o") == "int32"
    for path in ("*p", "*d"):
        with pytest.raises(Error, match="does not lay out"):
            one.dtype(path)


def test_layout_shows_each_struct_behind_a_pointer_once(tmp_path):
    (tmp_path / "k.cubin").write_bytes(built(KEYWORDS + TREE, "nvcc"))
    text = abidsl("layout", tmp_path / "k.cubin").stdout
    assert text.count("Tree: behind a pointer; 48 bytes") == 1
    rows = text.partition("Leaf: behind a pointer; 24 bytes\n")[2].splitlines()[1:4]
    expected = ["0 2 id short", "2 6 (padding)", "8 8 weight double"]
    assert [" ".join(row.split()) for row in rows] == expected


@pytest.mark.parametrize("build", DEBUG)
def test_case_49_a_variable_has_its_shape(build):
    settings = load(built(case("49_"), build, "-DNEXT")).variable("settings")
    assert settings.pack(substeps=3, dt=1, gravity=2) == struct.pack("<ifd", 3, 1, 2)


@pytest.mark.parametrize("build", DEBUG)
def test_a_variable_is_found_by_its_symbol_and_not_by_a_namesake(build):
    source = """
        namespace a { __device__ short table[3]; }
        __device__ float table[2];
        template <class T> __device__ T scale;
        __global__ void k(int n) { static double table[4]; table[n] += 1; scale<float> = table[1];
          ::table[n] = a::table[n]; }
    """
    module = load(built(KEYWORDS + source, build))
    assert module.variable("a::table").pack((1, -2, 3)) == struct.pack("<3h", 1, -2, 3)
    assert module.variable("table").pack((1, 2)) == struct.pack("<2f", 1, 2)
    assert module.variable("scale<float>").pack(2) == struct.pack("<f", 2)
