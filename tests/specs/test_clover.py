"""Clover's argument records. tests/compare checks the modern targets' offsets against llc."""

import pytest

import abidsl
from tests.layout.slots import kinds, load_text, slots
from tests.tools import CASES, ROOT, clang_opencl

TARGETS = ["clover-r600-2016", "clover-r600", "amdgcn-mesa3d"]
SCALARS = """define amdgpu_kernel void @k(i8 signext, i8 zeroext, i16 signext, i64, <3 x float>,
    <3 x i8>, ptr addrspace(1)) { ret void }"""


def with_types(*parameters):
    """Each parameter is an IR type, a type name and an access."""
    types, names, accesses = zip(*parameters, strict=True)
    nodes = [", ".join(f'!"{word}"' for word in words) for words in (names, accesses)]
    return (
        f"define amdgpu_kernel void @k({', '.join(types)}) !kernel_arg_type !0"
        f" !kernel_arg_access_qual !1 {{ ret void }}\n!0 = !{{{nodes[0]}}}\n!1 = !{{{nodes[1]}}}"
    )


# From make_kernel_args and core/kernel.cpp of Mesa 7da2c1ff0f, worked through step by step.
def test_2016_widens_integers_and_advances_by_store_size(tmp_path):
    kernel = load_text(tmp_path, SCALARS, target="clover-r600-2016")["k"]
    assert [(a.offset, a.api_size, a.size, a.align, a.extension) for a in kernel.arguments] == [
        (36, 1, 4, 4, "sign"),
        (40, 1, 4, 4, "zero"),
        (44, 2, 4, 4, "sign"),
        (52, 8, 8, 8, "zero"),
        (68, 16, 12, 16, "zero"),
        (80, 4, 3, 4, "zero"),
        (84, 4, 4, 4, "zero"),
        *((offset, 4, 4, 4, "zero") for offset in (88, 92, 96, 100)),
    ]
    appended = [argument.name for argument in kernel.arguments[7:]]
    assert appended == ["grid_dimension", "grid_offset_x", "grid_offset_y", "grid_offset_z"]
    assert ([argument.offset for argument in kernel.header], kernel.size) == (
        [*range(0, 36, 4)],
        104,
    )


def test_2016_sizes_a_byval_struct_and_refuses_a_wide_integer(tmp_path):
    module = load_text(
        tmp_path,
        """
        define void @s(ptr byval({ i32, i32, i32 }) %s, ptr addrspace(2) %c) { ret void }
        define void @wide(i128 %n) { ret void }
        !opencl.kernels = !{!0, !1}
        !0 = !{ptr @s}
        !1 = !{ptr @wide}
        """,
        target="clover-r600-2016",
    )
    found = [(a.kind, a.address_space, a.api_size) for a in module["s"].explicit]
    assert found == [("value", None, 16), ("buffer", "constant", 4)]
    assert slots(module["s"]) == "36+12 48+4"
    assert "no integer wider than 64 bits" in module.errors["wide"]


def test_the_last_clover_follows_llc(tmp_path):
    kernel = load_text(tmp_path, SCALARS, target="clover-r600")["k"]
    assert slots(kernel) == "36+1 37+1 38+2 44+8 52+16 68+4 72+4"
    assert [argument.extension for argument in kernel.explicit[:3]] == ["sign", "zero", "sign"]


@pytest.mark.parametrize("version", [14, 22])
def test_from_clang(tmp_path, version):
    flags = ["-mcpu=cypress", "-cl-std=CL1.2", "-S", "-emit-llvm"]
    for case, expected in {
        "01_tail_padding": ["value", "value", "value", "buffer"],
        "19_address_spaces": ["buffer", "buffer", "local_buffer", "value"],
    }.items():
        path = clang_opencl(
            CASES / f"{case}.cl", tmp_path / "k.ll", "r600", *flags, version=version
        )
        (kernel,) = abidsl.load(path).values()
        assert kinds(kernel) == expected


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("image", ["image2d_t", "image3d_t"])
@pytest.mark.parametrize("access", ["read_only", "write_only"])
def test_an_image_with_its_size_and_format(tmp_path, target, image, access):
    text = with_types(
        ("ptr addrspace(1) %src", image, access),
        ("[3 x i32]", "__llvm_image_size", "none"),
        ("[2 x i32]", "__llvm_image_format", "none"),
        ("i32", "int", "none"),
    )
    kernel = load_text(tmp_path, text, target=target)["k"]
    assert kinds(kernel) == [f"image {image} {access}", "value"]
    start = kernel.arguments[1].offset
    assert [(a.name, a.index, a.offset - start) for a in kernel.arguments[1:7]] == [
        ("src_image_size_x", None, 0),
        ("src_image_size_y", None, 4),
        ("src_image_size_z", None, 8),
        ("src_image_format_data_type", None, 12),
        ("src_image_format_order", None, 16),
        ("arg1", 1, 20),
    ]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("image", "access"),
    [("image1d_t", "read_only"), ("image2d_array_t", "write_only"), ("image2d_t", "read_write")],
)
def test_an_image_that_the_target_lacks_is_refused_by_name(tmp_path, target, image, access):
    module = load_text(
        tmp_path, with_types(("ptr addrspace(1) %src", image, access)), target=target
    )
    assert module.errors["k"].startswith(f"argument 'src' ({access} {image}): ")


def test_a_few_lines_of_yaml_add_an_image(tmp_path):
    text = with_types(("ptr addrspace(1) %line", "image1d_t", "read_only"))
    module = load_text(tmp_path, text, target=ROOT / "examples" / "clover-1d.yaml")
    assert kinds(module["k"]) == ["image image1d_t read_only"]
