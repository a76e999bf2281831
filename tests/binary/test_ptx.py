import random

import pytest

from abidsl import Error, Local
from abidsl.loading.compiled import read
from abidsl.runtime.model import types
from tests.binary.compilers import case, cubin, cuda_ptx, llc_ptx, ptx, ptxas_accepts, slots


def entry(*parameters, name="k"):
    return f".entry {name}({', '.join(f'.param {p}' for p in parameters)}) {{ ret; }}"


def random_parameter(chance, name):
    align = chance.choice(["", "", f".align {1 << chance.randrange(9)}"])
    if chance.random() < 0.1:
        return f"{align} {chance.choice(['.texref', '.surfref', '.u64 .ptr .align 64'])} {name}"
    type = chance.choice([".b8", ".s8", ".u16", ".f16", ".u32", ".f32", ".s64", ".f64", ".b128"])
    return f"{align} {type} {name}{chance.choice(['', '', '', '[3]', '[010]', '[0x111U]'])}"


@pytest.mark.parametrize("cpu", ["sm_75", "sm_89", "sm_90", "sm_100", "sm_120"])
def test_agrees_with_ptxas(cpu):
    chance = random.Random(cpu)
    signatures = (
        [random_parameter(chance, f"p{k}_{n}") for n in range(chance.randrange(7))]
        for k in range(60)
    )
    text = ptx("\n".join(entry(*s, name=f"k{n}") for n, s in enumerate(signatures)))
    ours, theirs = read(text, "k.ptx", cpu), read(cubin(text, cpu), "k.cubin")
    assert len(ours) == 60
    assert {name: (slots(k), k.size) for name, k in ours.items()} == {
        name: (slots(k), k.size) for name, k in theirs.items()
    }


@pytest.mark.parametrize(
    ("name", "other", "confused"),
    [("x", ".texref x", True), ("a", ".u8 y", True), ("b", ".u8 y", True), ("x", ".u64 x", False)],
)
def test_names_that_confuse_ptxas(name, other, confused):
    first, second = entry(f".u32 {name}", name="a"), entry(other, name="b")
    for text, broken in ((ptx(first + second), confused), (ptx(second + first), False)):
        compiled, module = read(cubin(text), "k.cubin"), read(text, "k.ptx")
        assert ("a" in compiled and slots(compiled["a"]) == "0+4") is not broken
        assert list(module.errors) == (["a"] if broken else [])


def test_warns_where_a_newer_gpu_differs():
    text = cuda_ptx(case("03"))
    module = read(text, "k.ptx")
    assert (module["a64"].cpu, module["a64"].arguments[1].offset) == ("sm_75", 32)
    assert "for sm_90 or sm_100 uses others" in module["a64"].warnings[0]
    assert "for sm_90 uses others" in module["a32"].warnings[0]
    assert len(module.warnings) == 3
    assert read(text, "k.ptx", "sm_90").warnings == ()
    assert read(ptx(entry(".u8 a", ".align 16 .b8 b[16]")), "k.ptx").warnings == ()
    assert read(ptx(entry(".align 64 .b8 b[64]"), "sm_90a"), "k.ptx").warnings == ()


@pytest.mark.parametrize(
    ("target", "cpu"),
    [("sm_80", "sm_75"), ("sm_90a", "sm_100"), ("sm_100f", "sm_120"), ("sm_80", "gfx900")],
)
def test_a_processor_that_cannot_run_it(target, cpu):
    with pytest.raises(Error, match=f"^k.ptx: it was compiled for {target}, not for {cpu}$"):
        read(ptx("", target), "k.ptx", cpu)


def test_kinds_and_types():
    parameters = [
        (".s16", "value", types.i16, None),
        (".f32", "value", types.f32, None),
        (".b32", "value", None, None),
        (".u64", "unknown", types.i64, None),
        (".u64 .ptr .align 1", "buffer", types.pointer(0), "generic"),
        (".u64.ptr.const", "buffer", types.pointer(4), "constant"),
        (".u64 .ptr .shared .align 16", "local_buffer", types.pointer(3), "shared"),
        (".u64 .ptr .texref", "image", types.i64, None),
    ]
    text = ptx(entry(*(f"{row[0]} p{n}" for n, row in enumerate(parameters))))
    kernel = read(text, "k.ptx")["k"]
    assert [(a.kind, a.type, a.address_space) for a in kernel.arguments] == [
        row[1:] for row in parameters
    ]
    assert [a.pointee_align for a in kernel.arguments[5:7]] == [None, 16]
    assert (kernel.arguments[7].access, kernel.static_local_size) == ("read_only", 0)


def test_annotated_kernels():
    module = read(llc_ptx(case("18"), "nvptx64-nvidia-nvcl"), "k.ptx")
    assert (module.target, list(module)) == ("nvptx-opencl", ["legacy", "modern"])
    assert slots(module["legacy"]) == "0+1 16+8 24+8 32+8"
    assert [a.kind for a in module["legacy"].arguments[2:]] == ["image", "sampler"]


