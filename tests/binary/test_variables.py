import pytest

from abidsl import Error
from abidsl.formats.registry import symbols
from abidsl.formats.variables import Symbol
from abidsl.runtime.model.relocations import Relocation
from tests.binary.compilers import case, cubin, linked, llc_object, llc_ptx, ptx

POINTERS = """
@a = addrspace(1) global [4 x i32] [i32 1, i32 2, i32 3, i32 0]
@near = internal addrspace(1) global [2 x i16] [i16 5, i16 6]
@zeros = addrspace(1) global [3 x i16] zeroinitializer
@far = external addrspace(1) global i8
@p = addrspace(1) global [3 x ptr addrspace(1)] [
  ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @near, i64 2),
  ptr addrspace(1) @zeros, ptr addrspace(1) @far]
@odd = addrspace(1) global <{ i8, ptr }> <{ i8 9, ptr addrspacecast (
  ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @a, i64 4) to ptr) }>
"""
OUTPUTS = {
    "object": llc_object,
    "hsaco": lambda source: linked(
        llc_object(source + "define amdgpu_kernel void @k() {ret void}")
    ),
    "ptx": llc_ptx,
    "sm_80": lambda source: cubin(llc_ptx(source), "sm_80", "-c"),
    "sm_120": lambda source: cubin(llc_ptx(source), "sm_120", "-c"),
}


@pytest.mark.parametrize("output", OUTPUTS)
def test_pointers(output):
    targets = Relocation(0, 8, "near", 2), Relocation(8, 8, "zeros", 0), Relocation(16, 8, "far", 0)
    assert symbols(OUTPUTS[output](POINTERS), "k") == {
        "a": Symbol(bytes.fromhex("01000000 02000000 03000000 00000000")),
        "near": Symbol(bytes.fromhex("0500 0600")),
        "zeros": Symbol(bytes(6)),
        "p": Symbol(bytes(24), targets),
        "odd": Symbol(b"\x09" + bytes(8), (Relocation(1, 8, "a", 4),)),
    }


def test_an_address_with_no_symbol():
    source = '@s = private addrspace(4) constant [2 x i8] c"a\\00"\n'
    found = symbols(llc_object(source + "@p = addrspace(1) global ptr addrspace(4) @s"), "k.o")
    assert found == {"p": Symbol(bytes(8), (Relocation(0, 8, ".rodata", 0),))}
    assert found["p"].relocations[0].inferred


def test_amd_gets_the_cases_right():
    assert symbols(llc_object(case("20b")), "k.o")["ray"].bytes == bytes.fromhex(
        "01000200 03000000 04000000 00000000"
    )
    assert symbols(llc_object(case("21")), "k.o")["table"] == Symbol(
        bytes.fromhex("00000000 11002200"), (Relocation(0, 4, "anchor", 0),)
    )


@pytest.mark.parametrize("compile", [bytes, cubin])
def test_nvptx_miscompiles_show(compile):
    ray = symbols(compile(llc_ptx(case("20b"))), "k")["ray"]
    assert ray.bytes == bytes.fromhex("01000200 03000400 00000000 00000000")
    table = symbols(compile(llc_ptx(case("21"))), "k")["table"]
    assert table == Symbol(bytes(8), (Relocation(0, 8, "anchor", 0),))


def test_initialisers_agree_with_ptxas():
    declarations = """
        .u8 @ = 300; .s16 @ = -2; .u32 @[] = {010, 0x10, 0b11, 7U}; .u16 @[2] = {};
        .f32 @[5] = {0f7F800001, 0d3FF8000000000000, -1.5e1, .1, 1e300}; .f64 @[2] = {-0.1, 2.};
        .f64 @ = 0f3FC00000; .b16 @ = 0d3FF8000000001234; .b16 @ = 1.1; .f16x2 @;
        .u16 @[2][3] = {{1}, {4, 5}}; .u16 @[][2] = {{1, 2}, {3}}; .v2 .u16 @[2] = {{1, 2}, {3, 4}};
        .u16 @ = 1, second = 2; .u64 @[3] = {v0+-4, generic(v1)+1, v0+18446744073709551615};
        .u8 @[4] = {0xFF00(4660), 0xFF00(v2+1), 0xFF0000(v2+1), 0xFF(v2)}"""
    lines = [f".global {d.replace('@', f'v{n}')};" for n, d in enumerate(declarations.split(";"))]
    text = ptx("".join(lines) + ".const .b8 c[3] = {1, 2}; .shared .b8 s[4];")
    found = symbols(text, "k.ptx")
    assert len(found) == len(lines) + 2
    assert found == symbols(cubin(text), "k.cubin")


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        (".u16 x[1] = {1, 2}", "variable 'x' has more values than it has room for"),
        (".u16 x = 1 + 2", r"line 4: expected the end of a value \(arithmetic is not evaluated\)"),
        (".u24 x = 1", "ptxas has no type '.u24'"),
        (".u64 x[1000000][1000000]", "larger than the limit of 256 MiB"),
    ],
)
def test_refusals(declaration, message):
    with pytest.raises(Error, match=message):
        symbols(ptx(f".global {declaration};"), "k.ptx")
