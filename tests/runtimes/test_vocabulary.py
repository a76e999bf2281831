"""What the drivers cannot confirm: refusals, limits, and the values that a caller may give."""

import ctypes

import pytest
from gpuabi.llvm import pocl_cpu

import abidsl
from abidsl import runtime as rt
from abidsl.compare.diff.specs import compare_specs
from abidsl.runtime.model import types as t
from abidsl.spec.load import load_spec
from abidsl.targets import catalog
from tests import everything
from tests.compare.mutations import mutants
from tests.tools import WARNINGS, clang_opencl, run

SOURCE = """
typedef struct __attribute__((aligned(256))) { char c; } Wide;
kernel void k(char tag, Wide wide, local int *block, global int *out) {
  local int own[3];
  static constant int table[2] = {1, 2};
  own[tag] = table[tag];
  barrier(CLK_LOCAL_MEM_FENCE);
  *out = own[1];
}
"""


@pytest.fixture(scope="module", params=[(14, "-O2"), (22, "-O2"), (22, "-O0")])
def indirect(request, tmp_path_factory):
    source = tmp_path_factory.mktemp("indirect") / "k.cl"
    source.write_text(SOURCE)
    version, level = request.param
    flags = [level, "-c", "-emit-llvm", "-g", "-cl-kernel-arg-info"]
    ir = clang_opencl(source, source.with_suffix(".bc"), "x86_64", *flags, version=version)
    return abidsl.load(ir, "pocl-cpu")["k"]


def test_each_value_and_each_block_is_aligned(indirect):
    assert [a.name for a in indirect.arguments] == ["tag", "wide", "block", "out", "k.own"]
    pointers = indirect.typed().pack_pointers(-1, {"c": 7}, out=64, block=abidsl.Local(8))
    block, out, own = (ctypes.c_size_t.from_address(p).value for p in pointers[2:])
    assert [ctypes.string_at(p, 1) for p in pointers[:2]] == [b"\xff", b"\7"]
    assert (pointers[1] % 256, block % 128, out, own % 4) == (0, 0, 64, 0)
    assert block and own and abs(block - own) >= 8


def test_a_caller_can_bring_its_own_local_memory(indirect):
    pointers = indirect.pack_pointers(0, bytes(256), (4096).to_bytes(8, "little"), 0)
    assert ctypes.c_size_t.from_address(pointers[2]).value == 4096
    with pytest.raises(
        abidsl.Error, match=r"'block': its memory is larger than the limit of 1 GiB"
    ):
        indirect.pack_pointers(0, bytes(256), abidsl.Local(1 << 40), 0)


def test_the_llvmlite_module_lists_a_local_variable_too(tmp_path):
    (source := tmp_path / "k.cl").write_text(SOURCE)
    ir = clang_opencl(source, tmp_path / "k.ll", "x86_64", "-S", "-emit-llvm")
    last = pocl_cpu.layout(ir.read_text(), "k").arguments[-1]
    assert (last.name, last.pointee_size) == ("k.own", 12)


def test_a_fact_must_be_one_of_the_targets():
    rusticl = catalog.target("rusticl")
    with pytest.raises(rt.Refusal, match=r"'workdim'; did you mean 'work_dim'\?"):
        rt.layout(rusticl, [t.i32], rt.Function(stated=["workdim"]))
    with pytest.raises(rt.Error, match="not one string"):
        rt.layout(rusticl, [t.i32], rt.Function(stated="work_dim"))
    with pytest.raises(rt.Error, match="state the facts"):
        rt.layout(rusticl, [t.i32]).pack(1)


def test_the_fields_of_newer_mesa_lie_as_its_source_has_them():
    """compile_nir_variant adds them in this order, as 3-vectors of u64, u64, u64 and u32."""
    rusticl = catalog.target("rusticl")
    kernel = rt.layout(rusticl, [t.i8], rt.Function(stated=rusticl.facts))
    firsts = {a.name: a.offset for a in kernel.arguments[1:] if not a.lane}
    assert firsts == {
        "global_offset_x": 32,
        "global_size_x": 64,
        "group_offset_x": 96,
        "num_groups_x": 128,
        "constant_buffer": 144,
        "printf_buffer": 152,
        "work_dim": 160,
    }


def test_diff_calls_every_change_to_trailing_arguments_breaking():
    spec = load_spec("rusticl")
    changed = dict(mutants(spec, ["trailing_arguments"]))
    harmless = [c for c, mutant in changed.items() if not compare_specs(spec, mutant).breaks]
    assert len(changed) > 80 and harmless == []


CPP = """
#include <cstdio>
#include <gpuabi/runtime/pack.hpp>
#include <gpuabi/rusticl.hpp>
using namespace gpuabi;
int main() {
  Parameter unread(types::i64);
  unread.dead = true;
  const Parameter image(types::pointer(1), "src");
  Function function;
  function.stated = Words("printf_buffer");
  const auto layout = rusticl::layout(
      {unread, image.with_type_name("image2d_t", Access::ReadOnly), types::i8}, function);
  unsigned char buffer[28];
  const Supplied supplied[] = {
      {"printf_buffer", 0x1122}, {"src_texture_format", 3}, {"src_texture_order", 4}};
  Launch launch{{1}, {1}};
  launch.supplied = supplied;
  if (!pack(layout, buffer, launch, 9, 0, 5)) return 1;
  for (const unsigned char byte : buffer) std::printf("%02x", byte);
}
"""


def test_cpp_packs_dead_and_trailing_arguments(tmp_path):
    include = everything.folder() / "cpp"
    run("g++", *WARNINGS, "-I", include, "-xc++", "-", "-o", tmp_path / "a", input=CPP)
    expected = "00" * 8 + "05" + "00" * 7 + "2211" + "00" * 6 + "03000400"
    assert run(tmp_path / "a").stdout == expected
