"""`abidsl diff`: what it takes, what it prints, and its status."""

import json
import re

import pytest

from abidsl.cli import main
from abidsl.compare.diff.changes import Code
from tests.binary.compilers import cubin, ptx
from tests.compare.diff.test_builds import EDITS as BUILD_EDITS
from tests.compare.diff.test_specs import EDITS as SPEC_EDITS
from tests.tools import CASES, ROOT, abidsl

APPENDED = str(CASES / "24_trailing_scratch.ll")


@pytest.fixture
def diff(capsys):
    def run(*arguments):
        try:
            status = main(["diff", *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_specs_by_name_and_by_path(diff):
    same = diff("AMDHSA_V5", ROOT / "specs/amdhsa-v5.yaml")
    assert same == (0, "amdhsa-v5: no changes\n", "")
    assert diff("amdhsa-v5", "amdhsa-v6")[0] == 0
    status, out, _ = diff("amdhsa-v4", "amdhsa-v5")
    assert status == 1
    assert re.search(
        r"^breaks-binary +size-changed +implicit_arguments.size: was 56, now 256$", out, re.M
    )


def test_a_spec_is_known_by_its_content(diff, tmp_path):
    copy = tmp_path / "spir.yaml.orig"
    copy.write_bytes(
        b"\xef\xbb\xbf" + (ROOT / "specs/spir.yaml").read_bytes().replace(b"\n", b"\r\n")
    )
    assert diff(copy, "spir") == (0, "spir: no changes\n", "")


def test_it_says_when_it_compared_sizes_only(diff, tmp_path):
    files = {}
    for side, (first, second) in {"old": ("f32", "u32"), "new": ("u32", "f32")}.items():
        text = ptx(f".visible .entry k(.param .{first} a, .param .{second} b) {{ ret; }}")
        for suffix, data in {"ptx": text, "cubin": cubin(text)}.items():
            files[side, suffix] = tmp_path / f"{side}.{suffix}"
            files[side, suffix].write_bytes(data)
    status, out, err = diff(files["old", "cubin"], files["new", "cubin"])
    assert (status, out) == (
        0,
        "nvptx-cuda, 1 kernel compared (2 arguments by size only): no changes\n",
    )
    assert "only offsets and sizes are compared" in err
    status, out, _ = diff(files["old", "cubin"], files["new", "ptx"], "--json")
    assert (status, json.loads(out)["sizes_only"]) == (0, {"k": ["a", "b"]})
    status, out, _ = diff(files["old", "ptx"], files["new", "ptx"], "--json")
    assert (status, json.loads(out)["sizes_only"]) == (1, {})


def test_case_24_as_json(diff):
    status, out, _ = diff(
        APPENDED, APPENDED, "--old-kernel=before", "--new-kernel=after", "--cpu=sm_80", "--json"
    )
    change = {"impact": "breaks-binary", "kernel": "before", "variable": None, "target": None}
    assert status == 1
    assert json.loads(out) == {
        "format": 1,
        "compared": "builds",
        "old_target": "nvptx-cuda",
        "new_target": "nvptx-cuda",
        "kernels": 1,
        "variables": 0,
        "targets": None,
        "ignored": {},
        "breaking": True,
        "sizes_only": {},
        "changes": [
            change
            | {
                "code": "argument-added",
                "place": "profile",
                "message": "it is new, argument 3 at 24",
            },
            change
            | {"code": "size-changed", "place": "", "message": "the buffer's size was 24, now 32"},
        ],
        "warnings": [],
    }


def test_one_file_for_two_processors_or_targets(diff, tmp_path):
    file = tmp_path / "k.ll"
    file.write_text("define ptx_kernel void @k(ptr %p, ptr byval(i8) align 64 %b) { ret void }")
    both = (file, file, "--target", "nvptx-cuda", "--cpu", "sm_80")
    assert diff(*both) == (0, "nvptx-cuda, 1 kernel compared: no changes\n", "")
    status, out, _ = diff(*both, "--new-cpu", "sm_90")
    assert status == 1
    assert "k: b: it was at 32, now at 48" in out
    prefix = CASES / "15_mesa_prefix.ll"
    assert diff(prefix, prefix, "--old-target=amdgcn-mesa3d", "--new-target=clover-r600")[0] == 1


def test_saved_json_against_stdin_and_a_rename(tmp_path):
    saved = tmp_path / "abi.json"
    saved.write_text(abidsl("layout", APPENDED, "--json").stdout)
    text = (CASES / "24_trailing_scratch.ll").read_text().replace("%profile", '%"a\\0Ab"')
    done = abidsl("diff", saved, "-", input=text, check=False)
    assert done.returncode == 1
    assert done.stdout.startswith("breaks-names  renamed  after: a\\nb: it was named profile\n")
    assert "warning: new: no processor is named" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["nvptx-cuda", APPENDED], 1, "nvptx-cuda is a spec, but .* is not"),
        ([APPENDED, "a.yml"], 1, "a.yml is a spec, but .* is not"),
        (["amdhsa-5", "spir"], 1, "no target or file is named 'amdhsa-5'; did you mean"),
        (["absent.yaml", "spir"], 1, "absent.yaml"),
        ([APPENDED, APPENDED, "--kernel=befor"], 1, "did you mean 'before'"),
        ([APPENDED, APPENDED, "--kernel=before", "--new-kernel=aftr"], 1, "did you mean 'after'"),
        ([APPENDED, APPENDED, "--target=spir"], 1, "spir finds no kernel"),
        (["spir", "spir", "--new-cpu=x"], 2, "are for builds"),
        (["spir", "spir", "--ignore=renamd"], 2, "did you mean 'renamed'"),
        (["-", "-"], 2, "only one side"),
    ],
)
def test_mistakes(diff, arguments, status, message):
    found, out, err = diff(*arguments)
    assert (found, out) == (status, "")
    assert re.search(message, err)


