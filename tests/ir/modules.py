"""Modules from text, and what llc makes of them."""

from abidsl.formats.llvm_process import read_module
from abidsl.llvm_text.signatures import kernels
from abidsl.targets import catalog
from tests.tools import run

AMD = "amdgcn-amd-amdhsa"
IR_TARGETS = [name for name in catalog.names() if catalog.target(name).triple]


def module_of(text):
    return read_module(text.encode(), "test.ll")


def signatures_of(text, target):
    return {found.name: found for found in kernels(module_of(text), catalog.target(target))}


def llc(text, triple, *flags):
    return run("llc-22", f"-mtriple={triple}", *flags, input=text).stdout
