"""Choosing a target and a processor, and saying so when either is assumed."""

import codecs
import sys

import pytest

import abidsl
from tests import tools
from tests.layout.slots import load_text, slots

SAXPY = tools.ROOT / "examples" / "saxpy.ll"


def module_text(triple, version=None, convention="spir_kernel", parameters="i8 %a, i64 %b"):
    text = f'target triple = "{triple}"\ndefine {convention} void @k({parameters}) {{ ret void }}\n'
    flag = f'!0 = !{{i32 1, !"amdhsa_code_object_version", i32 {version}}}'
    return text + (f"!llvm.module.flags = !{{!0}}\n{flag}" if version else "")


@pytest.mark.parametrize(
    ("triple", "version", "target", "warning"),
    [
        ("amdgcn-amd-amdhsa", 400, "amdhsa-v4", None),
        ("amdgcn-unknown-amdhsa", 500, "amdhsa-v5", None),
        ("amdgcn--amdhsa-opencl", 600, "amdhsa-v6", None),
        ("amdgcn-amd-amdhsa", None, "amdhsa-v6", "no amdhsa_code_object_version flag"),
        ("amdgcn-mesa-mesa3d", 600, "amdgcn-mesa3d", None),
        ("r600", None, "clover-r600", "also fits clover-r600-2016"),
        ("r600--", None, "clover-r600", "also fits clover-r600-2016"),
        ("nvptx64", None, "nvptx-cuda", None),
        ("nvptx64-nvidia-nvcl", None, "nvptx-opencl", None),
        ("nvptx64-unknown-nvcl", None, "nvptx-opencl", None),
        ("spir", None, "spir", "also fits beignet"),
        ("spir64-unknown-unknown", None, "spir64", None),
        ("spirv32", None, "spirv32", None),
        ("spirv64v1.2-unknown-unknown", None, "spirv64", None),
        ("genx64-unknown-unknown", None, "intel-vc", None),
    ],
)
def test_detection(tmp_path, triple, version, target, warning):
    convention = "ptx_kernel" if "nvptx" in triple else "spir_kernel"
    cpu = {"amd": "gfx900", "nvp": "sm_80"}.get(triple[:3])
    module = load_text(tmp_path, module_text(triple, version, convention), cpu=cpu)
    assert (module.target, list(module)) == (target, ["k"])
    assert [warning in text for text in module.warnings] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("triple", "version", "fault"),
    [
        ("", None, "has no triple"),
        ("x86_64-pc-linux-gnu", None, "no target is for x86_64"),
        ("amdgcn-amd-amdpal", None, "no target is for amdgcn-amd-amdpal"),
        ("nvptx-nvidia-cuda", None, "no target is for nvptx-nvidia-cuda"),
        ("amdgcn-amd-amdhsa", 300, "with amdhsa_code_object_version 300"),
    ],
)
def test_a_module_with_no_target_gets_the_list(tmp_path, triple, version, fault):
    with pytest.raises(abidsl.Error, match=f"{fault}.*amdhsa-v4.*spirv64"):
        load_text(tmp_path, module_text(triple, version))


def test_a_named_target_that_contradicts_the_module_is_a_warning():
    assert abidsl.load(SAXPY, target="AMDHSA_V5").warnings == ()
    assert "is 500, but amdhsa-v4 has 400" in abidsl.load(SAXPY, target="amdhsa-v4").warnings[0]
    assert "which clover-r600 is not for" in abidsl.load(SAXPY, target="clover-r600").warnings[0]


def test_mistyped_names_get_a_suggestion():
    with pytest.raises(abidsl.Error, match="did you mean 'nvptx-cuda'"):
        abidsl.load(SAXPY, target="nvptx-cdua")
    with pytest.raises(abidsl.Error, match="did you mean 'saxpy'"):
        abidsl.load(SAXPY)["saxby"]
    assert abidsl.load(SAXPY).get("saxby") is None


