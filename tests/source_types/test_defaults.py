"""What `load` does with source types when nobody asks for them."""

import ctypes
import json
import struct

import numpy
import pytest

from abidsl import Error, load
from abidsl.formats.source_types import mangled
from abidsl.report.document import module_document
from abidsl.runtime.source_types.hosts import HOSTS
from tests.binary.compilers import case
from tests.binary.damage import sections, with_section
from tests.source_types.builds import HIP_RUNTIME, KEYWORDS, built, kernel
from tests.source_types.test_sources import PLAIN, packed
from tests.tools import abidsl, run

MANGLED = ["nvcc-plain", "hip-plain", "hip-ir-plain", "cuda-ptx"]
SMALL = """
struct Gain { float value; }; struct Fp8 { unsigned char bits; }; enum class Mode : int { A, B };
__global__ void k(Gain gain, Fp8 scale, Mode mode, float *out) {
  *out = gain.value + scale.bits + int(mode);
}
"""


def reloaded(data, tmp_path):
    (tmp_path / "file").write_bytes(data)
    return load(abidsl("layout", tmp_path / "file", "--json").stdout.encode())


@pytest.mark.parametrize("build", [*MANGLED, "nvcc"])
def test_case_42_an_integer_for_a_float_is_written_as_a_float(build):
    fill = load(built(case("42_"), build))["fill<float>"]
    assert packed(fill, 16, 2, 7) == packed(fill, 16, 2.0, 7) == struct.pack("<Qfi", 16, 2, 7)
    assert (
        fill.unpack(struct.pack("<Qfi", 16, 2, -7).ljust(fill.size, b"\0"))[fill.explicit[2].name]
        == -7
    )


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("float *out, int level, int n", "'level': it is 'int', but the file says 'float'"),
        ("float *out, float level, unsigned n", "'n': it is 'unsigned', but the file says 'int'"),
        ("double *out, float level, int n", r"it is 'double \*', but the file says 'float ?\*'"),
        ("double out, float level, int n", "'out': it is 'double', but the file says"),
        ("float *out, enum E level, int n", "it is 'enum E', but the file says 'float'"),
        ((ctypes.c_void_p, ctypes.c_int, ctypes.c_int), "but the file says 'float'"),
    ],
)
@pytest.mark.parametrize("build", ["nvcc-plain", "nvcc"])
def test_case_42_a_declaration_cannot_contradict_the_file(build, declaration, message):
    with pytest.raises(Error, match=message):
        load(built(case("42_"), build))["fill<float>"].typed(declaration)


def test_a_declaration_adds_names_and_loses_nothing():
    fill = load(built(case("42_"), "nvcc-plain"))["fill<float>"]
    named = fill.typed({"out": ctypes.c_void_p, "level": "float", "n": "int32_t"})
    assert named.pack(n=7, level=2, out=16) == struct.pack("<Qfi", 16, 2, 7)
    assert named.explicit[0].shape.pointee.name == "float"


def test_a_declaration_cannot_exchange_the_files_names():
    source = (
        "struct P { int a, b; }; __global__ void k(P p, int x, int y, int *o) { *o = p.a+x+y; }"
    )
    one = kernel(source, "nvcc")
    with pytest.raises(Error, match="'y' is parameter 1, but the file has it as 2"):
        one.typed("P p, int y, int x, int *o")
    with pytest.raises(Error, match="member b is at byte 0, but the file has it at byte 4"):
        one.typed(numpy.dtype([("b", "i4"), ("a", "i4")]), "int, int, int *")
    with pytest.raises(Error, match="member c is 'float32', but the file says 'int'"):
        one.typed(numpy.dtype([("a", "i4"), ("c", "f4")]), "int, int, int *")
    renamed = one.typed({"p": numpy.dtype([("u", "i4"), ("v", "i4")])}, "int, int, int *")
    assert renamed.pack({"v": 2, "u": 1}, y=4, x=3, o=0) == struct.pack("<4iQ", 1, 2, 3, 4, 0)


