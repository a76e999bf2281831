import re

import pytest

import abidsl
from abidsl.formats.llvm_process import read_module
from abidsl.llvm_text.signatures import annotated_variables, annotations, kernels
from abidsl.runtime import Access, Annotations
from abidsl.runtime.model import types as t
from abidsl.targets import catalog
from tests.ir.modules import AMD, llc, module_of, signatures_of
from tests.tools import CASES, clang_opencl

NVIDIA = "nvptx64-nvidia-cuda"


def test_what_a_module_says_of_itself():
    module = module_of("""
    target triple = "amdgcn-amd-amdhsa"
    !llvm.module.flags = !{!0, !1}
    !llvm.ident = !{!2, !3}
    !llvm.printf.fmts = !{}
    !0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
    !1 = !{i32 1, !"kind", !"text"}
    !2 = !{!"AMD clang version 19.0.0git"}
    !3 = !{!"Debian clang version 14.0.6"}
    """)
    assert (module.triple, module.data_layout, module.clang_version) == (AMD, "", 14)
    assert module.flags == {"amdhsa_code_object_version": 500}
    assert "llvm.printf.fmts" in module.named_metadata
    assert module_of("; nothing").clang_version is None


def test_names_can_hold_any_byte():
    found = signatures_of(
        r"""
        %"s = type {\0A" = type { i8, %0 }
        %0 = type <{ i16 }>
        declare amdgpu_kernel void @declared()
        define void @"amdgpu_kernel @x("() { ret void }
        define amdgpu_kernel void @"caf\C3\A9 \22(\FF\5C"(%"s = type {\0A" %"a, b)", i8, i8 %"7")
            "target-cpu"="gfx942" "note"="#1 }" section "!x @y" { ret void }
        """,
        "amdhsa-v5",
    )
    (kernel,) = found.values()
    assert kernel.name == 'café "(\udcff\\'
    assert [parameter.name for parameter in kernel.parameters] == ["a, b)", "", "7"]
    assert kernel.parameters[0].type == t.structure([t.i8, t.structure([t.i16], packed=True)])
    assert (kernel.function.cpu, kernel.function.attributes["note"]) == ("gfx942", "#1 }")


def test_a_type_past_a_limit_fails_only_its_kernel():
    chain = "".join(f"%t{n + 1} = type {{ %t{n} }}\n" for n in range(200))
    found = signatures_of(
        f"""
        %t0 = type {{ i8 }}
        {chain}
        define spir_kernel void @deep(i8, %t200 %nest) {{ ret void }}
        define spir_kernel void @shallow(%t100) {{ ret void }}
        """,
        "spir64",
    )
    assert found["deep"].error == "argument nest: a type is nested deeper than the limit of 128"
    assert found["shallow"].error is None


@pytest.mark.parametrize("version", [14, 19, 22])
@pytest.mark.parametrize("form", ["-S", "-c"])
def test_case_17(version, form, tmp_path):
    flags = (form, "-emit-llvm", "-cl-kernel-arg-info", "-g")
    source = CASES / "17_typedef_image.cl"
    ir = clang_opencl(source, tmp_path / "k", "spir64", *flags, version=version)
    module = read_module(ir.read_bytes(), "k")
    (kernel,) = kernels(module, catalog.target("spir64"))
    assert module.clang_version == version
    assert [(p.name, p.type_name, p.access, p.qualifiers) for p in kernel.parameters] == [
        ("src", "image2d_t", Access.READ_ONLY, ()),
        ("dst", "image2d_t", Access.WRITE_ONLY, ()),
        ("vol", "image3d_t", Access.READ_WRITE, ()),
        ("f", "sampler_t", None, ()),
        ("k", "int*", None, ("const",)),
        ("after", "int", None, ()),
    ]
    assert kernel.parameters[1].declared_type == "Canvas"
    pointees = [p.pointee_name.removeprefix("opencl.") for p in kernel.parameters if p.pointee_name]
    typed = ["image2d_ro_t", "image2d_wo_t", "image3d_rw_t", "sampler_t"]
    assert pointees == (typed if version == 14 else [])


def test_typed_pointers_in_text_that_a_person_wrote():
    found = signatures_of(
        """
        %opencl.queue_t.3 = type opaque
        %"spirv.Pipe._0" = type opaque
        @define = constant [9 x i8] c"define @(" ; define void @no(%opencl.queue_t.3* %q)
        define void @first() { define: call void @second(%opencl.queue_t.3** null, i8* null,
            i8* null, i8* null) ret void } define spir_kernel
        void @second(%opencl.queue_t.3** %twice, ; a comment, with a comma)
            { i8, i8 }* byval({ i8, i8 }) %s, %opencl.queue_t.3*,
            %"spirv.Pipe._0" addrspace(1) * %pipe) { ret void }
        """,
        "spir64",
    )
    names = [parameter.pointee_name for parameter in found["second"].parameters]
    assert names == ["", "", "opencl.queue_t", "spirv.Pipe._0"]


