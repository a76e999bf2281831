"""Functions and global variables, each read from its line when first asked."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ..runtime.model.errors import Error
from ..runtime.model.types import Type
from .tokens import Cursor, number, outermost, split, tokenize, unexpected, unquote
from .types import TypeReader

MAX_ELEMENTS = 1 << 22
"""Written out in one initialiser."""

_LINKAGES = frozenset(
    (
        *("private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak"),
        *("weak_odr", "common", "appending", "extern_weak", "external"),
    )
)
_KINDS = ("global", "constant", "alias", "ifunc")


def read_attributes(cursor: Cursor) -> dict[str, str]:
    """The attributes of a group. One without a value maps to the empty string."""
    attributes = {}
    while token := cursor.take():
        value = ""
        if cursor.accept("="):
            value = unquote(cursor.take())
        elif cursor.peek() == "(":
            value = ", ".join("".join(item) for item in cursor.group())
        attributes[unquote(token)] = value
    return attributes


class AttributeGroups:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._read: dict[str, Mapping[str, str]] = {}

    def among(self, tokens: Sequence[str]) -> Mapping[str, str]:
        """The attributes of the group that the tokens name, as in `#0`."""
        group = next((token for token in tokens if token in self._texts), "")
        if group not in self._read:
            self._read[group] = read_attributes(Cursor(tokenize(self._texts.get(group, ""))[1:-1]))
        return self._read[group]


class PrintedFunction:
    def __init__(self, lead: str, symbol: str, rest: str, groups: AttributeGroups) -> None:
        self.lead = lead
        """The text before the name: linkage, calling convention and result."""
        self.symbol = symbol
        """The name as operands spell it, with its `@`."""
        self.name = unquote(symbol)
        self.rest = rest
        self.is_defined = lead.startswith("define")
        self.body = ""
        """The lines between the braces, each after a line break."""
        self.body_start = 0
        """In the module's text."""
        self._groups = groups

    @cached_property
    def keywords(self) -> list[str]:
        return tokenize(self.lead)[1:]

    @cached_property
    def _parts(self) -> tuple[list[list[str]], list[str]]:
        tokens = tokenize(self.rest)
        parameters, end = split(tokens, 0)
        return parameters, tokens[end:]

    @property
    def parameters(self) -> list[list[str]]:
        """The tokens of each, without any `...`."""
        return self._parts[0][:-1] if self.is_variadic else self._parts[0]

    @property
    def is_variadic(self) -> bool:
        return self._parts[0][-1:] == [["..."]]

    @property
    def trailer(self) -> list[str]:
        """The tokens after the parameters."""
        return self._parts[1]

    @property
    def linkage(self) -> str:
        return next((word for word in self.keywords if word in _LINKAGES), "external")

    @cached_property
    def attributes(self) -> Mapping[str, str]:
        return self._groups.among(self.trailer)

    @cached_property
    def attachments(self) -> dict[str, str]:
        """Metadata nodes, as in `!3`, by key."""
        words = [token for token in self.trailer if token[0] == "!"]
        return {unquote(key): node for key, node in zip(words[::2], words[1::2], strict=False)}


class Declaration(NamedTuple):
    kind: str
    """global, constant, alias or ifunc."""
    linkage: str
    address_space: int
    has_initializer: bool
    is_externally_initialized: bool
    type_position: int
    """The token at which the type starts."""


class PrintedVariable:
    """A global variable, or an alias."""

    def __init__(self, symbol: str, text: str) -> None:
        self.symbol = symbol
        self.name = unquote(symbol)
        self.text = text
        """What follows the `=`."""

    @cached_property
    def declaration(self) -> Declaration:
        # Only keywords come before the type, so a large initialiser need not be read.
        cursor = Cursor(tokenize(self.text[:256]))
        linkage = cursor.take() if cursor.peek() in _LINKAGES else ""
        space = 0
        while (token := cursor.take()) not in _KINDS:
            if token == "addrspace":
                space = cursor.parenthesized_number()
            elif not token:
                raise unexpected("'global' or 'constant'", token)
        defined = linkage not in ("external", "extern_weak") and token in _KINDS[:2]
        by_host = "externally_initialized" in cursor.tokens[: cursor.position]
        return Declaration(token, linkage or "external", space, defined, by_host, cursor.position)

    def open(self, types: TypeReader) -> tuple[Type, Cursor]:
        """The value's type, and a cursor at the initialiser."""
        if self.text.count(",") > MAX_ELEMENTS:
            raise Error(f"it lists more elements than the limit of {MAX_ELEMENTS}")
        cursor = Cursor(tokenize(self.text), self.declaration.type_position)
        return types.read(cursor), cursor


def explicit_align(cursor: Cursor) -> int | None:
    """The `align` in what is left of a variable's line."""
    tokens = cursor.tokens[cursor.position :]
    for position in outermost(tokens):
        if tokens[position] == "align":
            return max(number(Cursor(tokens, position + 1).peek()), 1)
    return None
