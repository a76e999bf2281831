"""IR from an LLVM ahead of llvmlite's. The new spellings are clang 23's and Triton 3.9's."""

import pytest

import abidsl
from abidsl import Error
from abidsl.cli import main
from abidsl.formats.llvm_process import canonical, read_module
from abidsl.targets import detection
from tests.tools import CASES

HEAD = 'target triple = "spir64"\n'


def kernel(body="", parameters="ptr addrspace(1) %p, i32 %n", rest=""):
    return f"{HEAD}define spir_kernel void @k({parameters}) {{\n{body}\n  ret void\n}}\n{rest}\n"


def slots(kernel):
    return [(argument.offset, argument.size) for argument in kernel.arguments]


def test_a_processor_in_the_triple_and_a_new_literal():
    module = abidsl.load(CASES / "37a_newer_llvm.ll")
    assert (module.target, module["pick"].cpu) == ("amdhsa-v5", "gfx942")
    assert slots(module["pick"]) == [(0, 8), (8, 1)]
    (warning,) = module.warnings
    assert warning.endswith("changes no layout: floating-point literals")
    assert abidsl.load(CASES / "37a_newer_llvm.ll", cpu="fiji")["pick"].cpu == "fiji"


@pytest.mark.parametrize("case", ["37a_newer_llvm.ll", "37b_no_triple.ll"])
def test_verify_compiles_it(case):
    assert main(["verify", str(CASES / case)]) == 0


@pytest.mark.parametrize(
    ("architecture", "cpu"),
    [  # From the .amdgcn_target that clang 23 writes for each.
        ("amdgpu9.0a", "gfx90a"),
        ("amdgpu8.10", "gfx810"),
        ("amdgpu12.50", "gfx1250"),
        ("amdgpu8", "gfx801"),
        ("amdgpu9", "gfx9-generic"),
        ("amdgpu9.4", "gfx9-4-generic"),
        ("amdgpu10.3", "gfx10-3-generic"),
        ("amdgpu13", "gfx13-generic"),
        ("amdgcn", None),
    ],
)
def test_the_processor_that_a_triple_names(architecture, cpu):
    triple = f"{architecture}-amd-amdhsa"
    target = detection.choose(None, triple, {"amdhsa_code_object_version": 600}).target
    assert (target.name, target.detection.processor(triple)) == ("amdhsa-v6", cpu)


def test_a_calling_convention_stands_in_for_a_triple_only_if_one_architecture_has_it():
    module = abidsl.load(CASES / "37b_no_triple.ll")
    assert (module.target, slots(module["scale"])) == ("nvptx-cuda", [(0, 8), (8, 4), (12, 4)])
    assert "no triple" in module.warnings[0]
    for convention in ("amdgpu_kernel", "spir_kernel", ""):
        with pytest.raises(Error, match="the module has no triple; name one with --target"):
            abidsl.load(f"define {convention} void @k() {{ ret void }}".encode())


@pytest.mark.parametrize(
    ("type", "new", "old"),
    [  # Given the old spelling, clang 23 prints the new one.
        ("half", "1.788140e-07", "0xH0003"),
        ("half", "+nan(0x3)", "0xH7E03"),
        ("half", "-snan(0x3)", "0xHFC03"),
        ("bfloat", "2.755060e-40", "0xR0003"),
        ("bfloat", "+qnan", "0xR7FC0"),
        ("float", "f0x2265B1F5", "0x3C4CB63EA0000000"),
        ("float", "9.313130e-21", "0x3BC5FD7120000000"),
        ("float", "-snan(0x76918)", "0xFFF0ED2300000000"),
        ("float", "-inf", "0xFFF0000000000000"),
        ("double", "f0x14A1BF4A56C1E7A7", "0x14A1BF4A56C1E7A7"),
        ("fp128", "f0xE9A79D1A221C55374368072AA76F1BBB", "0xL4368072AA76F1BBBE9A79D1A221C5537"),
        ("fp128", "6.475180e-4966", "0xL00000000000000010000000000000000"),
        # clang 23 emits 0x15AE43FD. Rounding to a double first gives the next float.
        ("float", "7.038531e-26", "0x3AB5C87FA0000000"),
    ],
)
def test_a_new_literal_keeps_its_bits(type, new, old):
    def module(literal):
        text = f'@f0x0000 = global {type} {literal}\n@s = global [9 x i8] c"half +inf"'
        return canonical(text.encode(), "k.ll")

    assert module(new) == module(old)


@pytest.mark.parametrize(
    ("text", "what"),
    [
        (kernel("  %f = sitofp novel i32 %n to float"), "novel on sitofp"),
        (
            kernel(rest='declare void @f() #0\nattributes #0 = { nounwind novel(a: b|c) "x"="y" }'),
            "the function attribute novel",
        ),
        (
            kernel(rest="declare void @f() #0\nattributes #0 = { memory(read, novel: none) }"),
            "the function attribute memory",
        ),
        (kernel(rest="declare void @f(ptr dead_on_return(16))"), "the size in dead_on_return"),
        (
            kernel(rest='!0 = !DIBasicType(novel: "a, b", name: "novel: é", size: 8)'),
            "the debug field novel",
        ),
        (
            kernel(
                "  %id = call i32 @llvm.amdgcn.workitem.id.x(i1 true)",
                rest="declare i32 @llvm.amdgcn.workitem.id.x(i1 immarg)",
            ),
            "the signature of llvm.amdgcn.workitem.id.x",
        ),
    ],
    ids=["flag", "attribute", "memory", "hint", "debug", "intrinsic"],
)
def test_what_changes_no_layout_is_read_with_a_warning(text, what):
    module = abidsl.load(text.encode(), target="spir64")
    assert [argument.size for argument in module["k"].arguments] == [8, 4]
    assert module.warnings[0].endswith(what)
    assert "newer." not in read_module(text.encode(), "k.ll").text


@pytest.mark.parametrize(
    "text",
    [
        kernel(parameters="ptr novel(i64) %p"),
        kernel(parameters="f8e9 %x"),
        kernel("  %x = novel i32 %n"),
        kernel("  %x = add flaot %n, 1"),
        kernel(rest="@g = global float f0x3C00"),
        kernel(rest="@g = global half 1.0e+09"),
        kernel(rest="@g = global float +snan(0x0)"),
        kernel(rest="".join(f"attributes #{n} = {{ novel{n} }}\n" for n in range(40))),
    ],
    ids=["attribute", "type", "instruction", "typo", "width", "range", "payload", "many"],
)
def test_anything_else_is_refused_at_its_line(text):
    with pytest.raises(Error, match=r"^k\.ll:\d+:\d+: "):
        read_module(text.encode(), "k.ll")


def test_rewritten_text_is_not_written_out(tmp_path, capsys):
    assert main(["pipes", str(CASES / "37a_newer_llvm.ll"), "-o", str(tmp_path / "out.ll")]) == 1
    assert "would lose what is new" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
