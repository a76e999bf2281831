"""A module as LLVM prints it, indexed by line. Function bodies are skipped, not read."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from ..runtime.model.errors import Error
from .globals import AttributeGroups, PrintedFunction, PrintedVariable
from .metadata import Metadata
from .pointees import Pointee
from .tokens import NAME, unquote
from .types import TypeReader

_FUNCTION = re.compile(rf'((?>[^@"]++|"[^"]*+")*+)(@{NAME})(\(.*)', re.ASCII)
_ASSIGNMENT = re.compile(rf"([%@]{NAME}) = (?:type )?", re.ASCII)
_CLANG_VERSION = re.compile(r"clang version (\d{1,4})", re.ASCII)


class PrintedModule:
    """`text` must be LLVM's own print of a verified module, not any text that it would accept."""

    def __init__(
        self,
        text: str,
        pointees: Sequence[Mapping[int, Pointee]] = (),
        warnings: Sequence[str] = (),
    ) -> None:
        """`pointees` has, for each function definition, what its typed pointers point to."""
        self.text = text
        self.warnings = tuple(warnings)
        """About how the text was read. With any, `text` may lack some of the original."""
        self.triple = ""
        self.data_layout = ""
        self.functions: dict[str, PrintedFunction] = {}
        """By symbol, which is a name as operands spell it."""
        self.variables: dict[str, PrintedVariable] = {}
        self._structs: dict[str, str] = {}
        self._groups: dict[str, str] = {}
        self._nodes: dict[str, str] = {}
        self._named: dict[str, str] = {}
        self.types = TypeReader(self._structs)
        self.attribute_groups = AttributeGroups(self._groups)
        self.metadata = Metadata(self._nodes, self._named)
        self._index("\n" + text)

        self.definitions = [f for f in self.functions.values() if f.is_defined]
        symbols = [function.symbol for function in self.definitions]
        self.pointees = (
            dict(zip(symbols, pointees, strict=True)) if len(symbols) == len(pointees) else {}
        )

    def _index(self, text: str) -> None:
        position = 0
        while (start := text.find("\ndefine ", position)) >= 0:
            self._index_lines(text[position:start])
            body = text.find("\n", start + 1)
            position = text.find("\n}", body)
            if body < 0 or position < 0:
                raise Error("a function's body does not end")
            function = self._add_function(text[start + 1 : body])
            function.body, function.body_start = text[body:position], body - 1
        self._index_lines(text[position:])

    def _index_lines(self, text: str) -> None:
        for line in text.split("\n"):
            first = line[:1]
            if first == "!":
                key, _, value = line.partition(" = ")
                if key[1:].isdigit():
                    self._nodes[key] = value
                else:
                    self._named[unquote(key)] = value
            elif first in ("%", "@") and (found := _ASSIGNMENT.match(line)):
                if first == "%":
                    self._structs[found[1]] = line[found.end() :]
                else:
                    self.variables[found[1]] = PrintedVariable(found[1], line[found.end() :])
            elif line.startswith("declare "):
                self._add_function(line)
            elif line.startswith("attributes "):
                key, _, value = line.removeprefix("attributes ").partition(" = ")
                self._groups[key] = value
            elif line.startswith("target triple = "):
                self.triple = unquote(line.partition(" = ")[2])
            elif line.startswith("target datalayout = "):
                self.data_layout = unquote(line.partition(" = ")[2])

    def _add_function(self, line: str) -> PrintedFunction:
        if not (found := _FUNCTION.match(line)):
            raise Error(f"expected a function, found {line[:60]!r}")
        function = PrintedFunction(found[1], found[2], found[3], self.attribute_groups)
        self.functions[function.symbol] = function
        return function

    @cached_property
    def named_metadata(self) -> tuple[str, ...]:
        return tuple(self._named)

    @cached_property
    def flags(self) -> Mapping[str, int]:
        """The module flags that hold an integer."""
        return {
            flag[1]: flag[2]
            for flag in self.metadata.named("llvm.module.flags")
            if len(flag) == 3 and isinstance(flag[1], str) and isinstance(flag[2], int)
        }

    @cached_property
    def clang_version(self) -> int | None:
        """The major version of the oldest clang that had a part in the module."""
        idents = [text for node in self.metadata.named("llvm.ident") for text in node]
        found = [_CLANG_VERSION.search(text) for text in idents if isinstance(text, str)]
        return min((int(version[1]) for version in found if version), default=None)
