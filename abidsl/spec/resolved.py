"""A spec with `extends` resolved, written out with the place that each fact came from."""

import io
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from ..display.columns import printable
from .build import Built
from .inherit import MERGED, RULE_LISTS, place_below
from .nodes import Node
from .parse import resolve_scalar
from .schema import top_level_keys

_WIDTH = 80


class _Fact(NamedTuple):
    """What `extends` takes whole from one file, or else the heading above such facts."""

    path: tuple[str, ...]
    node: Node
    role: str
    """heading, entry or item."""


def as_json(built: Built) -> dict[str, Any]:
    origins = {
        ".".join(path): {"file": str(node.key_at.path), "line": node.key_at.line}
        for path, node, role in _facts(_ordered(built))
        if role != "heading"
    }
    files = [str(file) for file in built.spec.files]
    return {"format": 1, **built.root.plain(), "files": files, "origins": origins}


def as_yaml(built: Built) -> str:
    """It stands alone: it has no `extends`, and loads to the same model."""
    paths = [source.path for source in built.lineage]
    distinct = len({path.name for path in paths}) == len(paths)
    lines = [f"# {'extends ' if n else ''}{printable(str(path))}" for n, path in enumerate(paths)]
    for path, node, role in _facts(_ordered(built)):
        if role == "heading":
            text = [_dump({path[-1]: {}}, 0).removesuffix(" {}")]
        else:
            value = [node.plain()] if role == "item" else {path[-1]: node.plain()}
            text = _dump(value, _WIDTH).split("\n")
            file = node.key_at.path.name if distinct else str(node.key_at.path)
            text[0] += f"  # {printable(file)}:{node.key_at.line}"
        if role == "heading" and len(path) == 1:
            lines.append("")
        lines += ["  " * (len(path) - 1) + line for line in text]
    return "\n".join(lines)


def _ordered(built: Built) -> Node:
    entries = built.root.entries
    keys = [key for key in top_level_keys() if key in entries and key not in ("extends", "include")]
    return built.root.holding({key: entries[key] for key in keys})


def _facts(section: Node, path: tuple[str, ...] = (), place: str = "") -> Iterator[_Fact]:
    for key, node in section.entries.items():
        below = place_below(place, key)
        if below in MERGED and node.value:
            yield _Fact((*path, key), node, "heading")
            yield from _facts(node, (*path, key), below)
        elif below in (*RULE_LISTS, "source") and isinstance(node.value, list) and node.value:
            yield _Fact((*path, key), node, "heading")
            for index, item in enumerate(node.value):
                yield _Fact((*path, key, item.text("name") or str(index)), item, "item")
        else:
            yield _Fact((*path, key), node, "entry")


class _Dumper(yaml.SafeDumper):
    """Keeps each text on one line, so that a comment can follow, and quotes it for YAML 1.2 too."""

    def text(self, value: str) -> yaml.ScalarNode:
        is_plain = value.isprintable() and resolve_scalar(value) == value and value[0] not in "?:"
        return self.represent_scalar("tag:yaml.org,2002:str", value, None if is_plain else '"')


_Dumper.add_representer(str, _Dumper.text)


def _dump(value: Any, width: int) -> str:
    """In block style, down to the parts that fit in the width."""
    dumper: Any = _Dumper(io.StringIO(), sort_keys=False)
    tree = dumper.represent_data(value)
    tree.flow_style = False
    _choose_styles(tree, width)
    options: Any = {"Dumper": _Dumper, "width": sys.maxsize, "allow_unicode": True}
    return str(yaml.serialize(tree, **options)).rstrip("\n")


def _choose_styles(tree: yaml.Node, width: int) -> int:
    """Gives about how wide the tree would be on one line."""
    if isinstance(tree, yaml.ScalarNode):
        return len(tree.value)
    is_mapping = isinstance(tree, yaml.MappingNode)
    children = [child for pair in tree.value for child in pair] if is_mapping else tree.value
    total = 0
    for child in children:
        size = _choose_styles(child, width)
        if isinstance(child, yaml.CollectionNode):
            child.flow_style = size <= width
        total += size + 2
    return total
