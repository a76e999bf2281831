import pytest

from abidsl.spec.inherit import MAX_RULES
from abidsl.spec.load import load_spec

PARENT = """
    doc: The parent.
    evidence: source
    source: [shared, theirs]
    data_layout: e
    detect: {triple: a-*, priority: 3}
    address_spaces:
      global: {number: 1, null_value: -1}
      local: {number: 3}
    arguments:
      - {name: a, when: {bits: 1}, then: {kind: value}}
      - {name: b, when: {bits: 2}, then: {kind: value}}
      - {name: c, when: {bits: 3}, then: {kind: value}}
    placement: {min_align: 4, inline: [byval, byref], header: {size: 8}}
    records:
      packet:
        size: 8
        align: 4
        fields: {x: {offset: 0, type: u32}, y: {offset: 4, type: u32}}
    examples:
      - {name: one, parameters: [i1], size: 9}
"""


@pytest.fixture
def child(write):
    write("parent.yaml", PARENT)
    return lambda **keys: load_spec(write("child.yaml", extends="parent", **keys))


def test_what_describes_the_parent_is_not_inherited(child):
    spec = child(source="[ours, shared]")
    assert (spec.name, spec.doc, spec.evidence, spec.examples) == ("child", "", None, ())
    assert spec.source == ("ours", "shared", "theirs")


def test_sections_merge_but_their_values_do_not(child):
    placement = child(placement="{inline: byref, header: {doc: Ours.}}").placement
    assert (placement.min_align, placement.inline, placement.header.size) == (4, ("byref",), 8)


def test_detect_and_named_entries_are_replaced_whole_and_in_place(child):
    spec = child(detect="{triple: b-*}", address_spaces="{new: {number: 9}, global: {number: 2}}")
    assert spec.detect.priority == 0
    spaces = [(s.name, s.number, s.null_value) for s in spec.address_spaces]
    assert spaces == [("global", 2, 0), ("local", 3, 0), ("new", 9, 0)]


def test_removal_comes_before_merging(child):
    (packet,) = child(
        remove="[records.packet.fields.x]",
        records="{packet: {fields: {x: {offset: 0, type: u16}}}}",
    ).records
    assert (packet.size, [(f.name, f.type) for f in packet.fields]) == (
        8,
        [("y", "u32"), ("x", "u16")],
    )


@pytest.mark.parametrize(
    ("remove", "rules", "order"),
    [
        (None, ["b"], "aBc"),
        (None, ["x, before: a", "y, after: x"], "XYabc"),
        (None, ["a, after: c"], "bcA"),
        (None, ["c, before: b"], "aCb"),
        ("arguments.b", ["x, after: c"], "acX"),
        ("arguments", ["c", "x", "a"], "CXA"),
    ],
)
def test_rule_order(child, remove, rules, order):
    """Upper case marks the child's rules."""
    written = [
        f"{{name: {rule}, when: {{attribute: {rule[0]}}}, then: {{kind: buffer}}}}"
        for rule in rules
    ]
    spec = child(arguments=f"[{', '.join(written)}]", **({"remove": remove} if remove else {}))
    assert (
        "".join(r.name.upper() if r.then.kind == "buffer" else r.name for r in spec.arguments)
        == order
    )


def test_rules_have_a_limit(write, errors):
    rules = "".join(f"- {{name: r{n}, then: {{kind: value}}}}\n" for n in range(MAX_RULES + 1))
    assert [e.code for e in errors(write("a.yaml", f"arguments:\n{rules}", data_layout="e"))] == [
        "limit"
    ]


def test_an_included_spec_lies_between_the_parent_and_the_child(write):
    write("traced.yaml", "placement: {min_align: 32, size_multiple: 32}", extends="opencl")
    body = "placement: {size_multiple: 64}"
    spec = load_spec(write("mine.yaml", body, extends="amdhsa-v5", include="traced"))
    placement = spec.placement
    assert (placement.inline, placement.min_align, placement.size_multiple) == (("byref",), 32, 64)
    assert [file.stem for file in spec.files[:3]] == ["mine", "traced", "amdhsa-v5"]


@pytest.mark.parametrize(
    ("include", "message"),
    [
        ("mine", "'mine' is already part of this spec"),
        ("amdgcn", "'amdgcn' is already part of this spec"),
        ("amdgcn-mesa3d", "'amdgcn-mesa3d' cannot be included, since it has an `include` itself"),
        ("intel", "'intel' extends 'portable', and this spec does not"),
    ],
)
def test_an_include_that_would_lose_or_repeat_facts_is_refused(write, errors, include, message):
    found = errors(write("mine.yaml", extends="amdhsa-v5", include=include))
    assert [error.message for error in found] == [message]
