"""Every name that a spec uses is one that it defines."""

from ..conditions import Key, Test
from ..diagnostics import Code, quote, suggest
from ..model import Annotation, Field, LaunchBound, Limit, Origin, Route, Slot, TrailingField
from ..nodes import Node
from .findings import Findings

# What the thing is called, then the section that defines it.
_SPACE = ("address space", "address_spaces")
_FAMILY = ("processor family", "processors", "families")
_ANNOTATION = ("annotation", "annotations", "keys")
_CONVENTION = ("calling convention", "kernels", "calling_conventions")
_BUILTIN = ("pipe builtin", "pipes", "builtins")

_IN_SECTIONS = {
    ("kernels", "annotation"): _ANNOTATION,
    ("local_memory", "address_space"): _SPACE,
    ("constants", "address_spaces"): _SPACE,
    ("pipes", "specialize", "functions"): _BUILTIN,
}
_IN_PARTS = (
    (Slot, "as_pointer_to", _SPACE),
    (Route, "address_space", _SPACE),
    (Field, "points_to", _SPACE),
    (TrailingField, "points_to", _SPACE),
    (Limit, "processor", _FAMILY),
    (LaunchBound, "annotation", _ANNOTATION),
    (Annotation, "calling_convention", _CONVENTION),
)
_IN_TESTS = {Key.POINTER_TO: _SPACE, Key.PROCESSOR: _FAMILY, Key.ANNOTATION: _ANNOTATION}


def check(found: Findings) -> None:
    built = found.built
    for path, section in _IN_SECTIONS.items():
        found.refer(built.root.find(*path), *section)
    for kind, key, section in _IN_PARTS:
        for part in built.every(kind):
            found.refer(built.node(part).entries.get(key), *section)
    for test in built.every(Test):
        if test.key in _IN_TESTS:
            found.refer(built.node(test), *_IN_TESTS[test.key])
    for origin in built.every(Origin):
        found.refer(Node(origin.name, origin.at, origin.at), *_FAMILY)
    _marks(found)
    _limited_rules(found)


def _limited_rules(found: Findings) -> None:
    known = [rule.name for rule in found.spec.arguments]
    for limit in found.spec.device_limits if found.complete else ():
        for word in found.node(limit, "rules").items if limit.rules else ():
            if (name := str(word.value)) not in known:
                found.add(
                    Code.UNKNOWN_NAME, f"unknown rule {quote(name)}{suggest(name, known)}", word
                )


def _marks(found: Findings) -> None:
    """An annotation that is tested on the wrong thing would never be there."""
    marks = {annotation.name: annotation.marks for annotation in found.spec.annotations.keys}
    tests = (test for test in found.built.every(Test) if test.key is Key.ANNOTATION)
    uses = [(word, "parameter") for test in tests for word in found.built.node(test).items]
    if found.spec.kernels.annotation:
        uses.append((found.node(found.spec.kernels, "annotation"), "function"))
    for word, subject in uses:
        if subject not in marks.get(str(word.value), (subject,)):
            message = f"the annotation '{word.value}' does not mark a {subject}"
            found.add(Code.BAD_VALUE, message, word)