@pytest.mark.parametrize("compile", [bytes, lambda text: cubin(text, "sm_90")])
def test_bounds_and_variables(compile):
    body = """.global .attribute(.managed) .u32 m = 1; .global .u32 plain;
        .global .texref t; .global .surfref u; .global .samplerref s = { filter_mode = nearest };
        .entry a(.param .texref bare) .maxntid 64, 2, 1 .maxclusterrank 4 { ret; }
        .entry b .reqntid 4, 2, 1 .maxnreg 40
            .explicitcluster .reqnctapercluster 2, 1, 1 { ret; }"""
    module = read(compile(ptx(body, "sm_90, texmode_independent")), "k")
    assert module["a"].launch_bounds == {"max_threads": (64, 2, 1), "max_cluster_rank": (4,)}
    assert module["b"].launch_bounds == {
        "required_threads": (4, 2, 1),
        "max_registers": (40,),
        "cluster_size": (2, 1, 1),
    }
    assert module["a"].arguments[0].bound
    marks = {"m": "managed", "t": "texture", "u": "surface", "s": "sampler"}
    assert module.annotated == {name: (mark,) for name, mark in marks.items()}


@pytest.mark.parametrize(
    "parameter",
    [
        ".u3 x",
        ".pred x",
        ".v2 .u32 x",
        ".b8 x[0]",
        ".b8 x[]",
        ".b8 x[2][2]",
        ".align 3 .b8 x[4]",
        ".align 0 .b8 x[4]",
        ".u64 .ptr .generic x",
        ".b8 x[32765]",
    ],
)
def test_what_ptxas_rejects_is_refused(parameter):
    text = ptx(entry(".u8 a", parameter) + entry(name="fine"))
    assert not ptxas_accepts(text)
    module = read(text, "k.ptx")
    assert list(module) == ["fine"]
    assert module.errors["k"].startswith("argument x: ")


@pytest.mark.parametrize(
    ("version", "size", "fits"), [("8.0", 4352, True), ("8.0", 4353, False), ("8.1", 4353, True)]
)
def test_the_limit_follows_the_version(version, size, fits):
    text = ptx(entry(f".b8 x[{size}]"), version=version)
    assert ptxas_accepts(text) == fits == ("k" in read(text, "k.ptx"))


def test_everything_else_is_skipped():
    body = """.file 1 "dir/{.entry x(.param", 123, 456
        # 7 "k.cu"
        .extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
        .extern .entry elsewhere(.param .u8 a);
        .pragma "nounroll";
        /* .entry hidden() { */ // }
        .func f() { .shared .b8 s[4]; { /* } */ .pragma "nounroll"; } // }
        }
        .visible .entry k(.param /* , */ .u8 a) .pragma "nounroll"; .minnctapersm 2 { ret; }
        .section .debug_str { .b8 1, 2 }"""
    assert ptxas_accepts(ptx(body))
    (kernel,) = read(ptx(body), "k.ptx").values()
    assert (kernel.name, slots(kernel), kernel.static_local_size) == ("k", "0+1", None)
    assert kernel.launch_bounds == {"min_blocks": (2,)}


def test_as_people_save_it():
    clean = cuda_ptx(case("03"))
    saved = "\ufeff\n/* é */".encode() + b"// \xe9\n" + clean.replace(b"\n", b"\r\n") + b"\0"
    assert dict(read(saved, "k.ptx")) == dict(read(clean, "k.ptx"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ptx(".entry k() {\nret;"), "line 4: this '{' is never closed; is the file truncated?"),
        (ptx(".entry k(.param .u8"), "line 4: expected a name, but found the end of the file"),
        (ptx("\n#define N 4"), "line 5: expected a PTX declaration, but found '#'"),
        (ptx(entry() + entry()), "kernel 'k' is defined twice"),
        (ptx("", "debug"), "its .target names no processor"),
        (b".target sm_80", "line 1: expected '.version', but found '.target'"),
        (ptx("").replace(b"64", b"32"), "this PTX lacks '.address_size 64'"),
    ],
)
def test_broken_text(text, message):
    with pytest.raises(Error) as error:
        read(text, "k.ptx")
    assert str(error.value).startswith(f"k.ptx: {message}")


def test_a_shared_pointer_with_no_alignment_is_aligned_to_4():
    # The PTX ISA says so under "Kernel Parameter Attribute: .ptr".
    kernel = read(ptx(entry(".u64 .ptr .shared a", ".u64 .ptr .shared b")), "k")["k"]
    assert kernel.unpack(kernel.pack(Local(5), Local(8))) == {"a": 0, "b": 8}


def test_offsets_that_depend_on_the_gpu_are_not_packed_until_it_is_named():
    text, table = ptx(entry(".f32 factor", ".align 64 .b8 table[64]")), bytes(range(64))
    (guessed,), (named,) = (read(text, "k.ptx", cpu).values() for cpu in (None, "sm_90"))
    with pytest.raises(Error, match="name the cpu"):
        guessed.pack(1, table)
    assert len(guessed.pack_pointers(1, table)) == 2
    (compiled,) = read(cubin(text, "sm_90"), "k.cubin").values()
    assert named.pack(1, table).index(table) == compiled.arguments[1].offset
