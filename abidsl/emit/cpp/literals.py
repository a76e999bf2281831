"""How C++ spells values, and a user's text so that it stays text."""

import re
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache

from ...runtime.model import types
from ...spec.names import camel
from ..text import WIDTH, c_integer, wrapped


@lru_cache(maxsize=4096)
def string(text: str) -> str:
    # Octal escapes end after three digits, where hexadecimal ones would swallow what follows.
    body = ""
    for byte in text.encode("utf-8", "surrogateescape"):
        if byte in b'"\\':
            body += "\\"
        body += chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", body) + '"'  # No trigraphs.


@lru_cache(maxsize=4096)
def comment(text: str, indent: int = 0) -> str:
    """Whole lines, each with its newline. Empty text gives none."""
    lines = wrapped(text, WIDTH - indent - 3)
    # A backslash at the end, or the trigraph for one, would continue the comment.
    ended = (line + "." if line.endswith(("\\", "??/")) else line for line in lines)
    return "".join(f"{' ' * indent}// {line}\n" for line in ended)


@lru_cache(maxsize=4096, typed=True)
def literal(value: object) -> str:
    """An expression for a scalar. None is an empty optional, view or enumerator."""
    match value:
        case None:
            return "{}"
        case Enum():
            return f"{type(value).__name__}::{camel(value.value)}"
        case str():
            return string(value)
        case bool():
            return str(value).lower()
        case int():
            return c_integer(value)
        case types.Integer():
            return (
                f"types::{value}" if hasattr(types, str(value)) else f"types::integer({value.bits})"
            )
        case types.Float():
            return f"types::f{value.bits}"
        case types.Pointer():
            return f"types::pointer({value.address_space})"
        case types.Vector():
            return f"types::vector({literal(value.element)}, {value.count})"
        case types.Array():
            return f"types::array({literal(value.element)}, {value.count})"
    raise TypeError(f"C++ has no literal for {value!r}")


def words(values: Iterable[str]) -> str:
    return string(" ".join(values))
