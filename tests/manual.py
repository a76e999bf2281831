"""Runs a page's commands and snippets, in a folder with a copy of the examples.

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

from tests import everything, tools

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


def run_page(page, examples, folder):
    shutil.copytree(examples, folder / "examples")
    text = page.read_text(encoding="utf-8")
    programs = [Path(sys.executable).parent, tools.WHEEL_TOOLS, os.environ["PATH"]]
    own, shipped = folder / "generated", everything.folder()
    environment = os.environ | {
        "PATH": os.pathsep.join(map(str, programs)),
        "PYTHONPATH": os.pathsep.join([str(own / "python"), str(shipped / "python")]),
    }
    program = ""
    for language, title, block in BLOCK.findall(text):
        if title:
            (folder / title).parent.mkdir(exist_ok=True)
            (folder / title).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block, folder, environment)
        elif language == "python":
            program += block
        elif language == "cpp" and "#include <gpuabi/" in block and "/llvm/" not in block:
            includes = ["-I", own / "cpp", "-I", shipped / "cpp"]
            tools.run("g++", "-std=c++17", "-fsyntax-only", *includes, "-xc++", "-", input=block)
    done = tools.run(sys.executable, "-", input=program, cwd=folder, env=environment)
    assert missing_line("".join(OUTPUT.findall(text)), done.stdout) is None, done.stdout
