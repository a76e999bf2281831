"""Specialisation, against what spirv-opt folds the same values to."""

import json
import pickle
import struct
import subprocess
from random import Random

import numpy
import pytest

import abidsl
from tests.compare.commands import command
from tests.spirv.compilers import assembled, glslang
from tests.tools import CASES, require

CASE = (CASES / "46_specialised.comp").read_text()


def kernel(source=CASE, **options):
    return abidsl.load(glslang(source, **options))["main"]


@pytest.mark.parametrize("version", ["1.0", "1.3"])
def test_lengths_the_group_and_shared_memory_follow(version):
    main = kernel(version=version).specialize({0: 30}, TAPS=5, GAIN=2, CLAMP=True)
    assert (main.block("Filter").size, main.group.required) == (80, (30, 1, 1))
    assert (main.static_local_size, main.warnings) == (4 * 32, ())
    entries, data = main.specialization
    assert entries == [(0, 0, 4), (2, 4, 4), (3, 8, 4), (4, 12, 4)]
    assert data == struct.pack("<3If", 30, 5, 1, 2)


def test_values_add_up_and_leave_the_first_kernel_alone():
    first = kernel()
    second = pickle.loads(pickle.dumps(first.specialize(TAPS=5, GAIN=2)))
    third = second.specialize(TAPS=numpy.uint32(1))
    assert [each.block("Filter").size for each in (first, second, third)] == [48, 80, 16]
    assert first.specialization == ([], b"")
    assert third.specialization.data == struct.pack("<If", 1, 2)


def test_each_value_has_the_size_of_its_type():
    main = kernel("""#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(constant_id = 1) const int8_t A = int8_t(1);
        layout(constant_id = 2) const double B = 1;
        layout(constant_id = 3) const float16_t C = 1.0hf;
        layout(constant_id = 4) const bool D = true;
        void main() {}""").specialize(D=False, C=2, B=3, A=-4)
    entries = [(1, 0, 1), (2, 8, 8), (3, 16, 2), (4, 20, 4)]
    assert main.specialization == (entries, struct.pack("<b7xde2xI", -4, 3, 2, 0))


@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ({"TAP": 1}, "no specialisation constant 'TAP'; did you mean 'TAPS'"),
        ({9: 1}, r"no specialisation constant 9; it has local_size_x \(0\)"),
        ({"TAPS": 1, 2: 1}, "'TAPS': it is given twice"),
        ({"TAPS": 2.5}, "'TAPS': .*2.5"),
        ({"TAPS": -1}, "'TAPS': -1"),
        ({"TAPS": "5"}, "'TAPS': "),
        ({"CLAMP": 2}, "'CLAMP': "),
        ({"GAIN": 1e300}, "'GAIN': 1e\\+300 is too large"),
        ({"TAPS": 0}, "variable 'weights': an array's length is 0"),
        ({"local_size_x": 0}, "its work-group size is zero"),
    ],
)
def test_what_is_refused(values, fault):
    with pytest.raises(abidsl.Error, match=fault):
        kernel().specialize(values)


def test_offsets_do_not_follow_so_an_array_must_fit_its_room():
    main = kernel("""layout(constant_id = 0) const int N = 3;
        layout(binding = 0) buffer B { float a[N]; float after; }; void main() {}""")
    assert main.specialize(N=2).block("B").pack((1, 2), 3) == struct.pack("<2f4xf", 1, 2, 3)
    with pytest.raises(abidsl.Error, match=r"'a' \(float\[4\]\) overlaps 'after', whose offset st"):
        main.specialize(N=4)


@pytest.mark.parametrize(
    ("block", "fault"),
    [
        ("float a[N * 2 - 1]; float after;", "overlaps 'after', whose offset stays 4"),
        ("S a[2];", r"the elements of S\[2\] overlap, since its stride stays 4"),
    ],
)
def test_glslang_leaves_room_for_one_element_when_an_expression_is_the_length(block, fault):
    main = kernel(f"""layout(constant_id = 0) const int N = 3; struct S {{ float x[N * 2 - 1]; }};
        layout(push_constant) uniform B {{ {block} }}; void main() {{}}""")
    for ask in (lambda: main.block("B"), main.pack):
        with pytest.raises(abidsl.Error, match=fault):
            ask()
    assert main.specialize(N=1).block("B").size == 8


