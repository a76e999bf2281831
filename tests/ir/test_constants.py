import json
from dataclasses import replace

import pytest
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection

from abidsl.llvm_text.constants import constants
from abidsl.runtime import DataLayout
from abidsl.runtime.model import types as t
from abidsl.targets import catalog
from tests.ir.modules import AMD, llc, module_of
from tests.ir.random_constants import FLOATS, random_module
from tests.tools import CASES, abidsl, clang_opencl

# Bytes by relocation type, from each processor's ELF supplement.
RELOCATION_SIZES = {
    AMD: {3: 8, 6: 4},
    "powerpc64": {38: 8, 1: 4},
    "powerpc": {1: 4},
}
BIG_ENDIAN = {
    "powerpc64": "E-m:e-Fi64-i64:64-i128:128-n32:64",
    "powerpc": "E-m:e-p:32:32-Fn32-i64:64-n32",
}


def pool_of(text, target="amdhsa-v5", everything=False):
    target = catalog.target(target) if isinstance(target, str) else target
    return constants(module_of(text), target, everything)


def images(pool):
    assert not pool.errors
    return {
        c.name: (c.data, [(r.offset, r.size, r.symbol, r.addend) for r in c.relocations])
        for c in pool.constants
    }


def compiled_images(text, triple, folder):
    llc(text, triple, "-filetype=obj", "-data-sections", "-o", folder / "pool.o")
    with open(folder / "pool.o", "rb") as stream:
        elf = ELFFile(stream)
        sections = list(elf.iter_sections())
        symbols = list(elf.get_section_by_name(".symtab").iter_symbols())
        tables = {s["sh_info"]: s for s in sections if isinstance(s, RelocationSection)}
        found = {}
        for symbol in symbols:
            if symbol["st_info"]["type"] == "STT_OBJECT" and symbol["st_shndx"] != "SHN_UNDEF":
                index, start = symbol["st_shndx"], symbol["st_value"]
                relocations = []
                for entry in tables[index].iter_relocations() if index in tables else ():
                    size = RELOCATION_SIZES[triple][entry["r_info_type"]]
                    # Only the bytes that are stored count; llc leaves any carry above them.
                    low = entry["r_addend"].to_bytes(8, "little", signed=True)[:size]
                    addend = int.from_bytes(low, "little", signed=True)
                    name = symbols[entry["r_info_sym"]].name
                    relocations.append((entry["r_offset"] - start, size, name, addend))
                data = sections[index].data()[start : start + symbol["st_size"]]
                found[symbol.name] = (data, relocations)
        return found


def assert_same_as_llc(text, triple, target, folder):
    ours, theirs = images(pool_of(text, target, True)), compiled_images(text, triple, folder)
    assert ours
    for name, image in ours.items():
        line = next(line for line in text.splitlines() if line.startswith(f"@{name} "))
        assert image == theirs[name], line


@pytest.mark.parametrize("seed", range(2))
def test_random_constants_equal_llcs(seed, tmp_path):
    assert_same_as_llc(random_module(seed, 400), AMD, "amdhsa-v5", tmp_path)


@pytest.mark.parametrize(("triple", "bits"), [("powerpc64", 64), ("powerpc", 32)])
def test_random_big_endian_constants_equal_llcs(triple, bits, tmp_path):
    target = replace(catalog.target("spir64"), data_layout=DataLayout(BIG_ENDIAN[triple]))
    text = random_module(bits, 300, 0, bits, (*FLOATS, t.FLOATS["ppc_fp128"]))
    assert_same_as_llc(text, triple, target, tmp_path)


def test_expressions_equal_llcs(tmp_path):
    address = "ptrtoint (ptr addrspace(1) @a to i64)"
    values = [
        "ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))",
        "ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5))",
        "ptr addrspace(1) addrspacecast (ptr null to ptr addrspace(1))",
        "ptr addrspace(3) null",
        "ptr addrspacecast (ptr addrspace(1) @a to ptr)",
        "ptr @f",
        f"i32 trunc (i64 add (i64 {address}, i64 -7) to i32)",
        f"ptr inttoptr (i64 sub (i64 {address}, i64 9) to ptr)",
        "i64 ptrtoaddr (ptr addrspace(1) @a to i64)",
        "i64 ptrtoint (ptr getelementptr ({ i8, <3 x i32> }, ptr null, i32 1) to i64)",
        "ptr addrspace(1) getelementptr inbounds inrange(0, 4) (i8, ptr addrspace(1) @a, i64 3)",
        "i64 sub (i64 ptrtoint (ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @a, i32 5)"
        f" to i64), i64 {address})",
        "i32 bitcast (<2 x i16> <i16 1, i16 -2> to i32)",
        "<4 x i16> bitcast (<2 x float> <float 1.5, float -0.0> to <4 x i16>)",
        "x86_fp80 0xK4000C90FDAA22168C235",
        r'[7 x i8] c"\\5C\22;\FF\00"',
    ]
    text = "@a = addrspace(1) global i8 0\ndeclare void @f()\n" + "".join(
        f"@c{n} = addrspace(1) constant {value}\n" for n, value in enumerate(values)
    )
    assert_same_as_llc(text, AMD, "amdhsa-v5", tmp_path)


