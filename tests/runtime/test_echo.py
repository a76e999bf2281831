"""Packed bytes against what compilers emit and read."""

import ctypes
import re

import pytest
from elftools.elf.elffile import ELFFile

import abidsl
from abidsl.loading.load import read_kernels
from abidsl.runtime.model import types as t
from tests import echo
from tests.tools import clang_opencl, run

C_NAMES = {
    t.i8: "char",
    t.i16: "short",
    t.i32: "int",
    t.i64: "long",
    t.f16: "half",
    t.f32: "float",
    t.f64: "double",
}


def c_name(type, typedefs):
    if isinstance(type, t.Vector):
        return f"{C_NAMES[type.element]}{type.count}"
    if type in C_NAMES:
        return C_NAMES[type]
    if isinstance(type, t.Array):
        text = f"{c_name(type.element, typedefs)} {{}}[{type.count}]"
    else:
        body = " ".join(f"{c_name(m, typedefs)} m{n};" for n, m in enumerate(type.members))
        text = f"struct {'__attribute__((packed))' * type.packed} {{{{ {body} }}}} {{}}"
    typedefs.append(f"typedef {text.format(f'T{len(typedefs)}')};")
    return f"T{len(typedefs) - 1}"


def initialiser(value):
    if isinstance(value, tuple):
        return f"{{{', '.join(map(initialiser, value))}}}"
    return value.hex() if isinstance(value, float) else f"{value}UL"


def with_padding(type, value):
    """clang ends a struct that holds a wide vector with a byte array for its tail padding."""
    if not isinstance(type, t.Struct | t.Array):
        return value
    members = echo.members_of(type)
    padding = [bytes(member.count) for member in members[len(value) :]]
    return [*map(with_padding, members, value), *padding]


def test_the_bytes_are_those_of_clangs_initialiser(tmp_path):
    signatures = [
        [t.structure([t.i8, type]) if isinstance(type, t.Array) else type for type in types]
        for types in echo.random_signatures(1, 60, echo.PLAIN)
    ]
    lines = ["#pragma OPENCL EXTENSION cl_khr_fp16 : enable"]
    for n, types in enumerate(signatures):
        declared = [f"{c_name(type, lines)} a{at}" for at, type in enumerate(types)]
        values = initialiser(tuple(echo.marked_values(types)[0]))
        lines.append(f"kernel void k{n}({', '.join(declared)}) {{}}")
        lines.append(f"constant struct {{ {'; '.join(declared)}; }} all{n} = {values};")
    source = tmp_path / "k.cl"
    source.write_text("\n".join(lines))
    target = ("amdgcn-amd-amdhsa", "-mcpu=gfx900", "-w")
    bitcode = clang_opencl(source, tmp_path / "k.bc", *target, "-c", "-emit-llvm")
    module = read_kernels(bitcode, None, None, None)  # The values have IR's types, without signs.
    with open(clang_opencl(tmp_path / "k.bc", tmp_path / "k.o", *target, "-c"), "rb") as stream:
        elf = ELFFile(stream)
        emitted = {
            symbol.name: elf.get_section(symbol["st_shndx"]).data()[symbol["st_value"] :]
            for symbol in elf.get_section_by_name(".symtab").iter_symbols()
            if symbol.name.startswith("all")
        }
    for n, types in enumerate(signatures):
        kernel = module[f"k{n}"]
        end = kernel.arguments[-1].offset + kernel.arguments[-1].size
        passed = [argument.type for argument in kernel.explicit]
        packed = kernel.pack(*map(with_padding, passed, echo.marked_values(types)[0]))
        assert packed[:end].hex(" ") == emitted[f"all{n}"][:end].hex(" "), list(map(str, types))


@pytest.fixture(scope="module")
def lowered(tmp_path_factory):
    """AMD's back end turns each argument into a load from the buffer. The host then runs that."""
    odd = [t.i1, t.integer(3), t.integer(24), t.i128, t.vector(t.i1, 4), t.f128, t.integer(48)]
    echoes = [*echo.random_echoes(2, 30), echo.Echo("odd", odd, {})]
    path = tmp_path_factory.mktemp("echo") / "echo.ll"
    kernels = (e.definition("amdgpu_kernel", "byref", "ptr addrspace(4)") for e in echoes)
    path.write_text('target triple = "amdgcn-amd-amdhsa"\n' + "".join(kernels))
    passes = "-passes=amdgpu-lower-kernel-arguments"
    text = run("opt-22", "-mcpu=gfx900", passes, "-S", path).stdout
    text = re.sub(r"(?m)^(target|declare|attributes) .*", "", text)
    text = re.sub(r"amdgpu_kernel void (@\w+).*", r"void \1(ptr addrspace(4) %buffer) {", text)
    text = re.sub(r"call .*segment\.ptr\(\)", "getelementptr i8, ptr addrspace(4) %buffer", text)
    text = re.sub(r"(?m)(load .*), align \d+", r"\1, align 1", text)
    return echoes, abidsl.load(path, "amdhsa-v5", "gfx900"), echo.compile_for_host(text)


def test_amds_own_argument_loads_read_every_field(lowered):
    echoes, module, engine = lowered
    for case in echoes:
        kernel = module[case.name]
        values, words = echo.marked_values(case.types)
        out = (ctypes.c_uint64 * len(words))()
        waived = {a.name: None for a in kernel.arguments if a.source == "supplied"}
        data = kernel.pack(ctypes.addressof(out), *values, launch=abidsl.Launch(1, 1, (), waived))
        ctypes.CFUNCTYPE(None, ctypes.c_char_p)(engine.get_function_address(case.name))(data)
        assert list(map(hex, out)) == list(map(hex, words)), list(map(str, case.types))
