"""What the checks of meaning share: where to put the blame, and when to keep quiet."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from ...runtime.model.data_layout import DataLayout
from ...runtime.model.errors import Error
from ..build import Built
from ..diagnostics import Code, Report, quote, suggest
from ..nodes import Node

_Key = TypeVar("_Key", bound=Hashable)
_Item = TypeVar("_Item")


class Findings:
    def __init__(self, built: Built, report: Report) -> None:
        self.built = built
        self.spec = built.spec
        self._report = report
        self._generation = {source.path: n for n, source in enumerate(built.lineage)}
        abstract = built.root.entries.get("abstract")
        self.complete = not abstract or abstract.value is False
        """Whether what is absent is missing, or may yet come from a child."""
        self.data_layout: DataLayout | None = None
        with suppress(Error):
            self.data_layout = DataLayout(self.spec.data_layout) if self.spec.data_layout else None

    def node(self, part: object, *keys: str) -> Node:
        """The node under these keys of a part of the model, or the nearest above it."""
        node = self.built.node(part)
        for key in keys:
            node = node.entries.get(key) or node.key
        return node

    def name(self, entry: object) -> Node:
        return self.node(entry, "name")

    def knows(self, *path: str) -> bool:
        """Whether the model's value for this key is the final one."""
        node = self.built.root.find(*path)
        return not node.broken if node else self.complete

    def add(self, code: Code, message: str, *culprits: Node) -> None:
        """Blames the culprit in the youngest file; of those in one file, the first."""
        at = min((node.at for node in culprits), key=lambda at: self._generation[at.path])
        lineage = self.built.lineage[: self._generation[at.path] + 1]
        editable = [source for source in lineage if not source.is_shipped]
        if editable and lineage[-1].is_shipped:
            extends = [s.root.entries["extends"] for s in editable if "extends" in s.root.entries]
            placed = f"{message} (inherited from {at.path.name}:{at.line})"
            self._report.add(extends[-1].at, code, placed, topic=message)
        elif len(lineage) > 1:
            self._report.add(at, code, f"{message} (as {quote(self.spec.name)} inherits it)")
        else:
            self._report.add(at, code, message)

    def warn(self, code: Code, message: str, culprit: Node) -> None:
        self._report.warn(culprit.at, code, message)

    def refer(self, words: Node | None, what: str, *section: str) -> None:
        """Checks that each of the words names an entry of the section."""
        root = self.built.root
        for word in words.items if words and self.complete else ():
            if isinstance(word.value, str) and not root.find(*section, word.value):
                known = (root.find(*section) or word).entries
                hint = suggest(word.value, known) or f"; add it to `{'.'.join(section)}`"
                self.add(Code.UNKNOWN_NAME, f"unknown {what} {quote(word.value)}{hint}", word)


def repeats(keyed: Iterable[tuple[_Key, _Item]]) -> Iterator[tuple[_Key, _Item, _Item]]:
    """Each key that comes again, with the item that had it first and the one that has it now."""
    first: dict[_Key, _Item] = {}
    for key, item in keyed:
        if key in first:
            yield key, first[key], item
        else:
            first[key] = item
