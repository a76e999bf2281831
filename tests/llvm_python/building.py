"""An llvmlite.ir function to build into, and the generated modules by target name."""

from importlib import import_module

from llvmlite import ir

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def generated(target):
    """The plain module and the one for llvmlite."""
    name = target.replace("-", "_")
    return import_module(f"gpuabi.{name}"), import_module(f"gpuabi.llvm.{name}")


def new_module():
    return ir.Module(context=ir.Context())


def new_function(*parameters, module=None, name="f", calling_convention=""):
    """A builder at the start of a function that returns nothing."""
    function = ir.Function(module or new_module(), ir.FunctionType(ir.VoidType(), parameters), name)
    function.calling_convention = calling_convention
    return ir.IRBuilder(function.append_basic_block())
