"""The records that a header gave, as the text of a spec for a person to keep."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..emit.naming import cases
from ..loading.from_header import Imported, ImportedEnum, ImportedRecord
from ..loading.header_names import Scope, shared_prefix
from ..spec.parse import resolve_scalar

_PLAIN = re.compile(r"[A-Za-z_][\w. -]*[\w.]|[A-Za-z]", re.ASCII)


def spec_text(imported: Imported, name: str, header: str) -> str:
    """`header` is the file's name."""
    words = [word for enum in imported.enums if not enum.is_scoped for word, _ in enum.values]
    prefix = shared_prefix(words)
    # Lower case reads better, but only `{UPPER}` must bring every name back.
    stripped = [word.removeprefix(prefix) for word in words]
    is_upper = all(cases(word.lower())["UPPER"] == word for word in stripped)
    names = {"type": "{name}".join(imported.affixes), "member": "{name}"}
    if words:
        names["constant"] = prefix + ("{UPPER}" if is_upper else "{name}")
    lines = [
        "# With these patterns, `abidsl generate --style` spells its names as the header does:",
        "#   names:",
        *(f"#     {role}: {json.dumps(pattern)}" for role, pattern in names.items()),
        "abidsl: 1",
        f"name: {_value(name)}",
        f"doc: {_value(f'The structs of {header}.')}",
    ]
    shared = Scope(key=str.upper)
    enums = [_enum(enum, prefix, is_upper, shared) for enum in imported.enums]
    lines += _section("enums", enums)
    lines += _section("records", [_record(record) for record in imported.records])
    return "\n".join(lines) + "\n"


def _section(key: str, entries: Sequence[Iterator[str]]) -> Iterator[str]:
    for position, entry in enumerate(entries):
        yield "" if position else f"\n{key}:"
        yield from (f"  {line}" for line in entry)


def _enum(enum: ImportedEnum, prefix: str, is_upper: bool, shared: Scope) -> Iterator[str]:
    yield f"{_value(enum.name)}:"
    if enum.type != "u32":
        yield f"  type: {enum.type}"
    if not enum.is_scoped:
        yield "  scoped: false"
    yield "  values:"
    scope = Scope(key=str.upper) if enum.is_scoped else shared
    for word, number in enum.values:
        if not enum.is_scoped:
            word = word.removeprefix(prefix).lower() if is_upper else word.removeprefix(prefix)
        yield f"    {_value(scope.claim(word))}: {number}"


def _record(record: ImportedRecord) -> Iterator[str]:
    yield f"{_value(record.name)}:"
    if record.left_out:
        doc = f"The header also has {', '.join(record.left_out)}, which takes no room."
        yield f"  doc: {_value(doc)}"
    yield f"  size: {record.size}"
    yield f"  align: {record.align}"
    if record.is_union:
        yield "  union: true"
    if record.is_packed:
        yield "  packed: true"
    yield "  natural_padding: true"
    yield "  fields:"
    for field in record.fields:
        keys = ", ".join(f"{key}: {_value(value)}" for key, value in field.keys.items())
        yield f"    {_value(field.name)}: {{{keys}}}"


def _value(value: Any) -> str:
    is_plain = isinstance(value, str) and _PLAIN.fullmatch(value) and resolve_scalar(value) == value
    return str(value) if is_plain else json.dumps(value)
