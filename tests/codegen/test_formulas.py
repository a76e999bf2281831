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
from tests.tools import WARNINGS, run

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


LAUNCHES = [((100, 3), (48, 1), (5, 0)), ((7,), (7,), (0,)), ((1 << 32,) * 3, (4,) * 3, (0,) * 3)]
PACKS = """#include <cstdio>
#include <gpuabi/abacus.hpp>
#include <gpuabi/runtime/pack.hpp>
using namespace gpuabi;
void show(const Launch &launch) {
  const Parameter local = Parameter(types::pointer(3)).with_align(4);
  const auto kernel = abacus::layout({local, local});
  unsigned char out[256];
  if (pack(kernel, out, launch, Local{6}, Local{40}))
    for (unsigned at = 0; at < *kernel.size; ++at) std::printf("%02x", out[at]);
  std::puts("");
}
"""


def test_cpp_packs_the_same_values(tmp_path):
    expected, calls = [], []
    for launch in LAUNCHES:
        extents = ", ".join(f"{{{', '.join(map(str, extent))}}}" for extent in launch)
        calls.append(f"show(Launch({extents}));")
        try:
            data = layout(LOCAL, LOCAL).pack(rt.Local(6), rt.Local(40), launch=rt.Launch(*launch))
        except rt.Error:
            data = b""
        expected.append(data.hex())
    assert main(["generate", str(SPEC), "--only=cpp", f"-o{tmp_path}"]) == 0
    source = PACKS + f"int main() {{ {' '.join(calls)} }}"
    run("g++", *WARNINGS, "-I", tmp_path / "cpp", "-o", tmp_path / "a", "-xc++", "-", input=source)
    assert run(tmp_path / "a").stdout.splitlines() == expected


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


# Each prints every formula's value for an array of bytes, or 0 if it is refused.
IN_C = """#include "c/gpuabi/lottery.h"
#include <stdio.h>
int main(void) {
   const uint32_t sizes[] = {3, 1000, 4294967295u};
   for (int n = 0; n < 180; ++n) {
      char name[16];
      snprintf(name, sizeof name, "f%d", n / 3);
      const struct gpuabi_lottery_parameter p = {.type_class = GPUABI_CLASS_ARRAY, .name = name,
         .size = sizes[n % 3], .store_size = sizes[n % 3], .align = 1, .attr_align = 2};
      const struct gpuabi_lottery_kernel k = {.parameters = &p, .parameter_count = 1};
      struct gpuabi_argument arg;
      printf("%u ", gpuabi_lottery_classify(&k, 0, &arg) ? 0 : arg.api_size);
   }
}
"""
IN_CPP = """#include <cstdio>
#include <gpuabi/lottery.hpp>
#include <string>
using namespace gpuabi;
int main() {
  for (int n = 0; n < 60; ++n)
    for (const unsigned size : {3u, 1000u, 4294967295u}) {
      const std::string name = "f" + std::to_string(n);
      const Parameter p = Parameter(types::array(types::i8, size), name).with_align(2);
      const auto arg = lottery::classify(p);
      std::printf("%u ", arg.refusal ? 0 : unsigned(*arg.api_size));
    }
}
"""
IN_RUST = """#![allow(dead_code, unused_assignments)] // Some formulas always refuse.
#[path = "rust/gpuabi/lottery.rs"]
mod lottery;
use lottery::{classify, Class, Kernel, Parameter};
fn main() {
    for n in 0..60 {
        for size in [3, 1000, u32::MAX] {
            let (name, plain) = (format!("f{n}"), Parameter::new(Class::Array, size, 1));
            let p = [Parameter { name: &name, store_size: size, attr_align: 2, ..plain }];
            print!("{} ", classify(&Kernel::new(&p), 0).map_or(0, |arg| arg.api_size.unwrap()));
        }
    }
}
"""


def test_the_other_languages_compute_the_same(tmp_path):
    """Their integers wrap or trap where Python's grow."""
    spec, made = random_spec(tmp_path, 60)
    target, expected = catalog.target(spec), []
    for number in range(len(made)):
        for size in (3, 1000, 2**32 - 1):
            parameter = rt.Parameter(t.array(t.i8, size), f"f{number}", align=2)
            try:
                expected.append(str(rt.classify(target, parameter).api_size))
            except rt.Refusal:
                expected.append("0")
    languages = ("--only=c", "--only=cpp", "--only=rust")
    assert main(["generate", str(spec), *languages, f"-o{tmp_path}"]) == 0
    for file, text, command in (
        ("main.c", IN_C, ["gcc", "-std=c11", *WARNINGS[1:]]),
        ("main.cpp", IN_CPP, ["g++", *WARNINGS, "-I", tmp_path / "cpp"]),
        ("main.rs", IN_RUST, ["rustc", "--edition=2021", "-Dwarnings"]),
    ):
        (tmp_path / file).write_text(text)
        run(*command, tmp_path / file, "-o", tmp_path / "main")
        assert run(tmp_path / "main").stdout.split() == expected, file
