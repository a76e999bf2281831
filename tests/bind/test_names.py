"""Bound code compiles whatever the source calls things."""

import re
import struct
from dataclasses import replace
from functools import cache

import pytest

from abidsl import load
from abidsl.runtime import Parameter
from abidsl.runtime.model import types as t
from abidsl.runtime.model.shapes import Encoding, Member, Scalar, Struct
from tests.bind.programs import COMPILERS, bound, c_output, python_module, rust_output
from tests.kernels import kernel_of
from tests.source_types.builds import kernel
from tests.tools import abidsl, run

BYTE = Scalar("char", 1, Encoding.UNSIGNED)
HEADERS = "signal.h sys/stat.h dirent.h netdb.h net/if.h netinet/in.h ifaddrs.h utmp.h complex.h"
INCLUDES = "".join(f"#include <{header}>\n" for header in HEADERS.split())


def kernel_using(names, name="k"):
    """Each is a parameter, a member, a union's member, a bit field, an enumerator and a type."""
    count = len(names)
    enumerators = tuple((each, n % 256) for n, each in enumerate(names))
    shapes = [
        Struct("Plain", count, tuple(Member(each, n, BYTE) for n, each in enumerate(names))),
        Struct("Either", 1, tuple(Member(each, 0, BYTE) for each in names), is_union=True),
        Struct("Packed", count, tuple(Member(each, n, BYTE, 8) for n, each in enumerate(names))),
        replace(BYTE, name="Choice", enumerators=enumerators),
        *(Struct(each, 1, (Member(each, 0, BYTE),)) for each in names),
    ]
    labels = ["plain", "either", "packed", "choice", *names]
    types = [t.array(t.i8, shape.size) for shape in shapes]
    made = kernel_of(*map(Parameter, types, labels), t.pointer(3), name=name, attributes={})
    typed = [replace(a, shape=shape) for a, shape in zip(made.arguments, shapes, strict=False)]
    return replace(made, arguments=(*typed, *made.arguments[len(typed) :]), is_typed=True)


@cache
def own_words(language):
    """Whatever the language's output uses is what a source's name could take from it."""
    text = bound(language, [kernel_using(["a"])], "all" if language == "c" else None)
    code = re.sub(r'(?s)""".*?"""|(//|# )[^\n]*', "", text)
    return sorted(set(re.findall(r"\b[A-Za-z_]\w*", code)))


def kernels_using(names):
    return [kernel_using(names, "all_names"), *(kernel_of(t.i8, name=name) for name in names)]


@pytest.mark.parametrize("language", COMPILERS)
def test_c_with_its_own_words(tmp_path, language):
    kernels = kernels_using(own_words("c"))
    body = "static struct all_names_args a; SHOW(a);"
    printed = c_output(tmp_path, kernels, body, *COMPILERS[language], table="all")
    assert printed == ["00" * kernels[0].size]


def test_rust_with_its_own_words(tmp_path):
    names = [*own_words("rust"), "rustfmt", "clippy", "ARRAY_OFFSET", "char"]
    text = bound("rust", [kernel_using(names), *(kernel_of(name=name) for name in names)])
    (tmp_path / "lib.rs").write_text(text)
    flags = ["--edition=2021", "-Dwarnings", "--crate-type=lib", "--emit=metadata"]
    run("rustc", *flags, "lib.rs", cwd=tmp_path)
    assert "pub fn SIZE_(&self)" in text


def test_python_with_its_own_words(tmp_path):
    names = own_words("python")
    kernels = [kernel_of(Parameter(t.f32, name), t.i8, name=name) for name in names]
    module = python_module(tmp_path, kernels)
    packers = [module[name] for name in module["__all__"] if callable(module[name])]
    assert [pack(2, 3) for pack in packers] == [struct.pack("<fb3x", 2, 3)] * len(names)
    for pack in packers:
        with pytest.raises(ValueError, match="300"):
            pack(2, 300)


def test_c_with_every_macro_of_the_systems_headers(tmp_path):
    (tmp_path / "h.c").write_text(INCLUDES)
    defined = run("gcc", "-D_GNU_SOURCE", "-dM", "-E", tmp_path / "h.c").stdout
    names = re.findall(r"(?m)^#define ([A-Za-z]\w*) ", defined)
    assert "si_pid" in names
    members = tuple(Member(name, n, BYTE) for n, name in enumerate([*names, "ours"]))
    made = kernel_of(Parameter(t.array(t.i8, len(members)), "all"))
    argument = replace(made.arguments[0], shape=Struct("All", len(members), members))
    body = """static struct k_args a; siginfo_t info; a.all.si_pid_ = 7; info.si_pid = 1;
        printf("%d\\n", ((char *)&a)[AT] + info.si_pid + ours);"""
    flags = [*COMPILERS["c"][1], "-D_GNU_SOURCE", "-Dours=2", f"-DAT={names.index('si_pid')}"]
    kernels = [replace(made, arguments=(argument,), is_typed=True)]
    assert c_output(tmp_path, kernels, body, "gcc", flags, before=INCLUDES) == ["10"]


def test_rust_for_members_named_as_its_constants(tmp_path):
    source = """union Either { int SIZE; float ALIGN; }; struct Packed { unsigned SIZE : 3; };
        extern "C" __global__ void k(Either either, Packed packed) {}"""
    body = """let mut a = k::Args::new(); a.either.set_SIZE(7); a.packed.set_SIZE(5).unwrap();
        assert_eq!((a.either.SIZE_(), k::Either::SIZE), (7, 4)); show(&a.to_bytes());"""
    printed = rust_output(tmp_path, [kernel(source, "cuda-cubin").typed()], body)
    assert printed == ["0700000005000000"]


def test_a_kernel_whose_name_is_not_utf_8(tmp_path):
    source = tmp_path / "caf\udce9.ll"
    source.write_text(r"""target triple = "nvptx64-nvidia-cuda"
        define ptx_kernel void @"caf\E9"(i32 %"\FF") { ret void }""")
    abidsl("bind", source, "-o", tmp_path / "out.rs")
    kernels, name = list(load(source).values()), b"caf\xe9"
    assert c_output(tmp_path, kernels, "show(caf_name, strlen(caf_name));") == [name.hex()]
    assert rust_output(tmp_path, kernels, "show(caf::NAME);") == [name.hex()]
    assert python_module(tmp_path, kernels)["caf_name"] == name
