"""The structs in which CUDA's and HIP's headers wrap small floats and vectors, known by name."""

import re

from ...runtime.model.shapes import Encoding, Member, Scalar, Shape, Struct, Vector
from ...runtime.source_types.c_types import read_type
from ...runtime.source_types.hosts import Host

_FLOATS = re.compile(
    r"__half2?|__(?:nv|hip)_bfloat162?|hip_bfloat16|__(?:nv|hip)_fp8\w+|c10::(?:Half|B?Float\w+)"
)
_LANES = "xyzw"


def library_type(name: str, host: Host) -> Shape | None:
    """Inside, they are integers and unions that say less than their names."""
    if name == "CUtensorMap_st":
        return Scalar(name, 128, Encoding.BYTES)  # The driver fills it.
    if _FLOATS.fullmatch(name) and (shape := read_type(name, 0)).size:
        return with_named_lanes(shape)
    if name.startswith("HIP_vector_type<") and (shape := read_type(name, 0, host)).size:
        return with_named_lanes(shape)
    return None


def with_named_lanes(shape: Shape) -> Shape:
    """`float4` is a struct of x, y, z and w."""
    if not isinstance(shape, Vector) or shape.count > len(_LANES):
        return shape
    lane = shape.element
    members = (Member(_LANES[n], n * lane.size, lane) for n in range(shape.count))
    return Struct(shape.name, shape.size, tuple(members))
