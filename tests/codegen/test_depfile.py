"""The rule from --depfile, as the real Make and Ninja read it."""

import os
import shlex
import sys

import pytest

from tests.tools import abidsl, run

GENERATE = (
    f"{shlex.quote(sys.executable)} -m abidsl generate --only cpp --section images -o abi"
    " --depfile abi.d --depfile-target stamp"
)
MAKEFILE = f"stamp:\n\t{GENERATE} --depfile-outputs\n\ttouch $@\n-include abi.d\n"
NINJA = f"""rule abi
  command = {GENERATE} FLAGS && touch stamp
  depfile = abi.d
build stamp: abi
"""
BUILDS = {
    "make": ("make", "Makefile", MAKEFILE, "a b#c$d:e=f%g;h|i[1]*?(j)\\k'\"é"),
    "ninja": (
        "ninja",
        "build.ninja",
        NINJA.replace("FLAGS", "--depfile-format ninja"),
        "a b#$:=%[1]é",
    ),
    "ninja-by-default": ("ninja", "build.ninja", NINJA.replace("FLAGS", ""), "a b"),
}


@pytest.mark.parametrize("name", BUILDS)
def test_a_build_follows_its_specs(name, tmp_path):
    program, file, text, odd = BUILDS[name]
    project = tmp_path / odd
    specs, made = project / "specs", project / "abi/cpp/gpuabi/sections"
    (specs / "more").mkdir(parents=True)
    (project / file).write_text(text)

    def write(path, name, more=""):
        (specs / path).write_text(f"abidsl: 1\nname: {name}\nextends: spir\n{more}")

    def build():
        assert "written" in run(program, cwd=project).stdout
        assert "written" not in run(program, cwd=project).stdout
        return {header.name.partition("_")[0] for header in made.glob("*_images.hpp")}

    write("one.yaml", "one")
    assert build() == {"one"}
    write("one.yaml", "one", "images: {tile_t: {dimensions: 2, access: [read_only]}}")
    assert build() and "tile_t" in (made / "one_images.hpp").read_text()
    write("more/two.yaml", "two")
    os.utime(specs / "more/two.yaml", (1, 1))
    assert build() == {"one", "two"}
    (specs / "one.yaml").rename(specs / "moved.yaml")
    assert build() == {"one", "two"}
    (specs / "moved.yaml").unlink()
    assert build() == {"two"}
    if program == "make":
        (made / "two_images.hpp").unlink()
        assert build() == {"two"}


def test_a_path_cannot_give_cargo_a_directive(tmp_path):
    spec = tmp_path / "a\ncargo:warning=b.yaml"
    spec.write_text("abidsl: 1\nname: one\nextends: spir\n")
    flags = ["--only=rust", "--depfile=-", "--depfile-format=cargo"]
    done = abidsl("generate", spec, *flags, check=False, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "since it holds a line break" in done.stderr
