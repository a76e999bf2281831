import shutil
from pathlib import Path

import pytest

from abidsl import Error
from abidsl.spec import conditions as c
from abidsl.spec.load import MAX_EXTENDS_DEPTH, load_spec, load_specs
from abidsl.system.locations import SPECS


def test_a_copy_of_the_shipped_specs_stands_alone(tmp_path):
    shutil.copytree(SPECS, tmp_path / "copy")
    copies = load_specs([tmp_path / "copy"])
    assert [spec.name for spec in copies] == sorted(path.stem for path in SPECS.glob("*.yaml"))
    assert copies == load_specs([SPECS])
    assert {file.parent for spec in copies for file in spec.files} == {tmp_path / "copy"}


def test_folders_are_searched_but_not_hidden_ones(write):
    write("specs/z.yaml", extends="spir")
    write("specs/deep/er/B.YML", name="b", extends="z")
    write("specs/.github/ci.yml", "jobs: [")
    write("specs/.pre-commit-config.yaml", "repos: [")
    specs = load_specs(["specs", "./specs/z.yaml", Path("specs/deep").resolve()])
    assert [spec.name for spec in specs] == ["b", "z"]
    assert specs[0].at.path == Path("specs/deep/er/B.YML")
    assert specs[0].files[0] == Path("specs/deep/er/B.YML").resolve()


def test_no_spec_is_an_error(write, errors):
    Path("empty").mkdir()
    assert [e.code for e in errors("absent.yaml", "empty")] == ["unreadable", "no-spec"]


def test_load_spec_takes_a_name_in_any_case():
    assert load_spec("NVPTX-Cuda").name == "nvptx-cuda"
    with pytest.raises(Error, match="did you mean 'nvptx-cuda'"):
        load_spec("nvptx-cdua")
    with pytest.raises(Error, match="is a folder"):
        load_spec(SPECS)


def test_a_parent_is_sought_among_the_given_then_beside_then_shipped(write):
    child = write("here/child.yaml", extends="spir")
    write("here/unrelated.yaml", "jobs: [")
    assert load_spec(child).files[1] == SPECS / "spir.yaml"
    by_key = write("here/other.yml", name="spir", extends="spir64")
    assert load_spec(child).files[1] == by_key.resolve()
    by_file = write("here/spir.yaml", extends="spir64")
    assert load_spec(child).files[1] == by_file.resolve()
    given = write("there/spir.yaml", extends="spir64")
    assert load_specs([child, given])[0].files[1] == given.resolve()


def test_a_parent_may_be_a_relative_path(write, errors):
    parent = write("base/p.yaml", extends="spir")
    assert load_spec(write("kid/a.yaml", extends="../base/p.yaml")).files[1] == parent.resolve()
    assert [e.code for e in errors(write("kid/b.yaml", extends="p.yaml"))] == ["unknown-parent"]


def test_a_spec_may_take_a_shipped_name_and_still_extend_shipped_ones(write):
    assert load_spec(write("spir.yaml", extends="spir")).files[1] == SPECS / "spir.yaml"
    own = load_spec(write("amdhsa-v5.yaml", extends="amdhsa-v6"))
    assert own.files[1:3] == (SPECS / "amdhsa-v6.yaml", SPECS / "amdhsa-v5.yaml")


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("doc: [", "syntax"),
        ("evidence: none", "bad-value"),
        ("data_layout: x", "bad-data-layout"),
        ("constants: {address_spaces: rom}", "unknown-name"),
    ],
)
def test_a_parents_error_is_reported_once(write, errors, fault, code):
    write("parent.yaml", fault, extends="spir", abstract="true")
    children = [write(f"child{n}.yaml", extends="parent") for n in range(3)]
    for given in (children, ["."]):
        assert [(str(e.at.path), e.code) for e in errors(*given)] == [("parent.yaml", code)]


def test_a_cycle_is_reported_once(write, errors):
    for name, parent in ("ab", "bc", "cb"):
        write(f"{name}.yaml", extends=parent)
    assert [e.message for e in errors(".")] == ["`extends` makes a cycle: b -> c -> b"]


def test_extends_has_a_limit(write, errors):
    write("s0.yaml", abstract="true")
    for n in range(1, MAX_EXTENDS_DEPTH + 2):
        write(f"s{n}.yaml", extends=f"s{n - 1}", abstract="true")
    assert len(load_spec(f"s{MAX_EXTENDS_DEPTH}.yaml").files) == MAX_EXTENDS_DEPTH + 1
    assert [e.code for e in errors(".")] == ["limit"]


@pytest.mark.parametrize(
    ("name", "code"),
    [("a-b", "duplicate-name"), ("a_b", "name-collision"), ("A-b", "name-collision")],
)
def test_two_specs_cannot_share_a_name(write, errors, name, code):
    paths = (
        write("one.yaml", name="a-b", extends="spir"),
        write("two.yaml", name=name, extends="spir"),
    )
    assert [(e.at.path, e.code) for e in errors(*paths)] == [(paths[1], code)]


def test_a_small_spec_needs_no_parent(write):
    when = "{type: [integer, float], empty: false, any: [{bits_above: 8}, {not: {image: true}}]}"
    rules = f"[{{name: scalar, when: {when}, then: {{kind: value}}}}]"
    (rule,) = load_spec(write("a.yaml", data_layout="e", arguments=rules)).arguments
    assert rule.when == c.AllOf(
        (
            c.Test(c.Key.TYPE, ("integer", "float")),
            c.Not(c.Test(c.Key.EMPTY)),
            c.AnyOf((c.Test(c.Key.BITS_ABOVE, (8,)), c.Not(c.Test(c.Key.IMAGE)))),
        )
    )
