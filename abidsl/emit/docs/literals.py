"""Putting a user's text into Markdown so that it stays text."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape

from ...display.columns import printable

# An underscore inside a word is no emphasis. What starts a line could start a list.
_MARKUP = re.compile(r"[\\`*\[\]|#~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)(?=[.)](?: |$))")
_PLAIN = re.compile(r"[^`|\\<>&]+")
_QUOTED_WORD = re.compile(r"`([^`\s]+)`")


@lru_cache(maxsize=4096)
def text(words: str) -> str:
    """On one line. A single word between backticks becomes code, as its author meant."""
    parts = _QUOTED_WORD.split(" ".join(words.split()))
    # Two spans with nothing between them would read as one with a longer fence.
    if "" in parts[2:-1:2]:
        parts = [" ".join(words.split())]
    return "".join(code(part) if n % 2 else _escape(part) for n, part in enumerate(parts))


@lru_cache(maxsize=4096)
def code(word: object) -> str:
    shown = printable(str(word))
    return f"`{shown}`" if _PLAIN.fullmatch(shown) else f"<code>{_escape(str(word))}</code>"


def codes(words: Iterable[object]) -> str:
    return ", ".join(map(code, words))


def _escape(words: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", escape(printable(words), quote=False))
    return _NUMBERED.sub(r"\1\\", escaped)


def comment(words: str) -> str:
    return f"<!-- {escape(printable(words), quote=False)} -->"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Cells are Markdown already. A column with nothing in it is left out, as is an empty table."""
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    used = [n for n in range(len(headings)) if any(row[n] for row in cells)]
    lines = [headings, ["---"] * len(headings), *cells] if cells else []
    return "\n".join(f"| {' | '.join([line[n] for n in used])} |" for line in lines)