def test_vector_expressions_fold_lane_by_lane():
    # llc cannot print these, so the values follow from the language reference.
    text = """
    @a = external global i8
    @steps = constant <2 x ptr> getelementptr (i32, ptr @a, <2 x i32> <i32 1, i32 -2>)
    @wide = constant i64 ptrtoint (ptr addrspace(3) @b to i64)
    @b = external addrspace(3) global i8
    """
    assert images(pool_of(text)) == {
        "steps": (bytes(16), [(0, 8, "a", 4), (8, 8, "a", -8)]),
        "wide": (bytes(8), [(0, 4, "b", 0)]),
    }


@pytest.mark.parametrize("version", [14, 22])
def test_case_20(version, tmp_path):
    source, flags = CASES / "20_const_vec3.cl", ("-S", "-emit-llvm", "-O0")
    ir = clang_opencl(source, tmp_path / "k.ll", "spir", *flags, version=version)
    (rays,) = pool_of(ir.read_text(), "beignet").constants
    assert rays.data[:16].hex(" ", -4) == "01000200 03000000 04000000 00000000"
    assert (rays.size, rays.align) == (32, 8)


def test_case_20b():
    (ray,) = pool_of((CASES / "20b_const_vec3.ll").read_text(), "nvptx-cuda").constants
    assert ray.data.hex(" ", -4) == "01000200 03000000 04000000 00000000"


def test_case_21_through_the_command():
    arguments = ("constants", CASES / "21_const_reloc.ll", "--target", "nvptx-cuda", "--all")
    anchor, table = json.loads(abidsl(*arguments, "--json").stdout)["constants"]
    assert (anchor["offset"], table["offset"], table["bytes"]) == (0, 4, "0000000011002200")
    assert table["relocations"] == [
        {"offset": 0, "size": 4, "symbol": "anchor", "addend": 0, "address_space": 1}
    ]


def test_which_globals_are_pooled_and_where():
    text = """
    @"caf\\C3\\A9" = constant i8 1
    @writable = addrspace(1) global i32 2
    @in_space = addrspace(4) global i16 3, section "align", align 32
    @declared = external addrspace(4) constant i32
    @other = alias i32, ptr addrspace(1) @writable
    @last = private unnamed_addr constant i64 4
    @llvm.used = appending global [1 x ptr] [ptr @last], section "llvm.metadata"
    """
    pool = pool_of(text)
    assert [(c.name, c.offset) for c in pool.constants] == [
        ("café", 0),
        ("in_space", 32),
        ("last", 40),
    ]
    assert (pool.size, pool.align) == (48, 32)
    assert list(images(pool_of(text, everything=True))) == ["café", "writable", "in_space", "last"]


A, B = "ptrtoint (ptr @a to i64)", "ptrtoint (ptr @f to i64)"


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (f"i64 sub (i64 {A}, i64 {B})", "this sub of the address of 'a'"),
        (f"i64 xor (i64 {A}, i64 1)", "this xor"),
        ("i7 ptrtoint (ptr @a to i7)", "single bits"),
        (f"<2 x i32> bitcast (i64 {A} to <2 x i32>)", "a part"),
        ("ptr addrspacecast (ptr addrspace(3) @local to ptr)", "only the device"),
        ("ptr addrspacecast (ptr addrspace(3) null to ptr)", "only the device"),
        ("ptr blockaddress(@f, %next)", "'blockaddress' cannot be written"),
        ('target("spirv.Event") zeroinitializer', "no size"),
        ("[4000000000 x i8] zeroinitializer", "limit of 64 MiB"),
        ("[4000000000000 x i64] zeroinitializer", "limit of 4 GiB"),
        ("<100000 x i8> splat (i8 1)", "limit of 16384 elements"),
        ("ptr " + "getelementptr (i8, ptr " * 200 + "@a" + ", i8 1)" * 200, "limit of 128"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_written_is_refused_alone(value, reason):
    pool = pool_of(f"""
    @a = external global i8
    @local = external addrspace(3) global i8
    @bad = constant {value}
    @good = constant i8 1
    define void @f() {{ br label %next
    next: ret void }}
    """)
    assert [(c.name, c.offset) for c in pool.constants] == [("good", 0)]
    assert reason in pool.errors["bad"]


def test_the_command_prints_the_rest_and_fails():
    text = "@big = constant [1000000000 x i8] undef\n@fine = constant i16 258\n"
    done = abidsl("constants", "-", "--target", "beignet", "--json", input=text, check=False)
    document = json.loads(done.stdout)
    assert done.returncode == 1
    assert "<stdin>: constant 'big'" in done.stderr
    assert [error["name"] for error in document["errors"]] == ["big"]
    assert document["constants"][0]["bytes"] == "0201"


def test_the_command_warns_when_the_modules_own_layout_matters():
    text = 'target datalayout = "E"\n@word = constant i16 258\n'
    done = abidsl("constants", "-", "--target", "beignet", input=text)
    assert "0201" in done.stdout
    assert "own data layout gives other bytes" in done.stderr
