"""Functions and variables from outside the module that is being built, declared on first use."""

from collections.abc import Sequence

from llvmlite import ir

from ...runtime import Error
from ...runtime.model import types


def ir_type(type: types.Type) -> ir.Type:
    """For the types that records, routes and packets are made of."""
    match type:
        case types.Integer():
            return ir.IntType(type.bits)
        case types.Float(name="float" | "double"):
            return ir.FloatType() if type.bits == 32 else ir.DoubleType()
        case types.Pointer():
            # llvmlite prints it as `ptr` when its typed pointers are turned off.
            return ir.PointerType(ir.IntType(8), type.address_space)
        case types.Vector():
            return ir.VectorType(ir_type(type.element), type.count)
        case types.Array():
            return ir.ArrayType(ir_type(type.element), type.count)
    raise Error(f"{type} is not a type that a record or a packet can have")


def i32(value: int) -> ir.Constant:
    return ir.Constant(ir.IntType(32), value)


def quoted(attribute: str) -> str:
    """A string attribute, as IR spells it."""
    return '"' + attribute.replace("\\", "\\5c").replace('"', "\\22") + '"'


def call(
    builder: ir.IRBuilder,
    symbol: str,
    returns: ir.Type,
    operands: Sequence[ir.Value],
    calling_convention: str = "",
    name: str = "",
) -> ir.Value:
    """A declaration that the module already has is used, whatever its pointers point to."""
    wanted = ir.FunctionType(returns, [operand.type for operand in operands])
    function = builder.module.globals.get(symbol)
    if function is None:
        function = ir.Function(builder.module, wanted, symbol)
        function.calling_convention = calling_convention
    if not isinstance(function, ir.Function) or _shape(function.ftype) != _shape(wanted):
        raise Error(f"the module has a '{symbol}' that is not a function of type {wanted}")
    typed = zip(operands, function.ftype.args, strict=True)
    return builder.call(function, [builder.bitcast(value, type) for value, type in typed], name)


def _shape(function: ir.FunctionType) -> list[object]:
    parts = (function.return_type, *function.args)
    erased = (
        ir.PointerType(addrspace=part.addrspace) if isinstance(part, ir.PointerType) else part
        for part in parts
    )
    return [function.var_arg, *erased]


class _MarkedVariable(ir.GlobalVariable):  # type: ignore[misc]
    """llvmlite's own variables cannot have attributes."""

    attribute: str | None = None

    def descr(self, buf: list[str]) -> None:
        super().descr(buf)
        if self.attribute:
            buf.insert(-1, f" {quoted(self.attribute)}")


def variable(module: ir.Module, name: str, type: ir.Type, attribute: str | None) -> ir.Value:
    found = module.globals.get(name)
    if found is None:
        found = _MarkedVariable(module, type, name)
        found.attribute = attribute
    if not isinstance(found, ir.GlobalVariable) or found.value_type != type:
        raise Error(f"the module has a '{name}' that is not a variable of type {type}")
    return found
