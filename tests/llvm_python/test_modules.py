"""Questions about a module: kernels, layouts, annotations and constants."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor

import gpuabi
import pytest
from gpuabi.llvm import Snapshot, amdhsa_v4, amdhsa_v5, beignet, nvptx_cuda, spir64
from llvmlite import binding

from abidsl import load
from abidsl.targets import catalog
from tests import everything
from tests.llvm_python.building import I8, I64, generated, new_function
from tests.tools import CASES, clang_opencl, run

GLOBALS = """
target triple = "nvptx64-nvidia-cuda"
@tex = addrspace(1) global i64 0
@surf = addrspace(1) global i64 0
@smp = addrspace(1) global i64 0
@shared = addrspace(1) global i32 0
@plain = addrspace(1) global i32 0
define void @device(i64 %a) { ret void }
!0 = !{ptr addrspace(1) @tex, !"texture", i32 1}
!1 = !{ptr addrspace(1) @surf, !"surface", i32 1}
!2 = !{ptr addrspace(1) @smp, !"sampler", i32 1}
!3 = !{ptr addrspace(1) @shared, !"managed", i32 1}
!4 = !{ptr @k, !"rdoimage", i32 0, !"wroimage", i32 1, !"rdwrimage", i32 2, !"sampler", i32 3}
"""
AS_METADATA = """
define void @k(i64 %r, i64 %w, i64 %rw, i64 %s, { i32, i32 } %v, i64 %n) { ret void }
define void @exact() { ret void }
!nvvm.annotations = !{!0, !1, !2, !3, !4, !5, !6, !7}
!5 = !{ptr @k, !"kernel", i32 1, !"align", i32 327712}
!6 = !{ptr @k, !"maxntidx", i32 64, !"maxntidz", i32 2, !"minctasm", i32 3, !"maxnreg", i32 40}
!7 = !{ptr @exact, !"kernel", i32 1, !"reqntidx", i32 8, !"reqntidy", i32 4}
"""
AS_ATTRIBUTES = """
define ptx_kernel void @k(i64 %r, i64 %w, i64 %rw, i64 %s, { i32, i32 } alignstack(32) %v, i64 %n)
    "nvvm.maxntid"="64,1,2" "nvvm.minctasm"="3" "nvvm.maxnreg"="40" { ret void }
