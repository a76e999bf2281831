"""`generate --flat`. The manual's Meson project is built by the test of its page."""

import re
from pathlib import Path

import pytest

from abidsl.cli import main
from tests import tools

FLAT = ["generate", "--target", "intel-vc", "--flat", "-o", "out"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_file_is_in_one_folder_and_finds_the_others():
    Path("mine/deep").mkdir(parents=True)
    Path("mine/deep/{target}.txt.j2").write_text("")
    assert main([*FLAT, "--only=cpp", "--only=llvm", "--only=docs", "--templates=mine"]) == 0
    assert main([*FLAT, "--only=cpp", "--section=pipes"]) == 0
    files = {path.name: path.read_text() for path in Path("out").iterdir()}
    assert {"gpuabi_llvm_intel_vc.hpp", "intel-vc.md", "deep_intel_vc.txt"} <= files.keys()
    links = re.findall(r'#include "(.*)"|\]\((.*\.(?:svg|md))\)', "".join(files.values()))
    assert set(map("".join, links)) <= files.keys()
    stems = ("intel_vc", "runtime_pack", "sections_intel_vc_pipes")
    source = "".join(f"#include <gpuabi_{stem}.hpp>\n" for stem in stems)
    tools.run("g++", *tools.WARNINGS, "-fsyntax-only", "-Iout", "-xc++", "-", input=source)


def test_python_cannot_be_flat(capsys):
    assert main(FLAT) == 1
    assert "python needs its folders" in capsys.readouterr().err
    assert not Path("out").exists()
