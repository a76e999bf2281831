"""From a file to nodes, with YAML 1.2's scalars and within limits."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from .diagnostics import LINE_END, Code, Report, quote
from .nodes import BROKEN, Node, Scalar
from .position import Position

MAX_FILE_BYTES = 1 << 20
MAX_NESTING = 40
# These two count an alias as a copy of what it stands for.
MAX_VALUES = 100_000
MAX_CHARACTERS = 2 << 20

# Only the parser's events are used. It keeps its own stack, whereas the C composer recurses.
_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TOO_DEEP = f"nested past the limit of {MAX_NESTING} levels"

_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,99}|0o[0-7]{1,99}|0x[0-9a-fA-F]{1,99}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class _Unparsable(Exception):
    """Holds a position, a code and a message."""


class _Anchored(NamedTuple):
    node: Node
    values: int
    characters: int
    height: int


def parse_file(path: Path, report: Report) -> Node:
    """The file's document, or a broken node."""
    try:
        text = _read(path)
        report.remember(path, text)
        if found := _UNPRINTABLE.search(text):
            message = f"YAML does not allow the character U+{ord(found[0]):04X}"
            raise _Unparsable(_after(path, text[: found.start()]), Code.ENCODING, message)
        try:
            return _Composer(path, text, report).document()
        except yaml.MarkedYAMLError as error:
            raise _explain(path, text, error) from None
    except _Unparsable as error:
        report.add(*error.args)
        return Node(BROKEN, Position(path, 1, 1), Position(path, 1, 1))


def _read(path: Path) -> str:
    start = Position(path, 1, 1)
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise _Unparsable(start, Code.UNREADABLE, f"cannot read: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        message = f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB"
        raise _Unparsable(start, Code.LIMIT, message)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        at = _after(path, error.object[: error.start].decode())
        raise _Unparsable(at, Code.ENCODING, "this is not UTF-8; save the file as UTF-8") from None


def _after(path: Path, text: str) -> Position:
    lines = LINE_END.split(text)
    return Position(path, len(lines), len(lines[-1]) + 1)


def _position(path: Path, mark: Any) -> Position:
    return Position(path, mark.line + 1, mark.column + 1)


def _explain(path: Path, text: str, error: yaml.MarkedYAMLError) -> _Unparsable:
    at = _position(path, error.problem_mark)
    line = "".join(LINE_END.split(text)[at.line - 1 : at.line])
    message = str(error.problem)
    if "nesting depth" in message:  # Some builds of libyaml look ahead, and meet their own limit.
        return _Unparsable(at, Code.LIMIT, _TOO_DEEP)
    if "\t" in line[: len(line) - len(line.lstrip())]:
        message = "a tab cannot indent YAML; indent with spaces"
    elif "mapping values" in message:
        message = "': ' cannot stand here; check the indentation, or put the text in quotes"
    else:
        if error.context and error.context_mark:
            message += f", {error.context} that starts on line {error.context_mark.line + 1}"
        if set(line[max(0, at.column - 2) : at.column]) & set("%@`*?[{}"):
            message += "; put the text in quotes"
    return _Unparsable(at, Code.SYNTAX, message)


def resolve_scalar(text: str) -> Scalar:
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text, 0 if text[:2] in ("0o", "0x") else 10)
    return float(text) if _FLOAT.fullmatch(text) else text


def _is_array_type(items: list[Node]) -> bool:
    text = items[0].value if len(items) == 1 else None
    return isinstance(text, str) and re.match("[0-9]+ x [^ ]+$", text) is not None


class _Composer:
    def __init__(self, path: Path, text: str, report: Report) -> None:
        self._path = path
        self._report = report
        self._parser: Any = _Parser(text)
        self._anchors: dict[str, _Anchored] = {}
        self._values = self._characters = self._deepest = 0

    def document(self) -> Node:
        self._parser.get_event()
        if isinstance(self._parser.get_event(), yaml.StreamEndEvent):
            raise _Unparsable(Position(self._path, 1, 1), Code.NO_SPEC, "the file is empty")
        root = self._node(self._parser.get_event(), 0)
        self._parser.get_event()
        if not isinstance(event := self._parser.get_event(), yaml.StreamEndEvent):
            at = _position(self._path, event.start_mark)
            message = "a second document starts here; give each spec its own file"
            raise _Unparsable(at, Code.UNSUPPORTED_YAML, message)
        return root

    def _node(self, event: Any, depth: int, key_at: Position | None = None) -> Node:
        at = _position(self._path, event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), depth, at, key_at or at)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = depth
        self._count(at, 1, len(getattr(event, "value", "")), depth)
        node = Node(BROKEN, at, key_at or at)
        if isinstance(event, yaml.MappingStartEvent):
            node = node.holding(self._mapping(depth + 1))
        elif isinstance(event, yaml.SequenceStartEvent):
            node = node.holding(self._sequence(depth + 1))
            if event.flow_style and _is_array_type(node.items):
                message = "YAML reads an LLVM array type as a list; put it in quotes"
                self._report.add(at, Code.WRONG_TYPE, message)
                node = node.holding(BROKEN)
        elif _NOT_TEXT.search(event.value):
            self._report.add(at, Code.ENCODING, "text cannot hold a NUL or a lone surrogate")
        else:
            node = node.holding(event.value if event.style else resolve_scalar(event.value))
        if event.tag:
            message = "a spec has no tags; put text that starts with '!' in quotes"
            self._report.add(at, Code.UNSUPPORTED_YAML, message)
            node = node.holding(BROKEN)
        if event.anchor:
            grown = self._values - values, self._characters - characters, self._deepest - depth
            self._anchors[event.anchor] = _Anchored(node, *grown)
        self._deepest = max(deepest, self._deepest)
        return node

    def _alias(self, name: str, depth: int, at: Position, key_at: Position) -> Node:
        if name not in self._anchors:
            message = f"no anchor {quote(name)} ends before here; put text like this in quotes"
            raise _Unparsable(at, Code.SYNTAX, message)
        node, values, characters, height = self._anchors[name]
        self._count(at, values, characters, depth + height)
        return Node(node.value, node.at, key_at)

    def _count(self, at: Position, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_NESTING:
            raise _Unparsable(at, Code.LIMIT, _TOO_DEEP)
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES} values or {MAX_CHARACTERS >> 20} MiB of text"
            message = f"with aliases expanded, the spec passes the limit of {limit}"
            raise _Unparsable(at, Code.LIMIT, message)

    def _sequence(self, depth: int) -> list[Node]:
        items = []
        while not isinstance(event := self._parser.get_event(), yaml.SequenceEndEvent):
            items.append(self._node(event, depth))
        return items

    def _mapping(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        while not isinstance(event := self._parser.get_event(), yaml.MappingEndEvent):
            key = self._node(event, depth)
            if key.broken or not isinstance(event, yaml.ScalarEvent):
                message = "a key must be plain text; put text that starts with '{' or '[' in quotes"
                raise _Unparsable(key.key_at, Code.UNSUPPORTED_YAML, message)
            if event.value == "<<" and not event.style:
                message = "a spec has no merge keys; use `extends`, or an alias of a whole value"
                raise _Unparsable(key.at, Code.UNSUPPORTED_YAML, message)
            value = self._node(self._parser.get_event(), depth, key.at)
            first = entries.setdefault(event.value, value)
            if first is not value:
                message = f"the key {quote(event.value)} is already on line {first.key_at.line}"
                self._report.add(key.at, Code.DUPLICATE_KEY, message)
        return entries
