"""What a newcomer is told about a first spec."""

from pathlib import Path

import pytest

from abidsl.cli import main


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("specs").mkdir()


@pytest.mark.parametrize(
    ("more", "said", "chosen"),
    [("", "nothing; name it", "spir64"), ("detect: {triple: spir64-*}", "`spir64-*`", "mine")],
)
def test_a_page_says_what_really_detects_the_spec(more, said, chosen, capsys):
    Path("specs/mine.yaml").write_text(f"abidsl: 1\nname: mine\nextends: spir64\n{more}")
    Path("k.ll").write_text('target triple = "spir64"\ndefine spir_kernel void @k() { ret void }')
    assert main(["layout", "k.ll", "--specs=specs"]) == 0
    assert capsys.readouterr().out.startswith(f"k: {chosen}")
    assert main(["generate", "--only=docs"]) == 0
    assert f"**Detected by:** {said}" in Path("generated/docs/mine.md").read_text()


@pytest.mark.parametrize(
    ("word", "meant"), [("num_groups", "groups"), ("ful_groups", "full_groups")]
)
def test_a_misspelt_value_suggests_what_it_means(word, meant, capsys):
    block = f"{{size: 4, align: 4, fields: {{n: {{offset: 0, type: u32, value: {word}}}}}}}"
    text = f"abidsl: 1\nname: mine\nextends: nvptx-cuda\nimplicit_arguments: {block}"
    Path("specs/mine.yaml").write_text(text)
    assert main(["validate", "specs"]) == 1
    assert f"did you mean '{meant}'?" in capsys.readouterr().err