def test_every_code_is_documented_with_its_impact_and_has_a_case():
    page = (ROOT / "docs/diff.md").read_text()
    documented = set(re.findall(r"^\| `([a-z-]+)` \| ([a-z-]+) \|", page, re.M))
    assert documented == {(code.word, code.impact) for code in Code}
    tested = {word for *_, words in SPEC_EDITS for word in words}
    tested |= {word for *_, words in BUILD_EDITS for word in words.split()}
    tested |= {"target-added", "target-removed"}  # In test_folders.py.
    tested |= {"pointee-changed"}  # In test_pointees.py.
    assert tested == {code.word for code in Code}


def test_an_ignored_change_passes_and_is_counted(diff):
    words = (APPENDED, APPENDED, "--old-kernel=before", "--new-kernel=after")
    status, out, _ = diff(*words, "--ignore=argument-added")
    assert status == 1 and out.endswith(": 1 breaks-binary, 1 ignored\n")
    both = (*words, "--ignore=argument-added", "--ignore=size-changed")
    assert diff(*both)[:2] == (0, "nvptx-cuda, 1 kernel compared: 2 ignored\n")
    assert json.loads(diff(*both, "--json")[1])["ignored"] == {
        "argument-added": 1,
        "size-changed": 1,
    }
    assert diff("amdhsa-v5", "amdhsa-v6", "--ignore=description-changed")[1].endswith("ignored\n")


def test_ignoring_the_loss_of_every_kernel_is_no_pass(diff, tmp_path):
    for name in "ab":
        (tmp_path / name).write_bytes(ptx(f".visible .entry {name}() {{ ret; }}"))
    status, _, err = diff(tmp_path / "a", tmp_path / "b", "--ignore=kernel-removed")
    assert status == 1 and "the builds have no kernel in common" in err


def test_a_long_report_is_grouped_by_template(diff, tmp_path):
    for side, type in (("old", "u32"), ("new", "f32")):
        heads = [f"_Z4fillILi{n}EEvv(.param .{type} a)" for n in range(50)]
        entries = (f".entry {head} {{ ret; }}" for head in [*heads, f"alone(.param .{type} b)"])
        (tmp_path / side).write_bytes(ptx("\n".join(entries)))
    status, out, _ = diff(tmp_path / "old", tmp_path / "new")
    assert (status, out.splitlines()) == (
        1,
        [
            "breaks-binary  argument-retyped  51 kernels",
            "    fill (50 kernels): a: its type was i32, now float",
            "    alone: b: its type was i32, now float",
            "--all lists every change",
            "nvptx-cuda, 51 kernels compared: 51 breaks-binary",
        ],
    )
    assert len(diff(tmp_path / "old", tmp_path / "new", "--all")[1].splitlines()) == 52
