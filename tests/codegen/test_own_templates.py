"""What a user's template sees."""

import shlex
from pathlib import Path

import pytest

from abidsl.cli import main

SPEC = """
abidsl: 1
name: mine
extends: amdhsa-v5
arguments:
  - name: first
    before: byval
    then: {refuse: nope}
    when: {attribute: [inreg, nest], image: false, not: {bits: 8}, any: [{empty: true}, {bits: 1}]}
  - name: second
    before: byval
    then: {refuse: nope}
    when: {all: [{attribute: signext}, {attribute: noundef}]}
"""


@pytest.fixture
def render(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text(SPEC)
    Path("my templates").mkdir()

    def render(template):
        Path("my templates/x.j2").write_text(template)
        words = ["mine.yaml", "--only", "templates", "--templates", "my templates", "-o", "DIR"]
        assert main(["generate", *words]) == 0
        return Path("DIR/mine_x").read_text()

    return render


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("first.attribute", "inreg, nest"),
        ("first['attribute'][1]", "nest"),
        ("first.image", "False"),
        ("first.not.bits", "8"),
        ("first.any | map(attribute='empty') | list", "[True, ()]"),
        ("first.qualifier | length", "0"),
        ("second.attribute | length", "0"),
        ("second.all | map(attribute='attribute') | join('+')", "signext+noundef"),
        ("second.operands[0].key", "attribute"),
        # LLVM's data layout for amdgcn has p3:32:32, and hsa.h gives the packet's fields.
        ("view.address_spaces[3].pointer_size", "4"),
        ("view.records[0].fields[2].size", "2"),
        ("view.records[0].members | sum(attribute='size')", "64"),
        ("view.records[0].members | rejectattr('field') | map(attribute='offset') | min", "10"),
    ],
)
def test_it_sees_keys_and_sizes(render, expression, text):
    rules = "".join(
        f"{{% set {name} = (spec.arguments | selectattr('name', 'eq', '{name}') | first).when %}}"
        for name in ("first", "second")
    )
    assert render(rules + "{{ " + expression + " }}") == text


def test_the_banner_s_command_makes_the_file_again(render):
    banner = render("{{ banner }}")
    Path("DIR/mine_x").unlink()
    assert main(shlex.split(banner.split("`")[1])[1:]) == 0
    assert Path("DIR/mine_x").read_text() == banner


@pytest.mark.parametrize("source", [["--target=spir"], ["new/kid.yaml", "--specs=common"]])
def test_a_banner_finds_a_shipped_spec_and_a_distant_parent(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    files = {
        "common/base.yaml": "abidsl: 1\nname: base\nextends: spir\n",
        "new/kid.yaml": "abidsl: 1\nname: kid\nextends: base\n",
        "own/banner.J2": "{{ banner }}",
    }
    for path, text in files.items():
        Path(path).parent.mkdir()
        Path(path).write_text(text)
    assert main(["generate", *source, "--only=templates", "--templates=own", "-o", "first"]) == 0
    (made,) = Path("first").glob("*_banner")
    assert main(shlex.split(made.read_text().split("`")[1])[1:]) == 0
    assert Path("DIR", made.name).read_text() == made.read_text()


def test_one_template_sees_all_the_targets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/each.txt.j2").write_text("")
    (tmp_path / "chip.yaml").write_text("abidsl: 1\nname: chip\nextends: spir\n")
    template = tmp_path / "mine/{all}names.txt.j2"
    template.write_text("{% for each in targets %}{{ each.module }} {% endfor %}{{ banner }}")
    words = "chip.yaml --target amdhsa-v5 --target chip -o DIR --only templates --templates mine"
    assert main(["generate", *words.split()]) == 0
    text = (tmp_path / "DIR/names.txt").read_text()
    assert text.startswith("amdhsa_v5 chip ")
    assert f"`abidsl generate {words}`" in text

    template.unlink()
    assert main(["generate", *words.split()]) == 0
    assert not (tmp_path / "DIR/names.txt").exists()
