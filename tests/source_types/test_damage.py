"""Damaged debug information and names give an Error, or types that still fit the slots."""

import contextlib
import os
import random

import pytest

from abidsl import Error, load
from tests.binary.compilers import case
from tests.binary.damage import damage_bytes, section, sections, with_section
from tests.source_types.builds import built

ROUNDS = int(os.environ.get("ABIDSL_FUZZ_ROUNDS", "150"))


def typed_count(data):
    count = 0
    with contextlib.suppress(Error):
        for kernel in load(data).values():
            with contextlib.suppress(Error):
                typed = kernel.typed()
                assert typed.size == kernel.size
                count += 1
                typed.unpack(bytes(typed.size))
                typed.ctype(), typed.dtype()
    return count


@pytest.mark.parametrize("build", ["nvcc", "hip-object"])
def test_dwarf(build):
    data, chance, counts = built(case("39_"), build), random.Random(1), set()
    for _ in range(ROUNDS):
        name = chance.choice([".debug_info"] * 4 + [".debug_abbrev"])
        contents = damage_bytes(chance, section(data, name))
        counts.add(typed_count(with_section(data, sections(data)[name][0], contents)))
    assert {2, 3} <= counts  # Two of the kernels can fall back on their mangled names.


def test_names_that_are_not_utf8_still_give_a_host_type():
    data = built(case("39_"), "nvcc")
    typed = load(data.replace(b"rank\0", b"r\xb0nk\0"))["step"].typed()
    assert hasattr(typed.ctype("p")().shape, "r\\udcb0nk")


def test_ir_metadata():
    """Nodes are joined up wrongly and numbers changed, so that LLVM still parses most of them."""
    words, chance = built(case("39_"), "hip-ir").split(b" "), random.Random(1)
    groups = [
        [at + 1 for at, word in enumerate(words) if word in keys]
        for keys in ((b"baseType:", b"type:", b"elements:"), (b"size:", b"offset:", b"arg:"))
    ]
    counts = set()
    for _ in range(ROUNDS):
        changed, (at, other) = list(words), chance.sample(chance.choice(groups), 2)
        changed[at] = changed[at].replace(_operand(words[at]), _operand(words[other]), 1)
        counts.add(typed_count(b" ".join(changed)))
    assert 3 in counts and len(counts) > 1


def _operand(word):
    return word.split(b")")[0].split(b",")[0]


def test_mangled_names():
    name, chance, counts = "_Z4fillIfZ4callIlEvPT_EUlfE_EvS2_S1_T0_i", random.Random(1), set()
    for _ in range(10 * ROUNDS):
        at = chance.randrange(2, len(name))
        changed = name[:at] + chance.choice([*"PKSTEIZNDJfi_019", ""]) + name[at + 1 :]
        text = f""".version 8.1\n.target sm_80\n.address_size 64
            .entry {changed}(.param .u64 a, .param .f32 b, .param .u64 c, .param .u32 d) {{}}"""
        counts.add(typed_count(text.encode()))
    assert counts == {0, 1}
