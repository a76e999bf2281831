"""PTX as a stream of tokens, of which whole blocks can be skipped without being split up."""

import re
import reprlib

from ...runtime import Error

_COMMENT = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_STRING = r'"[^"\n]*"?'
_TOKEN = re.compile(
    rf"\s+|{_COMMENT}|#[ \t]*(?:line\b|\d)[^\n]*"
    rf"|({_STRING}|(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d+)?|[.%]?[\w$]+|.)",
    re.ASCII,
)
_TO_BRACE = re.compile(rf'(?>[^{{}}/"]++|{{[^{{}}/"]*+}}|{_COMMENT}|{_STRING}|/)*+([{{}}])')
"""It passes over vector operands, which are most of the braces in a function."""
_NAME = re.compile(r"[A-Za-z_$%][\w$]*", re.ASCII)
_INTEGER = re.compile(r"(?:0[xX]([\da-fA-F]+)|0[bB]([01]+)|(0[0-7]*)|([1-9]\d*))U?", re.ASCII)
_MAX_INTEGER_LENGTH = 70


def integer_value(token: str) -> int | None:
    found = _INTEGER.fullmatch(token) if len(token) <= _MAX_INTEGER_LENGTH else None
    if not found or not found.lastindex:
        return None
    value = int(found[found.lastindex], (16, 2, 8, 10)[found.lastindex - 1])
    return value if value < 1 << 64 else None


class Tokens:
    def __init__(self, text: str, start: int = 0) -> None:
        self.text = text
        self.next = ""
        """The token that `take` will return. It is empty at the end."""
        self.start = self._end = start
        self.take()

    def take(self) -> str:
        taken = self.next
        while found := _TOKEN.match(self.text, self._end):
            self.start, self._end = found.span()
            if found[1]:
                self.next = found[1]
                return taken
        self.start, self.next = self._end, ""
        return taken

    def accept(self, token: str) -> bool:
        return self.next == token and bool(self.take())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"'{token}'")

    def at_name(self) -> bool:
        return bool(_NAME.fullmatch(self.next))

    def name(self) -> str:
        if not self.at_name():
            raise self.unexpected("a name")
        return self.take()

    def integer(self) -> int:
        value = integer_value(self.next)
        if value is None:
            raise self.unexpected("a 64-bit integer")
        self.take()
        return value

    def skip_to(self, *tokens: str) -> None:
        while self.next not in tokens:
            if not self.take():
                raise self.unexpected(" or ".join(f"'{token}'" for token in tokens))

    def skip_block(self) -> None:
        """From an opening brace to just past the one that closes it."""
        depth, at = 1, self._end
        while found := _TO_BRACE.match(self.text, at):
            depth, at = depth + (1 if found[1] == "{" else -1), found.end()
            if not depth:
                self._end = at
                self.take()
                return
        raise self.error("this '{' is never closed; is the file truncated?")

    def unexpected(self, wanted: str) -> Error:
        found = reprlib.repr(self.next) if self.next else "the end of the file"
        return self.error(f"expected {wanted}, but found {found}")

    def error(self, message: str) -> Error:
        line = self.text.count("\n", 0, self.start) + 1
        return Error(f"line {line}: {message}")
