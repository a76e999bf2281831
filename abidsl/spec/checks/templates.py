"""Pipe symbols and type spellings use known placeholders, and expand to distinct texts."""

import re
from collections.abc import Collection

from ..diagnostics import Code, quote, suggest
from ..model import Spelling
from ..nodes import Node
from .findings import Findings, repeats

MAX_SPELLED_TYPES = 4096

_PLACEHOLDER = re.compile(r"\{(\w*)\}")


def check(found: Findings) -> None:
    _pipes(found)
    spellings = [spelling for spelling in found.spec.spellings if _spelling(found, spelling)]
    total = 0
    for spelling in spellings:
        total += len(spelling.type) * (len(spelling.type_name) or 1) * (len(spelling.access) or 1)
        if total > MAX_SPELLED_TYPES:
            message = f"the spellings expand past the limit of {MAX_SPELLED_TYPES} types"
            found.add(Code.LIMIT, message, found.name(spelling))
            return
    for text, first, second in repeats((t, s) for s in spellings for t, _, _ in s.expand()):
        by = "" if first is second else f", by '{first.name}' and by '{second.name}'"
        culprits = found.node(second, "type"), found.node(first, "type")
        found.add(Code.BAD_TEMPLATE, f"{quote(text)} is spelled twice{by}", *culprits)


def _placeholders(found: Findings, template: Node, known: Collection[str]) -> bool:
    words = _PLACEHOLDER.findall(str(template.value))
    for word in words:
        if word not in known:
            message = f"unknown placeholder {quote(f'{{{word}}}')}{suggest(word, known)}"
        elif words.count(word) > 1:
            message = f"{{{word}}} can only be used once"
        else:
            continue
        found.add(Code.BAD_TEMPLATE, message, template)
        return False
    return True


def _spelling(found: Findings, spelling: Spelling) -> bool:
    written = found.node(spelling).entries
    for template in written["type"].items:
        if not _placeholders(found, template, ("type", "access")):
            return False
        for word, key in (("{type}", "type_name"), ("{access}", "access")):
            if word in str(template.value) and not (key in written and written[key].entries):
                message = f"{word} needs `{key}` to be a mapping that gives its words"
                found.add(Code.BAD_TEMPLATE, message, template)
                return False
    return True


def _pipes(found: Findings) -> None:
    specialize = found.spec.pipes.specialize
    template = found.node(specialize, "symbol")
    if not _placeholders(found, template, ("function", "size")):
        return
    builtins = found.spec.pipes.builtins
    chosen = set(specialize.functions)
    symbols = [(builtin.name, builtin.name) for builtin in builtins]
    for builtin in (builtin for builtin in builtins if builtin.name in chosen):
        if "packet" not in builtin.operands:
            message = f"'{builtin.name}' has no packet operand to specialise"
            found.add(Code.BAD_VALUE, message, found.node(specialize, "functions"))
        sized = specialize.symbols(builtin.name).items()
        symbols += [(symbol, f"{builtin.name} of size {size}") for size, symbol in sized]
    for symbol, first, second in repeats(symbols):
        message = f"{quote(symbol)} would be the symbol of both {first} and {second}"
        found.add(Code.BAD_TEMPLATE, message, template)
    if {"{", "}"} & set(_PLACEHOLDER.sub("", specialize.symbol)):
        found.add(Code.BAD_TEMPLATE, "a brace has no partner, or no placeholder", template)
