"""A short module cannot ask for a huge layout."""

import pytest

import abidsl
from abidsl.llvm_text.signatures import MAX_PARAMETERS
from abidsl.report.table import module_text
from tests.layout.slots import load_text

TRIPLE = 'target triple = "spir64"\n'
DOUBLING = "%s0 = type {i8, i32}\n" + "".join(
    f"%s{n + 1} = type {{%s{n}, %s{n}}}\n" for n in range(15)
)
LONG_NAME = f'!0 = !{{!"{"n" * 500_000}"}}\n'


def kernels(count, parameters, trailer=""):
    line = "define spir_kernel void @k{}({}) {} {{ ret void }}\n"
    return "".join(line.format(n, parameters, trailer) for n in range(count))


@pytest.mark.parametrize(
    "text",
    [
        DOUBLING + kernels(200, "%s15 %a"),
        DOUBLING + kernels(1, ", ".join(["ptr byval(%s15)"] * 200)),
        LONG_NAME + kernels(200, "i32", "!kernel_arg_name !0"),
    ],
    ids=["kernels", "parameters", "names"],
)
def test_what_is_shared_counts_each_time_that_it_is_used(tmp_path, text):
    with pytest.raises(abidsl.Error, match=r"pass the limit of \d+ fields"):
        load_text(tmp_path, TRIPLE + text)


def test_one_use_of_a_huge_type_is_laid_out(tmp_path):
    module = load_text(tmp_path, TRIPLE + DOUBLING + kernels(1, "%s15 %a"))
    assert module["k0"].arguments[0].size == 8 << 15


def test_a_kernel_has_a_limited_number_of_parameters(tmp_path):
    module = load_text(tmp_path, TRIPLE + kernels(1, ", ".join(["i8"] * (MAX_PARAMETERS + 1))))
    assert "more parameters than the limit" in module.errors["k0"]


def test_one_long_name_does_not_widen_every_row(tmp_path):
    text = TRIPLE + LONG_NAME + kernels(1, "i8, i8, i8", "!kernel_arg_name !0")
    text = text.replace('n"}', 'n", !"a", !"b"}')
    assert len(module_text(load_text(tmp_path, text))) < 2000
