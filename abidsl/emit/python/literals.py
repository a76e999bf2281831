"""How Python spells values, and a user's text so that it stays text."""

import re
from collections.abc import Callable, Mapping
from enum import Enum
from functools import lru_cache
from inspect import Parameter

from ...display.columns import printable
from ...lower import tree
from ...runtime import Target
from ...runtime.model import types
from ..rows import Named, Row, members
from ..text import WIDTH, Group, Item, wrapped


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


Resolver = Callable[[Named | tree.Function], str]
"""It gives the identifier of a table or a function that the file defines."""


def literal(value: object, indent: int | None = None, resolve: Resolver = str) -> str:
    """An expression for a runtime value. Given an indent, long ones get one item per line."""
    spelled = _spell(value, resolve)
    if isinstance(spelled, str) or indent is None:
        return str(spelled)
    return spelled.lines(indent, comment, WIDTH - indent - len("return "))


def _spell(value: object, resolve: Resolver) -> str | Group:
    def item(each: object, label: str = "") -> Item:
        row = each if isinstance(each, Row) else Row(each)
        return Item(_spell(row.value, resolve), label, row.doc)

    match value:
        case Named() | tree.Function():
            return resolve(value)
        case Enum():
            return f"rt.{type(value).__name__}.{value.name}"
        case str():
            return string(value)
        case None | int():
            return hex(value) if value and value >= 1 << 16 else repr(value)
        case types.Integer() if hasattr(types, str(value)):
            return f"rt.types.{value}"
        case types.Float():
            return f"rt.types.f{value.bits}"
        case Mapping():
            items = [item(each, f"{_spell(key, resolve)}: ") for key, each in value.items()]
            return Group("{", items, "}", _is_table(items))
        case tuple() | list() if not hasattr(value, "_fields"):
            items = [item(each) for each in value]
            return Group("(", items, ",)" if len(items) == 1 else ")", _is_table(items))
    items = []
    for position, (name, each, default) in enumerate(members(value)):
        is_plain = position == 0 and default is Parameter.empty and not isinstance(value, Target)
        if each != default and (each != {} or default is Parameter.empty):
            items.append(item(each, "" if is_plain else f"{name}="))
    module = "rt.types" if isinstance(value, types.Type) else "rt"
    return Group(f"{module}.{type(value).__name__}(", items, ")")


def _is_table(items: list[Item]) -> bool:
    return all(isinstance(item.value, Group) for item in items)
