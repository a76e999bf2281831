"""What a user's spec gets from a shipped parent."""

import pytest

import abidsl
from abidsl.targets.triples import normalised
from tests import tools
from tests.compare.commands import command, write_spec

SOURCE = """
typedef struct { char tag; double weights[3]; } Item;
kernel void k(char flag, Item item, global int *out) { *out = flag + item.tag; }
"""


def test_a_new_child_of_opencl_finds_kernels_and_passes_a_struct_by_value(tmp_path):
    (tmp_path / "k.cl").write_text(SOURCE)
    ir = tools.clang_opencl(tmp_path / "k.cl", tmp_path / "k.ll", "spir64", "-S", "-emit-llvm")
    done = command("init", "mine", "--extends", "opencl", "-o", tmp_path)
    assert done.status == 0, done
    kernel = abidsl.load(ir, tmp_path / "mine.yaml")["k"]
    slots = [(a.kind, a.offset, a.size) for a in kernel.explicit]
    assert slots == [("value", 0, 1), ("value", 8, 32), ("buffer", 40, 8)]


@pytest.mark.parametrize(
    "triple",
    [
        "amdgcn-amdhsa",
        "amdgcn--amdhsa",
        "nvptx64-cuda",
        "x86_64-linux-gnu",
        "spir64--",
        "arm-none-eabi",
        "riscv32-unknown-elf",
        "riscv64-elf",
    ],
)
def test_a_triple_is_spelt_as_clang_spells_it(triple):
    printed = tools.run("clang-22", "-target", triple, "-print-target-triple").stdout
    assert normalised(triple) == printed.strip()


@pytest.mark.parametrize("ours", ["spir64", "spir64-unknown-unknown", "spir64-acme"])
@pytest.mark.parametrize("theirs", ["spir64", "spir64--", "spir64-unknown-unknown-unknown"])
def test_spellings_of_one_triple_give_no_warning(tmp_path, ours, theirs):
    spec = write_spec(tmp_path, "spir64", f"remove: [detect]\ntriple: {ours}")
    ir = f'target triple = "{theirs}"\ndefine spir_kernel void @k() {{ ret void }}'
    assert abidsl.load(ir.encode(), spec).warnings == ()
    assert "is not for" in abidsl.load(ir.replace("spir64", "spir").encode(), spec).warnings[0]
