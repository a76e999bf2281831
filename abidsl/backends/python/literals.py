"""How Python spells values, and a user's text so that it stays text."""

import inspect
import re
from collections.abc import Mapping
from enum import Enum
from functools import cache, lru_cache
from typing import Any

from ...columns import printable
from ...runtime.model import types
from ..text import WIDTH, wrapped


@lru_cache(maxsize=4096)
def string(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{printable(escaped)}"'


@lru_cache(maxsize=4096)
def comment(text: str, indent: int = 0) -> str:
    """Whole lines, each with its newline. Empty text gives none."""
    # Python reads `coding:` near the top of a file, and tools read `type:` and `noqa` anywhere.
    lines = wrapped(
        re.sub(r"(coding|\btype|\bmypy|\bruff)(?=[:=])", r"\1 ", text), WIDTH - indent - 2
    )
    return "".join(f"{' ' * indent}# {line}\n" for line in lines)


def docstring(text: str, indent: int = 0) -> str:
    """With its quotes. Lines after the first are indented."""
    lines = [string(line)[1:-1] for line in wrapped(text, WIDTH - indent - 6)]
    margin = "\n" + " " * indent
    return '"""' + margin.join(lines) + (margin if len(lines) > 1 else "") + '"""'


def literal(value: object, indent: int | None = None) -> str:
    """An expression for a runtime value. Given an indent, long ones get one item per line."""
    if isinstance(value, Enum):
        return f"rt.{type(value).__name__}.{value.name}"
    if isinstance(value, str):
        return string(value)
    if value is None or isinstance(value, int):
        return hex(value) if value and value >= 1 << 16 else repr(value)
    if isinstance(value, types.Integer) and hasattr(types, str(value)):
        return f"rt.types.{value}"
    opening, items, closing = _parts(value)
    flat = ", ".join(label + literal(item) for label, item in items)
    flat += "," if type(value) is tuple and len(items) == 1 else ""
    if indent is None or indent + len(opening + flat) < WIDTH:
        return opening + flat + closing
    lines = [label + literal(item, indent + 4) for label, item in items]
    return broken(opening, lines, closing, indent, separator=",")


def _parts(value: object) -> tuple[str, list[tuple[str, object]], str]:
    """A container's brackets and labelled items. Fields at their defaults are left out."""
    if type(value) is tuple:
        return "(", [("", item) for item in value], ")"
    if isinstance(value, Mapping):
        return "{", [(f"{literal(key)}: ", item) for key, item in value.items()], "}"
    kind: type = type(value)
    labelled = ((label, getattr(value, name), default) for name, label, default in _keys(kind))
    items = [(label, item) for label, item, default in labelled if item not in (default, {})]
    module = "rt.types" if isinstance(value, types.Type) else "rt"
    return f"{module}.{kind.__name__}(", items, ")"


@cache
def _keys(kind: Any) -> list[tuple[str, str, object]]:
    """A table's parameters, each with its label in a call and its default."""
    keys: list[tuple[str, str, object]] = []
    for name, parameter in inspect.signature(kind).parameters.items():
        is_plain = not keys and parameter.default is parameter.empty
        keys.append((name, "" if is_plain else f"{name}=", parameter.default))
    return keys


def broken(opening: str, lines: list[str], closing: str, indent: int, separator: str) -> str:
    body = "".join(f"{' ' * (indent + 4)}{line}{separator}\n" for line in lines)
    return f"{opening}\n{body}{' ' * indent}{closing}"
