"""`abidsl diff` of two folders of specs, and of a folder and a git revision."""

import json
import shutil
from pathlib import Path

import pytest

from abidsl.cli import main
from tests.tools import run

FAMILY = "abstract: true\naddress_spaces: {scratch: {number: 40}}"


def write(path, extends, more=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"abidsl: 1\nname: {Path(path).stem}\nextends: {extends}\n{more}")


def git(*words):
    return run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *words).stdout


def commit():
    git("add", "--all")
    git("commit", "--no-gpg-sign", "-m", "Specs")


@pytest.fixture
def diff(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    git("init")

    def diff(*words):
        status = main(["diff", *words, "--json"])
        out, err = capsys.readouterr()
        changes = json.loads(out)["changes"] if out else []
        return status, [(c["target"], c["code"]) for c in changes] if out else err

    return diff


def test_targets_are_paired_by_name(diff, capsys):
    write("old/family.yaml", "spir", FAMILY)
    for name in ("chip", "gone"):
        write(f"old/{name}.yaml", "family")
    shutil.copytree("old", "new")
    assert diff("old", "new") == (0, [])
    write("new/family.yaml", "spir", FAMILY.replace("40", "41"))
    Path("new/gone.yaml").unlink()
    write("new/deep/fresh.yaml", "family")
    changes = [("chip", "address-space-changed"), ("gone", "target-removed")]
    assert diff("old", "new") == (1, [*changes, ("fresh", "target-added")])
    main(["diff", "old", "new"])
    assert "old to new, 1 target compared: 1 breaks-binary" in capsys.readouterr().out


def test_one_side_does_not_lend_the_other_a_parent(diff):
    write("old/chip.yaml", "spir")
    write("new/chip.yaml", "spir")
    write("new/spir.yaml", "spir", "address_spaces: {local: {number: 40}}")
    assert ("chip", "address-space-changed") in diff("old", "new", "--specs", "new")[1]


@pytest.mark.parametrize("parent", ["../base/family.yaml", "family"])
def test_a_revision_brings_its_own_parents(diff, parent):
    write("base/family.yaml", "spir", FAMILY)
    write("my spécs/chip.yaml", parent)
    Path(".gitattributes").write_text("* export-ignore\n")
    commit()
    assert diff("HEAD", "my spécs", "--specs=base") == (0, [])
    write("base/family.yaml", "spir", FAMILY.replace("40", "41"))
    status = git("status", "--porcelain")
    for sides in (["HEAD", "my spécs"], ["my spécs", "HEAD"]):
        assert diff(*sides, "--specs=base") == (1, [("chip", "address-space-changed")])
    assert git("status", "--porcelain") == status


def test_a_revision_s_faults_are_named(diff):
    write("before/chip.yaml", "spir")
    write("broken/chip.yaml", "nothing")
    commit()
    Path("before").rename("specs")
    assert diff("HEAD:before", "specs") == (0, [])
    for word, message in {
        "HEAD": "HEAD has no specs in specs; if they moved, give HEAD:PATH",
        "HEAD:broken": "HEAD:broken/chip.yaml:3:10: error[unknown-parent]",
        "mian": "'mian' is neither a folder nor a git revision",
    }.items():
        status, error = diff(word, "specs")
        assert status == 1 and message in error


def test_a_parent_by_absolute_path_is_not_taken_for_the_revisions(diff):
    write("common/family.yaml", "spir", FAMILY)
    write("specs/chip.yaml", Path("common/family.yaml").resolve())
    commit()
    status, error = diff("HEAD", "specs")
    assert status == 1 and "use a relative path" in error


def test_the_change_that_adds_the_first_spec_passes(diff):
    Path("ci.yaml").write_text("on: push\n")
    commit()
    write("specs/chip.yaml", "spir")
    assert diff("HEAD", "specs") == (0, [("chip", "target-added")])


SCRATCH = "address_spaces: {scratch: {number: 40}}"
MOVED = (1, [("chip", "address-space-changed")])


@pytest.mark.parametrize("place", ["abi", "abi/vendor"])
def test_a_submodule_is_read_at_the_commit_that_the_revision_pins(diff, place, monkeypatch):
    write(f"{place}/chip.yaml", "spir", SCRATCH)
    with monkeypatch.context() as inside:
        inside.chdir(place)
        git("init")
        commit()
    commit()
    assert diff("HEAD", "abi") == (0, [])
    write(f"{place}/chip.yaml", "spir", SCRATCH.replace("40", "41"))
    git("-C", place, "commit", "--no-gpg-sign", "-am", "Move")
    assert diff("HEAD", "abi") == MOVED
    shutil.rmtree(f"{place}/.git")
    status, error = diff("HEAD", "abi")
    assert status == 1 and f"the submodule {place} cannot be read as it was" in error


@pytest.mark.parametrize(("link", "target"), [("abi/chip.yaml", "real/chip.yaml"), ("abi", "real")])
def test_an_absolute_link_leads_to_the_revision_s_file(diff, link, target):
    write("real/chip.yaml", "spir", SCRATCH)
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(Path(target).resolve())
    commit()
    write("real/chip.yaml", "spir", SCRATCH.replace("40", "41"))
    assert diff("HEAD", "abi") == MOVED


def test_a_redirected_link_is_a_change(diff):
    write("first/chip.yaml", "spir", SCRATCH)
    write("second/chip.yaml", "spir", SCRATCH.replace("40", "41"))
    Path("abi").symlink_to("first")
    commit()
    Path("abi").unlink()
    Path("abi").symlink_to("second")
    assert diff("HEAD", "abi") == MOVED


def test_a_link_out_of_the_repository_is_refused(diff, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "chip.yaml"
    write(outside, "spir")
    Path("abi").mkdir()
    Path("abi/chip.yaml").symlink_to(outside)
    commit()
    status, error = diff("HEAD", "abi")
    assert status == 1 and "outside the repository" in error


def test_nothing_in_the_repository_is_written(diff):
    git("config", "core.splitIndex", "true")
    git("config", "splitIndex.sharedIndexExpire", "now")
    write("abi/chip.yaml", "spir")
    commit()

    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    assert diff("HEAD", "abi") == (0, [])
    assert files() == before
