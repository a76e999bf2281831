"""A command that writes one file replaces only what abidsl wrote."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from abidsl.cli import main
from tests.tools import ROOT

WRITERS = {
    "layout": ["layout", "s.ll", "--svg"],
    "bind-c": ["bind", "s.ll", "--language=c", "-o"],
    "bind-rust": ["bind", "s.ll", "--language=rust", "-o"],
    "bind-python": ["bind", "s.ll", "--language=python", "-o"],
    "pipes": ["pipes", "s.ll", "-o"],
    **{
        name: ["generate", "a.yaml", "--only=c", f"--depfile-format={name}", "--depfile"]
        for name in ("make", "ninja", "cargo")
    },
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/saxpy.ll", "s.ll")
    Path("a.yaml").write_text("abidsl: 1\nname: a\nextends: spir\n")


@pytest.mark.parametrize("name", WRITERS)
def test_a_user_s_file_stays(name, capsys):
    Path("link").symlink_to("a.yaml")
    Path("logo.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg'/>")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for output in ("a.yaml", "link", "logo.svg", *([] if "bind" in name else ["s.ll"])):
        assert main([*WRITERS[name], output]) == 1
        assert f"{output}: abidsl did not write this file" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("name", WRITERS)
def test_an_earlier_output_is_replaced_through_its_link(name):
    Path("link").symlink_to("out")
    assert main([*WRITERS[name], "link"]) == 0
    fresh = Path("out").read_bytes()
    Path("out").write_bytes(fresh + b"stale")
    assert main([*WRITERS[name], "link"]) == 0
    assert Path("link").is_symlink() and Path("out").read_bytes() == fresh


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/{}"])
def test_a_stream_is_added_to(name):
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        command = [sys.executable, "-m", "abidsl", *WRITERS["layout"], name.format(log.fileno())]
        stdout = log if name == "/dev/stdout" else subprocess.DEVNULL
        subprocess.run(command, stdout=stdout, pass_fds=[log.fileno()], check=True)
    assert Path("log").read_text().startswith("earlier\n<svg")


def test_init_writes_nothing_through_a_link():
    Path("abidsl.schema.json").symlink_to("absent")
    assert main(["init", "mine"]) == 0
    assert Path("abidsl.schema.json").is_symlink() and not Path("absent").exists()
