"""What a run of `abidsl generate` does to its output folder."""

import itertools
import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from abidsl.cli import main
from tests import tools


def write_spec(name, extends="amdhsa-v5", more=""):
    Path(f"specs/{name}.yaml").write_text(f"abidsl: 1\nname: {name}\nextends: {extends}\n{more}")


def snapshot(folder="generated"):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def stamps():
    return {path: path.stat().st_mtime_ns for path in Path("generated").rglob("*")}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("specs").mkdir()
    write_spec("one")
    write_spec("two-b", "one")
    assert main(["generate"]) == 0


def test_the_contract_s_files_are_written_with_a_relative_banner(tmp_path):
    files = snapshot()
    for name in ("python/gpuabi/two_b.py", "cpp/gpuabi/two_b.hpp", "docs/two-b.md"):
        assert b"specs/two-b.yaml" in files[name][:200]
    assert {"python/gpuabi/llvm/two_b.py", "cpp/gpuabi/llvm/two_b.hpp"} <= files.keys()
    for root in (tmp_path, tools.ROOT):
        assert not [name for name, data in files.items() if f"{root}/".encode() in data]


def test_output_depends_on_neither_the_hash_seed_nor_the_working_folder(tmp_path):
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    tools.abidsl("generate", ".", "-o", tmp_path / "again", cwd="specs", env=environment)
    assert snapshot("again") == snapshot()


def test_a_second_run_touches_nothing():
    before = stamps()
    assert main(["generate"]) == main(["generate", "--check"]) == 0
    assert stamps() == before


def test_check_shows_the_diff_and_writes_nothing(capsys):
    write_spec("one", more="address_spaces: {extra: {number: 20}}")
    before = stamps()
    assert main(["generate", "--check"]) == 1
    assert "+    EXTRA = 20" in capsys.readouterr().out
    assert main(["generate", "--check", "-o", "absent"]) == 1
    assert stamps() == before
    assert not Path("absent").exists()


def test_a_removed_spec_loses_its_outputs_and_a_user_s_file_stays():
    Path("generated/cpp/gpuabi/notes.hpp").write_text("mine")
    Path("specs/two-b.yaml").unlink()
    assert main(["generate", "--check"]) == 1
    assert main(["generate"]) == 0
    files = snapshot()
    assert not [name for name in files if "two" in name]
    assert b"two-b" not in files["docs/README.md"]
    assert files["cpp/gpuabi/notes.hpp"] == b"mine"


def test_a_removed_record_loses_its_picture():
    pictures = {name for name in snapshot() if "dispatch_packet" in name}
    write_spec("one", more="remove: [records.dispatch_packet]")
    assert main(["generate"]) == 0
    assert pictures and not pictures & snapshot().keys()


def test_a_renamed_target_loses_its_old_outputs():
    Path("specs/two-b.yaml").write_text("abidsl: 1\nname: three\nextends: one\n")
    assert main(["generate"]) == 0
    assert not [name for name in snapshot() if "two" in name]


@pytest.mark.parametrize(
    "selection",
    [
        ["--target", "one"],
        ["specs/one.yaml"],
        ["--only", "cpp"],
        ["--only", "docs"],
        ["--only", "python"],
    ],
)
def test_selecting_less_removes_nothing(selection):
    before = snapshot()
    assert main(["generate", *selection]) == 0
    assert snapshot() == before


def test_a_file_that_it_did_not_write_is_not_replaced(capsys):
    write_spec("three")
    Path("generated/cpp/gpuabi/three.hpp").write_text("mine")
    before = snapshot()
    assert main(["generate"]) == 1
    assert "three.hpp: abidsl did not write this file" in capsys.readouterr().err
    assert snapshot() == before


def test_one_bad_spec_leaves_the_old_output_whole():
    before = snapshot()
    write_spec("one", more="address_spaces: {extra: {number: 20}}")
    write_spec("two-b", "nothing")
    assert main(["generate"]) == 1
    assert snapshot() == before


