"""Bound code gives the bytes of `Kernel.pack`, which other tests hold to the compilers."""

import ctypes
import math
import runpy
import struct
from dataclasses import replace

import numpy
import pytest

from abidsl import Launch, Local, load
from abidsl.loading.compiled import read
from abidsl.runtime import InBuffer, Kind, Parameter
from abidsl.runtime.model import types as t
from tests.binary.compilers import case, zebin
from tests.bind.programs import C11, bound, c_output, python_module, rust_output
from tests.kernels import big_endian, kernel_of, launch_for, spread
from tests.tools import CASES, WARNINGS, abidsl, clang_opencl, run

HOSTILE = ["class", "a.b", "a_b", "", "9", "é", "*/", '"""\n', "x\\", "__x", "int32_t", "linux"]
HOSTILE += ["NULL", "lambda", "global_size", "grid_dims", "padding_1", "restrict", "struct", "??/"]
HOSTILE += ["self", "fn", "core", "u32", "Launch", "Result", "bound", "`[a]", "\u202e", "N" * 300]

CASES_IN_SPREAD = [
    (kernel_of(*parameters, target=target, name=f"k{n}", attributes={}), values)
    for n, (target, parameters, values) in enumerate(spread())
]


@pytest.mark.parametrize("order", [lambda kernel: kernel, big_endian], ids=["little", "big"])
def test_python_packers_give_the_same_bytes(tmp_path, order):
    cases = [(order(kernel), values) for kernel, values in CASES_IN_SPREAD]
    module = python_module(tmp_path, [kernel for kernel, _ in cases])
    for kernel, values in cases:
        launch = launch_for(kernel)
        sizes = {
            name: getattr(launch, name) for name in ("global_size", "local_size", "global_offset")
        }
        keywords = sizes | launch.supplied if kernel.explicit != kernel.arguments else {}
        plain = [value.nbytes if isinstance(value, Local) else value for value in values]
        assert module[f"pack_{kernel.name}"](*plain, **keywords) == kernel.pack(
            *values, launch=launch
        )


def test_python_packers_refuse_by_name(tmp_path):
    parameters = [Parameter(t.i8, "n"), Parameter(t.structure([t.f16, t.pointer(1)]), "pair")]
    pack = python_module(tmp_path, [kernel_of(*parameters)])["pack_k"]
    for values, message in [
        ((1.0, (0, 0)), "'n': takes an integer"),
        ((256, (0, 0)), "'n': 256 is outside the range of i8"),
        ((0, (0,)), "'pair': takes 2 members"),
        ((0, bytes(10)), "'pair': takes 16 bytes, not 10"),
        ((0, (1e6, 0)), r"'pair'\[0\]: 1000000.0 is too large"),
        ((0, (math.nan, numpy.zeros(1, "u8"))), r"'pair'\[1\]: a numpy.ndarray is host memory"),
    ]:
        with pytest.raises(ValueError, match=message):
            pack(*values)


def test_python_packers_take_what_users_hold(tmp_path):
    typed = kernel_of(t.i1, t.i32, t.pointer(1), t.f32, name="typed")
    unknown = replace(
        typed.arguments[2], index=0, location=InBuffer(0), kind=Kind.UNKNOWN, type=None
    )
    module = python_module(tmp_path, [typed, replace(kernel_of(t.i64), arguments=(unknown,))])
    values = [numpy.True_, ctypes.c_int(-2), ctypes.c_void_p(3), numpy.array(4.0)]
    assert module["pack_typed"](*values) == struct.pack("<?3xiQf", True, -2, 3, 4)
    assert module["pack_k"](ctypes.c_int64.__ctype_be__(1)) == struct.pack("<q", 1)
    for host_memory in ((ctypes.c_int * 2)(), numpy.zeros((), "u8"), ctypes.c_char_p(b"")):
        with pytest.raises(ValueError, match="arg2"):
            module["pack_k"](host_memory)
        with pytest.raises(ValueError, match="arg2"):
            module["pack_typed"](0, 0, host_memory, 0)


def test_any_name_is_made_safe_and_unique(tmp_path):
    parameters = [Parameter(t.i8, name) for name in HOSTILE]
    kernel = kernel_of(*parameters, t.structure([t.i8]), t.pointer(3), attributes={})
    kernels = [replace(kernel, name=name) for name in [*HOSTILE, "a_b_args_size"]]
    kernels += [kernel_of(name="nothing"), kernel_of(name="z" * 5000)]
    body = "struct class_args a; memset(&a, 0, sizeof a); a.a_b = 1; a.class_ = 2; SHOW(a);"
    for compiler, flags in (("clang-22", C11), ("g++", ["-xc++", *WARNINGS, "-std=gnu++17"])):
        printed = c_output(tmp_path, kernels, body, compiler, flags, table="all")
        assert printed[0].startswith("020001")
    body = "let mut a = class::Args::new(); a.a_b = 1; a.class = 2; show(&a.to_bytes());"
    assert rust_output(tmp_path, kernels, body)[0].startswith("020001")
    module = python_module(tmp_path, kernels)
    assert len({name for name in module["__all__"] if name.startswith("pack_")}) == len(kernels)
    assert module["pack_nothing"]() == b""


