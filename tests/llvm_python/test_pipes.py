"""Emitted pipe calls, against clang's and against LLVM's own specialisation."""

import re

import pytest
from gpuabi import Error
from gpuabi.amdhsa_v5 import PIPES
from gpuabi.llvm import amdhsa_v5, spir64
from llvmlite import binding, ir

from tests.llvm_python.building import I8, I32, I64, new_function
from tests.tools import CASES, clang_opencl, run

HANDLE = I8.as_pointer(1)


def every_call(llvm, size, align):
    """A module that calls each builtin once."""
    builder = new_function(HANDLE, I64.as_pointer())
    builder.module.triple = "amdgcn-amd-amdhsa"
    handle, packet = builder.function.args
    roles = {"pipe": handle, "reservation": handle, "packet": packet}
    for name, builtin in PIPES.items():
        operands = [roles.get(role, I32(3)) for role in builtin.operands]
        llvm.call_pipe(builder, name, operands, size=size, align=align, reservation_type=HANDLE)
    builder.ret_void()
    return builder.module


def declarations(text):
    module = binding.parse_assembly(str(text), binding.create_context())
    module.verify()
    return {f.name: str(f.global_value_type) for f in module.functions if f.is_declaration}


def called(text):
    return re.findall(r'call .*?@"?(\w+)', str(text))


@pytest.mark.parametrize(("size", "align"), [(1, 1), (8, 8), (16, 16), (128, 128), (12, 4)])
def test_the_calls_that_llvm_makes_of_generic_ones(size, align, pointers):
    generic = every_call(spir64, size, align)
    assert called(generic) == list(PIPES)
    # SPIR's generic space is 4, and AMD's is 0.
    text = re.sub(r" ?addrspace\(4\)", "", str(generic)).replace("addrspacecast", "bitcast")
    theirs = run("opt-22", "-S", "-passes=amdgpu-simplifylib", input=text).stdout
    ours = every_call(amdhsa_v5, size, align)
    assert called(ours) == called(theirs)
    assert declarations(ours).items() <= declarations(theirs).items()


def test_a_size_that_the_library_lacks_stays_generic():
    assert called(every_call(amdhsa_v5, 256, 256)) == list(PIPES)


@pytest.mark.parametrize(("size", "packet"), [(4, "i32*"), (32, "<4 x i64>*"), (256, "i8*")])
def test_typed_packets(size, packet):
    text = run("opt-14", "-S", "-verify", input=str(every_call(amdhsa_v5, size, size))).stdout
    assert re.search(r"declare i32 @__read_pipe_2\w*\(.*?, ([^,)]*)", text)[1] == packet


def test_a_private_packet_is_passed_as_clang_passes_it(tmp_path):
    flags = ["-mcpu=gfx900", "-S", "-emit-llvm"]
    output = clang_opencl(CASES / "26_pipe.cl", tmp_path / "k.ll", "amdgcn-amd-amdhsa", *flags)
    builder = new_function(HANDLE, I32.as_pointer(5))
    amdhsa_v5.call_pipe(builder, "__read_pipe_2", builder.function.args, size=4, align=4)
    builder.ret_void()
    assert "addrspacecast" in str(builder.module)
    assert declarations(builder.module).items() <= declarations(output.read_text()).items()


def test_the_calling_convention_is_the_declarations():
    builder = new_function(HANDLE)
    for convention in ("spir_func", ""):
        call = spir64.call_pipe(
            builder,
            "__get_pipe_num_packets_ro",
            builder.function.args,
            size=4,
            align=4,
            calling_convention=convention,
        )
        assert call.cconv == "spir_func"


def test_listing_and_rewriting(tmp_path):
    flags = ["-mcpu=gfx900", "-O0", "-S", "-emit-llvm"]
    output = clang_opencl(CASES / "26_pipe.cl", tmp_path / "k.ll", "amdgcn-amd-amdhsa", *flags)
    module = binding.parse_assembly(output.read_text())
    selected = [site.selected.symbol for site in amdhsa_v5.pipe_calls(module)]
    assert "__read_pipe_2_4" in selected
    rewritten = amdhsa_v5.specialize_pipes(module)
    assert [site.callee for site in amdhsa_v5.pipe_calls(rewritten)] == selected


@pytest.mark.parametrize(
    ("function", "operands", "align", "message"),
    [
        ("__read_pipe", [], 4, "did you mean '__read_pipe_[24]'"),
        ("__read_pipe_2", [HANDLE], 4, "takes pipe, packet; 1 are given"),
        ("__read_pipe_2", [HANDLE, I32], 4, "is passed by pointer, not as i32"),
        ("__read_pipe_2", [HANDLE, HANDLE], 3, "no packet has a size of 4 and an alignment of 3"),
        ("__read_pipe_4", [HANDLE, HANDLE, I64, HANDLE], 4, "the index of .* is an i32, not i64"),
        ("__reserve_read_pipe", [HANDLE, I32], 4, "give its type as reservation_type"),
    ],
)
def test_a_mistake_emits_nothing(function, operands, align, message):
    builder = new_function()
    values = [ir.Constant(type, None) for type in operands]
    with pytest.raises(Error, match=message):
        amdhsa_v5.call_pipe(builder, function, values, size=4, align=align)
    assert not builder.block.instructions
