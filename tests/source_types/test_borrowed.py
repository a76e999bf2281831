"""Types from another build."""

import struct

import pytest

from abidsl import Error, load
from tests.binary.compilers import case
from tests.runtime.test_by_name import PACKED, VALUES
from tests.source_types.builds import KEYWORDS, built
from tests.tools import abidsl

SOURCE = KEYWORDS + 'struct P { %s; }; extern "C" __global__ void k(char c, P p, P *o) { *o = p; }'


def test_a_release_build_packs_by_name(tmp_path):
    release = built(case("39_"), "nvcc-plain", "-arch=sm_90")
    (tmp_path / "debug").write_bytes(built(case("39_"), "nvcc"))
    lenders = [tmp_path / "debug"]
    for flags in ((), ("--typed",)):
        lenders.append(abidsl("layout", tmp_path / "debug", "--json", *flags).stdout.encode())
    for lender in lenders:
        step = load(release, types=lender)["step"]
        assert step.pack(**VALUES) == PACKED
        assert (step.cpu, step.dispatch) == ("sm_90", load(release)["step"].dispatch)


def test_pointees_and_variables_come_too():
    module = load(built(case("49_"), "hip-plain"), types=built(case("49_"), "hip-object"))
    assert module["advance"].dtype("*p").names == ("kind", "mass")
    assert module.variable("settings").pack(dt=1, gravity=2) == struct.pack("<f4xd", 1, 2)


def test_a_private_kernel_is_found_although_its_name_holds_a_hash_of_its_folder():
    source = "namespace { __global__ void k(int *out) { *out = 1; } } void go() { k<<<1, 1>>>(0); }"
    release, debug = built(source, "nvcc-plain"), built(source, "nvcc")
    assert list(load(release)) != list(load(debug))
    assert load(release, types=debug)["k"].pack(out=16) == struct.pack("<Q", 16)


def test_a_variable_of_another_size_is_refused():
    source = KEYWORDS + "__device__ int v[%d]; __global__ void k(int n) { v[n] = 1; }"
    module = load(built(source % 2, "hip-plain"), types=built(source % 3, "hip-object"))
    with pytest.raises(Error, match="has 8 bytes, but its type has 12"):
        module.variable("v").pack((1, 2))


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("int a, b, c", "'P' takes 12 bytes, but its slot holds 8"),
        ("double a", "'p' is at 4 here, and at 8 there"),
    ],
)
def test_a_build_of_other_source_is_refused(members, message):
    module = load(
        built(SOURCE % "int a, b", "hip-plain"), types=built(SOURCE % members, "hip-object")
    )
    with pytest.raises(Error, match=f"cannot take the types of .*{message}"):
        module["k"]


def test_a_build_that_has_nothing_to_give_is_refused():
    release = built(case("39_"), "nvcc-plain")
    for lender in (release, built(case("42_"), "hip-plain"), built(case("49_"), "nvcc")):
        with pytest.raises(Error, match="debug information for none of these kernels"):
            load(release, types=lender)


def test_the_commands_take_types(tmp_path):
    (tmp_path / "release").write_bytes(built(case("39_"), "nvcc-plain"))
    (tmp_path / "debug").write_bytes(built(case("39_"), "nvcc"))
    (tmp_path / "bytes").write_bytes(PACKED)

    def output(*words):
        return abidsl(*words, "--kernel", "step", "--types", "debug", cwd=tmp_path).stdout

    assert load(output("layout", "release", "--json").encode())["step"].pack(**VALUES) == PACKED
    assert "p.shape.rank" in output("decode", "bytes", "--layout", "release")
    assert " alpha;" in (header := output("bind", "release")) and "--types debug" in header
