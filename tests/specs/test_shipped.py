"""What holds for every shipped spec."""

import re

import pytest

from abidsl.spec import model
from abidsl.spec.load import build_specs, load_spec
from abidsl.system import locations
from abidsl.targets import catalog
from tests.tools import run


@pytest.mark.parametrize("name", catalog.names())
def test_it_states_its_evidence_and_cites_sources(name):
    spec = load_spec(name)
    assert spec.evidence and spec.doc and spec.source


@pytest.mark.parametrize(
    "name",
    [name for name in catalog.names() if name not in ("clover-r600-2016", "intel-vc", "vulkan")],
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


def test_every_field_and_rule_has_a_doc_in_whole_sentences():
    kinds = model.Field, model.Companion, model.Rule, model.SlotRule
    parts = [
        part for built in build_specs([locations.SPECS]) for k in kinds for part in built.every(k)
    ]
    assert len(parts) > 100
    assert {str(p.at) for p in parts if not re.fullmatch(r"(\S+ ){3,}\S+\.", p.doc)} == set()
