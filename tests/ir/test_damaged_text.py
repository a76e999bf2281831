"""The reader is given only what LLVM printed, but any other text must get an Error at worst."""

import contextlib
import random

import pytest

from abidsl import Error
from abidsl.llvm_text import pointees
from abidsl.llvm_text.constants import constants
from abidsl.llvm_text.module import PrintedModule
from abidsl.llvm_text.pipes import specialize
from abidsl.llvm_text.signatures import kernels, parse_parameter
from abidsl.llvm_text.tokens import TOKEN
from abidsl.targets import catalog
from tests.ir.modules import AMD, module_of
from tests.ir.random_constants import random_module
from tests.tools import CASES, clang_opencl


def damaged(text, rng):
    """With a few tokens dropped, doubled or replaced by others."""
    spans = [found.span() for found in TOKEN.finditer(text)]
    for start, end in sorted(rng.sample(spans, rng.randint(1, 3)), reverse=True):
        other = text[slice(*rng.choice(spans))]
        token = rng.choice(["", other, other, f"{text[start:end]} {other}", '"', "-1", "0"])
        text = text[:start] + token + text[end:]
    return text


def survivors(read, inputs):
    """How many inputs were read. Any exception but an Error fails the test."""
    count = 0
    for data in inputs:
        with contextlib.suppress(Error):
            read(data)
            count += 1
    return count


@pytest.mark.parametrize("case", ["16_local_align.cl", "26_pipe.cl", "18_nvvm_annotations.ll", ""])
def test_damaged_modules(case, tmp_path):
    if case.endswith(".cl"):
        flags = ("-S", "-emit-llvm", "-O0")
        text = clang_opencl(CASES / case, tmp_path / "k.ll", AMD, *flags).read_text()
    else:
        text = (CASES / case).read_text() if case else random_module(0, 12)
    target = catalog.target("nvptx-opencl" if "nvvm" in case else "amdhsa-v5")

    def read(text):
        module = PrintedModule(text, pointees.in_text(text.encode()))
        return (
            module.flags,
            kernels(module, target),
            constants(module, target),
            specialize(module, target),
        )

    rng, printed = random.Random(0), module_of(text).text
    assert survivors(read, (damaged(printed, rng) for _ in range(200))) > 100


def test_damaged_parameters():
    rng = random.Random(0)
    text = (
        'ptr addrspace(1) byref({ [2 x <3 x i8>], <{ %s* }>, target("t", 1) }) align 4 "a"="b" %x'
    )
    assert survivors(parse_parameter, (damaged(text, rng) for _ in range(2000))) > 20


def test_damaged_typed_bitcode(tmp_path):
    source, flags = CASES / "17_typedef_image.cl", ("-c", "-emit-llvm")
    data = clang_opencl(source, tmp_path / "k.bc", "spir64", *flags, version=14).read_bytes()
    rng = random.Random(0)
    places = (rng.randrange(len(data)) for _ in range(200))
    inputs = (data[:at] + rng.randbytes(1) + data[at + 1 :] for at in places)
    assert survivors(pointees.in_bitcode, inputs) > 100