def test_the_old_list_of_kernels():
    found = signatures_of(
        """
        define void @full(ptr addrspace(1), ptr addrspace(1), i32) { ret void }
        define void @bare(i32) { ret void }
        define void @unlisted() { ret void }
        !opencl.kernels = !{!0, !1, !2, !6}
        !0 = !{ptr @full, !3, null, !4, !5, !6}
        !1 = !{ptr @bare}
        !2 = !{null, !3}
        !3 = !{!"kernel_arg_type", !"image2d_t", !"int", null}
        !4 = !{!"kernel_arg_access_qual", !"write_only", !"none", !"none"}
        !5 = !{!"kernel_arg_type_qual", i32 0, !"const pipe", !""}
        !6 = !{}
        """,
        "spir",
    )
    assert list(found) == ["full", "bare"]
    assert [(p.type_name, p.access, p.qualifiers) for p in found["full"].parameters] == [
        ("image2d_t", Access.WRITE_ONLY, ()),
        ("int", None, ("const", "pipe")),
        ("", None, ()),
    ]
    keys = ("kernel_arg_type", "kernel_arg_access_qual", "kernel_arg_type_qual")
    assert found["full"].function.listed_with == keys


def test_case_18():
    found = signatures_of((CASES / "18_nvvm_annotations.ll").read_text(), "nvptx-cuda")
    assert list(found) == ["legacy", "modern"]
    assert [(p.stack_align, p.annotations) for p in found["legacy"].parameters] == [
        (None, ()),
        (16, ("alignment",)),
        (None, ("read_write_image",)),
        (None, ("sampler",)),
    ]


def test_annotations_of_functions_parameters_and_variables():
    class Queries(Annotations):
        pass

    text = """
    @shared_with_host = addrspace(1) global i32 0
    @plain = addrspace(1) global i32 0
    define ptx_kernel void @k(i8, ptr byval(i64) %g) "nvvm.maxnreg"="32" { ret void }
    !nvvm.annotations = !{!0, !1}
    !0 = !{ptr addrspace(1) @shared_with_host, !"managed", i32 1}
    !1 = !{ptr @k, !"maxntidy", i32 8, !"grid_constant", !{i32 2}, !"novel", !"text"}
    """
    module, target = module_of(text), catalog.target("nvptx-cuda")
    (kernel,) = kernels(module, target)
    assert kernel.function.launch_bounds == {"max_threads": (1, 8), "max_registers": (32,)}
    assert annotated_variables(module, target) == {"shared_with_host": ("managed",)}
    queries = annotations(module, target, Queries)
    assert isinstance(queries, Queries)
    assert queries.of("k", 1) == {"grid_constant": (1,)}


def test_only_watched_calls_are_recorded():
    text = """
    declare void @other(i64)
    define ptx_kernel void @k(i64 %image, i64 %image2) {
      %width = call i32 @llvm.nvvm.txq.width(i64 %image)
      call void @other(i64 %image2)
      ret void }
    """
    parameters = signatures_of(text, "nvptx-opencl")["k"].parameters
    assert [parameter.passed_to for parameter in parameters] == [("llvm.nvvm.txq.width",), ()]


def test_address_taken_as_llc_sees_it():
    uses = [
        "",
        "@p# = global ptr @k#",
        "@p# = global i64 ptrtoint (ptr @k# to i64)",
        '@p# = global [3 x i8] c"@k#"',
        "define void @u#(ptr %p) { store ptr @k#, ptr %p ret void }",
        "define void @u#() { call void @sink(ptr @k#) ret void }",
        "define void @u#() { call void @k#({ i8 } undef) ret void }",
        "define void @u#() { call void @k#(i8 0) ret void }",
        'define void @u#() { call void @llvm.assume(i1 1) ["nonnull"(ptr @k#)] ret void }',
        "!named# = !{!#}\n!# = !{ptr @k#}",
    ]
    text = "declare void @sink(ptr)\n@llvm.used = appending global [1 x ptr] [ptr @k0]\n"
    for n, use in enumerate(uses):
        kernel = "define internal ptx_kernel void @k#({ i8 } %s) { ret void }"
        text += f"{kernel}\n{use}\n".replace("#", str(n))
    # The back end raises the alignment to 16 unless the address is taken.
    aligns = re.findall(r"\.align (\d+) \.b8 (k\d+)_param_0", llc(text, NVIDIA, "-O0"))
    found = signatures_of(text, "nvptx-cuda")
    assert {name: kernel.function.address_taken for name, kernel in found.items()} == {
        name: align == "1" for align, name in aligns
    }


def test_metadata_of_the_wrong_length_is_not_used():
    text = (CASES / "34_stale_metadata.ll").read_text()
    for stale in (text, text.replace("%2)", "%2, i8 %3, i8 %4)")):
        found = signatures_of(stale, "spir64")["copy"]
        assert {(p.name, p.type_name, p.qualifiers) for p in found.parameters} == {("", "", ())}
        assert "kernel_arg_name has 4" in found.warnings[0]
        assert found.warnings[0] in abidsl.load(stale.encode()).warnings
    whole = signatures_of(text.replace("%2)", "%2, i8 %3)"), "spir64")["copy"]
    assert (whole.parameters[3].name, whole.warnings) == ("src", ())
