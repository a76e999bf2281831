"""How Rust spells values, and a user's text so that it stays text."""

import re

from ..text import WIDTH, wrapped

# Markdown would start a list, a quotation, a heading or a test, or would see a link or a tag.
_STARTS_BLOCK = re.compile(r"^\d*(?=[-+*>#=|]|``|~~|(?<=\d)[.)])")
_CODE_OR_MARKUP = re.compile(r"(`[^`]+`)|[\[<]")


def string(text: str) -> str:
    quoted = re.sub(r'["\\]', r"\\\g<0>", text)
    body = (c if " " <= c <= "~" else f"\\u{{{ord(c):x}}}" for c in quoted)
    return f'"{"".join(body)}"'


def comment(text: str, indent: int = 0) -> str:
    """Whole lines, each with its newline. Empty text gives none."""
    return "".join(f"{' ' * indent}// {line}\n" for line in wrapped(text, WIDTH - indent - 3))


def doc(text: str, indent: int = 0) -> str:
    plain = _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", text)
    lines = (_STARTS_BLOCK.sub(r"\g<0>\\", line) for line in wrapped(plain, WIDTH - indent - 4))
    return "".join(f"{' ' * indent}/// {line}\n" for line in lines)


def number(value: int) -> str:
    return f"{value:#_x}" if abs(value) >> 16 else str(value)
