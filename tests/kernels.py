"""Kernels from signatures, and a spread of them that every packer must agree on."""

from dataclasses import replace

from abidsl import runtime
from abidsl.runtime import Function, Launch, Local, Parameter
from abidsl.runtime.model import types as t
from abidsl.runtime.packing.encoding import encode
from abidsl.targets import catalog
from tests import echo

CPUS = {"amdhsa": "gfx900", "amdgcn": "gfx900", "nvptx": "sm_90"}
NO_IMPLICIT = {"amdgpu-no-implicitarg-ptr": ""}


def kernel_of(*parameters, target="amdhsa-v5", name="k", attributes=NO_IMPLICIT, **function):
    cpu = CPUS.get(target.partition("-")[0])
    described = Function(name, cpu=cpu, attributes=attributes, **function)
    return runtime.layout(catalog.target(target), parameters, described)


def big_endian(kernel):
    return replace(kernel, data_layout=runtime.DataLayout("E" + kernel.data_layout.text[1:]))


def launch_for(kernel):
    """Each supplied value differs from the rest."""
    names = [a.name for a in kernel.arguments if a.source is runtime.Source.SUPPLIED]
    supplied = {name: 0x5100 + n for n, name in enumerate(names)}
    return Launch((1000, 30), (64, 7), (5, 6), supplied)


def pointed(place, value):
    """What a runtime is handed for an argument: its bytes as the host holds them."""
    if isinstance(value, Local):
        return value.nbytes.to_bytes(8, "little")
    return encode(place.shape, value, "little") if place.pieces else b""


def spread():
    """Targets, parameters and values. The last few hold what random signatures lack."""
    scalars = [*echo.PLAIN, t.i1, t.bf16]
    targets = ["amdhsa-v4", "amdhsa-v5", "nvptx-cuda", "clover-r600", "clover-r600-2016"]
    for n, types in enumerate(echo.random_signatures(4, 15, scalars)):
        yield targets[n % len(targets)], list(map(Parameter, types)), echo.marked_values(types)[0]
    odd = [t.integer(3), t.integer(24), t.i128, t.vector(t.i1, 4), t.vector(t.integer(12), 3)]
    values = [-1, -2, -(2**100), (1, 0, 1, 1), (1, -1, 0x123), 0.1]
    yield "amdhsa-v6", list(map(Parameter, [*odd, t.f128])), values
    signed = [Parameter(type, attributes=["signext"]) for type in (t.i8, t.i8, t.i16, t.i1)]
    yield "clover-r600-2016", [*signed, Parameter(t.i8)], [-2, 200, 5, 1, -1]
    blocks = [Parameter(t.pointer(3), align=align) for align in (1, 64)]
    yield "amdhsa-v5", [*blocks, Parameter(t.pointer(1))], [Local(5), Local(128), 0x7F0012345000]
    image = Parameter(t.pointer(4), type_name="image2d_t", access=runtime.Access.READ_ONLY)
    size = Parameter(t.array(t.i32, 3), type_name="__llvm_image_size")
    yield "clover-r600", [image, size, Parameter(t.structure([]))], [2, ()]
