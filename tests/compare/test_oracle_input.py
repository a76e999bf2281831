"""What a compiler, or a user's oracle, is given for a user's spec."""

import shlex
import sys
from pathlib import Path

import pytest

from abidsl.cli import main

SPEC = """abidsl: 1
name: narrow
data_layout: e-p:32:32-i64:64-i128:128
kernels: {function_attribute: kernel}
arguments: [{name: value, then: {kind: value}}]
"""
# It lays the arguments out as one struct, by the data layout that the module states.
ORACLE = """import json, sys
from llvmlite import binding as llvm
module = llvm.parse_assembly(open(sys.argv[1]).read())
data, kernels = llvm.create_target_data(module.data_layout), []
for function in module.functions:
    members = [str(argument.type) for argument in function.arguments]
    holder = llvm.parse_assembly(f"@all = external global {{ {', '.join(members)} }}")
    struct = holder.get_global_variable("all").global_value_type
    slots = [{"offset": data.get_element_offset(struct, at)} for at in range(len(members))]
    kernels.append({"name": function.name, "arguments": slots})
print(json.dumps({"kernels": kernels}))
"""


@pytest.mark.parametrize(
    "words",
    [["conform", "narrow.yaml", "--kernels=4"], ["verify", "k.ll", "--target=narrow.yaml"]],
)
def test_the_module_states_the_spec_s_data_layout(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("narrow.yaml").write_text(SPEC)
    Path("oracle.py").write_text(ORACLE)
    Path("k.ll").write_text('define void @k(ptr %p, i8 %c, i64 %n) "kernel" { ret void }')
    assert main([*words, "--oracle", shlex.join([sys.executable, "oracle.py"])]) == 0


@pytest.mark.parametrize(
    ("parent", "triple", "cpu"),
    [("amdhsa-v5", "amdgcn-amdhsa", "gfx900"), ("nvptx-cuda", "nvptx64-cuda", "sm_80")],
)
def test_a_short_triple_chooses_the_same_compiler(parent, triple, cpu, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text(f"abidsl: 1\nname: mine\nextends: {parent}\ntriple: {triple}")
    assert main(["conform", "mine.yaml", "--kernels=8", f"--cpu={cpu}"]) == 0
