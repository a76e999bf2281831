"""Modules from text, and what llc makes of them."""

from abidsl import catalog
from abidsl.readers.llvm.signatures import kernels
from abidsl.readers.llvm_process import read_module
from tests.tools import run

AMD = "amdgcn-amd-amdhsa"
IR_TARGETS = [name for name in catalog.names() if catalog.target(name).triple]


def module_of(text):
    return read_module(text.encode(), "test.ll")


def signatures_of(text, target):
    return {found.name: found for found in kernels(module_of(text), catalog.target(target))}


def llc(text, triple, *flags):
    return run("llc-22", f"-mtriple={triple}", *flags, input=text).stdout