@pytest.mark.parametrize("build", MANGLED)
def test_a_type_that_only_has_a_name_takes_no_bare_number(build):
    one = kernel(SMALL, build)
    values = [struct.pack("<f", 2), b"\x40", struct.pack("<i", 1), 16]
    expected = struct.pack("<fB3xi4xQ", 2, 0x40, 1, 16)
    assert packed(one, *values) == expected
    for position in (1, 2):
        with pytest.raises(Error):
            packed(one, *values[:position], 2, *values[position + 1 :])
    if build == "hip-ir-plain":  # It passes the struct as the float that it holds.
        assert packed(one, 2, *values[1:]) == expected
    else:
        with pytest.raises(Error):
            packed(one, 2, *values[1:])


def test_a_declaration_can_explain_such_a_type():
    one = kernel(SMALL, "nvcc-plain")
    expected = struct.pack("<fB3xi4xQ", 2, 0x40, 1, 16)
    assert one.pack(numpy.float32(2), ctypes.c_ubyte(64), ctypes.c_int(1), 16) == expected
    assert one.typed("float, uint8_t, enum Mode, float *").pack(2, 64, 1, 16) == expected
    with pytest.raises(Error, match="Gain"):
        one.typed("Gain g, uint8_t, enum Mode, float *").pack(2, 64, 1, 16)


def test_a_programs_own_float3_is_not_taken_for_cudas():
    source = "struct float3 { double x, y, z; }; __global__ void k(float3 at, float level) {}"
    assert packed(kernel(source, "hip-plain"), bytes(24), 2) == struct.pack("<24xf", 2)


def test_without_types_a_value_is_its_own_declaration():
    one = kernel(PLAIN, "nvcc-plain")
    assert not one.is_typed
    assert one.pack(16, numpy.float32(2), 7) == struct.pack("<Qfi", 16, 2, 7)


def test_listing_kernels_works_out_no_types(monkeypatch):
    asked = []
    monkeypatch.setattr(mangled, "prototype", asked.append)
    module = load(built(case("39_"), "nvcc-plain"))
    assert len(module) == len(list(module)) == 3 and "fill<float>" in module and not asked
    assert module["fill<float>"] is module["fill<float>"] and len(asked) == 1


def test_types_that_cannot_be_read_let_no_bare_number_through(tmp_path):
    data = built(case("39_"), "nvcc")
    data = with_section(data, sections(data)[".debug_abbrev"][0], b"\xff" * 64)
    for module in (load(data), reloaded(data, tmp_path)):
        assert module["fill<float>"].pack(16, 2, 7) == struct.pack("<Qfi", 16, 2, 7)
        step, values = module["step"], [bytes(48), bytes(8), ctypes.c_int(-1), b"\xc8"]
        assert "DWARF cannot be read" in step.warnings[0]
        assert step.pack(*values) == struct.pack("<56xiB", -1, 200)
        with pytest.raises(Error, match="source type cannot be read"):
            step.pack(*values[:2], -1, values[3])
        declared = step.typed("struct Params p, float *out, int n, unsigned char u")
        assert declared.pack(bytes(48), 0, -1, 200) == step.pack(*values)


@pytest.mark.parametrize("build", ["nvcc", "hip-object", "hip-ir", "nvcc-plain"])
def test_a_saved_layout_has_the_types_of_its_file(build, tmp_path):
    data = built(case("39_"), build)
    module, saved = load(data), reloaded(data, tmp_path)
    assert saved["fill<float>"].is_typed and saved["step"].is_typed == (build != "nvcc-plain")
    assert [k.arguments for k in saved.values()] == [k.arguments for k in module.values()]


def test_a_saved_layout_that_gives_a_small_struct_as_unknown_takes_no_bare_number():
    document = module_document(load(built(KEYWORDS + SMALL, "nvcc-plain")))
    document["kernels"][0]["arguments"][0]["shape"]["encoding"] = "unknown"
    with pytest.raises(Error, match="Gain"):
        load(json.dumps(document).encode())["k"].pack(2, b"\0", bytes(4), 0)


def test_a_pointer_to_an_array_has_its_elements_from_a_mangled_name():
    one = kernel("__global__ void k(const float (*rows)[2][4], int (&r)[3]) {}", "hip-plain")
    assert (one.dtype("*arg0"), one.dtype("*arg1")) == (numpy.dtype(("f4", (2, 4))), ("i4", (3,)))
    assert [argument.shape.is_const for argument in one.explicit] == [True, False]


CONSTS = "const float *a, float *b, float *const c, const float **d, float *const *e"


