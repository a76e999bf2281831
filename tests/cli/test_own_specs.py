"""`--specs` and `ABIDSL_SPECS`: a user's specs are found by name, as parents, and by `detect`."""

import json
import os
import shutil
from pathlib import Path

import pytest

import abidsl
from abidsl.cli import main
from tests.tools import ROOT

SAXPY = str(ROOT / "examples/saxpy.ll")
DETECT = "detect: {triple: amdgcn-*}"


def write(path, extends="amdhsa-v5", more=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"abidsl: 1\nname: {Path(path).stem}\nextends: {extends}\n{more}")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("mine/deep/Acme_One.yaml", more="evidence: source")
    Path("mine/settings.yml").write_text("not: a spec")
    Path("bytes").write_bytes(bytes(288))


@pytest.mark.parametrize(
    "command",
    [
        f"layout {SAXPY} --target acme-one",
        f"constants {SAXPY} --target acme-one",
        f"pipes {SAXPY} --target acme-one",
        f"bind {SAXPY} --target acme-one --language c",
        f"verify {SAXPY} --target acme-one",
        "decode bytes --target acme-one --record kernel_descriptor",
        "conform acme-one --kernels 1 --cpu gfx900",
        "diff amdhsa-v5 acme-one",
        "show acme-one",
        "init next --extends acme-one",
        "generate --target acme-one --only docs",
    ],
    ids=lambda command: command.split()[0],
)
def test_every_command_finds_a_spec_by_name(command):
    assert main([*command.split(), "--specs", "mine"]) == 0
    assert main(command.split()) == 1


def test_the_folders_are_listed_and_validated(capsys):
    Path("mine/settings.yml").unlink()
    assert main(["validate", "--specs", "mine"]) == 0
    capsys.readouterr()
    assert main(["targets", "--specs", "mine", "--json"]) == 0
    first, second, *_ = json.loads(capsys.readouterr().out)["targets"]
    assert (first["name"], first["file"]) == ("Acme_One", "mine/deep/Acme_One.yaml")
    assert second["file"] is None


def test_only_a_user_s_own_detect_selects_a_spec(monkeypatch):
    monkeypatch.setenv("ABIDSL_SPECS", os.pathsep.join(["", "mine"]))
    assert abidsl.load(SAXPY).target == "amdhsa-v5"
    write("mine/two.yaml", "acme-one", DETECT)
    module = abidsl.load(SAXPY)
    assert (module.target, module.warnings) == ("two", ())
    write("mine/a-child.yaml", "two")
    assert "assuming two; the module also fits a-child" in abidsl.load(SAXPY).warnings[0]
    write("mine/a-child.yaml", "two", "detect: {triple: amdgcn-*, priority: 1}")
    assert abidsl.load(SAXPY).target == "a-child"


def test_the_first_folder_wins_and_hides_a_shipped_spec(monkeypatch):
    for folder, size in (("first", 512), ("second", 1024)):
        write(f"{folder}/amdhsa-v5.yaml", more=f"implicit_arguments: {{size: {size}}}")
    monkeypatch.setenv("ABIDSL_SPECS", os.pathsep.join(["first", "second"]))
    assert abidsl.load(SAXPY)["saxpy"].size == 32 + 512


def test_copies_of_the_shipped_specs_change_nothing(monkeypatch):
    spir = ROOT / "tests/release/inputs/spir.bc"
    expected = abidsl.load(spir)
    monkeypatch.setenv("ABIDSL_SPECS", str(shutil.copytree(ROOT / "specs", "copies")))
    module = abidsl.load(spir)
    assert (module.target, module.warnings) == (expected.target, expected.warnings)


def test_what_might_hide_the_right_spec_is_an_error(monkeypatch):
    monkeypatch.setenv("ABIDSL_SPECS", "mine")
    write("mine/broken.yaml", more="\tdetect: {}")
    assert abidsl.load(SAXPY, "acme-one").target == "Acme_One"
    with pytest.raises(abidsl.Error, match=r"broken\.yaml:4:1: error"):
        abidsl.load(SAXPY)
    write("mine/acme-one.yaml")
    with pytest.raises(abidsl.Error, match="are both named"):
        abidsl.load(SAXPY, "acme-one")
    monkeypatch.setenv("ABIDSL_SPECS", "mien")
    with pytest.raises(abidsl.Error, match="ABIDSL_SPECS names 'mien', which is no folder"):
        abidsl.load(SAXPY)
