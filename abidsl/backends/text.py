"""A user's text as the lines of a comment, in any language."""

import textwrap

from ..columns import printable

WIDTH = 100


def wrapped(text: str, width: int) -> list[str]:
    plain = printable(" ".join(text.split()))
    if len(plain) <= width:
        return [plain] if plain else []
    return textwrap.wrap(plain, width, break_long_words=False, break_on_hyphens=False)