@pytest.mark.parametrize("build", ["nvcc-plain", "nvcc", "hip-ir", "declared"])
def test_a_pointer_says_whether_its_target_is_const(build):
    source = f"__global__ void k({CONSTS}) {{ *b = *a + *c + **d + **e; }}"
    if build == "declared":
        one = kernel(f'extern "C" {source}', "nvcc-plain").typed(CONSTS)
    else:
        one = kernel(source, build)
    assert [a.shape.is_const for a in one.explicit] == [True, False, False, False, True]


@pytest.mark.parametrize("flags", [("-g0",), ("-g0", "-S", "-emit-llvm"), ()])
def test_opencl_says_so_too(flags):
    source = "kernel void k(global const int *a, global int *b, constant int *c) { *b = *a + *c; }"
    one = load(built(source, "opencl-unlinked", *flags))["k"]
    assert [argument.shape.is_const for argument in one.explicit] == [True, False, True]


TRIPLES = {
    "x86_64-linux": "x86_64-linux-gnu",
    "aarch64-linux": "aarch64-linux-gnu",
    "powerpc64-linux": "powerpc64le-linux-gnu",
    "riscv64-linux": "riscv64-linux-gnu",
    "windows": "x86_64-windows-msvc",
}
OF_THE_HOST = KEYWORDS + "__global__ void k(char c, wchar_t w, long *p) { *p = c + w; }"


@pytest.mark.parametrize("name", TRIPLES)
def test_the_facts_of_each_host_are_clangs(name):
    host = HOSTS[name]
    facts = f"""static_assert(sizeof(long) == {host.long_size} && sizeof(L'a') == {host.wchar_size}
        && (char(-1) < 0) == {int(host.char == "signed")}
        && (wchar_t(-1) < 0) == {int(host.wchar == "signed")});"""
    run("clang-22", "-target", TRIPLES[name], "-xc++", "-fsyntax-only", "-", input=facts)


@pytest.mark.parametrize("name", ["x86_64-linux", "aarch64-linux"])
def test_a_host_object_tells_what_char_and_long_are(name, tmp_path):
    (tmp_path / "k.hip").write_text(HIP_RUNTIME + OF_THE_HOST)
    flags = ["--offload-arch=gfx900", "-nogpuinc", "-nogpulib", "-target", TRIPLES[name]]
    run("clang-22", *flags, "-O2", "-c", "k.hip", cwd=tmp_path)
    data = (tmp_path / "k.o").read_bytes()
    inside, outside = (-1, 255) if name == "x86_64-linux" else (255, -1)
    for one in (load(data)["k"], reloaded(data, tmp_path)["k"]):
        assert one.explicit[2].shape.pointee.size == 8
        assert packed(one, inside, 1, 0)[0] == 255
        with pytest.raises(Error, match="outside the range of char"):
            packed(one, outside, 1, 0)


def test_a_module_alone_does_not_tell_its_host():
    for triple, size in (("x86_64-windows-msvc", 4), ("aarch64-linux-gnu", 8)):
        source = "__global__ void k(char c, long n, long *p) { *p = c + n; }"
        one = kernel(source, "hip-plain", "k", "-target", triple)
        c, n, p = (argument.shape for argument in one.explicit)
        assert (c.encoding, n.encoding, n.size, p.pointee.size) == (
            "signless",
            "signed",
            size,
            size,
        )
    c, w, p = (a.shape for a in load(built(OF_THE_HOST, "nvcc-plain"))["k"].explicit)
    assert (w.size, w.encoding, p.pointee.size, p.pointee.encoding) == (4, "signless", 0, "signed")


def test_a_declaration_is_read_for_the_files_host():
    data = built('extern "C" __global__ void k(int n, int *p) { *p = n; }', "nvcc-fat")
    for_windows = load(data[:56] + b"\x41" + data[57:])["k"]
    assert for_windows.typed("long n, long *p").pack(-1, 0) == struct.pack("<i4xQ", -1, 0)
    with pytest.raises(Error, match="'long' takes 8 bytes, but its slot holds 4"):
        load(data)["k"].typed("long n, long *p")


def test_a_fat_binary_tells_its_system():
    data = built(OF_THE_HOST, "nvcc-fat")
    assert load(data)["k"].explicit[2].shape.pointee.size == 8
    # The flags of nvJPEG 13's entries end in 0x11 for Linux, and in 0x41 for Windows.
    assert load(data[:56] + b"\x41" + data[57:])["k"].explicit[2].shape.pointee.size == 4