@pytest.mark.parametrize("cpu", [None, "sm_8000"])
def test_the_processor_is_needed_only_when_an_offset_depends_on_it(tmp_path, cpu):
    text = module_text("nvptx64-nvidia-cuda", convention="ptx_kernel")
    text += "define ptx_kernel void @wide(ptr %p, <8 x float> %v) { ret void }"
    module = load_text(tmp_path, text, cpu=cpu)
    assert slots(module["k"]) == "0+1 8+8"
    assert ["assuming sm_80" in warning for warning in module.warnings] == [True]
    assert "--cpu" in module.errors["wide"]


def test_a_target_id_names_its_processor():
    assert abidsl.load(SAXPY, cpu="gfx90a:xnack+")["saxpy"].cpu == "gfx90a"


def test_the_target_s_data_layout_wins_only_once_it_is_named(tmp_path):
    text = 'target datalayout = "e-i64:32"\n' + module_text("amdgcn-amd-amdhsa", 500)
    assert "data layout differs" in load_text(tmp_path, text, cpu="gfx900").errors["k"]
    module = load_text(tmp_path, text, target="amdhsa-v5", cpu="gfx900")
    assert slots(module["k"]) == "0+1 8+8"  # As llc has it: it replaces the module's layout.
    assert ["data layout" in warning for warning in module.warnings] == [True]


def test_only_an_assumed_version_stops_pack(tmp_path):
    text = module_text("amdgcn-amd-amdhsa")
    assert load_text(tmp_path, text)["k"].assumed_version
    assert not load_text(tmp_path, text, target="amdhsa-v6")["k"].assumed_version


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    path = tmp_path / "my kernels" / "SAXPY.LL"
    path.parent.mkdir()
    path.write_bytes(
        codecs.BOM_UTF8 + ("; größe\n" + SAXPY.read_text()).replace("\n", "\r\n").encode()
    )
    assert abidsl.load(path) == abidsl.load(SAXPY)


def test_layout_needs_no_spec_library():
    script = "import abidsl, sys; abidsl.load(sys.argv[1]); print(*sys.modules)"
    loaded = set(tools.run(sys.executable, "-c", script, SAXPY).stdout.split())
    assert not loaded & {"yaml", "jsonschema", "jinja2", "llvmlite.binding", "elftools"}


def test_a_data_layout_that_only_llvm_reads_is_a_warning(tmp_path):
    module = load_text(tmp_path, 'target datalayout = "e-pe1:64:64"\n' + module_text("spir64"))
    assert (list(module), ["data layout" in text for text in module.warnings]) == (["k"], [True])


def test_a_numbered_kernel_does_not_hide_one_of_that_name(tmp_path):
    text = module_text("spir64").replace("@k", "@0") + 'define spir_kernel void @"0"() { ret void }'
    module = load_text(tmp_path, text)
    assert (list(module), list(module.errors)) == ([], ["0"])


def test_a_bundle_of_modules_is_named_as_one(tmp_path):
    tools.require("clang-offload-bundler-22")
    flags = "-xhip -nogpulib -nogpuinc --cuda-device-only --gpu-bundle-output -S -emit-llvm"
    (tmp_path / "k.hip").write_text("__attribute__((global)) void k() {}")
    words = [*flags.split(), "--offload-arch=gfx900,gfx942", "k.hip", "-o", "k.ll"]
    tools.run("clang-22", *words, cwd=tmp_path)
    with pytest.raises(abidsl.Error, match="a bundle of 2 modules"):
        abidsl.load(tmp_path / "k.ll")


def test_types_can_come_from_a_pipe():
    """A pipe can be read only once, so a second reading would find it empty."""
    words = "layout", SAXPY, "--types", "-"
    done = tools.abidsl(*words, input=SAXPY.read_text(), check=False)
    assert "<stdin>: it has debug information for none of these kernels" in done.stderr