def test_a_name_that_is_safe_keeps_its_spelling(tmp_path):
    kernel = kernel_of(*(Parameter(t.i8, name) for name in ("class", "class_", "n", "n_")))
    pack = python_module(tmp_path, [kernel])["pack_k"]
    assert pack(class_2=1, class_=2, n=3, n_=4) == bytes([1, 2, 3, 4])


def test_local_blocks_of_a_kernel_that_adds_its_static_size(tmp_path):
    kernel = read(zebin(case("16")), "k")["lds"]
    expected = kernel.pack(Local(5), Local(64), 0, 0, launch=Launch(8, 4))
    module = python_module(tmp_path, [kernel])
    assert module["pack_lds"](5, 64, 0, 0, global_size=8, local_size=4) == expected
    assert module["local_memory_lds"](5, 64) == 160
    body = """struct lds_args a; memset(&a, 0, sizeof a); const size_t all = 8, group = 4;
        if (lds_args_set_local(&a, 5, 64, 0) != 160) return 1;
        lds_args_set_launch(&a, 1, &all, &group, NULL); SHOW(a);"""
    assert c_output(tmp_path, [kernel], body) == [expected.hex()]


def test_binaries_bind_without_guessing_types(tmp_path):
    compile = ["compile", "-q", "-device", "tgllp", "--format", "zebin", "-output_no_suffix"]
    run("ocloc", *compile, "-file", CASES / "27_intel_payload.cl", "-output", "k", cwd=tmp_path)
    split = load(tmp_path / "k")["split"]
    value = bytes(range(1, 25))
    pack = python_module(tmp_path, [split])["pack_split"]
    data = pack(value, 7, 9, global_size=[8], local_size=[4], private_base_stateless=0)
    assert data == split.pack(
        value, 7, 9, launch=Launch(8, 4, (), {"private_base_stateless": None})
    )
    assert data[32:60] == struct.pack("<QI", 9, 7) + value[:4] + value[8:20]

    unknown = kernel_of(t.f32, t.f64)
    arguments = tuple(replace(a, kind=Kind.UNKNOWN, type=None) for a in unknown.arguments)
    unknown, expected = replace(unknown, arguments=arguments), struct.pack("<f4xQ", 1.5, 9)
    body = "struct k_args a; memset(&a, 0, sizeof a); a.arg0.f32 = 1.5f; a.arg1.u64 = 9; SHOW(a);"
    assert c_output(tmp_path, [split, unknown], body) == [expected.hex()]
    pack = python_module(tmp_path, [unknown])["pack_k"]
    assert pack(numpy.float32(1.5), 9) == expected
    with pytest.raises(ValueError, match="NumPy or ctypes"):
        pack(1.5, 9)


def test_the_command_follows_the_suffix(tmp_path):
    flags = ["-mcpu=gfx900", "-cl-kernel-arg-info", "-S", "-emit-llvm"]
    ir = clang_opencl(CASES / "01_tail_padding.cl", tmp_path / "k.ll", "amdgcn-amd-amdhsa", *flags)
    abidsl("bind", ir, "-o", tmp_path / "k.PY")
    pack = runpy.run_path(str(tmp_path / "k.PY"))["pack_tail"]
    assert pack(1, (2, 3), after=4, out=5) == struct.pack("<b7xqh6xb7xQ", 1, 2, 3, 4, 5)
    header = abidsl("bind", ir).stdout
    assert "ABIDSL_ASSERT(offsetof(struct tail_args, after) == 24);" in header
    assert str(tmp_path) not in header
    assert abidsl("bind", ir, "-o", tmp_path / "k.txt", check=False).returncode == 2
    assert abidsl("bind", ir, "--language", "c", "-o", ir, check=False).returncode == 2


def test_a_kernel_that_cannot_be_bound_leaves_the_output_alone(tmp_path):
    output = tmp_path / "k.h"
    output.write_text("old")
    done = abidsl("bind", CASES / "11_half.amdgcn.ll", "-o", output, check=False)
    assert (done.returncode, output.read_text()) == (1, "old")
    assert "name the target" in done.stderr


def test_a_buffer_is_aligned_as_the_compiler_assumes():
    kernels = list(load(CASES / "31_buffer_align.ll").values())
    assert "k_args_align = 16" in bound("c", kernels)
    assert '{"k", 16, 16,' in bound("c", kernels, "all")
    assert "pub const ALIGN: usize = 16;" in bound("rust", kernels)
