from dataclasses import replace

import pytest

from abidsl.compare.conform.random_kernels import random_module
from abidsl.formats.llvm_process import read_module
from abidsl.llvm_text import signatures
from abidsl.spec.conditions import Key
from abidsl.spec.conditions import Test as Leaf
from abidsl.spec.load import load_spec
from abidsl.spec.model import ImplicitArguments, Placement
from abidsl.targets import catalog
from tests.ir.modules import IR_TARGETS


@pytest.mark.parametrize("name", IR_TARGETS)
def test_llvm_takes_the_module_and_the_target_finds_each_kernel(name):
    module = read_module(random_module(load_spec(name), 1, 40).encode(), name)
    found = signatures.kernels(module, catalog.target(name))
    assert [(kernel.name, kernel.error) for kernel in found] == [(f"k{n}", None) for n in range(40)]


@pytest.mark.parametrize("name", ["amdhsa-v5", "nvptx-opencl"])
def test_a_spec_that_forgot_its_facts_gets_the_same_kernels(name):
    spec = load_spec(name)
    forgetful = replace(spec, placement=Placement(), implicit_arguments=ImplicitArguments())
    assert random_module(forgetful, 2, 100) == random_module(spec, 2, 100)


def test_a_specs_words_stay_text():
    spec, attribute, metadata = load_spec("amdhsa-v5"), "a } ; é", 'a" }\n\\é'
    fields = [
        replace(spec.implicit_arguments.fields[0], when=Leaf(key, (word,)))
        for key, word in ((Key.FUNCTION_ATTRIBUTE, attribute), (Key.NAMED_METADATA, metadata))
    ]
    odd = replace(spec, implicit_arguments=ImplicitArguments(fields=tuple(fields)))
    modules = [read_module(random_module(odd, seed, 20).encode(), "k.ll") for seed in range(6)]
    assert any(metadata in module.named_metadata for module in modules)
    assert any(attribute in function.attributes for function in modules[0].definitions)
