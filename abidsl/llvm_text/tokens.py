"""The words of LLVM's text form. A token is a plain string, spelled as in the text."""

import re
from collections.abc import Sequence

from ..runtime.model.errors import Error

MAX_DIGITS = 4000

NAME = r'(?:"[^"]*+"|[-\w$.]++)'
"""What follows a `%` or an `@`."""

TOKEN = re.compile(r'[%@!$c]?"[^"]*+"|[%@!#]?[-+\w$.\\]++|;[^\n]*+|\S', re.ASCII)
_ESCAPES = re.compile(r"(?>\\[0-9A-Fa-f]{2}|\\\\)++")
_PLAIN_NAME = re.compile(r"[-A-Za-z._][-\w.]*", re.ASCII)
_UNPRINTED = re.compile(r"[^ !#-~]")
_DEPTH = {"(": 1, "[": 1, "{": 1, "<": 1, ")": -1, "]": -1, "}": -1, ">": -1}


def tokenize(text: str) -> list[str]:
    tokens = TOKEN.findall(text)
    return [token for token in tokens if token[0] != ";"] if ";" in text else tokens


def unquote(token: str) -> str:
    """The text of a name or a string. Bytes that are not UTF-8 become lone surrogates."""
    if token.endswith('"'):
        token = token[token.index('"') + 1 : -1]
    elif token.startswith(("%", "@", "!")):
        token = token[1:]
    return _ESCAPES.sub(_unescape, token) if "\\" in token else token


def _unescape(escapes: re.Match[str]) -> str:
    digits = escapes[0].replace("\\\\", "5C").replace("\\", "")
    return bytes.fromhex(digits).decode(errors="surrogateescape")


def string_bytes(text: str) -> bytes:
    """Of what stands in `c"..."`. LLVM escapes a byte as `\\0A`, where Python has `\\x0A`."""
    escaped = text.replace("\\\\", "\\5C").replace("\\", "\\x")
    return escaped.encode("ascii").decode("unicode_escape").encode("latin-1")


def symbol_of(name: str) -> str:
    """A global's name as LLVM prints it."""
    if _PLAIN_NAME.fullmatch(name):
        return f"@{name}"
    characters = name.encode(errors="surrogateescape").decode("latin-1")
    return '@"{}"'.format(
        _UNPRINTED.sub(lambda c: f"\\{ord(c[0]):02X}", characters.replace("\\", "\\\\"))
    )


def is_number(token: str) -> bool:
    return token.isascii() and token.removeprefix("-").isdigit()


def number(token: str) -> int:
    if not is_number(token):
        raise unexpected("a number", token)
    if len(token) > MAX_DIGITS:
        raise Error(f"a number is longer than the limit of {MAX_DIGITS} digits")
    return int(token)


def unexpected(wanted: str, token: str) -> Error:
    return Error(f"expected {wanted}, found {token[:60]!r}" if token else f"{wanted} is missing")


def split(tokens: Sequence[str], opening: int) -> tuple[list[list[str]], int]:
    """The comma-separated items in the bracket at `opening`, and the position after its end."""
    items: list[list[str]] = []
    item: list[str] = []
    depth = 1
    for position in range(opening + 1, len(tokens)):
        token = tokens[position]
        if token in _DEPTH:
            depth += _DEPTH[token]
            if not depth:
                return [*items, item] if item else items, position + 1
        elif token == "," and depth == 1:
            if not item:
                raise unexpected("an item", token)
            items.append(item)
            item = []
            continue
        item.append(token)
    raise unexpected("a closing bracket", "")


def outermost(tokens: Sequence[str]) -> list[int]:
    """The positions of the tokens that no bracket holds, opening brackets included."""
    positions = []
    depth = 0
    for position, token in enumerate(tokens):
        if not depth:
            positions.append(position)
        depth += _DEPTH.get(token, 0)
    return positions


class Cursor:
    """Reads tokens in order. Past the end, every token is the empty string."""

    def __init__(self, tokens: Sequence[str], position: int = 0) -> None:
        self.tokens = tokens
        self.position = position

    def peek(self, ahead: int = 0) -> str:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else ""

    def take(self) -> str:
        token = self.peek()
        self.position += 1
        return token

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        if found:
            self.position += 1
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise unexpected(f"'{token}'", self.peek())

    def group(self) -> list[list[str]]:
        """The items in the bracket that comes next."""
        items, self.position = split(self.tokens, self.position)
        return items

    def parenthesized_number(self) -> int:
        self.expect("(")
        value = number(self.take())
        self.expect(")")
        return value
