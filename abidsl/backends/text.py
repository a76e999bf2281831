"""Putting a user's text into source code so that it stays text."""

import re
import textwrap
from functools import lru_cache

from ..columns import printable

_WIDTH = 100

# Targets share most of their text.
_remembered = lru_cache(maxsize=4096)


@_remembered
def python_string(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{printable(escaped)}"'


@_remembered
def cpp_string(text: str) -> str:
    # Octal escapes end after three digits, where hexadecimal ones would swallow what follows.
    body = "".join(
        "\\" + chr(byte) if byte in b'"\\' else chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"
        for byte in text.encode("utf-8", "surrogateescape")
    )
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", body) + '"'  # No trigraphs.


def _lines(text: str, width: int) -> list[str]:
    plain = printable(" ".join(text.split()))
    if len(plain) <= width:
        return [plain] if plain else []
    return textwrap.wrap(plain, width, break_long_words=False, break_on_hyphens=False)


@_remembered
def python_comment(text: str, indent: int = 0) -> str:
    """Whole lines, each with its newline. Empty text gives none."""
    # Python reads `coding:` near the top of a file, and tools read `type:` and `noqa` anywhere.
    lines = _lines(
        re.sub(r"(coding|\btype|\bmypy|\bruff)(?=[:=])", r"\1 ", text), _WIDTH - indent - 2
    )
    return "".join(f"{' ' * indent}# {line}\n" for line in lines)


@_remembered
def cpp_comment(text: str, indent: int = 0) -> str:
    """Whole lines, each with its newline. Empty text gives none."""
    lines = _lines(text, _WIDTH - indent - 3)
    # A backslash at the end, or the trigraph for one, would continue the comment.
    ended = (line + "." if line.endswith(("\\", "??/")) else line for line in lines)
    return "".join(f"{' ' * indent}// {line}\n" for line in ended)


def python_docstring(text: str, indent: int = 0) -> str:
    """With its quotes. Lines after the first are indented."""
    lines = [python_string(line)[1:-1] for line in _lines(text, _WIDTH - indent - 6)]
    margin = "\n" + " " * indent
    return '"""' + margin.join(lines) + (margin if len(lines) > 1 else "") + '"""'
