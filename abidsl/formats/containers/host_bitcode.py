"""A host's object as `-flto` writes it: bitcode, in which the GPU code is a string constant."""

import re

from ..llvm_process import canonical
from ..span import Span
from . import sections
from .parts import Allowance, Groups

_CONSTANT = re.compile(r'^@[^\n=]*+= [\w ]*+\[\d++ x i8\] c"([^"]*+)", section "([^"]*+)"', re.M)


def groups(data: Span, allowance: Allowance) -> Groups:
    constants = _CONSTANT.findall(canonical(bytes(data), "its host code"))
    wanted = [(name, Span.of(_bytes(text))) for text, name in constants if sections.is_wanted(name)]
    yield from sections.groups(wanted, None, allowance)


def _bytes(text: str) -> bytes:
    """LLVM escapes a byte as `\\0A`, where Python has `\\x0A`."""
    escaped = text.replace("\\\\", "\\5C").replace("\\", "\\x")
    return escaped.encode("ascii").decode("unicode_escape").encode("latin-1")
