"""A driver that uses the generated package."""

import gpuabi
import pytest
from gpuabi import Function, Launch, Local, Parameter, intel_vc
from gpuabi import amdhsa_v5 as hsa
from gpuabi import nvptx_cuda as cuda
from gpuabi import types as t

kernel = hsa.layout([t.i8, t.vector(t.f32, 3), t.pointer(hsa.AddressSpace.LOCAL)], cpu="gfx942")
assert isinstance(kernel, gpuabi.Kernel) and not kernel.warnings
assert [argument.offset for argument in kernel.explicit] == [0, 16, 32]
assert kernel.arguments[2].kind == "local_buffer" == gpuabi.Kind.LOCAL_BUFFER
assert kernel.arguments[3].source == gpuabi.Source.FULL_GROUPS

lean = Function("k", cpu="gfx942", attributes={"amdgpu-no-implicitarg-ptr": ""})
kernel = hsa.layout([t.i32, t.pointer(3)], lean)
assert kernel.pack(7, Local(16), launch=Launch(64, 64)) == bytes([7, 0, 0, 0, 0, 0, 0, 0])

block = Parameter(t.pointer(), "block", byval=t.array(t.i32, 16), align=64)
assert cuda.layout([t.pointer(), block], cpu="sm_90").arguments[1].offset == 48
with pytest.raises(gpuabi.Refusal) as refusal:
    cuda.layout([t.integer(24)])
assert refusal.value.position == 0 and isinstance(refusal.value, gpuabi.Error)

image = Parameter(
    t.pointer(4), "src", byref=None, stack_align=None, attributes=[], type_name="image2d_t",
    declared_type="image2d_t", access="read_only", qualifiers=[], pointee_name=None,
    annotations=[], passed_to=[],
)  # fmt: skip
function = Function(
    linkage="external", address_taken=False, named_metadata=[], module_calls=["printf"],
    listed_with=(), uses_dynamic_local=False, static_local_size=0,
)  # fmt: skip
assert hsa.classify(image, function).kind == "image"

local = hsa.address_space("local")
assert (local.name, local.number, local.pointer_size, local.null) == ("local", 3, 4, 0xFFFFFFFF)
assert local in hsa.ADDRESS_SPACES and hsa.address_space(3) == local
assert hsa.classify_image("image2d_t", access="read_write").dimensions == 2
assert hsa.IMAGES["image3d_t"].dimensions == 3
field = hsa.implicit_argument(hsa.ImplicitArgument.GROUP_SIZE_Y)
assert (field.offset, field.size, field.source, field.lane) == (14, 2, "local_size", 1)
assert field in hsa.IMPLICIT_ARGUMENTS and not hsa.HEADER
assert hsa.pipe_symbol("__read_pipe_2", size=4, align=4) == "__read_pipe_2_4"
call = hsa.pipe_call("__read_pipe_2", 4, 4)
assert call.symbol == "__read_pipe_2_4" and call.operands == ("pipe", "packet")
assert call.returns and call.packet_type == t.i32 and "__read_pipe_2" in hsa.PIPES
assert hsa.gep_offset(t.array(t.array(t.i32, 3), 2), [0, 1, -1]) == 8
pair = t.structure([t.i8, t.f64], packed=False)
sizes = hsa.DATA_LAYOUT
assert (sizes.size(pair), sizes.store_size(t.i1), sizes.align(pair)) == (16, 1, 8)
assert list(sizes.offsets(pair)) == [0, 8]

packet = hsa.RECORDS["dispatch_packet"]
data = packet.pack(Launch((1000,), (64,)), header_type=2, kernel_object=0x1000)
assert packet is hsa.DISPATCH_PACKET and packet.unpack(data)["grid_size_x"] == 1000
assert (packet.size, packet.align, packet.version) == (64, 8, None)
assert packet.fields[0].name == "header" and len(packet.routes) == 1
assert intel_vc.IMPLICIT_ARGS.indices["local_id_table_ptr"] == 14
