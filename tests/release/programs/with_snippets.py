"""A driver that takes single sections, and bindings."""

import struct

import bound
import pytest
from parts.sections import amdhsa_v5_address_spaces as spaces
from parts.sections import amdhsa_v5_images as images
from parts.sections import amdhsa_v5_implicit_arguments as implicit
from parts.sections import amdhsa_v5_pipes as pipes
from parts.sections import amdhsa_v5_records as records
from parts.sections import nvptx_cuda_annotations as annotations

assert spaces.AddressSpace.LOCAL == 3 and spaces.address_space("local").null == 0xFFFFFFFF
assert spaces.ADDRESS_SPACES[3].pointer_size == 4
assert images.classify_image("image2d_t", "read_only") == images.IMAGES["image2d_t"]
field = implicit.implicit_argument(implicit.ImplicitArgument.GRID_DIMS)
assert (field.offset, field.source) == (64, "dimensions") and field in implicit.IMPLICIT_ARGUMENTS
assert pipes.pipe_symbol("__read_pipe_2", 4, 4) == pipes.pipe_call("__read_pipe_2", 4, 4).symbol
packet = records.RECORDS["dispatch_packet"]
launch = records.Launch((64,), (64,))
assert packet.unpack(records.DISPATCH_PACKET.pack(launch, header_type=2))["header"] == 2
assert annotations.Annotations.is_managed

values = {"order": (1, 75, 3), "tier": 2, "scratch_bytes": 48, "v": (1, 2, 3)}
services = ["hostcall_buffer", "multigrid_sync_arg", "heap_v1", "default_queue"]
waived = dict.fromkeys([*services, "completion_action", "queue_ptr"], 0)
data = bound.pack_quote(0x1000, **values, global_size=(128,), local_size=(64,), **waived)
assert data[:60] == struct.pack("<Qb7xqh6xb3xI8x3f", 0x1000, 1, 75, 3, 2, 0, 1, 2, 3)
assert data[64] == 2 and bound.local_memory_quote(scratch_bytes=48) == 48
with pytest.raises(ValueError):
    bound.pack_quote(-(1 << 70), **values, global_size=(128,), local_size=(64,), **waived)