def test_a_shader_whose_defaults_give_no_length_can_be_specialised():
    main = kernel("""layout(constant_id = 0) const uint PARTS = 0;
        layout(binding = 0) buffer B { float a[64 / PARTS]; } b;
        layout(binding = 1) buffer C { float a[PARTS == 0 ? 1 : 64 / PARTS]; } c;
        layout(binding = 2) uniform sampler s[PARTS + 0];
        layout(binding = 3) buffer D { float a[PARTS - 1]; } d;
        shared float tile[PARTS - 1];
        void main() { b.a[0] = d.a[0] + tile[0]; }""")
    assert (main.arguments[3].size, main.static_local_size) == (None, None)
    assert [(a.size, a.count) for a in main.arguments[:3]] == [(None, None), (4, None), (0, 0)]
    main = main.specialize(PARTS=8)
    assert [(a.size, a.count) for a in main.arguments[:3]] == [(32, None), (32, None), (0, 8)]
    assert (main.arguments[3].size, main.static_local_size) == (28, 28)


def test_a_long_sum():
    terms = "".join(f"const int N{n + 1} = N{n} + 1;\n" for n in range(2000))
    main = kernel(f"""layout(constant_id = 0) const int N0 = 1; {terms}
        layout(binding = 0) buffer B {{ int a[N2000]; }}; void main() {{}}""")
    assert main.specialize(N0=5).block("B").size == 4 * 2005


def test_the_flag(tmp_path):
    shader, saved = tmp_path / "shader.spv", tmp_path / "saved.json"
    shader.write_bytes(glslang(CASE))
    flags = ["--specialize", "TAPS=5", "--specialize", "3=true", "--specialize", "GAIN=2"]
    done = command("layout", shader, *flags)
    assert ("vec4[5]" in done.out, "specialised to 2.0" in done.out, done.err) == (True, True, "")
    saved.write_text(command("layout", shader, "--json", *flags).out)
    assert json.loads(saved.read_text())["kernels"][0]["arguments"][0]["size"] == 80
    assert abidsl.load(saved)["main"] == kernel().specialize(TAPS=5, CLAMP=True, GAIN=2)
    for file, setting, fault in (
        (shader, "TAPS", "--specialize takes NAME=VALUE"),
        (shader, "TAP=1", "no kernel has the specialisation constant 'TAP'; did you mean 'TAPS'"),
        (saved, "TAPS=1", "a saved layout cannot be specialised"),
    ):
        assert fault in command("layout", file, "--specialize", setting).err


_BINARY = ("+", "-", "*", "&", "|", "^")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def _integer(random, type, depth):
    """An expression of GLSL that has a value whatever the constants are."""
    vector, other = f"{type[0]}vec3", "uint" if type == "int" else "int"
    if not depth:
        return random.choice([f"{type.upper()}{n}" for n in range(3)] + [f"{type}(7)"])
    a, b, c = (_integer(random, type, depth - 1) for _ in range(3))
    lanes = "".join(random.choices("xyz", k=3))
    return random.choice(
        [
            f"({a} {random.choice(_BINARY)} {b})",
            f"({a} / (({b} & {type}(15)) + {type}(1)))",
            f"({a} % (({b} & {type}(15)) + {type}(1)))",
            f"({a} {random.choice(['<<', '>>'])} ({b} & {type}(31)))",
            f"({random.choice('-~')}({a}))",
            f"{type}({_integer(random, other, depth - 1)})",
            f"({_truth(random, depth - 1)} ? {a} : {b})",
            f"({vector}({a}, {b}, {c}) {random.choice(_BINARY)} {vector}({b}, 2, 5)).{lanes}.y",
        ]
    )


def _truth(random, depth):
    type = random.choice(["int", "uint"])
    a, b = (_integer(random, type, min(depth, 1)) for _ in range(2))
    compared = f"({a} {random.choice(_COMPARISONS)} {b})"
    return random.choice(
        [compared, "!FLAG", f"({compared} {random.choice(['&&', '||', '^^'])} FLAG)"]
    )


def frozen(code, values):
    """As spirv-opt specialises it."""
    settings = " ".join(f"{id}:{str(value).lower()}" for id, value in values.items())
    passes = ["--freeze-spec-const", "--fold-spec-const-op-composite"]
    words = [
        require("spirv-opt"),
        "--set-spec-const-default-value",
        settings,
        *passes,
        "-",
        "-o",
        "-",
    ]
    return subprocess.run(words, input=code, capture_output=True, check=True).stdout