def test_a_full_disk_leaves_the_old_output_whole():
    before = snapshot()
    write_spec("one", more="address_spaces: {extra: {number: 20}}")
    write_spec("three")
    done = tools.abidsl(
        "generate",
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (12000, 12000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, "cannot write" in done.stderr) == (1, True), done.stderr
    assert snapshot() == before


def test_an_interrupt_leaves_no_new_folder(monkeypatch):
    count = itertools.count()

    def interrupted(size):
        if (number := next(count)) == 20:
            raise KeyboardInterrupt
        return number.to_bytes(size)

    monkeypatch.setattr(os, "urandom", interrupted)  # It names each staged file.
    assert main(["generate", "-o", "new/deep"]) == 130
    assert not Path("new").exists()


KILLED = """
import os, sys
from abidsl.cli import main

def kill(event, arguments):
    if event == sys.argv[1] and sys.argv[2] in os.fsdecode(arguments[event == "os.rename"]):
        os.kill(os.getpid(), 9)

sys.addaudithook(kill)
main(["generate", "--only", "cpp"])
"""


@pytest.mark.parametrize(
    "moment", [("os.remove", "two_b.py"), ("os.rename", "manifest"), ("os.rename", "three.hpp")]
)
def test_a_killed_run_is_noticed_and_then_completed(moment):
    Path("specs/two-b.yaml").unlink()
    write_spec("three")
    assert tools.run(sys.executable, "-c", KILLED, *moment, check=False).returncode == -9
    Path("specs/three.yaml").unlink()
    assert main(["generate", "--check"]) == 1
    assert main(["generate"]) == main(["generate", "-o", "fresh"]) == 0
    assert snapshot() == snapshot("fresh")


def test_an_output_folder_that_cannot_be_made_is_named(capsys):
    assert main(["generate", "-o", "specs/one.yaml/out"]) == 1
    assert "specs/one.yaml/out: cannot make the folder" in capsys.readouterr().err


def test_runs_at_the_same_time_lose_nothing():
    command = [sys.executable, "-m", "abidsl", "generate", "-o", "shared", "--target"]
    runs = [subprocess.Popen([*command, name]) for name in ("one", "two-b", "one")]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert snapshot("shared") == snapshot()


def test_a_manifest_cannot_point_outside_the_folder(capsys):
    entries = {"gpuabi/gone": {"spec": "gone.yaml", "files": ["../specs/one.yaml"]}}
    Path("generated/.abidsl-manifest.json").write_text(json.dumps({"entries": entries}))
    assert main(["generate"]) == 1
    assert "damaged" in capsys.readouterr().err
    assert Path("specs/one.yaml").exists()


def test_a_moved_project_is_still_up_to_date(tmp_path, monkeypatch):
    for folder in ("specs", "generated"):
        shutil.move(folder, tmp_path / "moved here" / folder)
    monkeypatch.chdir("moved here")
    assert main(["generate", "--check"]) == 0


def test_an_output_folder_that_moves_in_among_the_specs_loses_nothing():
    Path("vendor").mkdir()
    Path("vendor/three.yaml").write_text("abidsl: 1\nname: three\nextends: spir64\n")
    assert main(["generate", "specs", "vendor", "--only", "c", "-o", "out"]) == 0
    shutil.move("out", "specs/out")
    for _ in range(2):
        assert main(["generate", "specs", "--only", "c", "-o", "specs/out"]) == 0
        assert Path("specs/out/c/gpuabi/three.h").exists()


def test_another_installation_leaves_a_checkout_as_it_is():
    for name in ("specs", "generated", "abidsl"):
        shutil.copytree(tools.ROOT / name, f"checkout/{name}")
    before = snapshot("checkout/generated")
    assert main(["generate", "checkout/specs", "-o", "checkout/generated"]) == 0
    assert snapshot("checkout/generated") == before


def test_two_packages_share_a_program():
    assert main(["generate", "--package", "mine"]) == 0
    script = "import gpuabi.one, mine.one; print(mine.one.layout([mine.types.i8]).size)"
    assert tools.run(sys.executable, "-c", script, cwd="generated/python").stdout == "264\n"
    source = (
        "#include <gpuabi/one.hpp>\n#include <mine/one.hpp>\n"
        "static_assert(mine::one::layout({mine::types::i8}).size == 264u);"
    )
    tools.run(
        "g++", *tools.WARNINGS, "-fsyntax-only", "-Igenerated/cpp", "-xc++", "-", input=source
    )


def test_a_user_s_templates_are_rendered_for_each_target(capsys):
    Path("mine/rust").mkdir(parents=True)
    template = Path("mine/rust/{target}.rs.j2")
    template.write_text(
        "{% for s in spec.address_spaces[:2] %}\n"
        "{{ s.name | constant }} = {{ s.number }};\n{% endfor %}"
    )
    assert main(["generate", "--templates", "mine", "--only", "templates", "-o", "own"]) == 0
    assert snapshot("own")["rust/two_b.rs"] == b"GENERIC = 0;\nGLOBAL = 1;\n"
    assert not Path("own/cpp").exists()
    template.write_text("\n{{ spec.nothing }}")
    assert main(["generate", "--templates", "mine"]) == 1
    assert "{target}.rs.j2:2: " in capsys.readouterr().err


def test_snippets_leave_what_whole_modules_need():
    before = snapshot()
    assert main(["generate", "--section", "images"]) == 0
    assert before.keys() < snapshot().keys()


def test_a_removed_template_loses_its_output_and_another_folder_s_stays():
    for name in ("mine/kept", "mine/gone", "other/apart"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(f"{name}.j2").write_text("")
    words = ["generate", "--target", "one", "--only", "templates", "-o", "own", "--templates"]
    assert main([*words, "mine"]) == main([*words, "other"]) == 0
    Path("mine/gone.j2").unlink()
    assert main([*words, "mine"]) == 0
    assert snapshot("own").keys() == {".abidsl-manifest.json", "one_kept", "one_apart"}


def test_the_depfile_names_parents_and_templates(capsys):
    words = ["generate", "specs/two-b.yaml", "--only", "cpp"]
    assert main([*words, "--depfile", "out.d", "--depfile-target", "a stamp"]) == 0
    rule = Path("out.d").read_text()
    assert rule.startswith("a\\ stamp:")
    for name in ("specs/one.yaml", "specs/amdgcn.yaml", "cpp/target.hpp.j2", "runtime/rules.hpp"):
        assert name in rule
    capsys.readouterr()
    assert main([*words, "--list-outputs", "-o", "listed"]) == 0
    listed = capsys.readouterr().out.splitlines()
    assert not Path("listed").exists()
    assert main([*words, "-o", "listed"]) == 0
    assert {f"listed/{name}" for name in snapshot("listed") if name[0] != "."} == set(listed)


def test_a_target_is_selected_however_it_is_spelled():
    assert main(["generate", "--target", "TWO_B", "--target", "Intel_VC", "--only", "docs"]) == 0
    assert "docs/intel-vc.md" in snapshot()


@pytest.mark.parametrize("flags", [[], ["--check"]])
def test_an_output_folder_that_links_to_itself_is_named(capsys, flags):
    Path("loop").symlink_to("loop")
    assert main(["generate", "-o", "loop", *flags]) == 1
    assert capsys.readouterr().err.startswith("abidsl: error: loop")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("cpp/gpuabi/one.hpp", "// Mine now.\n"),
        ("docs/README.md", "<!-- Generated by abidsl, then rewritten. -->\n"),
        ("docs/README.md", "Ours start:\n\n// Generated by abidsl. Do not edit; run `abidsl x`"),
    ],
)
def test_a_hand_written_file_at_a_listed_path_is_not_replaced(capsys, path, text):
    Path("generated", path).write_text(text)
    before = snapshot()
    assert main(["generate"]) == 1
    assert f"{path}: abidsl did not write this file" in capsys.readouterr().err
    assert snapshot() == before


