"""The manual's commands and snippets work, page by page, in a folder with a copy of examples/.

A block that opens with ```yaml title="NAME" (or any language) is saved under that name. `python`
blocks run in order as one program, which must print any `text` block that directly follows one.
`cpp` blocks that include a generated header compile. In a `console` block each `$ ` line runs, and
must print the lines that follow it, in that order. `...` stands for anything.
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
    r"\b(?:clang|llc|opt|ld\.lld|llvm-\w+)-\d+\b"
    r"|(?<![\w/.-])(?:ocloc|ptxas|nvcc|cmake|meson|glslangValidator|cargo|rustc|git)(?= )"
)
OUTPUT = re.compile(r"^```python\n(?:(?!```).*\n)*```\n\n```text\n((?:.*\n)*?)```", re.MULTILINE)


def missing_line(shown, output):
    printed = (line.rstrip() for line in output.splitlines())
    for line in shown.splitlines():
        pattern = ".*".join(map(re.escape, line.rstrip().split("...")))
        if line.strip() not in ("", "...") and not any(re.fullmatch(pattern, t) for t in printed):
            return line
    return None


def test_shown_lines_must_come_in_order():
    assert missing_line("a\n...\nc...\n", "a\nb\ncd\n") is None
    assert missing_line("b\na\n", "a\nb\n") == "a"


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
        assert missing_line(shown, done.stdout) is None, (command, done.stdout)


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
    done = tools.run(sys.executable, "-", input=program, cwd=tmp_path, env=environment)
    assert missing_line("".join(OUTPUT.findall(text)), done.stdout) is None, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def prose(path):
        return BLOCK.sub("", path.read_text(encoding="utf-8"))

    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            titles = re.findall(r"^#+ (.*)", prose(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], link


def test_the_readme_lists_every_page_and_quotes_real_code():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    for path, excerpt in re.findall(r"^```\w+\n(?:#|//) (\S+/\S+)\n(.*?)^```", readme, re.M | re.S):
        source = " ".join((tools.ROOT / path).read_text(encoding="utf-8").split())
        assert " ".join(excerpt.split()) in source


def test_the_readmes_picture_is_current():
    drawn = tools.abidsl("layout", tools.ROOT / "examples/saxpy.ll", "--svg", "-").stdout
    assert (tools.ROOT / "docs/saxpy.svg").read_text(encoding="utf-8") == drawn
