"""A snippet is one file that needs no other, in every language."""

import sys

import pytest

from abidsl.cli import main
from abidsl.emit.backend import SECTIONS
from tests import tools

LANGUAGES = {"c": "h", "cpp": "hpp", "rust": "rs", "python": "py"}
TARGETS = ("amdhsa_v4", "amdhsa_v5", "intel_vc", "nvptx_cuda", "clover_r600", "least", "crate")
OWN = [tools.ROOT / "tests/codegen" / name for name in ("least.yaml", "reserved.yaml")]
STRICT = [*tools.WARNINGS[1:], "-Wconversion", "-Wshadow"]


def generate(folder, *flags, targets=TARGETS):
    chosen = [f"--target={name}" for name in targets]
    assert main(["generate", *map(str, OWN), "-o", str(folder), *chosen, *flags]) == 0


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("snippets")
    languages = [f"--only={name}" for name in LANGUAGES]
    generate(folder, *languages, *(f"--section={name}" for name in SECTIONS))
    return folder


def snippets(folder, language):
    return sorted((folder / language / "gpuabi/sections").iterdir())


def includes(folder, language):
    return "".join(f'#include "{path}"\n' for path in snippets(folder, language))


def test_each_is_one_file(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name[0] != "."]
    assert len(files) == len(LANGUAGES) * len(TARGETS) * len(SECTIONS)
    assert not [path for path in files if '#include "' in path.read_text()]


@pytest.mark.parametrize("suffix", LANGUAGES.items(), ids=LANGUAGES)
@pytest.mark.parametrize(
    ("stem", "most"),
    [
        ("intel_vc_records", 250),
        ("amdhsa_v5_address_spaces", 150),
        ("amdhsa_v5_implicit_arguments", 300),
        ("amdhsa_v5_pipes", 200),
    ],
)
def test_it_is_short(folder, suffix, stem, most):
    language, suffix = suffix
    lines = (folder / language / f"gpuabi/sections/{stem}.{suffix}").read_text().splitlines()
    assert len(lines) <= most


def test_each_c_snippet_compiles_alone_and_freestanding(folder):
    builtin = tools.run("gcc", "-print-file-name=include").stdout.strip()
    flags = ["-std=c11", "-ffreestanding", "-nostdinc", "-isystem", builtin, "-fsyntax-only"]
    lenient = ["-Wno-unused-function", "-Wno-unused-const-variable", "-Wno-pedantic"]
    tools.run("gcc", *flags, *STRICT, *lenient, "-xc", *snippets(folder, "c"))


def test_each_cpp_snippet_compiles_alone(folder):
    chosen = [path for path in snippets(folder, "cpp") if "amdhsa_v5" in path.name]
    tools.run("g++", "-std=c++17", "-fsyntax-only", "-w", "-xc++", *chosen)


# Offsets from LLVM's AMDGPUUsage, "Code Object V5 Metadata", and from HSA's hsa.h.
ON_DEVICE = """
static_assert(GPUABI_AMDHSA_V5_ADDRESS_SPACE_LOCAL == 3, "");
static_assert(offsetof(struct gpuabi_amdhsa_v5_implicit_block, grid_dims) == 64, "");
%s void read(%s const struct gpuabi_amdhsa_v5_dispatch_packet *packet, %s uint32_t *out) {
   *out = packet->grid_size_x;
}
"""
GLOBAL = ("__attribute__((global))", "", "")


@pytest.mark.parametrize(
    ("flags", "qualifiers"),
    [
        ("-xcl -cl-std=CL1.2 -target spir64", ("kernel", "global", "global")),
        ("-xcl -cl-std=CL3.0 -target spir", ("kernel", "global", "global")),
        ("-xcuda --cuda-device-only -nocudainc -nocudalib", GLOBAL),
        ("-xhip --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx942", GLOBAL),
    ],
    ids=["opencl-1.2", "opencl-3.0", "cuda", "hip"],
)
def test_device_code_can_include_c(folder, flags, qualifiers):
    source = includes(folder, "c") + ON_DEVICE % qualifiers
    lenient = ["-Wall", "-Werror", "-Wno-unknown-cuda-version"]
    tools.run("clang-22", *flags.split(), *lenient, "-fsyntax-only", "-", input=source)


