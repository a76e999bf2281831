"""The MessagePack and YAML in binaries, read within limits."""

from typing import Any

import msgpack
import yaml

from ..entry import Entry
from .tables import corrupt

MAX_DEPTH = 32
"""Of YAML. The MessagePack library has a limit of its own."""


def from_msgpack(data: memoryview, where: str) -> Entry:
    try:
        # Unpacking allocates whatever an array claims to hold. Skipping shows first that it does.
        trial = msgpack.Unpacker(max_buffer_size=len(data))
        trial.feed(data)
        trial.skip()
        return Entry(msgpack.unpackb(data, unicode_errors="surrogateescape"), where)
    except msgpack.StackError:
        raise corrupt(f"{where} is nested too deeply") from None
    except (msgpack.UnpackException, ValueError, TypeError):
        raise corrupt(f"{where} is not valid MessagePack") from None


def from_yaml(data: bytes, where: str) -> Entry:
    """Every scalar stays text, since a kernel may be called `null` or `on`."""
    open_nodes: list[list[Any]] = [[]]
    try:
        for event in yaml.parse(data, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if isinstance(event, yaml.ScalarEvent):
                open_nodes[-1].append(event.value)
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(open_nodes) > MAX_DEPTH:
                    raise corrupt(f"{where} is nested deeper than the limit of {MAX_DEPTH}")
                open_nodes.append([])
            elif isinstance(event, yaml.CollectionEndEvent):
                items = open_nodes.pop()
                is_list = isinstance(event, yaml.SequenceEndEvent)
                open_nodes[-1].append(items if is_list else _mapping(items, where))
            elif isinstance(event, yaml.AliasEvent):
                raise corrupt(f"{where} has a YAML alias, which no compiler writes")
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", at line {mark.line + 1}" if mark else ""
        raise corrupt(f"{where} is not valid YAML{line}") from None
    return Entry(next(iter(open_nodes[0]), None), where)


def _mapping(items: list[Any], where: str) -> dict[str, object]:
    keys, values = items[::2], items[1::2]
    if not all(isinstance(key, str) for key in keys) or len(set(keys)) < len(keys):
        raise corrupt(f"{where} has a key that is repeated or is not text")
    return dict(zip(keys, values, strict=True))
