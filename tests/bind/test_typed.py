"""Structs with the source's names hold the bytes that g++ gives for the same initialiser."""

import re
import runpy
import struct
from functools import cache

import pytest

from abidsl import load
from tests.bind.programs import (
    C11,
    COMPILERS,
    C,
    Rust,
    bound,
    c_output,
    filled,
    python_module,
    rust_output,
)
from tests.source_types.builds import KEYWORDS, built, kernel
from tests.source_types.random_structs import sample
from tests.tools import CASES, abidsl


@cache
def random_cases(seed=2, count=20, build="cuda-cubin"):
    """Each kernel, its struct's shape and value, and the host compiler's bytes for that."""
    source, values, host_bytes = sample(seed, count, build == "nvcc")
    module = load(built(source, build, "-w"))
    kernels = [module[f"k{n}"].typed() for n in range(count)]
    shapes = [each.explicit[1].shape for each in kernels]
    return kernels, list(zip(shapes, values, strict=True)), [data.hex() for data in host_bytes]


@pytest.mark.parametrize("language", COMPILERS)
def test_c(tmp_path, language, sample=()):
    kernels, values, expected = random_cases(*sample)
    body = ""
    for n, pair in enumerate(values):
        fill = filled(C(bound("c", [kernels[n]])), "a.value", *pair)
        body += f"{{ struct k{n}_args a; memset(&a, 0, sizeof a); {fill} SHOW(a.value); }}\n"
    assert c_output(tmp_path, kernels, body, *COMPILERS[language]) == expected


def test_rust(tmp_path, sample=()):
    kernels, values, expected = random_cases(*sample)
    body = ""
    for n, pair in enumerate(values):
        fill = filled(Rust(), "a.value", *pair)
        body += f"let mut a = k{n}::Args::new(); {fill} show(&a.value.to_bytes());\n"
    assert rust_output(tmp_path, kernels, body) == expected


def test_python(tmp_path, sample=()):
    kernels, values, expected = random_cases(*sample)
    module, found = python_module(tmp_path, kernels), []
    for each, (shape, value) in zip(kernels, values, strict=True):
        data = module[f"pack_{each.name}"](before=1, value=value, after=-2)
        found.append(data[each.explicit[1].offset :][: shape.size].hex())
    assert found == expected


def test_the_command_names_structs_and_kernels_as_the_source_does(tmp_path):
    (tmp_path / "k.cubin").write_bytes(built((CASES / "39_named.cu").read_text(), "nvcc"))
    abidsl("bind", "k.cubin", "--typed", "-o", "k.py", cwd=tmp_path)
    module = runpy.run_path(str(tmp_path / "k.py"))
    shape = module["step_Shape"](dims=(4, 5, 6), rank=3)
    members = {"mode": "Mul", "flag": True, "lo": 5, "hi": 9, "stride": -7, "alpha": 0.5}
    params = module["step_Params"](src=16, shape=shape, **members)
    assert module["step_Params"].__required_keys__ == set(params)
    assert module["pack_step"](params, out=32, n=-1, u=200) == struct.pack(
        "<Q3iH2xB?H4xqf4xQiB", 16, 4, 5, 6, 3, 1, True, 5 | 9 << 3, -7, 0.5, 32, -1, 200
    )
    assert module["fill_float_name"] == "_Z4fillIfEvPT_S0_i"
    assert module["pack_fill_float"](8, 2, 7) == struct.pack("<Qfi", 8, 2, 7)
    with pytest.raises(ValueError, match="'u': -1 is outside"):
        module["pack_step"](params, 32, 0, -1)


MACROS = """
#include <complex.h>
#include <stdnoreturn.h>
#define near
#define far
#define small char
#define IN
#define rad1 0x0420
#define FLAGS 3
"""


def test_a_header_survives_a_programs_macros(tmp_path):
    source = """struct Range { char near, far, small, IN, FLAGS, rad1; };
        extern "C" __global__ void k(char I, char restrict, char fn, Range complex) {}"""
    typed = kernel(source, "cuda-cubin").typed()
    body = """struct k_args a; memset(&a, 0, sizeof a);
        a.I_ = 1; a.restrict_ = 2; a.fn = FLAGS; a.complex_.far_ = 4; SHOW(a);
        CHECK(sizeof(I) == 2 * sizeof(float) && sizeof(small) == 1 && all_find("k"));"""
    for place in ("before", "after"):
        for compiler in ("gcc", "clang-22"):
            printed = c_output(tmp_path, [typed], body, compiler, C11, "all", **{place: MACROS})
            assert printed == ["010203000400000000"]
    body = "let mut a = k::Args::new(); a.I = 1; a.restrict = 2; a.fn_ = 3; show(&a.to_bytes());"
    assert rust_output(tmp_path, [typed], body) == ["010203000000000000"]


ALIKE = """
template <class T> __global__ void fill(T level) {}
template <int N> __global__ void shift(int n) {}
#ifdef BOTH
namespace one { __global__ void run(int n) {} }
template __global__ void fill<int *>(int *);
template __global__ void shift<-1>(int);
#else
namespace other { __global__ void run(float n) {} }
template __global__ void fill<int>(int);
template __global__ void shift<1>(int);
#endif
"""


@pytest.mark.parametrize("typed", [False, True])
def test_a_name_means_one_kernel_in_every_build(typed):
    source, meanings = KEYWORDS + (CASES / "38_long_names.cu").read_text() + ALIKE, {}
    for flags in ([], ["-DBOTH"]):
        kernels = [
            k.typed() if typed else k for k in load(built(source, "cuda-ptx", *flags)).values()
        ]
        names = re.findall(r"^def pack_(\w+)\($", bound("python", kernels), re.MULTILINE)
        for name, each in zip(names[: len(kernels)], kernels, strict=True):
            assert meanings.setdefault(name, each.name) == each.name
    assert len(meanings) == 8
    assert not typed or {"one_run", "other_run", "fill_int", "shift_1"} < set(meanings)
