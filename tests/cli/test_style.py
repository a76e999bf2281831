"""`generate --style`."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from abidsl.cli import main
from tests.tools import CASES


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my abi").mkdir()
    Path("my abi/chip.yaml").write_text("abidsl: 1\nname: chip\nextends: amdhsa-v5\n")
    shutil.copy(CASES / "55_style.yaml", "style.yaml")


def command_in(file, folder):
    comments = re.sub(r"\n *(//|#|\*) ", " ", file.read_text())
    words = shlex.split(re.search(r"run `abidsl ([^`]*)`", comments)[1])
    return [folder if word == "DIR" else word for word in words]


@pytest.mark.parametrize(
    "flags",
    [
        "--section records --section pipes --only c --only cpp --only rust --only python",
        "--only c --only rust --flat --package acme",
        "--only cpp --only python --only llvm",
    ],
)
def test_the_banner_s_command_makes_the_same_file(flags):
    assert main(["generate", "my abi", "--style=style.yaml", "-o", "out", *flags.split()]) == 0
    files = sorted(Path("out").rglob("*chip*"))
    assert len(files) >= 2
    for number, file in enumerate(files):
        assert "SPDX-License-Identifier: MIT" in file.read_text()[:60]
        assert main(command_in(file, f"again{number}")) == 0
        assert Path(f"again{number}", *file.parts[1:]).read_bytes() == file.read_bytes()


def test_an_edited_style_replaces_the_earlier_output():
    words = ["generate", "my abi", "--section=records", "--style=style.yaml"]
    words += [f"--only={language}" for language in ("c", "cpp", "rust", "python")]
    Path("style.yaml").write_text("banner: |\n" + "  A long licence. */\n\n" * 200)
    assert main(words) == 0
    Path("style.yaml").write_text("banner: Short")
    assert main([*words, "--check"]) == 1
    assert main(words) == 0
    assert "Short" in Path("generated/c/gpuabi/sections/chip_records.h").read_text()


def test_a_clash_names_both_and_writes_nothing(capsys):
    Path("style.yaml").write_text("names: {member: '{snake}'}")
    fields = "{unitId: {offset: 0, type: u8}, unitID: {offset: 1, type: u8}}"
    record = f"records: {{it: {{size: 2, align: 1, fields: {fields}}}}}"
    Path("it.yaml").write_text(f"abidsl: 1\nname: it\n{record}")
    assert main(["generate", "it.yaml", "--section=records", "--only=c", "--style=style.yaml"]) == 1
    error = capsys.readouterr().err
    assert "'unitId'" in error and "'unitID'" in error
    assert not Path("generated").exists()
