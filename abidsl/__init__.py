"""GPU kernel ABIs, stated once in YAML. `load` lays out the kernels of a file."""

from .module import Module
from .readers.llvm_process.child import stop_llvm
from .readers.load import load, modules
from .runtime import Argument, Error, Kernel, Launch, Local

__version__ = "0.1.0"
__all__ = [
    "Argument",
    "Error",
    "Kernel",
    "Launch",
    "Local",
    "Module",
    "load",
    "modules",
    "stop_llvm",
]
