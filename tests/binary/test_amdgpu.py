import struct

import pytest

from abidsl import Error, Launch, Local
from abidsl.loading.compiled import read
from abidsl.runtime import GroupLimits, Kind
from abidsl.runtime.model import types
from tests.binary.compilers import case, code_object, linked, llc_object, slots


@pytest.mark.parametrize("link", [bytes, linked])
@pytest.mark.parametrize(
    ("prefix", "expected"), [("01", "0+1 8+16 24+1 32+8"), ("04", "0+1 16+16 32+4 36+1 40+8")]
)
def test_slots(prefix, expected, link):
    (kernel,) = read(link(code_object(case(prefix))), "k.o").values()
    assert slots(kernel) == expected
    assert kernel.cpu == "gfx900"


def test_arguments_of_no_size():
    (kernel,) = read(llc_object(case("10_zero_size.amdgcn")), "k.o").values()
    assert slots(kernel) == "0+1 1+0 8+0 8+1"


@pytest.mark.parametrize(("version", "size"), [(4, 12), (5, 272), (6, 272)])
def test_versions(version, size):
    module = read(code_object(case("13"), f"-mcode-object-version={version}"), "k.o")
    assert (module.target, module["wgsize"].size) == (f"amdhsa-v{version}", size)
    offsets = {argument.name: argument.offset for argument in module["wgsize"].arguments}
    assert offsets.get("group_size_x") == (None if version == 4 else 28)


def test_padding_is_not_listed():
    (kernel,) = read(code_object(case("14"), "-O0", version=14), "k.o").values()
    assert kernel.size == 72
    assert [(a.name, a.offset) for a in kernel.arguments if a.index is None] == [
        ("global_offset_x", 16),
        ("global_offset_y", 24),
        ("global_offset_z", 32),
        ("multigrid_sync_arg", 64),
    ]


def test_packs_from_the_binary_alone():
    kernel = read(code_object(case("13")), "k.o")["wgsize"]
    data = kernel.pack(0x1000, -2, launch=Launch((1000, 6), (64, 2)))
    assert struct.unpack_from("<Qb7x3I3H3H", data) == (0x1000, -2, 15, 3, 1, 64, 2, 1, 40, 0, 0)


def test_local_buffers():
    kernel = read(code_object(case("16"), "-cl-kernel-arg-info"), "k.o")["lds"]
    assert [(a.name, a.kind, a.pointee_align, a.type) for a in kernel.explicit] == [
        ("bytes", Kind.LOCAL_BUFFER, 1, types.pointer(3)),
        ("wide", Kind.LOCAL_BUFFER, 64, types.pointer(3)),
        ("out", Kind.BUFFER, None, types.pointer(1)),
        ("i", Kind.VALUE, None, types.i32),
    ]
    assert kernel.static_local_size == 6
    assert struct.unpack_from("<II", kernel.pack(Local(5), Local(64), 0, 0)) == (6, 64)


def test_a_typedef_hides_an_images_type():
    kernel = read(code_object(case("17")), "k.o")["paint"]
    assert [(a.name, a.kind, a.image, a.access, a.address_space) for a in kernel.explicit] == [
        ("arg0", "image", "image2d_t", "read_only", None),
        ("arg1", "image", None, "write_only", None),
        ("arg2", "image", "image3d_t", "read_write", None),
        ("arg3", "sampler", None, None, None),
        ("arg4", "buffer", None, None, "constant"),
        ("arg5", "value", None, None, None),
    ]


def test_types_and_bounds():
    source = """typedef float real;
        __attribute__((reqd_work_group_size(8, 2, 1)))
        kernel void off(real r, uchar3 v, double d, read_only pipe int p, queue_t q) {}"""
    kernel = read(code_object(source), "k.o")["off"]
    assert [a.type for a in kernel.explicit[:3]] == [None, types.vector(types.i8, 3), types.f64]
    assert [a.kind for a in kernel.explicit[3:]] == [Kind.PIPE, Kind.QUEUE]
    assert kernel.launch_bounds == {"max_threads": (16,), "required_threads": (8, 2, 1)}
    assert kernel.group == GroupLimits(16, (8, 2, 1), uniform=False)


def test_every_linked_object_counts():
    template = "define amdgpu_kernel void @{}() {{ ret void }}\n"
    template += '@llvm.used = appending global [1 x ptr] [ptr @twin], section "llvm.metadata"\n'
    template += "define internal amdgpu_kernel void @twin({} %x) {{ ret void }}"
    objects = llc_object(template.format("a", "i8")), llc_object(template.format("b", "i64"))
    module = read(linked(*objects), "k.hsaco")
    assert list(module) == ["a", "b"]
    assert module.errors == {"twin": "the file has different kernels of this name"}


@pytest.mark.parametrize(
    ("flag", "cpu"), [("gfx90a:xnack+", "gfx90a"), ("gfx10-3-generic", "gfx10-3-generic")]
)
def test_processor(flag, cpu):
    data = code_object(case("13"), f"-mcpu={flag}")
    assert read(data, "k.o", flag.upper())["wgsize"].cpu == cpu
    with pytest.raises(Error, match=f"^k.o: it was compiled for {cpu}, not for gfx942$"):
        read(data, "k.o", "gfx942")


def test_objects_that_list_no_arguments():
    with pytest.raises(Error, match=r"mesa3d.*give the LLVM IR"):
        read(llc_object(case("15"), "amdgcn-mesa-mesa3d"), "k.o")
    with pytest.raises(Error, match=r"version 3.*-mcode-object-version=5"):
        read(code_object(case("13"), "-mcode-object-version=3", version=14), "k.o")
