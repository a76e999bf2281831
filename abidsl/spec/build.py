"""From resolved nodes to the model. The model's annotations say how each key converts."""

from collections.abc import Iterator
from dataclasses import MISSING, fields, is_dataclass, replace
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from ..runtime.model.formulas import CHOICES, Formula, Operator
from . import model
from .conditions import AllOf, AnyOf, AnyParameter, Key, Not, Test
from .nodes import BROKEN, Node
from .sources import Source
from .versions import absent_entries, known_versions, without

_Part = TypeVar("_Part")


class Built:
    """A spec's model, and the node behind each of its parts.

    An entry with anything broken in it is left out, and a section's broken key takes its default.
    """

    def __init__(
        self, root: Node, source: Source, parent: "Built | None", version: str | None = None
    ) -> None:
        self.root = root
        """It has the entries of every version. The model has only those of `version`."""
        self.editions: list[Built] = [self]
        """One for each set of versions that have the same entries."""
        self.lineage: tuple[Source, ...] = (source, *(parent.lineage if parent else ()))
        """Its own file, then each ancestor's."""
        self._kept: list[tuple[Any, Node]] = []
        # What is inherited unchanged is the parent's own node, and is not built again.
        self._done: dict[tuple[type, int], tuple[Any, list[tuple[Any, Node]], Node]]
        self._done = dict(parent._done) if parent else {}
        files = tuple(source.real_path for source in self.lineage)
        names = tuple(source.name for source in self.lineage)
        kept = without(root, absent_entries(root, version)) if version else root
        self.spec: model.Spec = self._part(
            model.Spec, kept, name=source.name, files=files, lineage=names
        )
        self._nodes = {id(part): node for part, node in self._kept}

    def every(self, kind: type[_Part]) -> list[_Part]:
        """Those inside an entry that was left out are here too."""
        return [part for part, _ in self._kept if type(part) is kind]

    def node(self, part: object) -> Node:
        return self._nodes.get(id(part), self.root)

    def _keep(self, part: _Part, node: Node) -> _Part:
        self._kept.append((part, node))
        return part

    def _part(self, kind: type, node: Node, **given: Any) -> Any:
        # A child can change the size of a record that an inherited one holds.
        if kind is model.Field and (held := node.text("record")):
            size = self.root.find("records", held, "size")
            if size and isinstance(size.value, int):
                given["record_size"] = size.value
            return self._new_part(kind, node, given)
        if kind is model.Record:
            return self._new_part(kind, node, given)
        if done := self._done.get((kind, id(node))):
            self._kept += done[1]
            return done[0]
        start = len(self._kept)
        part = self._new_part(kind, node, given)
        self._done[kind, id(node)] = part, self._kept[start:], node
        return part

    def _new_part(self, kind: type, node: Node, values: dict[str, Any]) -> Any:
        hints, required = _attributes(kind)
        is_section = kind in (model.Spec, model.Record) or (
            issubclass(kind, model.Documented) and not issubclass(kind, model.Entry)
        )
        whole = not node.broken
        for key, child in node.entries.items():
            value = self._value(hints[key], child, key) if key in hints else BROKEN
            if value is not BROKEN:
                values[key] = value
            elif not is_section and key not in ("doc", "source"):
                whole = False
        if "at" in hints:
            named = "name" in node.entries and issubclass(kind, model.Entry)
            values["at"] = node.entries["name"].at if named else node.key_at
        if not whole or not required <= values.keys():
            return BROKEN
        return self._keep(kind(**values), node)

    def _value(self, hint: Any, node: Node, key: str) -> Any:
        options = get_args(hint) if isinstance(hint, UnionType) else (hint,)
        kind = options[0]
        if node.broken:
            return BROKEN
        if Test in options:
            return self._condition(node)
        if Formula in options:
            return self._term(node)
        if model.Link in options and "record" in node.entries:
            kind = model.Link
        if get_origin(kind) is tuple:
            return self._tuple(get_args(kind)[0], node)
        if isinstance(kind, type) and is_dataclass(kind):
            return self._part(kind, node, **({"name": key} if kind is model.Route else {}))
        return node.value

    def _tuple(self, element: Any, node: Node) -> Any:
        if isinstance(element, type) and issubclass(element, model.Entry):
            return tuple(entry for entry in self._entries(element, node) if entry is not BROKEN)
        values = [child.value for child in node.entries.values() or node.items]
        if BROKEN in values:
            return BROKEN
        if get_origin(element) is not tuple:
            return tuple(values)
        if isinstance(node.value, dict):
            return tuple((key, child.value) for key, child in node.value.items())
        return ((node.value, ""),)

    def _entries(self, kind: type, node: Node) -> Iterator[Any]:
        if isinstance(node.value, list):
            return (self._part(kind, item) for item in node.value)
        return (self._part(kind, child, name=name) for name, child in node.entries.items())

    def _term(self, node: Node) -> Any:
        if not isinstance(node.value, dict):
            return node.value
        operator = next((Operator(key) for key in node.entries if key in list(Operator)), None)
        if operator is None or any(child.broken for child in node.entries.values()):
            return BROKEN
        children = list(node.entries[operator].items)
        if operator in CHOICES:
            children += [node.entries["then"], node.entries["else"]]
        operands = tuple(map(self._term, children))
        return BROKEN if BROKEN in operands else self._keep(Formula(operator, operands), node)

    def _condition(self, node: Node) -> Any:
        parts = [self._clause(key, child) for key, child in node.entries.items()]
        if not parts or BROKEN in parts:
            return BROKEN
        return parts[0] if len(parts) == 1 else AllOf(tuple(parts))

    def _clause(self, key: str, node: Node) -> Any:
        if key in ("not", "any_parameter", "all", "any"):
            operands = [self._condition(item) for item in node.items]
            if BROKEN in operands:
                return BROKEN
            if key in ("all", "any"):
                return (AllOf if key == "all" else AnyOf)(tuple(operands))
            return self._keep((Not if key == "not" else AnyParameter)(operands[0]), node)
        values = self._tuple(object, node)
        if values is BROKEN:
            return BROKEN
        if isinstance(node.value, bool):
            test = self._keep(Test(Key(key), (), node.key_at), node)
            return test if node.value else Not(test)
        return self._keep(Test(Key(key), values, node.key_at), node)


def build_editions(root: Node, source: Source, parent: Built | None) -> Built:
    """The spec for its newest version, which leads to those for the others."""
    by_absent: dict[frozenset[int], Built] = {}
    by_version: dict[str, Built] = {}
    for version in known_versions(root):
        absent = absent_entries(root, version)
        if absent not in by_absent:
            by_absent[absent] = Built(root, source, parent, version)
        by_version[version] = by_absent[absent]
    if not by_version:
        return Built(root, source, parent)
    *_, newest = by_version.values()
    newest.editions = list(by_absent.values())
    editions = {version: built.spec for version, built in by_version.items()}
    newest.spec = replace(newest.spec, editions=editions)
    return newest


@cache
def _attributes(kind: type) -> tuple[dict[str, Any], frozenset[str]]:
    required = frozenset(
        field.name
        for field in fields(kind)
        if field.default is MISSING and field.default_factory is MISSING
    )
    return get_type_hints(kind), required
