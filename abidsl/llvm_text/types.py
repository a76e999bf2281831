"""Reading types."""

import re
from collections.abc import Mapping, Sequence

from ..runtime.model import types
from ..runtime.model.errors import Error, did_you_mean
from ..runtime.model.types import Array, Float, Integer, Opaque, Pointer, Struct, Type, Vector
from .tokens import Cursor, number, outermost, tokenize, unexpected, unquote

MAX_INTEGER_BITS = 1 << 23
"""LLVM's own limit. Packing builds numbers this wide."""

_INTEGER = re.compile(r"i[0-9]+")
_RENAMING = re.compile(r"\.[0-9]+$")
_UNSIZED = ("void", "label", "token", "metadata", "x86_amx")
_KEYWORDS: dict[str, Type] = {
    **types.FLOATS,
    **{f"i{bits}": Integer(bits) for bits in (1, 8, 16, 32, 64)},
    **{word: Opaque(word) for word in _UNSIZED},
}
_POINTER_SUFFIXES = ("*", "addrspace")


class TypeReader:
    """Reads types under one module's struct definitions, which it reads when they are reached."""

    def __init__(self, definitions: Mapping[str, str] | None = None) -> None:
        self._definitions = {} if definitions is None else definitions
        self._structs: dict[str, Type] = {}
        self._refused: dict[tuple[str, int], str] = {}

    def read(self, cursor: Cursor, depth: int = 0) -> Type:
        if depth > types.MAX_DEPTH:
            raise Error(f"a type is nested deeper than the limit of {types.MAX_DEPTH}")
        token = cursor.take()
        if token in _KEYWORDS:
            type = _KEYWORDS[token]
        elif token == "ptr":
            type = Pointer(_address_space(cursor))
        elif token.startswith("%"):
            is_pointee = cursor.peek() in _POINTER_SUFFIXES
            type = Opaque(token) if is_pointee else self._named(token, depth)
        elif token == "{":
            type = Struct(self._members(cursor, depth))
        elif token == "<" and cursor.accept("{"):
            type = Struct(self._members(cursor, depth), packed=True)
            cursor.expect(">")
        elif token == "<":
            type = self._vector(cursor, depth)
        elif token == "[":
            count = _count(cursor)
            type = Array(self.read(cursor, depth + 1), count)
            cursor.expect("]")
        elif token == "target" and cursor.peek() == "(":
            type = Opaque(f"target({', '.join(map(_spell, cursor.group()))})")
        elif _INTEGER.fullmatch(token):
            if (bits := number(token[1:])) > MAX_INTEGER_BITS:
                raise Error(f"an integer's width is over the limit of {MAX_INTEGER_BITS}")
            type = Integer(bits)
        else:
            hint = did_you_mean(token, [*_KEYWORDS, "ptr"])
            raise Error(f"{unexpected('a type', token)}{hint}")
        while cursor.peek() in _POINTER_SUFFIXES:
            type = Pointer(_address_space(cursor))
            cursor.expect("*")
        return type

    def _members(self, cursor: Cursor, depth: int) -> tuple[Type, ...]:
        members: list[Type] = []
        while not cursor.accept("}"):
            if members:
                cursor.expect(",")
            members.append(self.read(cursor, depth + 1))
            if len(members) > types.MAX_MEMBERS:
                break  # Struct refuses it.
        return tuple(members)

    def _vector(self, cursor: Cursor, depth: int) -> Type:
        if scalable := cursor.accept("vscale"):
            cursor.expect("x")
        count = _count(cursor)
        element = self.read(cursor, depth + 1)
        cursor.expect(">")
        if scalable or isinstance(element, Opaque):
            scale = "vscale x " if scalable else ""
            return Opaque(f"<{scale}{count} x {element}>")
        if not isinstance(element, Integer | Float | Pointer):
            raise Error("a vector holds only integers, floats or pointers")
        return Vector(element, count)

    def _named(self, name: str, depth: int) -> Type:
        if (name, depth) in self._refused:
            raise Error(self._refused[name, depth])
        if name not in self._structs:
            body = self._definitions.get(name)
            if body is None:
                raise Error(f"the type {name[:60]!r} is not defined; write out its members")
            if not body.startswith(("{", "<{")):
                return Opaque(name)
            try:
                self._structs[name] = self.read(Cursor(tokenize(body)), depth)
            except Error as error:
                self._refused[name, depth] = str(error)
                raise
        return self._structs[name]

    def first_in(self, tokens: Sequence[str]) -> Type:
        """The type that follows any keywords and attributes, such as a function's result."""
        for position in outermost(tokens):
            if starts_type(tokens[position]):
                return self.read(Cursor(tokens, position))
        raise unexpected("a type", "")


def starts_type(token: str) -> bool:
    return (
        token in _KEYWORDS
        or token in ("ptr", "target", "{", "<", "[")
        or token.startswith("%")
        or bool(_INTEGER.fullmatch(token))
    )


def _count(cursor: Cursor) -> int:
    count = number(cursor.take())
    cursor.expect("x")
    return count


def _address_space(cursor: Cursor) -> int:
    return cursor.parenthesized_number() if cursor.accept("addrspace") else 0


def _spell(tokens: Sequence[str]) -> str:
    """A type's tokens, spaced as LLVM prints them."""
    text = []
    for before, token in zip(["(", *tokens], tokens, strict=False):
        joined = before in "([<" or token in "()]>," or before + token == "{}"
        text.append(token if joined else f" {token}")
    return "".join(text)


def pointee_name(tokens: Sequence[str]) -> str:
    """The struct behind the typed pointer that the tokens start with, if they do."""
    star = 5 if tokens[1:2] == ["addrspace"] else 1
    is_typed = len(tokens) > star and tokens[0].startswith("%") and tokens[star] == "*"
    if not is_typed or Cursor(tokens, star + 1).peek() in (*_POINTER_SUFFIXES, "("):
        return ""
    return original_name(unquote(tokens[0]))


def original_name(struct: str) -> str:
    """Without the number that LLVM appends when it links two structs of one name."""
    return _RENAMING.sub("", struct)


def parse_type(text: str) -> Type:
    """A type in LLVM's spelling, such as `{ i8, <3 x float> }`."""
    cursor = Cursor(tokenize(text))
    type = TypeReader().read(cursor)
    if cursor.peek():
        raise unexpected("the end of the type", cursor.peek())
    return type
