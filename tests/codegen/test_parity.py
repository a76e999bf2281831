"""The compiled C++ and the Python give the same answers, for every shipped target."""

import pytest

from abidsl.spec.load import load_spec
from abidsl.targets import catalog
from tests import everything
from tests.codegen import driver
from tests.codegen.questions import Questions
from tests.tools import WARNINGS, run


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    sanitize = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    return driver.build(
        tmp_path_factory.mktemp("driver"), everything.folder() / "cpp", catalog.names(), *sanitize
    )


@pytest.mark.parametrize("name", catalog.names())
def test_both_languages_agree(program, name):
    target = catalog.target(name)
    questions = list(Questions(load_spec(name), target).ask(400))
    answers = driver.ask(program, name, questions)
    for question, found in zip(questions, answers, strict=True):
        assert found == driver.answer(target, *question), question
    refused = sum(answer.startswith("refused") for answer in answers[:400])
    assert refused < 300  # Or the layouts would go untested.


CONSTANT_EXPRESSIONS = """
namespace hsa = gpuabi::amdhsa_v5;
namespace t = gpuabi::types;
using gpuabi::Function, gpuabi::Parameter;

static_assert(static_cast<unsigned>(hsa::AddressSpace::Local) == 3);
static_assert(hsa::address_space(hsa::AddressSpace::Local)->null == 0xffffffff);
static_assert(hsa::pipe_symbol("__read_pipe_2", 4, 4) == "__read_pipe_2_4");
static_assert(hsa::implicit_argument(hsa::ImplicitArgument::GroupSizeX).offset == 12);
static_assert(hsa::classify(t::vector(t::f32, 3)).size == 16);
static_assert(hsa::layout({t::i8, t::vector(t::f32, 3), t::pointer(hsa::AddressSpace::Local)})
                  .arguments[2].offset == 32u);

// Case 03, and the offsets that LLVM folds for a nested array.
constexpr Parameter block = Parameter(t::pointer()).with_byval(t::array(t::i32, 16), 64);
static_assert(gpuabi::nvptx_cuda::layout({t::pointer(), block}, Function("sm_90"))
                  .arguments[1].offset == 48u);
static_assert(!gpuabi::nvptx_cuda::layout({t::pointer(), block}));
constexpr gpuabi::Type row = t::array(t::i32, 3);
static_assert(gpuabi::beignet::gep_offset(t::array(row, 2), {0, 1, 2}) == 20);

static_assert(gpuabi::intel_neo_v1::ImplicitArgs().struct_size == 140);
static_assert(static_cast<unsigned>(gpuabi::intel_vc::ImplicitArgs::Field::LocalIdTablePtr) == 14);
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++-14", "clang++-22"])
def test_all_headers_share_a_translation_unit_and_fold_at_compile_time(compiler):
    headers = "".join(f"#include <gpuabi/{n.replace('-', '_')}.hpp>\n" for n in catalog.names())
    flags = [
        *WARNINGS,
        "-fno-exceptions",
        "-fno-rtti",
        "-fsyntax-only",
        "-I",
        everything.folder() / "cpp",
    ]
    done = run(compiler, *flags, "-xc++", "-", input=headers + CONSTANT_EXPRESSIONS)
    assert done.stderr == ""
