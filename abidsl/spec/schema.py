"""Checking one file against schema.json, with errors in a spec author's terms."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft7Validator, ValidationError, validators

from ..runtime.model.errors import did_you_mean
from .diagnostics import Code, Report, quote, suggest
from .nodes import BROKEN, GAP, Node

SCHEMA_PATH = Path(__file__).with_name("schema.json")
FORMAT_VERSION = 1

_TYPES = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "boolean": "true or false",
    "null": "null",
}
_Path = tuple[str | int, ...]


def check_schema(root: Node, report: Report) -> Node:
    """The file's nodes, with each that is at fault broken."""
    if root.broken or not _is_readable_spec(root, report):
        return root.holding(BROKEN)
    return check_against(SCHEMA_PATH, root, report)


def check_against(schema: Path, root: Node, report: Report) -> Node:
    faults = _Faults(root, report)
    for error in _validator(schema).iter_errors(root.plain()):
        faults.add(error)
    return faults.marked(root, ())


def top_level_keys() -> list[str]:
    return list(_schema(SCHEMA_PATH)["properties"])


def _is_readable_spec(root: Node, report: Report) -> bool:
    version = root.entries.get("abidsl")
    if version and (type(version.value), version.value) != (int, FORMAT_VERSION):
        message = (
            f"unknown format version: found {_describe(version.plain())}, "
            f"but this abidsl reads `abidsl: {FORMAT_VERSION}`"
        )
        report.add(version.at, Code.FORMAT_VERSION, message)
    elif (
        len(root.entries.keys() & _schema(SCHEMA_PATH)["properties"]) * 2 <= len(root.entries)
        and not version
    ):
        message = f"this is not a spec, which is a mapping that has `abidsl: {FORMAT_VERSION}`"
        report.add(root.at, Code.NO_SPEC, message)
    else:
        return True
    return False


@cache
def _schema(path: Path) -> Any:
    """With every `$ref` replaced by its target, which halves the time that checking takes."""
    schema = json.loads(path.read_bytes())
    del schema["$schema"]  # Or jsonschema would go back to its own keywords.

    def link(part: Any) -> None:
        for key, value in part.items():
            if isinstance(value, dict) and "$ref" in value:
                part[key] = schema["definitions"][value["$ref"].rpartition("/")[2]]
            elif isinstance(value, dict):
                link(value)

    link(schema)
    return schema


def _pattern(_: Any, pattern: str, instance: Any, __: Any) -> Iterator[ValidationError]:
    # Python's `$`, unlike an editor's, would let a trailing newline through.
    if isinstance(instance, str) and not re.fullmatch(pattern, instance):
        yield ValidationError("")


def _unique_items(_: Any, __: bool, instance: Any, ___: Any) -> Iterator[ValidationError]:
    # jsonschema's own can take quadratic time, and does not say which item repeats.
    first: dict[str, int] = {}
    for index, item in enumerate(instance if isinstance(instance, list) else ()):
        if first.setdefault(repr(item), index) != index:
            yield ValidationError("", path=[index], instance=item)


@cache
def _validator(path: Path) -> Any:
    types = Draft7Validator.TYPE_CHECKER.redefine("integer", lambda _, value: type(value) is int)
    keywords = {"pattern": _pattern, "uniqueItems": _unique_items}
    extend: Callable[..., Any] = validators.extend
    return extend(Draft7Validator, keywords, type_checker=types)(_schema(path))