C_USES = """
int main(void) {
   const struct gpuabi_launch launch = {.dimensions = 1, .global_size = {1000}, .local_size = {64}};
   struct gpuabi_amdhsa_v5_implicit_block block;
   struct gpuabi_amdhsa_v4_implicit_block old = {.printf_buffer_or_hostcall_buffer = 1};
   return !(gpuabi_amdhsa_v5_implicit_block_init(&block, &launch) && block.block_count_x == 15 &&
            block.remainder_x == 40 && block.group_size_y == 1 && old.global_offset_x == 0 &&
            gpuabi_amdhsa_v5_pipe_symbol("__read_pipe_2", 4, 4)[14] == '4' &&
            gpuabi_nvptx_cuda_find_annotation("maxntidy")->lane == 1);
}
"""


def test_c_snippets_and_whole_targets_meet_in_one_program(folder, tmp_path):
    generate(tmp_path, "--only=c", targets=["amdhsa-v5", "spir"])
    whole = "#include <gpuabi/amdhsa_v5.h>\n#include <gpuabi/spir.h>\n"
    source = whole + includes(folder, "c") + whole + C_USES
    tools.run("gcc", "-std=c11", *STRICT, "-Ic", "-xc", "-", input=source, cwd=tmp_path)
    tools.run(tmp_path / "a.out")


CPP_USES = """
#include <type_traits>
namespace hsa = gpuabi::sections::amdhsa_v5;
template <class T>
constexpr bool is_plain = std::is_trivial_v<T> && std::is_standard_layout_v<T>;
static_assert(is_plain<hsa::ImplicitBlock> && is_plain<hsa::DispatchPacket>);
static_assert(is_plain<gpuabi::sections::intel_vc::ImplicitArgs>);
static_assert(hsa::address_space(hsa::AddressSpace::Local)->null == 0xffffffff);
static_assert(hsa::classify_image("image2d_t", gpuabi::Access::ReadOnly)->dimensions == 2);
static_assert(hsa::implicit_argument("grid_dims")->source == gpuabi::Source::Dimensions);
static_assert(hsa::pipe_call("__read_pipe_2", 4, 4)->symbol == "__read_pipe_2_4");
static_assert(hsa::pipe_call("__read_pipe_2", 8, 4)->operands[3] == "align");
static_assert(gpuabi::sections::nvptx_cuda::find_annotation("maxntidy")->lane == 1);
static_assert([] {
  hsa::ImplicitBlock block{};
  return hsa::implicit_block_init(block, {1, {1000}, {64}, {}, 0}) && block.block_count_x == 15;
}());
static_assert(gpuabi::amdhsa_v5::classify(gpuabi::types::i8).size == 1);
"""


def test_cpp_snippets_and_whole_targets_meet_in_one_program(folder, tmp_path):
    generate(tmp_path, "--only=cpp", targets=["amdhsa-v5"])
    source = includes(folder, "cpp") + "#include <gpuabi/amdhsa_v5.hpp>\n" + CPP_USES
    flags = [*tools.WARNINGS, "-fsyntax-only", "-Icpp", "-xc++", "-"]
    tools.run("g++", *flags, input=source, cwd=tmp_path)


RUST_USES = """
const _: () = {
    use amdhsa_v5_implicit_arguments::{ImplicitBlock, Launch};
    let launch = Launch {
        dimensions: 1,
        global_size: [1000, 0, 0],
        local_size: [64, 0, 0],
        global_offset: [0; 3],
        dynamic_local_size: 0,
    };
    assert!(matches!(ImplicitBlock::from_launch(&launch), Some(b) if b.block_count_x == 15));
    assert!(amdhsa_v5_address_spaces::AddressSpace::Local.null() == 0xffff_ffff);
    assert!(matches!(nvptx_cuda_annotations::find_annotation("maxntidy"), Some(k) if k.lane == 1));
};
"""


