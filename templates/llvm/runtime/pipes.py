"""Emitting a call to a pipe builtin, in its specialised form where the target has one."""

from collections.abc import Sequence

from llvmlite import ir

from ...runtime import Error, Target
from ...runtime.model import types
from ...runtime.model.errors import did_you_mean
from .declarations import call, i32, ir_type

_I32 = ir.IntType(32)


def call_pipe(
    target: Target,
    builder: ir.IRBuilder,
    function: str,
    operands: Sequence[ir.Value],
    size: int,
    align: int,
    reservation_type: ir.Type | None,
    calling_convention: str,
) -> ir.Value:
    if function not in target.pipes:
        hint = did_you_mean(function, target.pipes)
        raise Error(f"{target.name} has no pipe builtin '{function}'{hint}")
    builtin = target.pipes[function]
    if len(operands) != len(builtin.operands):
        raise Error(f"{function} takes {', '.join(builtin.operands)}; {len(operands)} are given")
    if not (0 <= size < 1 << 32 and 0 < align < 1 << 32) or align & (align - 1):
        raise Error(f"no packet has a size of {size} and an alignment of {align}")
    returns = {"i32": _I32, "void": ir.VoidType(), "reservation": reservation_type}[builtin.returns]
    if returns is None:
        raise Error(f"{function} returns a reservation; give its type as reservation_type")
    roles = list(zip(builtin.operands, operands, strict=True))
    for role, value in roles:
        if role == "packet" and not isinstance(value.type, ir.PointerType):
            raise Error(f"the packet of {function} is passed by pointer, not as {value.type}")
        if role in ("index", "count") and value.type != _I32:
            raise Error(f"the {role} of {function} is an i32, not {value.type}")

    selected = builtin.select(size, align)
    passed = [
        _packet(target, builder, value, selected.packet_type) if role == "packet" else value
        for role, value in roles
    ]
    if selected.packet_type is None:
        passed += [i32(size), i32(align)]
    return call(builder, selected.symbol, returns, passed, calling_convention)


def _packet(
    target: Target, builder: ir.IRBuilder, pointer: ir.Value, packet: types.Type | None
) -> ir.Value:
    """OpenCL's pipe functions take a generic pointer."""
    generic = target.address_space("generic")
    space = generic.number if generic else pointer.type.addrspace
    cast = builder.bitcast if space == pointer.type.addrspace else builder.addrspacecast
    return cast(pointer, ir.PointerType(ir_type(packet or types.i8), space))