class _Faults:
    def __init__(self, root: Node, report: Report) -> None:
        self._root = root
        self._report = report
        self._broken: set[_Path] = set()
        self._unknown: set[_Path] = set()
        self._lacking: dict[_Path, list[str]] = {}
        """The keys that a mapping should have had. They are added, broken."""

    def add(self, error: Any) -> None:
        path: _Path = tuple(error.absolute_path)
        is_key = "propertyNames" in error.absolute_schema_path
        path += (error.instance,) if is_key else ()
        node = self._root
        for step in path:
            node = node.items[step] if isinstance(step, int) else node.entries[step]
        if node.broken or path in self._broken:
            return
        if error.validator == "additionalProperties":
            self._unknown_keys(path, node, error.schema)
        elif error.validator in ("required", "dependencies", "oneOf", "not"):
            if isinstance(node.value, dict):
                self._combination(path, node, error.validator, error.validator_value)
        else:
            self._broken.add(path)
            code, problem = _explain(error.validator, error.schema, error.instance)
            key = next((step for step in reversed(path) if isinstance(step, str)), "")
            at = node.key_at if is_key or node.value is None else node.at
            self._report.add(at, code, f"{'this name' if is_key else f'`{key[:80]}`'} {problem}")

    def _unknown_keys(self, path: _Path, node: Node, schema: Any) -> None:
        definitions = _schema(SCHEMA_PATH)["definitions"]
        known = schema["properties"]
        for key in [key for key in node.entries if key not in known]:
            message, meant = f"unknown key {quote(key)}", GAP
            if schema is definitions["kernel_condition"] and (
                key in definitions["parameter_condition"]["properties"]
            ):
                message = f"`{key}` tests a parameter, so here it must be under `any_parameter`"
            elif node.entries[key].value is None and " " in key:
                message += "; inside braces, put text that holds a comma in quotes"
            else:
                absent = [other for other in known if other not in node.entries]
                hint = did_you_mean(key, absent)
                meant = next((other for other in absent if f"'{other}'" in hint), GAP)
                message += hint or suggest(key, known)
            self._report.add(node.entries[key].key_at, Code.UNKNOWN_KEY, message)
            self._unknown.add((*path, key))
            self._lacking.setdefault(path, []).append(meant)

    def _combination(self, path: _Path, node: Node, keyword: str, rule: Any) -> None:
        """The schema lists `additionalProperties` first, so misspelt keys are known by now."""
        lacking = self._lacking.setdefault(path, [])
        present = {*node.entries, *lacking}
        if keyword == "required":
            missing = [key for key in rule if key not in present]
        elif keyword == "dependencies":
            missing = [k for key in rule if key in present for k in rule[key] if k not in present]
        else:
            keys = rule["required"] if keyword == "not" else [c["required"][0] for c in rule]
            missing = [] if present & set(keys) else ["` or `".join(keys)]
            if node.entries.keys() >= set(keys):
                message = f"`{keys[0]}` and `{keys[1]}` cannot be used together"
                self._report.add(node.entries[keys[1]].key_at, Code.CONFLICTING_KEYS, message)
                self._broken.add((*path, keys[1]))
        if missing:
            message = f"missing `{'` and `'.join(missing)}`"
            self._report.add(node.key_at, Code.MISSING_KEY, message)
            lacking += missing

    def marked(self, node: Node, path: _Path) -> Node:
        if not (self._broken or self._lacking):
            return node
        if path in self._broken:
            return node.holding(BROKEN)
        if isinstance(node.value, list):
            return node.holding([self.marked(n, (*path, i)) for i, n in enumerate(node.value)])
        if isinstance(node.value, dict):
            entries = dict.fromkeys(self._lacking.get(path, ()), node.holding(BROKEN))
            for key, child in node.value.items():
                if (*path, key) not in self._unknown:
                    entries[key] = self.marked(child, (*path, key))
            return node.holding(entries)
        return node


def _explain(keyword: str, schema: Any, value: Any) -> tuple[Code, str]:
    rule = schema[keyword]
    match keyword:
        case "type":
            wanted = [rule] if isinstance(rule, str) else rule
            names = " or ".join(_TYPES[name] for name in wanted)
            return Code.WRONG_TYPE, f"must be {names}, not {_describe(value)}{_mend(wanted, value)}"
        case "enum" if schema.get("type") == "integer":
            return Code.NOT_POWER_OF_TWO, f"must be {schema['title']}, not {value}"
        case "enum":
            hint = did_you_mean(str(value), rule) or f"; the choices are {', '.join(rule)}"
            return Code.BAD_VALUE, f"cannot be {_describe(value)}{hint}"
        case "minimum" | "maximum":
            bound = "at least" if keyword == "minimum" else "at most"
            return Code.OUT_OF_RANGE, f"must be {bound} {rule}, not {value}"
        case "minItems" if rule > 1:
            return Code.BAD_VALUE, f"needs at least {rule} items"
        case "maxItems" | "maxLength":
            unit = "items" if keyword == "maxItems" else "characters"
            return Code.LIMIT, f"has more than the limit of {rule} {unit}"
        case "pattern":
            return Code.BAD_VALUE, f"must be {schema['title']}, not {quote(value)}"
        case "uniqueItems":
            return Code.DUPLICATE_NAME, f"lists {_describe(value)} twice"
    return Code.BAD_VALUE, "cannot be empty"


def _describe(value: object) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if isinstance(value, bool | int | float):
        return str(value).lower()
    return quote(value) if isinstance(value, str) else "empty"


def _mend(wanted: list[str], value: object) -> str:
    if "string" in wanted and value is not None:
        return "; if it is meant as text, put it in quotes"
    if "array" in wanted and value is not None:
        return "; put the items in brackets, or start each with '- '"
    if isinstance(value, str) and "integer" in wanted and value.isdecimal():
        return "; leave out any quotes"
    return ""
