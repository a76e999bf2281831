"""Rules that compute. The expected values are worked out from abacus.yaml."""

import random
from pathlib import Path

import pytest

import abidsl
from abidsl import runtime as rt
from abidsl.cli import main
from abidsl.runtime.model import formulas
from abidsl.runtime.model import types as t
from abidsl.targets import catalog

SPEC = Path(__file__).with_name("abacus.yaml")
LOCAL = rt.Parameter(t.pointer(3), align=4)


def layout(*parameters):
    return rt.layout(catalog.target(SPEC), parameters)


@pytest.mark.parametrize(
    ("parameter", "size", "align"),
    [
        (t.i8, 8, 1),
        (t.integer(96), 16, 16),
        (t.array(t.i16, 3), 216, 4),
        (rt.Parameter(t.vector(t.f32, 2), align=16), 5, 4),
        (t.structure([t.i32]), 12, 4),
        (t.structure([t.i64] * 4), 65, 32),
    ],
)
def test_a_slot_is_computed(parameter, size, align):
    argument = rt.classify(catalog.target(SPEC), parameter)
    assert (argument.size, argument.align) == (size, align)


@pytest.mark.parametrize(
    ("parameter", "reason"),
    [
        (t.array(t.i8, 1626), "below 0 or too large"),  # Its cube is just past 2^32.
        (t.array(t.i8, 1 << 30), "below 0 or too large"),  # And this one's is past 2^64.
        (t.vector(t.i8, 2), "below 0 or too large"),
        (t.vector(t.f32, 3), "divides by zero"),
        (t.vector(t.f32, 2), "divides by zero"),
        (t.structure([t.i32] * 3), "alignment is not a power of two"),
        (t.structure([]), "alignment is not a power of two"),
    ],
)
def test_a_formula_without_a_value_refuses(parameter, reason):
    with pytest.raises(rt.Refusal, match=reason) as refusal:
        layout(t.i32, parameter)
    assert refusal.value.position == 1


def test_a_leading_argument_comes_once_before_the_first_of_its_kind():
    kernel = layout(t.f32, LOCAL, t.f32, LOCAL)
    assert [(a.name, a.index, a.offset) for a in kernel.arguments[:6]] == [
        ("marker", None, 0),
        ("arg0", 0, 4),
        ("scratch_size", None, 16),
        ("arg1", 1, 24),
        ("arg2", 2, 32),
        ("arg3", 3, 40),
    ]
    assert "scratch_size" not in [a.name for a in layout(t.i32).arguments]


def test_computed_values_are_packed():
    launch = rt.Launch((100, 3), (48, 1), (5, 0))
    kernel = layout(LOCAL, LOCAL)
    data = kernel.pack(rt.Local(6), rt.Local(40), launch=launch)
    words = [int.from_bytes(data[a.offset : a.offset + a.size], "little") for a in kernel.arguments]
    assert words == [48, 6, 40, 300, 128, 64, 62, 9]
    with pytest.raises(rt.Error, match="below 0 or too large"):
        layout().pack(launch=rt.Launch((1 << 32,) * 3, (4,) * 3))


IR = """
define spir_kernel void @k(i32 %a, i64 %b) !abacus_omitted !0 { ret void }
define spir_kernel void @stale(i32 %a) !abacus_omitted !0 { ret void }
!0 = !{i1 true, i1 false, i1 true, i1 false}
"""


def test_an_omitted_argument_keeps_its_index_and_takes_no_slot(tmp_path):
    (tmp_path / "k.ll").write_text(IR)
    module = abidsl.load(tmp_path / "k.ll", target=SPEC)
    found = [(a.name, a.index, a.offset, a.size) for a in module["k"].explicit]
    assert found == [("arg0", 0, None, 0), ("a", 1, 0, 8), ("arg2", 2, None, 0), ("b", 3, 8, 8)]
    assert module["k"].pack("any", 1, None, 2, launch=rt.Launch(8, 8))[:9:8] == b"\1\2"
    assert "`i1 false` for each of the kernel's 1 parameters" in module.errors["stale"]


def test_the_reference_page_prints_formulas(tmp_path):
    assert main(["generate", str(SPEC), "--only=docs", f"-o{tmp_path}"]) == 0
    page = (tmp_path / "docs/abacus.md").read_text()
    assert "(16 - alloc) if alloc &lt; 16 else (alloc + store + 1)" in page
    assert "`round_up(global_size, 64)`" in page


FACTS = ("alloc", "store", "natural", "align_attribute", "pointer_size")
NUMBERS = (0, 1, 2, 3, 16, 1000, 2**32 - 1, 2**32, 2**63, 2**64 - 1)


def random_formula(chance, depth, facts=FACTS):
    """Its first operand asks for a fact, since `validate` refuses a constant that has no value."""
    if not depth:
        return chance.choice(facts)
    operator = chance.choice(list(formulas.Operator))
    count = 4 if operator in formulas.CHOICES else 2
    operands = [random_formula(chance, depth - 1, facts)]
    while len(operands) < count and operator is not formulas.Operator.POWER_OF_TWO:
        inner = random_formula(chance, chance.randrange(depth), facts)
        operands.append(chance.choice([inner, chance.choice(NUMBERS)]))
    return formulas.Formula(operator, tuple(operands))


def random_spec(folder, count):
    """A parameter's name chooses its formula."""
    chance = random.Random(1)
    made = [random_formula(chance, chance.randint(1, 3)) for _ in range(count)]
    rules = "".join(
        f"    - {{name: f{n}, before: handle, when: {{name: f{n}}},"
        f" then: {{size: 4, api_size: {formulas.to_plain(formula)}}}}}\n"
        for n, formula in enumerate(made)
    )
    spec = folder / "lottery.yaml"
    spec.write_text(f"abidsl: 1\nname: lottery\nextends: spir64\nplacement:\n  slots:\n{rules}")
    return spec, made


def test_lowered_formulas_agree_with_plain_arithmetic(tmp_path):
    """The lowering folds what it can, and leaves out the tests that it thinks cannot fail."""
    spec, made = random_spec(tmp_path, 150)
    target, outcomes = catalog.target(spec), set()
    types = (
        t.i8,
        t.vector(t.f32, 3),
        t.structure([]),
        t.array(t.i8, 1000),
        t.array(t.i8, 2**32 - 1),
    )
    for number, formula in enumerate(made):
        for type, align in zip(types * 2, (None, 2, 1 << 31) * 4, strict=False):
            sizes = target.data_layout
            values = (sizes.size(type), sizes.store_size(type), sizes.align(type), align or 0, 8)
            try:
                expected = formulas.evaluate(formula, dict(zip(FACTS, values, strict=True)).get)
            except rt.Error:
                expected = None
            try:
                found = rt.classify(target, rt.Parameter(type, f"f{number}", align=align)).api_size
            except rt.Refusal:
                found = None
            assert found == (None if (expected or 0) >> 32 else expected), (str(formula), values)
            outcomes.add(found is None)
    assert outcomes == {True, False}
