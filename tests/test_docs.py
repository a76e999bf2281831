"""The manual's commands and snippets work, page by page, in a folder with a copy of examples/.

A block that opens with ```yaml title="NAME" (or any language) is saved under that name. `python`
blocks run in order as one program. `cpp` blocks that include a generated header compile. In a
`console` block each `$ ` line runs, and must print the lines that follow it, apart from `...`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import tools

PAGES = [tools.ROOT / "README.md", *sorted((tools.ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
COMPILERS = re.compile(
    r"\b(?:clang|llc|opt|ld\.lld|llvm-\w+)-\d+\b|\b(?:ocloc|ptxas|cmake|meson)\b"
)


def run_console(block, folder, environment):
    for command, shown in COMMAND.findall(block):
        for program in COMPILERS.findall(command):
            tools.require(program)
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        # A command may fail only where the page shows what it says.
        assert done.returncode == 0 or (done.returncode == 1 and shown), (command, done.stdout)
        printed = [line.rstrip() for line in done.stdout.splitlines()]
        for line in shown.splitlines():
            pattern = ".*".join(map(re.escape, line.rstrip().split("...")))
            assert any(re.fullmatch(pattern, text) for text in printed) or line.strip() in (
                "",
                "...",
            ), (command, line, done.stdout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_true(page, tmp_path):
    shutil.copytree(tools.ROOT / "examples", tmp_path / "examples")
    text = page.read_text(encoding="utf-8")
    programs = [Path(sys.executable).parent, tools.WHEEL_TOOLS, os.environ["PATH"]]
    own, shipped = tmp_path / "generated", tools.ROOT / "generated"
    environment = os.environ | {
        "PATH": os.pathsep.join(map(str, programs)),
        "PYTHONPATH": os.pathsep.join([str(own / "python"), str(shipped / "python")]),
    }
    program = ""
    for language, title, block in BLOCK.findall(text):
        if title:
            (tmp_path / title).parent.mkdir(exist_ok=True)
            (tmp_path / title).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block, tmp_path, environment)
        elif language == "python":
            program += block
        elif language == "cpp" and "#include <gpuabi/" in block and "/llvm/" not in block:
            includes = ["-I", own / "cpp", "-I", shipped / "cpp"]
            tools.run("g++", "-std=c++17", "-fsyntax-only", *includes, "-xc++", "-", input=block)
    tools.run(sys.executable, "-", input=program, cwd=tmp_path, env=environment)

    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", text)):
        assert (page.parent / link).exists(), link


def test_the_readme_lists_every_page_and_quotes_real_code():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    for path, excerpt in re.findall(r"^```\w+\n(?:#|//) (\S+/\S+)\n(.*?)^```", readme, re.M | re.S):
        source = " ".join((tools.ROOT / path).read_text(encoding="utf-8").split())
        assert " ".join(excerpt.split()) in source
