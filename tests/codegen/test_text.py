"""Whatever a spec says, it stays inside its comment or its string."""

import ast
import json

import pytest

from abidsl import runtime as rt
from abidsl.emit.cpp import literals as cpp
from abidsl.emit.python import literals as python
from abidsl.runtime.model import types as t
from abidsl.targets import catalog
from tests import tools
from tests.codegen import driver

AWKWARD = [
    "*/ int broken; /*",
    '""" + broken + """',
    "''' \" \\\" {{ 7 * 7 }} {% raw %} {# #}",
    "ends with a backslash \\",
    "ends with a trigraph ??/",
    "two\nlines\rand\x0cmore\u2028breaks\n#error broken",
    "coding: rot13",
    "x" * 95 + " \\ " + "y" * 95,
    "größe \u202e 漢字 \x1b[0m \\N{DASH} \\x4 ???=",
]
EVERYTHING = " ".join(AWKWARD) + " \\"


@pytest.mark.parametrize("words", AWKWARD)
def test_python_reads_back_the_same_text(words):
    assert ast.literal_eval(python.string(words)) == words
    assert ast.parse((python.comment(words) + "x = 1\n").encode()).body[0].value.value == 1
    assert len(ast.parse(python.docstring(words)).body) == 1


def test_cpp_reads_back_the_same_text(tmp_path):
    body = "".join(
        f"{cpp.comment(words)}std::fputs({cpp.string(words)}, stdout);\n" for words in AWKWARD
    )
    source = f"#include <cstdio>\nint main() {{\n{body}}}\n"
    tools.run("g++", *tools.WARNINGS, "-xc++", "-", "-o", tmp_path / "print", input=source)
    assert tools.run(tmp_path / "print").stdout == "".join(AWKWARD).replace("\r", "\n")


def test_a_spec_full_of_awkward_text_generates_working_code(tmp_path):
    said = {"doc": EVERYTHING, "source": EVERYTHING}
    reason = '*/ """ {{ x }} ??/ \\'
    field = {"offset": 208, "type": "u64", "value": "supplied", **said}
    spec = {
        "abidsl": 1,
        "name": "awkward",
        "extends": "amdhsa-v5",
        **said,
        "address_spaces": {"extra": {"number": 20, **said}},
        "images": {"odd_t": {"dimensions": 1, "access": ["read_only"], **said}},
        "arguments": [
            {
                "name": "odd",
                "before": "pipe",
                "when": {"attribute": '"*/\\'},
                "then": {"refuse": reason},
                **said,
            }
        ],
        "implicit_arguments": {"fields": {"mine": field}, **said},
        "records": {"mine": {"size": 216, "align": 8, "fields": {"one": field}, **said}},
    }
    path = tmp_path / "awk ward.yaml"
    path.write_text(json.dumps(spec))
    tools.abidsl("generate", path, "-o", tmp_path)
    question = ("classify", rt.Function(), rt.Parameter(t.i8, attributes=['"*/\\']))
    program = driver.build(tmp_path, tmp_path / "cpp", ["awkward"])
    assert driver.ask(program, "awkward", [question]) == [f"refused 0 {reason}"]
    target = catalog.target(path)
    assert driver.answer(target, *question) == f"refused 0 {reason}"
    assert target.doc == EVERYTHING
    for file in (tmp_path / "python").rglob("awkward.py"):
        assert "broken" not in {
            getattr(n, "id", "") for n in ast.walk(ast.parse(file.read_bytes()))
        }