def test_rust_snippets_draw_no_warning_and_no_formatter_changes_them(folder):
    files = snippets(folder, "rust")
    modules = "".join(f'#[path = "{path}"] mod {path.stem};\n' for path in files)
    (folder / "all.rs").write_text(f"#![no_std]\n{modules}{RUST_USES}")
    flags = ["--edition=2021", "--crate-type=lib", "--emit=metadata", "-Dwarnings"]
    tools.run("clippy-driver", *flags, "all.rs", cwd=folder)
    unusual = "--config=hard_tabs=true,max_width=60"
    tools.run("rustfmt", "--check", "--color=never", "--edition=2021", unusual, *files)


PYTHON_USES = """
import importlib, os, types
each = {name[:-3]: importlib.import_module(name[:-3]) for name in os.listdir()}
s = types.SimpleNamespace(**each)
assert s.amdhsa_v5_address_spaces.address_space("local").pointer_size == 4
assert s.amdhsa_v5_images.classify_image("image2d_t", "read_only").dimensions == 2
assert s.amdhsa_v5_implicit_arguments.implicit_argument("grid_dims").offset == 64
assert s.amdhsa_v5_pipes.pipe_call("__read_pipe_2", 4, 4)[:2] == ("__read_pipe_2_4", ("pipe", "packet"))
assert s.amdhsa_v5_records.DISPATCH_PACKET.pack(s.amdhsa_v5_records.Launch((1000,), (64,)))[4] == 64
assert s.nvptx_cuda_annotations.find_annotation("maxntidy").lane == 1
assert s.nvptx_cuda_annotations.Annotations({("x", None): {"managed": (1,)}}).is_managed("x")
"""  # noqa: E501


def test_python_snippets_need_only_the_standard_library(folder):
    tools.run(sys.executable, "-BES", "-c", PYTHON_USES, cwd=folder / "python/gpuabi/sections")


def test_snippets_and_whole_targets_share_a_folder(tmp_path):
    generate(tmp_path, "--section=records", targets=["intel-vc"])
    generate(tmp_path, "--only=python", targets=["spir"])
    generate(tmp_path, "--section=images", targets=["intel-vc"])
    script = (
        "from gpuabi import Kernel, spir; from gpuabi.sections import intel_vc_records\n"
        "assert isinstance(spir.layout([]), Kernel) and intel_vc_records.IMPLICIT_ARGS.size == 96"
    )
    tools.run(sys.executable, "-BES", "-c", script, cwd=tmp_path / "python")
    generate(tmp_path, "--section=records", "--check", targets=["intel-vc"])


def test_a_spec_of_records_alone_gives_one_file_in_each_language(tmp_path):
    languages = [f"--only={name}" for name in LANGUAGES]
    ring = tools.ROOT / "tests/records/ring.yaml"
    assert main(["generate", str(ring), "-o", str(tmp_path), *languages]) == 0
    files = {path.name for path in tmp_path.rglob("*.*") if path.name[0] != "."}
    assert files == {f"ring.{suffix}" for suffix in LANGUAGES.values()}


@pytest.mark.parametrize("namespace", ["acme::{target}", "acme::export::std::{target}"])
def test_whole_targets_build_in_a_style(tmp_path, namespace):
    names = {"type": "{snake}_t", "constant": "k{Pascal}", "function": "acme_{camel}"}
    (tmp_path / "style.yaml").write_text(str({"namespace": namespace, "names": names}))
    flags = [f"--style={tmp_path / 'style.yaml'}", *(f"--only={name}" for name in LANGUAGES)]
    generate(tmp_path, *flags, targets=("amdhsa_v5", "nvptx_cuda"))
    for target in ("amdhsa_v5", "nvptx_cuda"):
        c, cpp, rust = (
            tmp_path / f"{name}/gpuabi/{target}.{LANGUAGES[name]}" for name in ("c", "cpp", "rust")
        )
        tools.run("gcc", "-std=c11", *STRICT, "-fsyntax-only", "-xc", "-", input=f'#include "{c}"')
        tools.run("g++", *tools.WARNINGS, "-fsyntax-only", "-xc++", "-", input=f'#include "{cpp}"')
        library = ["--edition=2021", "--crate-type=lib", "--emit=metadata", "-Dwarnings"]
        tools.run("rustc", *library, "--out-dir", tmp_path, rust)
        tools.run(sys.executable, "-c", f"import gpuabi.{target}", cwd=tmp_path / "python")
