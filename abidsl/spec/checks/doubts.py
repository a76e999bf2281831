"""Warnings: what is valid, but most likely does not do what its author meant."""

import re
from collections.abc import Iterator

from ...runtime.model.errors import did_you_mean
from ...runtime.model.signature import PARAMETER_ATTRIBUTES
from ..conditions import Key, Test
from ..diagnostics import Code, quote
from ..model import Family, LaunchBound
from ..nodes import Node
from .findings import Findings
from .llvm_words import CALLING_CONVENTIONS

_TAKE_PATTERNS = (Key.TYPE_NAME, Key.DECLARED_TYPE, Key.NAME, Key.HOLDS, Key.PASSED_TO)
_KEYWORDS_BY_NUMBER = {number: word for word, number in CALLING_CONVENTIONS.items()}


def check(found: Findings) -> None:
    _conventions(found)
    for key, word in _exact_words(found):
        text = str(word.value)
        if "*" in text or "?" in text:
            message = f"`{key}` takes exact names, so {quote(text)} is not read as a pattern"
            found.warn(Code.NEVER_MATCHES, message, word)
        elif "=" in text and key.endswith("attribute"):
            message = f"`{key}` takes an attribute's name alone, not {quote(text)}"
            found.warn(Code.NEVER_MATCHES, message, word)
        elif key == Key.ATTRIBUTE and text not in PARAMETER_ATTRIBUTES:
            _attribute(found, word)
    families = (found.node(family, "names") for family in found.built.every(Family))
    for patterns in (found.node(found.spec, "detect", "triple"), *families):
        for pattern in (item for item in patterns.items if _has_class(item)):
            message = "only `*` and `?` are special in a pattern, so `[` stands for itself"
            found.warn(Code.NEVER_MATCHES, message, pattern)
    memory = found.built.root.entries.get("local_memory")
    if memory and found.complete and not memory.find("allocator"):
        message = "no `allocator` is named, so `least_padding` is assumed; if unsure, say `unknown`"
        found.warn(Code.ASSUMED_FACT, message, memory.key)


def _has_class(pattern: Node) -> bool:
    return isinstance(pattern.value, str) and "[" in pattern.value


def _exact_words(found: Findings) -> Iterator[tuple[str, Node]]:
    """Each name that is looked up in a module as it is, with the key that holds it."""
    built = found.built
    tests = (test for test in built.every(Test) if test.key not in _TAKE_PATTERNS)
    holders = [(str(test.key), built.node(test)) for test in tests]
    sections = [built.root.entries.get(name) for name in ("kernels", "argument_metadata")]
    for section in (*sections, *map(built.node, built.every(LaunchBound))):
        holders += section.entries.items() if section else ()
    for key, holder in holders:
        if key not in ("doc", "source"):
            yield from ((key, word) for word in holder.items if isinstance(word.value, str))


def _attribute(found: Findings, word: Node) -> None:
    """A string attribute can have any name, but by custom it does not look like a keyword."""
    text = str(word.value)
    hint = did_you_mean(text, sorted(PARAMETER_ATTRIBUTES))
    squeezed = re.sub("[^a-z]", "", text.lower())
    if re.fullmatch("[a-z_]+", text) or squeezed in PARAMETER_ATTRIBUTES:
        message = f"LLVM has no parameter attribute {quote(text)}{hint}"
        found.warn(Code.NEVER_MATCHES, message, word)


def _conventions(found: Findings) -> None:
    """Python finds a kernel by the keyword and C++ by the number, so the two must agree."""
    for word, number in found.node(found.spec.kernels, "calling_conventions").entries.items():
        if not isinstance(number.value, int):
            continue
        known = CALLING_CONVENTIONS.get(word)
        if known is not None and number.value != known:
            message = f"LLVM's number for {word} is {known}, not {number.value}"
        elif known is None and number.value in _KEYWORDS_BY_NUMBER:
            other = _KEYWORDS_BY_NUMBER[number.value]
            message = f"LLVM's keyword for the number {number.value} is {other}, not {quote(word)}"
        else:
            continue
        found.warn(Code.WRONG_CONVENTION, message, number)
