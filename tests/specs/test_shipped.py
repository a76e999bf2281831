"""What holds for every shipped spec."""

import re

import pytest

from abidsl import catalog, locations
from abidsl.spec.load import load_spec
from tests.tools import run


@pytest.mark.parametrize("name", catalog.names())
def test_it_states_its_evidence_and_cites_sources(name):
    spec = load_spec(name)
    assert spec.evidence and spec.doc and spec.source


@pytest.mark.parametrize(
    "name",
    [name for name in catalog.names() if name not in ("clover-r600-2016", "intel-vc")],
)
def test_its_data_layout_is_clang_s(name):
    target = catalog.target(name)
    printed = run(
        "clang-22",
        "-target",
        target.triple,
        "-xc",
        "-nogpulib",
        "-S",
        "-emit-llvm",
        "-o-",
        "-",
        input="",
    )
    assert f'target datalayout = "{target.data_layout.text}"' in printed.stdout


@pytest.mark.parametrize(
    "name", ["amdhsa-v5", "amdgcn-mesa3d", "clover-r600", "nvptx-cuda", "spir", "spirv64"]
)
def test_its_address_spaces_are_clang_s(name):
    target = catalog.target(name)
    words = {"global": "global", "constant": "constant", "local": "local", "private": "private"}
    if target.address_space("shared"):
        words |= {"local": "shared", "private": "local"}
    source = "".join(f"void f_{w}({w} int *p) {{}}" for w in words)
    flags = ["-target", target.triple, "-xcl", "-nogpulib", "-O1", "-S", "-emit-llvm", "-o-", "-"]
    printed = run("clang-22", *flags, input=source).stdout
    for word, space in words.items():
        number = re.search(rf"@f_{word}\(ptr(?: addrspace\((\d+)\))?", printed)[1]
        if (word, space) != ("private", "local"):  # clang leaves NVPTX's private pointers generic.
            assert target.address_space(space).number == int(number or 0)


def test_no_target_is_named_in_the_generator_or_its_templates():
    folders = [
        locations.TEMPLATES,
        *(locations.PACKAGE / p for p in ("runtime", "codegen", "spec", "layout", "ir")),
    ]
    vendors = re.compile(r"amdgpu|amdhsa|amdgcn|nvptx|nvvm|genx|r600|kernel_arg_", re.IGNORECASE)
    files = [
        file
        for folder in folders
        for file in folder.rglob("*")
        if file.suffix in (".py", ".j2", ".hpp")
    ]
    # diagnosis.py only suggests clang commands.
    assert [
        f.name for f in files if vendors.search(f.read_text()) and f.name != "diagnosis.py"
    ] == []