def sizes(found):
    blocks = [argument.size for argument in found.arguments if argument.binding is not None]
    return blocks, found.group.required, found.static_local_size


def compare_with_spirv_opt(seed, lengths=20, rounds=5):
    """Returns the number of array lengths that were compared."""
    random = Random(seed)
    types = ["int"] * 3 + ["uint"] * 3
    source = "layout(local_size_x_id = 7) in; layout(constant_id = 6) const bool FLAG = true;\n"
    for id, type in enumerate(types):
        source += f"layout(constant_id = {id}) const {type} {type.upper()}{id % 3} = {type}(1);\n"
    for n in range(lengths):
        value = _integer(random, random.choice(types), 3)
        length = f"(uint({value}) >> {random.choice([0, 10, 20])} & 4095u) + 1u"
        source += f"layout(binding = {n}) buffer B{n} {{ int a{n}[{length}]; }};\n"
    source += "shared vec3 tile[(gl_WorkGroupSize * 2u).x]; void main() { tile[0].x = 1; }"
    code = glslang(source)
    for _ in range(rounds):
        values = {6: random.random() < 0.5, 7: random.randint(1, 64)}
        for id, type in enumerate(types):
            bits = random.choice([4, 32])
            values[id] = random.getrandbits(bits) - (1 << bits - 1 if type == "int" else 0)
        folded = frozen(code, values)
        listing = subprocess.check_output([require("spirv-dis"), "-"], input=folded)
        assert b"OpSpecConstantOp" not in listing
        ours = abidsl.load(code)["main"].specialize(values)
        assert sizes(ours) == sizes(abidsl.load(folded)["main"]), (seed, values)
    return lengths * rounds


@pytest.mark.parametrize("seed", range(4))
def test_random_expressions_and_values(seed):
    assert compare_with_spirv_opt(seed) == 100


OPERATION = """
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionModeId %main LocalSizeId %result %one %one
    OpDecorate %n SpecId 0
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %char = OpTypeInt 8 1
    %float = OpTypeFloat 32
    %pair = OpTypeVector %int 2
    %both = OpTypeStruct %int %pair
    %n = OpSpecConstant %int 1
    %one = OpConstant %int 1
    %five = OpConstant %int 5
    %minus = OpConstant %int -5
    %third = OpConstant %float 0.3333
    %zeros = OpConstantNull %both
    %nothing = OpUndef %pair
    #
    %main = OpFunction %void None %function
    %label = OpLabel
    OpReturn
    OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("steps", "n", "expected"),
    [
        (["int SRem %n %minus"], 13, 3),
        (["int SMod %n %five"], -13, 2),
        (["int SDiv %n %minus"], -14, 2),
        (["char SConvert %n", "int SConvert %0", "int SNegate %1"], 0x1F0, 16),
        (["char UConvert %n", "int UConvert %0"], 0x1F0, 0xF0),
        (["both CompositeInsert %n %zeros 1 1", "int CompositeExtract %0 1 1"], 9, 9),
        (
            [
                "pair CompositeInsert %n %nothing 0",
                "pair VectorShuffle %0 %0 4294967295 2",
                "pair IMul %1 %1",
                "int CompositeExtract %2 1",
            ],
            9,
            81,
        ),
        (["float ConvertSToF %n", "float FMul %0 %third", "int ConvertFToS %1"], 30, 9),
        (["float ConvertSToF %n", "float QuantizeToF16 %0", "int ConvertFToU %1"], 4097, 4096),
    ],
)
def test_operations_that_glslang_does_not_write(steps, n, expected):
    """The values follow from the definitions in the SPIR-V specification."""
    names = [*(f"%s{index}" for index in range(len(steps) - 1)), "%result"]
    lines = [f"{name} = OpSpecConstantOp %{step}" for name, step in zip(names, steps, strict=True)]
    text = "\n".join(lines).replace("%0", "%s0").replace("%1", "%s1").replace("%2", "%s2")
    main = abidsl.load(assembled(OPERATION.replace("#", text)))["main"]
    assert main.specialize({0: n}).group.required == (expected, 1, 1)
