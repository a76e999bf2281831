"""C++ structs are initialised in order, so each must list its members as the Python class does."""

import re

import pytest

from abidsl.emit.cpp.definitions import cpp_members
from abidsl.targets import catalog
from tests import tools

RUNTIME = "".join(p.read_text() for p in (tools.ROOT / "templates/cpp/runtime").glob("*.j2"))
MEMBER = re.compile(r"^  \b(?:[\w:<>& ]+?[ &](\w+)(?: = .*)?|[\w:]+ \(&(\w+)\).*);", re.MULTILINE)
KEYED = ("Spelling", "Route", "PointerShape")
"""Python holds these in mappings. In C++ the key is the first member."""


def values_in(value, found):
    if isinstance(value, dict):
        value = tuple(value.values())
    if type(value) is tuple:
        for each in value:
            values_in(each, found)
    elif f"struct {type(value).__name__} {{" in RUNTIME:
        found[type(value).__name__] = value
        for _, each, _ in cpp_members(value):
            values_in(each, found)
    return found


VALUES = values_in(tuple(catalog.shipped()), {})


@pytest.mark.parametrize("name", sorted(VALUES))
def test_a_struct_has_its_class_s_members_in_order(name):
    body = re.search(rf"^struct {name} {{\n(.*?)^}};", RUNTIME, re.MULTILINE | re.DOTALL)[1]
    declared = ["".join(found) for found in MEMBER.findall(body.partition("private:")[0])]
    printed = [member for member, _, _ in cpp_members(VALUES[name])]
    assert declared[name in KEYED :] == printed + ["index"] * (name == "Field")


def test_the_shipped_targets_hold_most_structs():
    assert {"Target", "Block", "Field", "Read", "Link", "Group", "DataLayout"} <= VALUES.keys()
