"""The mangled names come from clang, and are asked for as the source spells them."""

from functools import cache

import pytest

import abidsl
from abidsl import Error
from abidsl.kernels.names import MAX_MANGLED, demangle, find, qualified_name
from abidsl.loading.compiled import read
from tests.binary.compilers import cuda_ptx
from tests.containers.builds import hip, nvcc

SOURCE = """
#define KERNEL __attribute__((global)) void
template <class T> KERNEL fill(T *out, T level) {}
template KERNEL fill<float>(float *, float);
template KERNEL fill<unsigned char>(unsigned char *, unsigned char);
template <class A, class B> struct Pair {};
namespace outer { namespace inner {
KERNEL scale(short) {}
template <class T> KERNEL pairs(long, long, long) {}
template KERNEL pairs<Pair<int, Pair<int, char>>>(long, long, long);
} }
KERNEL scale(double) {}
extern "C" KERNEL plain(int) {}
"""


@cache
def module():
    return read(cuda_ptx(SOURCE), "k.ptx")


def nested(depth):
    """A kernel whose type doubles in length `depth` times."""
    source = "template <class A, class B> struct P {}; using T0 = int;"
    source += "".join(f"using T{n + 1} = P<T{n}, T{n}>;" for n in range(depth))
    (name,) = read(cuda_ptx(f"{source} __attribute__((global)) void k(T{depth} *) {{}}"), "k")
    return name


@pytest.mark.parametrize(
    ("asked", "size"),
    [
        ("_Z4fillIfEvPT_S0_", 12),
        ("void fill<float>(float*, float)", 12),
        ("fill<float>(float *,float)", 12),
        ("fill<float>", 12),
        (" fill< unsigned  char >", 9),
        ("inner::scale", 2),
        ("outer::inner::scale(short)", 2),
        ("scale(double)", 8),
        ("pairs", 24),
        ("pairs<Pair<int, Pair<int, char> > >", 24),
        ("plain", 4),
    ],
)
def test_each_spelling_finds_its_kernel(asked, size):
    assert module()[asked].size == size
    assert asked in module()
    assert len(module().only(asked)) == 1


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("fill", r"any of 2 kernels: void fill<float>\(float\*, float\); void fill<unsigned"),
        ("scale", r"any of 2 kernels: outer::inner::scale\(short\); scale\(double\)"),
        ("pair", "did you mean 'pairs'"),
        ("Pair", "no kernel is named"),
        ("outer", "no kernel is named"),
        ("fill*", "no kernel is named"),
    ],
)
def test_a_name_that_means_several_or_none(asked, message):
    with pytest.raises(Error, match=message):
        module()[asked]
    assert asked not in module()


@pytest.mark.parametrize(
    ("pattern", "count"), [("fill*", 2), ("outer::*", 2), ("_Z*", 5), ("*", 6), ("p?ain", 1)]
)
def test_patterns(pattern, count):
    assert len(module().only(pattern)) == count


def test_a_pattern_must_match():
    with pytest.raises(Error, match="no kernel matches 'x\\*'"):
        module().only("x*")


def test_a_name_that_cannot_be_demangled_stays():
    for name in ("f", "_Z", "_Z9short", "_Z1f\0", "_Z1f\udcff", f"_Z1f{'P' * MAX_MANGLED}i"):
        assert demangle(name) == name
    assert demangle(f"_Z1f{'P' * (MAX_MANGLED - 5)}i").startswith("f(int***")


def test_a_name_that_would_fill_memory_stays_mangled():
    assert demangle(nested(10)).count("int") == 2**10
    # The same pattern as clang's, 34 deep.
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    assert nested(3) == "_Z1kP1PIS_IS_IiiES0_ES1_E"
    huge = f"_Z1kP1PI{'S_I' * 34}iiE" + "".join(f"S{digit}_E" for digit in digits[:34])
    assert demangle(huge) == huge


def test_a_type_whose_name_ends_like_a_reference_is_demangled():
    """CUTLASS has such types, as in `SM100_MMA_F16BF16_SS<bfloat16_t, ...>`."""
    source = "struct A {}; template <class, class> struct MMA_SS {};"
    source += "template <int, class> struct N {};"
    types = ", ".join(f"N<{n}, A> *" for n in range(40))
    source += f"__attribute__((global)) void k({types}, MMA_SS<A, A> *) {{}}"
    (name,) = read(cuda_ptx(source), "k")
    assert "MMA_SSIS0_" in name
    assert demangle(name).endswith("N<39, A>*, MMA_SS<A, A>*)")


def test_a_message_about_long_names_is_short_and_shows_where_they_differ():
    scope = "n" * 3000
    names = [f"_ZN3000{scope}4fillILi{n}EEEvv" for n in range(50)]
    with pytest.raises(Error, match=r"any of 50 kernels: .*::fill<0>\(\); .*::fill<1>") as error:
        find("fill", names)
    assert len(str(error.value)) < 500
    with pytest.raises(Error, match=r"the nearest is '_ZN3000n+\.\.\.\w*ILi49EEEvv'$") as error:
        find(names[-1][:-1], names)
    assert len(str(error.value)) < 500


def test_a_static_kernel_of_relocatable_code():
    source = "static __global__ void hidden(short) {} void use() { hidden<<<1, 1>>>(1); }"
    found = read(nvcc("-rdc=true -cubin", source), "k")
    assert found["hidden"].name.startswith("__nv_static_")
    assert demangle(found["hidden"].name) == "hidden(short)"
    source = "static __attribute__((global, used)) void hidden(short) {}"
    found = abidsl.load(hip("--offload-arch=gfx900 -fgpu-rdc", source))
    assert found["hidden"].name.startswith("_ZL6hiddens.intern.")


def test_abi_tags_can_be_left_out():
    """Numba tags every kernel."""
    source = 'namespace m { __attribute__((global, abi_tag("v1", "x"))) void axpy(int) {} }'
    found = read(cuda_ptx(source), "k")
    for asked in ("axpy", "m::axpy(int)", "m::axpy[abi:v1][abi:x](int)"):
        assert qualified_name(found[asked].name) == "m::axpy"
