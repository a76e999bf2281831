import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from abidsl.cli import main
from abidsl.spec.load import build_specs, load_spec
from abidsl.spec.resolved import as_yaml
from abidsl.spec.schema import SCHEMA_PATH
from abidsl.system.locations import SPECS
from tests.tools import ROOT


@pytest.fixture
def abidsl(capsys, write):
    def run(*words):
        return main([str(word) for word in words]), *capsys.readouterr()

    return run


def test_the_shipped_specs_and_their_examples_hold(abidsl):
    status, out, err = abidsl("validate", SPECS)
    assert (status, err) == (0, "")
    assert re.fullmatch(r"ok: \d\d specs, [1-9]\d* examples\n", out)


def test_validate_reports_in_three_forms(abidsl, write):
    path = write("a,b 100%.yaml", name="a", extends="spir", evidence="50%")
    message = "`evidence` cannot be '50%'; the choices are hardware, driver, compiler, source"
    status, out, err = abidsl("validate", path)
    assert (status, out, err.split("\n")[0]) == (1, "", f"{path}:4:11: error[bad-value]: {message}")
    assert abidsl("show", path) == (1, "", err)

    status, out, _ = abidsl("validate", "--json", path)
    error = {"file": str(path), "line": 4, "column": 11, "code": "bad-value", "message": message}
    report = {"format": 1, "specs": [], "errors": [error], "warnings": []}
    assert (status, json.loads(out)) == (1, report)

    status, out, _ = abidsl("validate", "--format", "github", path)
    place = "file=a%2Cb 100%25.yaml,line=4,col=11,title=bad-value"
    assert (status, out) == (1, f"::error {place}::{message.replace('%', '%25')}\n")


@pytest.mark.parametrize(
    ("example", "problem"),
    [
        (
            "parameters: [i8, i32], offsets: [0, 1]",
            "expected offsets [0, 1], but the spec gives [0, 4]",
        ),
        ("parameters: [i8], sizes: [1, 1]", "expected sizes [1, 1], but the spec gives [1]"),
        (
            "parameters: [ptr], kinds: [value]",
            "expected kinds [value], but the spec gives [buffer]",
        ),
        (
            "parameters: [i8], function_attributes: amdgpu-implicitarg-num-bytes=16, size: 0",
            "expected size 0, but the spec gives 24",
        ),
        ("parameters: [i8], refused: byval", "the kernel is not refused"),
        ("parameters: [ptr byval(i8)], size: 8", "the kernel is refused: "),
        (
            "parameters: [ptr byval(i8)], refused: wide",
            "the kernel is refused for another reason: ",
        ),
        ("parameters: [int], size: 4", "cannot read 'int': "),
    ],
)
def test_validate_runs_examples(abidsl, write, example, problem):
    path = write("a.yaml", extends="amdhsa-v5", examples=f"[{{name: e, {example}}}]")
    status, _, err = abidsl("validate", path)
    head, line, _ = err.splitlines()
    assert status == 1
    assert f"error[example-failed]: example 'e': {problem}" in head
    assert line.startswith("    4 | examples:")


def test_what_show_prints_loads_to_the_same_model(tmp_path):
    for built in build_specs([SPECS]):
        (tmp_path / "shown").write_text(as_yaml(built), encoding="utf-8")
        shown = load_spec(tmp_path / "shown")
        assert (shown, shown.doc, shown.source) == (built.spec, built.spec.doc, built.spec.source)


def test_show_tells_where_each_fact_came_from(abidsl, write):
    write("base.yaml", extends="spir", address_spaces="\n  'on': {number: 7}", triple="'1e3'")
    path = write("a.yaml", extends="base", doc='"two\\nlines # 32:32"')
    _, out, _ = abidsl("show", path)
    assert "  'on': {number: 7}  # base.yaml:5\n" in out
    assert 'triple: "1e3"  # base.yaml:6\n' in out
    assert 'doc: "two\\nlines # 32:32"  # a.yaml:4\n' in out
    shown = json.loads(abidsl("show", path, "--json")[1])
    assert yaml.safe_load(out).items() < shown.items()
    assert shown["origins"]["address_spaces.on"] == {"file": "base.yaml", "line": 5}
    assert shown["origins"]["arguments.buffer"]["file"] == str(SPECS / "opencl.yaml")


def test_schema_prints_the_schema(abidsl):
    assert abidsl("schema") == abidsl("schema", "--json") == (0, SCHEMA_PATH.read_text(), "")


@pytest.mark.parametrize("parent", [None, "opencl", "portable", "AMDHSA-v5", "nvptx-cuda"])
def test_init_starts_a_valid_spec_with_valid_suggestions(abidsl, parent):
    path = Path("new folder/my-gpu.yaml")
    extends = ["--extends", parent] if parent else []
    assert abidsl("init", "my-gpu", "-o", path.parent, *extends) == (0, f"{path}\n", "")
    assert abidsl("validate", path.parent)[0] == 0
    text = path.read_text()
    schema = re.match(r"# yaml-language-server: \$schema=(.*)", text)[1]
    assert (path.parent / schema).read_bytes() == SCHEMA_PATH.read_bytes()

    if parent == "opencl":  # It has no address spaces, so the file has that key already.
        text = text.replace("# address_spaces:\n#   scratch: {number: 42}\n", "")
    if parent == "portable":
        text = text.replace("sizes: [4, 4]", "offsets: [null, null]")
    path.write_text(re.sub(r"(?m)^# (  |\w+:$)", r"\1", text))
    assert abidsl("validate", path)[::2] == (0, "")


def test_init_extends_a_path(abidsl, write):
    parent = write("my base/p.yaml", extends="spir")
    assert abidsl("init", "null", "--extends", parent, "-o", "out")[0] == 0
    assert load_spec("out/null.yaml").files[1] == parent.resolve()


@pytest.mark.parametrize("words", [["taken"], ["a__b"], ["../up"], ["a", "--extends", "absent"]])
def test_a_failed_init_changes_nothing(abidsl, words):
    Path("taken.yaml").write_text("mine")
    status, out, err = abidsl("init", *words)
    assert (status, out) == (1, "")
    assert words[-1] in err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"taken.yaml": "mine"}


def test_the_pre_commit_hooks_pass_on_fresh_output_and_fail_on_a_broken_spec(abidsl, write):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    commands = [[*shlex.split(hook["entry"])[1:], *hook["args"]] for hook in hooks]
    write("specs/a.yaml", extends="spir")
    assert abidsl("generate")[0] == 0
    assert [abidsl(*command)[0] for command in commands] == [0, 0]
    write("specs/a.yaml", extends="absent")
    assert [abidsl(*command)[0] for command in commands] == [1, 1]
