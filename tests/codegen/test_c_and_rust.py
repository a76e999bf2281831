"""The generated C and Rust give Python's answers, and their own tools find nothing to say."""

import re
from functools import cache

import pytest

from abidsl import runtime as rt
from abidsl.cli import main
from abidsl.runtime.model import types as t
from abidsl.targets import catalog
from tests.codegen import stated
from tests.tools import ROOT, WARNINGS, run

INVENTED = {
    "orrery-2": ROOT / "tests/codegen/orrery.yaml",
    "abacus": ROOT / "tests/codegen/abacus.yaml",
    "comet": ROOT / "tests/codegen/comet.yaml",
    "crate": ROOT / "tests/codegen/reserved.yaml",
    "least": ROOT / "tests/codegen/least.yaml",
    "stepper": ROOT / "tests/layers/stepper.yaml",
    **{spec.stem: spec for spec in sorted(ROOT.glob("examples/layers/*.yaml"))},
}
NAMES = [*catalog.names(), *INVENTED]
MODULES = [name.replace("-", "_") for name in NAMES]


@cache
def target(name):
    return stated.Target(INVENTED.get(name, name))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("native")
    specs = ["--shipped", *map(str, INVENTED.values())]
    assert main(["generate", *specs, "--only=c", "--only=rust", "-o", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def programs(folder):
    return [stated.build(language, folder, [*map(target, NAMES)]) for language in ("c", "rust")]


@pytest.mark.parametrize("name", NAMES)
def test_all_three_languages_agree(programs, name):
    questions, expected = zip(*target(name).exam(250), strict=True)
    for program in programs:
        answers = target(name).ask(program, questions)
        for question, answer, pattern in zip(questions, answers, expected, strict=True):
            if not re.fullmatch(pattern, answer):
                pytest.fail(f"{program.name} {question}\n{answer}\n" + pattern.replace("\\", ""))
        assert sum("[" in answer for answer in answers) > 20  # Or the layouts would go untested.


@pytest.mark.parametrize(
    ("name", "type", "fact", "answer"),
    [
        ("amdhsa-v5", t.i32, "cpu", "refused -1 the kernel's `cpu` is missing or unknown"),
        ("amdhsa-v5", t.i32, "size", "refused 0 its class, size or alignment is missing"),
        ("amdhsa-v5", t.i32, "align", "refused 0 its class, size or alignment is missing"),
        ("amdhsa-v5", t.pointer(), "address_space", "refused 0 its `address_space` is not stated"),
        ("amdhsa-v5", t.structure([t.i8]), "holds_ptr_addrspace_7", "refused 0 its `holds_ptr_"),
        ("amdhsa-v5", t.i32, "holds_ptr_addrspace_7", "264 8 16 [0 0+4/4 value"),
        ("nvptx-cuda", t.i32, "bits", "refused 0 an integer or a float needs its `bits`"),
        ("clover-r600-2016", t.vector(t.f32, 3), "store_size", "refused 0 its `store_size` is not"),
    ],
)
def test_a_fact_that_is_needed_must_be_stated(programs, name, type, fact, answer):
    function = rt.Function(cpu=target(name).python.default_cpu)
    words = target(name).kernel_words(function, [rt.Parameter(type)], without=fact)
    question = ["layout", *words, *stated.Target.launch_words(rt.Launch(1, 1))]
    for program in programs:
        assert target(name).ask(program, [question])[0].startswith(answer)


# <windows.h> defines these, and many more that no header of ours could use.
MACROS = """
#include <complex.h>
#include <errno.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define near
#define far
#define small char
#define interface struct
#define IN
#define OUT
#define OPTIONAL
#define ERROR 0
#define OPAQUE 2
"""
C_NAMES = """
static_assert(GPUABI_AMDHSA_V5_ADDRESS_SPACE_LOCAL == 3, "");
static_assert(sizeof(struct gpuabi_intel_vc_implicit_args) == 96, "");
static_assert(offsetof(struct gpuabi_crate_Option, restrict_) == 4, "");
static_assert(offsetof(struct gpuabi_crate_Option, I_) == 6, "");
"""
STRICT = [*WARNINGS[1:], "-Wconversion", "-Wshadow", "-Wcast-qual", "-Wundef", "-Wvla"]


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -xc -std=c11",
        "clang-14 -xc -std=c11",
        "clang-22 -xc -std=c23",
        "g++ -xc++ -std=c++11",
        "clang++-22 -xc++ -std=c++20",
    ],
)
def test_all_headers_share_a_translation_unit(folder, compiler):
    headers = "".join(f"#include <gpuabi/{module}.h>\n" for module in MODULES * 2)
    flags = [*STRICT, "-fsyntax-only", "-I", folder / "c", "-"]
    assert run(*compiler.split(), *flags, input=MACROS + headers + C_NAMES).stderr == ""


RUST_NAMES = """
const _: () = {
    assert!(amdhsa_v5_::AddressSpace::Local as u32 == 3);
    assert!(amdhsa_v5_::pipe_symbol("__read_pipe_2", 4, 4).len() == "__read_pipe_2_4".len());
    assert!(core::mem::size_of::<intel_vc_::ImplicitArgs>() == 96);
    assert!(core::mem::offset_of!(crate_::Option_, block_dim) == 24);
    assert!(crate_::Option_::new().self_ == u64::MAX);
};
"""


@pytest.mark.parametrize(
    ("tool", "edition", "item"),
    [
        ("clippy-driver", "2021", 'pub mod {0}_ {{ include!("rust/gpuabi/{0}.rs"); }}'),
        ("rustc", "2018", '#[path = "rust/gpuabi/{0}.rs"] mod {0}_;'),
        ("rustdoc", "2021", '#[path = "rust/gpuabi/{0}.rs"] pub mod {0}_;'),
    ],
    ids=["clippy", "rustc", "rustdoc"],
)
def test_rust_needs_only_core_and_draws_no_warning(folder, tool, edition, item):
    source = folder / f"{tool.replace('-', '_')}.rs"
    items = "\n".join(map(item.format, MODULES))
    source.write_text(f"#![no_std]\n#![forbid(unsafe_code)]\n{items}{RUST_NAMES}")
    output = ["--test"] if tool == "rustdoc" else ["--emit=metadata", "-Dwarnings"]
    done = run(tool, f"--edition={edition}", "--crate-type=lib", *output, source, cwd=folder)
    assert tool != "rustdoc" or "running 0 tests" in done.stdout  # No doc became code.


def test_rustfmt_changes_nothing(folder):
    run("rustfmt", "--check", "--color=never", "--edition=2021", *folder.glob("rust/gpuabi/*.rs"))


def test_a_target_that_refuses_everything_draws_no_warning(tmp_path):
    spec = tmp_path / "least.yaml"
    spec.write_text(INVENTED["least"].read_text().replace("kind: value", "refuse: not yet"))
    assert main(["generate", str(spec), "--only=rust", "--flat", f"-o{tmp_path}"]) == 0
    flags = ["--edition=2021", "--crate-type=lib", "--emit=metadata", "-Dwarnings"]
    assert run("rustc", *flags, "gpuabi_least.rs", cwd=tmp_path).stderr == ""
