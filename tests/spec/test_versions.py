"""`versions`, `since`, `until` and `NAME@VERSION`."""

import pytest

import abidsl
from abidsl import runtime as rt
from abidsl.runtime.model import types as t
from abidsl.spec.load import SpecError, load_spec
from abidsl.targets import catalog
from tests.compare.commands import command, write_spec

DRIVER = """
versions: {of: acme, known: ["2.9", "2.10", "3"]}
placement:
  slots:
    - {name: wide, before: byref, since: "2.10", until: "2", when: {bits: 8}, then: {size: 4}}
"""


@pytest.fixture
def spec(tmp_path):
    return write_spec(tmp_path, "amdhsa-v5", DRIVER)


@pytest.mark.parametrize(
    ("suffix", "size"), [("", 1), ("@2.9", 1), ("@2.10", 4), ("@2.10.7", 4), ("@2", 4), ("@3.1", 1)]
)
def test_a_version_has_the_entries_whose_range_holds_it(spec, suffix, size):
    assert rt.classify(catalog.target(f"{spec}{suffix}"), t.i8).size == size


def test_other_versions_are_refused(spec):
    with pytest.raises(abidsl.Error, match=r"mine describes acme 2\.9, 2\.10, 3, not 2\.8"):
        catalog.target(f"{spec}@2.8")
    with pytest.raises(abidsl.Error, match="spir64 has no versions, so leave out '@1'"):
        catalog.target("spir64@1")


def test_a_child_can_keep_to_an_old_version(spec, tmp_path):
    child = tmp_path / "old.yaml"
    child.write_text('abidsl: 1\nname: old\nextends: mine\nversions: {known: ["2.10"]}')
    assert rt.classify(catalog.target(child), t.i8).size == 4


def test_show_keeps_the_entries_of_every_version(spec, tmp_path):
    (tmp_path / "shown").mkdir()
    (shown := tmp_path / "shown" / "mine.yaml").write_text(command("show", spec).out)
    assert load_spec(f"{shown}@2.10") == load_spec(f"{spec}@2.10") != load_spec(spec)


def test_the_examples_of_an_old_version_run(tmp_path):
    example = 'examples: [{name: e, until: "2.10", parameters: [i8], cpu: gfx900, sizes: [1]}]'
    done = command("validate", write_spec(tmp_path, "amdhsa-v5", DRIVER + example))
    assert "expected sizes [1], but the spec gives [4]" in done.err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (DRIVER.split("\n")[1], "", "`since` needs `versions`"),
        ('until: "2"', 'until: "1"', "no version is both since 2.10 and until 1"),
        ('"2.10", "3"', '2.10, "3"', "put it in quotes"),
        ("of: acme, ", "", "missing `of`"),
        ("{bits: 8}", "{pointer_to: nowhere}", "unknown address space 'nowhere'"),
    ],
)
def test_faults_are_reported_in_any_version(tmp_path, old, new, message):
    with pytest.raises(SpecError, match=message):
        load_spec(write_spec(tmp_path, "amdhsa-v5", DRIVER.replace(old, new)))