def test_an_edited_output_that_keeps_its_banner_is_restored():
    before = snapshot()
    for name in ("cpp/gpuabi/one.hpp", "docs/one.md", "docs/one.implicit-arguments.svg"):
        Path("generated", name).write_bytes(before[name].replace(b"\n", b"\r\n") + b"more")
    assert main(["generate"]) == 0
    assert snapshot() == before


def test_what_a_user_put_in_place_of_a_removed_spec_s_output_stays():
    header, page = Path("generated/cpp/gpuabi/two_b.hpp"), Path("generated/docs/two-b.md")
    header.write_text("mine")
    page.rename("kept.md")
    page.symlink_to("../../kept.md")
    Path("specs/two-b.yaml").unlink()
    assert main(["generate"]) == main(["generate", "--check"]) == 0
    assert header.read_text() == "mine" and page.is_symlink()


@pytest.mark.parametrize("name", ["cpp/gpuabi/one.hpp", ".abidsl-manifest.json"])
def test_a_link_is_not_replaced(capsys, name):
    link = Path("generated", name)
    link.rename("elsewhere")
    link.symlink_to(Path("elsewhere").resolve())
    assert main(["generate"]) == 0
    write_spec("one", more="address_spaces: {extra: {number: 20}}")
    assert main(["generate"]) == 1
    assert "did not make this symbolic link" in capsys.readouterr().err
    assert link.is_symlink()


def test_an_output_without_a_banner_is_known_by_its_digest():
    Path("mine").mkdir()
    words = ["generate", "--target", "one", "--only", "templates", "--templates", "mine"]
    for text in ("first", "second"):
        Path("mine/list.j2").write_text(text)
        assert main(words) == 0
    assert main(["generate", "--only", "docs"]) == 0
    Path("mine/list.j2").write_text("third")
    assert main(words) == 0
    Path("generated/one_list").write_text("by hand")
    assert main(words) == 1
    assert Path("generated/one_list").read_text() == "by hand"


@pytest.mark.parametrize("place", ["moved/deeper", "other/generated"])
def test_moving_the_output_folder_removes_no_spec_s_files(place):
    Path("other/specs").mkdir(parents=True)
    Path("other/specs/far.yaml").write_text("abidsl: 1\nname: far\nextends: spir\n")
    spec = "other/specs/far.yaml" if place.startswith("other") else "specs/one.yaml"
    before = snapshot()
    Path(place).parent.mkdir(exist_ok=True)
    shutil.move("generated", place)
    for _ in range(2):
        assert main(["generate", spec, "-o", place, "--only", "cpp"]) == 0
        assert not before.keys() - snapshot(place).keys()


def test_a_spec_deleted_from_beside_a_given_one_loses_its_outputs():
    Path("specs/two-b.yaml").unlink()
    assert main(["generate", "specs/one.yaml"]) == 0
    assert not [name for name in snapshot() if "two" in name]
