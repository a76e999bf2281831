"""Two specs. The edits and their codes are in spec_edits.yaml."""

import dataclasses
import shutil
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest
import yaml

from abidsl.compare.diff import rules
from abidsl.compare.diff.specs import compare_specs
from abidsl.spec import conditions, model
from abidsl.spec.load import load_spec, load_specs
from tests.tools import ROOT

EDITS = yaml.safe_load(Path(__file__).with_name("spec_edits.yaml").read_text())
OWN = [Path(__file__).with_name("ring.yaml"), ROOT / "tests/codegen/abacus.yaml"]


@cache
def shipped():
    return {spec.name: spec for spec in load_specs([ROOT / "specs", *OWN])}


def codes(old, new):
    return {change.code.word for change in compare_specs(old, new).changes}


def edited(name, edit, folder):
    old = shipped()[name]
    if isinstance(edit, str):
        own = {"abidsl": 1, "name": "edited", "extends": name, "evidence": old.evidence}
        (folder / "edited.yaml").write_text(yaml.dump(own | yaml.safe_load(edit), sort_keys=False))
        return dataclasses.replace(load_spec(folder / "edited.yaml"), name=name)
    for file in old.files:
        shutil.copy(file, folder)
    for stem, before, after in edit["replace"]:
        file = folder / f"{stem}.yaml"
        assert before in file.read_text()
        file.write_text(file.read_text().replace(before, after))
    return load_spec(folder / f"{name}.yaml")


@pytest.mark.parametrize(("name", "edit", "expected"), EDITS, ids=lambda value: str(value)[:40])
def test_edit(name, edit, expected, tmp_path):
    assert codes(shipped()[name], edited(name, edit, tmp_path)) == set(expected)


def test_a_spec_equals_itself_and_of_other_targets_only_v5_and_v6_are_alike():
    targets = [spec for spec in shipped().values() if not spec.abstract]
    assert not any(codes(spec, spec) for spec in targets)
    neighbours = zip(targets, targets[1:] + targets[:1], strict=True)
    alike = [(a.name, b.name) for a, b in neighbours if not compare_specs(a, b).breaks]
    assert alike == [("amdhsa-v5", "amdhsa-v6")]


def test_lists_too_long_to_compare_count_as_breaking():
    old = shipped()["nvptx-cuda"]
    many = range(rules.MAX_ENTRIES + 1)
    family = model.Family(name="many", names=tuple(f"cpu{n}" for n in many))
    limits = tuple(model.Limit(name=f"l{n}", size=1 << 20) for n in many)
    new = dataclasses.replace(
        old,
        arguments=old.arguments * 10,
        processors=dataclasses.replace(old.processors, families=(*old.processors.families, family)),
        placement=dataclasses.replace(old.placement, limits=old.placement.limits + limits),
    )
    assert codes(old, new) == {"rule-changed", "processor-moved", "limit-tightened"}


# What diff may pass over: words for people, where a fact was written, and names that only label.
NOT_FACTS = {"doc", "source", "at", "files", "lineage", "extends", "include", "examples"}
NOT_FACTS |= {"record_size"}  # It follows from the record that the field holds.
NOT_FACTS |= {"since", "until", "editions", "stated_version"}  # They select the facts.
LABELS = {(model.Spelling, "name"), (model.Limit, "name")}
LABELS |= {(model.LeadingField, "when")}  # No spec can state it.
CLASSES = [
    kind
    for module in (model, conditions)
    for kind in vars(module).values()
    if dataclasses.is_dataclass(kind) and kind.__module__ == module.__name__
    if kind not in (model.Documented, model.Entry, model.Example)
]


def walk(value, rebuild):
    """Every dataclass inside, with a function that puts another in its place in the whole."""
    if isinstance(value, tuple):
        for n, item in enumerate(value):
            yield from walk(item, lambda new, n=n: rebuild((*value[:n], new, *value[n + 1 :])))
    elif dataclasses.is_dataclass(value):
        yield value, rebuild
        for name in {field.name for field in dataclasses.fields(value)} - NOT_FACTS:

            def put(new, name=name):
                return rebuild(dataclasses.replace(value, **{name: new}))

            yield from walk(getattr(value, name), put)


@cache
def instances():
    found = defaultdict(dict)
    for spec in shipped().values():
        for value, rebuild in walk(spec, lambda whole: whole):
            found[type(value)].setdefault(value, (spec, rebuild))
    return found


def other_values(kind, name, value):
    """What the attribute is elsewhere in the shipped specs, or else something made up."""
    seen = dict.fromkeys(getattr(other, name) for other in instances()[kind])
    yield from (other for other in seen if other != value)
    if isinstance(value, tuple) and value:
        yield value[1:]
    elif isinstance(value, int):
        yield value + 1
    elif dataclasses.is_dataclass(value):
        inner = next(f.name for f in dataclasses.fields(value) if f.name not in NOT_FACTS)
        for other in other_values(type(value), inner, getattr(value, inner)):
            yield dataclasses.replace(value, **{inner: other})
    else:
        yield "other"


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        pytest.param(kind, field.name, id=f"{kind.__name__}.{field.name}")
        for kind in CLASSES
        for field in dataclasses.fields(kind)
        if field.name not in NOT_FACTS and (kind, field.name) not in LABELS
    ],
)
def test_no_attribute_of_the_model_is_ignored(kind, name):
    assert any(
        codes(spec, rebuild(dataclasses.replace(value, **{name: other})))
        for value, (spec, rebuild) in instances()[kind].items()
        for other in other_values(kind, name, getattr(value, name))
    )


def test_a_changed_formula_is_shown_as_arithmetic(tmp_path):
    edit = {"replace": [["abacus", "[global_size, 64]", "[global_size, 32]"]]}
    first, _ = compare_specs(shipped()["abacus"], edited("abacus", edit, tmp_path)).changes
    assert first.message == "was round_up(global_size_x, 64), now round_up(global_size_x, 32)"


def test_a_change_to_an_older_version_is_seen(tmp_path):
    def spec(since):
        rule = f"name: last, before: pipe, since: '{since}', when: {{position: -1}}"
        (tmp_path / "acme.yaml").write_text(
            "abidsl: 1\nname: acme\nextends: amdhsa-v5\n"
            "versions: {of: acmec, known: ['1', '2', '3']}\n"
            f"arguments: [{{{rule}, then: {{kind: implicit}}}}]"
        )
        return load_spec(tmp_path / "acme.yaml")

    changes = compare_specs(spec(3), spec(2)).changes
    assert {(c.code.word, c.message[-12:]) for c in changes} == {("rule-changed", "at version 2")}
