"""The tables of docs/spec-reference.md. Running this module writes them from the schema."""

import json

from abidsl.spec.schema import SCHEMA_PATH
from tests.tools import ROOT

PAGE = ROOT / "docs" / "spec-reference.md"
MARK = "<!-- `python -m tests.spec.reference` writes the rest of this page from schema.json. -->\n"
SCHEMA = json.loads(SCHEMA_PATH.read_text())
DEFINITIONS = SCHEMA["definitions"]
WORDS = ("value", "slot_term", "launch_term")
"""The definitions that get a section although they are no mapping."""


def heading(name):
    return name.replace("_", " ").capitalize()


def link(name):
    return f"[{heading(name).lower()}](#{name.replace('_', '-')})"


def bound(number):
    for bits in (20, 23, 24, 31, 63, 64):
        forms = {1 << bits: f"2^{bits}", (1 << bits) - 1: f"2^{bits} - 1", -1 << bits: f"-2^{bits}"}
        if number in forms:
            return forms[number]
    return str(number)


def shape(schema):
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if "properties" in DEFINITIONS[name] or name in WORDS:
            return link(name)
        return name.replace("_", " ") if "title" in DEFINITIONS[name] else shape(DEFINITIONS[name])
    if schema.get("if") == {"type": "array"}:
        return f"{shape(schema['else'])}; or a list"
    if "if" in schema:
        return f"{shape(schema['else'])}; or {shape(schema['then'])}"
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{word}`" for word in schema.get("enum") or [schema["const"]])
    if "propertyNames" in schema:
        keys, values = shape(schema["propertyNames"]), shape(schema["additionalProperties"])
        return f"mapping of {keys} to {values}"
    if "items" in schema:
        return f"list of {shape(schema['items'])}"
    if "maximum" in schema:
        return f"a number from {bound(schema['minimum'])} to {bound(schema['maximum'])}"
    plain = {
        "boolean": "`true`, `false`",
        "integer": "number",
        "['integer', 'null']": "number or `null`",
    }
    return schema.get("title") or plain[str(schema["type"])]


def is_quirk(value):
    return value.get("$comment") == "quirk"


def row(key, value, required=False):
    default = json.dumps(value.get("default")).strip('"')
    default = f" Default: `{default}`." if "default" in value else ""
    needed = " (required)" if required else ""
    return f"| `{key}`{needed} | {shape(value)} | {value['description']}{default} |\n"


def quirks():
    yield "\n## Quirks\n\nEach key here describes one compiler's oddity, or is an old spelling."
    yield " A new spec is unlikely to need them.\n"
    yield "\n| In | Key | Value | Meaning |\n|---|---|---|---|\n"
    for name, schema in DEFINITIONS.items():
        for key, value in schema.get("properties", {}).items():
            if is_quirk(value) and name != "parameter_condition":
                yield f"| {link(name)} {row(key, value)}"


def table(schema, leave_out):
    yield "\n| Key | Value | Meaning |\n|---|---|---|\n"
    for key, value in schema["properties"].items():
        if key not in leave_out and not is_quirk(value):
            yield row(key, value, key in schema.get("required", ()))


def sections():
    yield f"\n## Top level\n\n{SCHEMA['description']}\n"
    yield from table(SCHEMA, ())
    for name, schema in DEFINITIONS.items():
        if "description" in schema:
            yield f"\n## {heading(name)}\n\n{schema['description']}\n"
        if name == "parameter_condition":
            yield f"It also takes every key of a {link('kernel_condition')}.\n"
            yield from table(schema, DEFINITIONS["kernel_condition"]["properties"])
        elif "properties" in schema and name != "launch_formula":
            if "doc" in schema["properties"]:
                yield "It takes `doc` and `source` too.\n"
            yield from table(schema, ("doc", "source"))
        elif name in WORDS:
            yield f"\nOne of {shape(schema)}.\n"
    yield from quirks()
    yield "\n## Plain values\n\n| Value | Is |\n|---|---|\n"
    for name, schema in DEFINITIONS.items():
        if "title" in schema:
            longest = f"; at most {schema['maxLength']} characters" if "maxLength" in schema else ""
            yield f"| {name.replace('_', ' ')} | {schema['title']}{longest} |\n"


def page():
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "".join(sections())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
