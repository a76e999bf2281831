"""A compiler that uses the generated package, with llvmlite."""

from pathlib import Path

from gpuabi.llvm import Snapshot
from gpuabi.llvm import amdhsa_v5 as hsa
from gpuabi.llvm import intel_vc as vc
from gpuabi.llvm import nvptx_cuda as cuda
from llvmlite import binding, ir

module = binding.parse_assembly(Path("inputs/marks.ll").read_text())
assert cuda.kernels(module) == ["blur"] and cuda.is_kernel(Snapshot(module), "blur")
image = cuda.layout(module, "blur", cpu="sm_90").arguments[1]
assert (image.kind, image.offset) == ("image", 8)
marks = cuda.annotations(module)
assert marks.is_read_only_image("blur", 1) and marks.is_managed("hits")
assert marks.max_threads("blur") == (256,)

text = Path("inputs/pump.ll").read_text()
pool = hsa.constants(text, everything=True)
assert (pool.size, pool.align) == (44, 8) and not pool.errors
(relocation,) = pool.constants[1].relocations
assert (relocation.symbol, relocation.addend, relocation.offset) == ("ray", 8, 0)
assert (relocation.size, relocation.address_space) == (8, 4)
assert len(hsa.pipe_calls(text)) == 2 and "__read_pipe_2_16" in hsa.specialize_pipes(text)

unit = ir.Module(context=ir.Context())
pointers = [ir.PointerType(addrspace=1), ir.PointerType()]
function = ir.Function(unit, ir.FunctionType(ir.VoidType(), pointers), "pump")
builder = ir.IRBuilder(function.append_basic_block())
buffer = vc.record_pointer(builder, "implicit_args", route="in_memory")
assert buffer.type.addrspace == 6
assert buffer.type == vc.record_pointer_type(unit, "implicit_args", "in_memory")
assert vc.record_type(unit, "implicit_args").elements
assert vc.load_field(builder, "implicit_args", buffer, "group_count_y").type == ir.IntType(32)
vc.require_record(function, "implicit_args")
assert hsa.load_implicit_argument(builder, "group_size_x").type == ir.IntType(16)
status = hsa.call_pipe(
    builder, "__read_pipe_2", function.args, size=16, align=16, calling_convention="spir_func"
)
assert status.callee.name == "__read_pipe_2_16"