define ptx_kernel void @exact() "nvvm.reqntid"="8,4" { ret void }
!nvvm.annotations = !{!0, !1, !2, !3, !4}
"""


def slots(kernel):
    return " ".join(f"{argument.offset}+{argument.size}" for argument in kernel.explicit)


@pytest.mark.parametrize("form", [AS_METADATA, AS_ATTRIBUTES], ids=["metadata", "attributes"])
@pytest.mark.parametrize("given", [str, binding.parse_assembly])
def test_annotations_say_what_the_ptx_does(form, given):
    ptx = run("llc-22", "-mcpu=sm_80", "-mattr=+ptx81", input=GLOBALS + form).stdout
    module = given(GLOBALS + form)
    found = nvptx_cuda.annotations(module)
    assert type(found) is gpuabi.nvptx_cuda.Annotations

    entries = dict(re.findall(r"\.entry (\w+)\((.*?)^\{", ptx, re.M | re.S))
    assert nvptx_cuda.kernels(module) == list(entries) == ["k", "exact"]
    for name in ("k", "exact", "device", "tex", "absent"):
        assert found.is_kernel(name) == nvptx_cuda.is_kernel(module, name) == (name in entries)

    for name in ("tex", "surf", "smp", "shared", "plain"):
        line = re.search(rf"^.*\.global .* {name}\b", ptx, re.M)[0]
        assert found.is_texture(name) == (".texref" in line)
        assert found.is_surface(name) == (".surfref" in line)
        assert found.is_sampler(name) == (".samplerref" in line)
        assert found.is_managed(name) == (".managed" in line)

    parameters = re.findall(r"\.param (.*) k_param_\d", entries["k"])
    assert len(parameters) == 6
    for index, line in enumerate(parameters):
        written = found.is_write_only_image("k", index), found.is_read_write_image("k", index)
        assert found.is_read_only_image("k", index) == (".texref" in line)
        assert any(written) == (".surfref" in line)
        assert written == (index == 1, index == 2)
        assert found.is_sampler("k", index) == (".samplerref" in line)
        align = re.match(r"\.align (\d+)", line)
        assert found.alignment("k", index) == (align and int(align[1]))

    for name, head in entries.items():
        said = {
            directive: tuple(map(int, numbers.split(",")))
            for directive, numbers in re.findall(r"^\.(\w+) ([\d, ]+)", head, re.M)
        }
        assert found.max_threads(name) == said.get("maxntid")
        assert found.required_threads(name) == said.get("reqntid")
        assert (found.min_blocks(name),) == said.get("minnctapersm", (None,))
        assert (found.max_registers(name),) == said.get("maxnreg", (None,))
    assert found.max_threads("k") == (64, 1, 2)


def variant(number):
    """Modules with the same names, which differ only in their annotations."""
    return f"""
        @v = addrspace(1) global i32 0
        define ptx_kernel void @k(i64 %a, i64 %b, i64 %c) {{ ret void }}
        !nvvm.annotations = !{{!0, !1}}
        !0 = !{{ptr @k, !"rdoimage", i32 {number % 3}, !"maxnreg", i32 {number + 16}}}
        !1 = !{{ptr addrspace(1) @v, !"{"managed" if number % 2 else "texture"}", i32 1}}
    """


def test_nothing_carries_over_between_modules_or_threads():
    def ask(number):
        with (
            binding.create_context() as context,
            binding.parse_assembly(variant(number), context) as module,
        ):
            return nvptx_cuda.annotations(module), nvptx_cuda.layout(module, "k", "sm_80")

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, range(120)))
    for number, (found, kernel) in enumerate(answers):
        images = [index == number % 3 for index in range(3)]
        assert [found.is_read_only_image("k", index) for index in range(3)] == images
        assert [argument.kind == "image" for argument in kernel.arguments] == images
        assert (found.is_managed("v"), found.max_registers("k")) == (number % 2, number + 16)


def test_a_module_is_read_afresh_and_a_snapshot_is_not():
    module = binding.parse_assembly(variant(0))
    before = Snapshot(module)
    assert nvptx_cuda.kernels(module) == ["k"]
    module.get_function("k").name = "renamed"
    assert (nvptx_cuda.kernels(module), nvptx_cuda.kernels(before)) == (["renamed"], ["k"])
    assert amdhsa_v5.kernels(before) == []


def test_layouts_of_the_cases():
    legacy = binding.parse_assembly((CASES / "18_nvvm_annotations.ll").read_text())
    assert nvptx_cuda.kernels(legacy) == ["legacy", "modern"]
    assert slots(nvptx_cuda.layout(legacy, "legacy")) == "0+1 16+8 24+8 32+8"
    text = "define ptx_kernel void @k(ptr %p, ptr byval([16 x i32]) align 64 %b) { ret void }"
    assert slots(nvptx_cuda.layout(text, "k", "sm_80")) == "0+8 32+64"
    assert slots(nvptx_cuda.layout("\ufeff" + text + "\r\n", "k", cpu="sm_90")) == "0+8 48+64"
    with pytest.raises(gpuabi.Refusal, match="depends on the processor"):
        nvptx_cuda.layout(text, "k")


def test_a_module_that_is_still_being_built():
    builder = new_function(I8, I64, calling_convention="amdgpu_kernel")
    builder.ret_void()
    assert slots(amdhsa_v5.layout(builder.module, "f")) == "0+1 8+8"


def test_text_keeps_the_names_behind_typed_pointers():
    text = """
        %opencl.image2d_wo_t = type opaque
        define spir_kernel void @k(%opencl.image2d_wo_t addrspace(1)* %i) { ret void }
    """
    (image,) = spir64.layout(text, "k").arguments
    assert (image.kind, image.image, image.access) == ("image", "image2d_t", "write_only")


def test_warnings_about_a_module_for_another_version(tmp_path):
    def compiled(version, *flags):
        flags = ["-mcpu=gfx900", "-S", "-emit-llvm", *flags]
        source, triple = CASES / "13_cov4_cov5.cl", "amdgcn-amd-amdhsa"
        return clang_opencl(source, tmp_path / "k.ll", triple, *flags, version=version).read_text()

    text = compiled(22, "-mcode-object-version=5")
    kernel = amdhsa_v5.layout(text, "wgsize")
    assert (kernel.size, kernel.warnings) == (272, ())
    for doubtful, words in [(text, "is 500, but amdhsa-v4 has 400"), (compiled(14), "clang 14")]:
        (tmp_path / "k.ll").write_text(doubtful)
        (warning,) = amdhsa_v4.layout(doubtful, "wgsize").warnings
        assert words in warning
        assert warning in load(tmp_path / "k.ll", target="amdhsa-v4").warnings


def test_constants():
    text = "@c = constant { i8, i32, ptr } { i8 1, i32 2, ptr @v }\n@v = global i16 3"
    (constant,) = beignet.constants(text).constants
    assert constant.data.hex() == "010000000200000000000000"
    assert [(r.offset, r.size, r.symbol) for r in constant.relocations] == [(8, 4, "v")]
    assert [c.name for c in beignet.constants(text, everything=True).constants] == ["c", "v"]


def closed():
    with binding.parse_assembly("") as module:
        return module


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (lambda: "kernel void k() {}", "LLVM rejects the module: LLVM IR parsing error"),
        (lambda: "define void @k() { %a = add i8 %a, 1 ret void }", "may reference their own"),
        (lambda: "\0" + variant(0), "NUL"),
        (lambda: b"BC", "expected an llvmlite module or IR text, not bytes"),
        (closed, "the module is closed"),
        (lambda: variant(0), "no kernel 'kk' for nvptx-cuda; did you mean 'k'"),
        (lambda: "define ptx_kernel void @kk(i24 %a) { ret void }", "no scalar of this width"),
    ],
)
def test_mistakes(module, message):
    with pytest.raises(gpuabi.Error, match=message):
        nvptx_cuda.layout(module(), "kk")


def test_every_target_works_without_abidsl():
    for name in catalog.names():
        assert generated(name)[1].annotations("").of("k") == {}
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["abidsl", "yaml", "jinja2", "jsonschema"]))
from gpuabi.llvm import nvptx_cuda
print(nvptx_cuda.layout({variant(0)!r}, "k").size)
"""
    assert run(sys.executable, "-c", script, cwd=everything.folder() / "python").stdout == "24\n"
