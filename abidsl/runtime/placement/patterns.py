"""The patterns that specs match names with."""

import re
from fnmatch import translate
from functools import cache


def matches(text: str, *patterns: str) -> bool:
    """Whether any pattern fits. Only `*` and `?` are special."""
    return _compile(patterns).match(text) is not None


@cache
def _compile(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(translate(p.replace("[", "[[]")) for p in patterns) or "(?!)")
