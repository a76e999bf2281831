"""The schema, and the pages and model that must agree with it."""

import dataclasses
import re

import pytest
from jsonschema import Draft7Validator

from abidsl import runtime
from abidsl.spec import model
from abidsl.spec.conditions import Key
from abidsl.spec.diagnostics import Code, Report
from abidsl.spec.load import load_spec
from abidsl.spec.names import camel
from abidsl.spec.parse import parse_file
from abidsl.system.locations import SPECS
from tests.spec.reference import DEFINITIONS, PAGE, SCHEMA, page
from tests.tools import ROOT

MAPPINGS = {"spec": SCHEMA} | {n: s for n, s in DEFINITIONS.items() if "properties" in s}


def test_an_editors_draft_07_validator_accepts_the_shipped_specs():
    Draft7Validator.check_schema(SCHEMA)
    validator = Draft7Validator(SCHEMA)
    for path in SPECS.glob("*.yaml"):
        validator.validate(parse_file(path, Report()).plain())
    assert not validator.is_valid({"abidsl": 1, "name": "a", "placement": {"slot": []}})


def test_every_mapping_is_closed_and_described():
    for name, schema in MAPPINGS.items():
        assert schema["additionalProperties"] is False, name
        # The loader relies on hearing of misspelt keys before it hears of missing ones.
        assert list(schema).index("additionalProperties") < list(schema).index("properties")
        assert "required" not in list(schema)[: list(schema).index("additionalProperties")]
        assert all(key.get("description") for key in schema["properties"].values()), name


@pytest.mark.parametrize(
    "name", [name for name in MAPPINGS if not re.search("condition|formula", name)]
)
def test_keys_and_defaults_are_the_models(name):
    shared = {"argument_rule": "Rule", "verdict": "Ruling", "implicit_route": "Route"}
    shared |= dict.fromkeys(["header_field", "implicit_field", "record_field"], "Field")
    defaults = {
        f.name: f.default for f in dataclasses.fields(getattr(model, shared.get(name, camel(name))))
    }
    for key, schema in MAPPINGS[name]["properties"].items():
        if key not in ("abidsl", "remove", "before", "after"):
            assert schema.get("default", defaults[key]) == defaults[key]


def test_the_vocabulary_is_the_runtimes():
    joins = {"not", "all", "any", "any_parameter"}
    assert DEFINITIONS["parameter_condition"]["properties"].keys() == {*Key, *joins}
    assert {*DEFINITIONS["kind"]["enum"], "implicit", "unknown"} == {*runtime.Kind}
    assert {*DEFINITIONS["value"]["else"]["else"]["enum"], "constant", "computed"} == {
        *runtime.Source
    }
    for name in ("slot_formula", "launch_formula"):
        assert DEFINITIONS[name]["properties"].keys() == {*runtime.Operator, "then", "else"}
    assert DEFINITIONS["annotation"]["properties"]["encoding"]["enum"] == [*runtime.Encoding]


def test_the_reference_is_written_from_the_schema():
    assert PAGE.read_text(encoding="utf-8") == page(), "run `python -m tests.spec.reference`"


def test_every_code_is_explained():
    text = (ROOT / "docs" / "error-codes.md").read_text(encoding="utf-8")
    assert re.findall(r"(?m)^\| `([a-z-]+)` \|", text) == [*Code]


def test_the_references_example_is_valid(write):
    path = write("example.yaml")
    path.write_text(re.search(r"(?s)```yaml\n(.*?)```", PAGE.read_text(encoding="utf-8"))[1])
    assert load_spec(path).implicit_arguments.fields[-1].name == "trace_buffer"
