"""A host's object as `-flto` writes it: bitcode, in which the GPU code is a string constant."""

import re

from ...llvm_text.tokens import string_bytes
from ..llvm_process import canonical
from ..span import Span
from . import sections
from .parts import Allowance, Groups

_CONSTANT = re.compile(r'^@[^\n=]*+= [\w ]*+\[\d++ x i8\] c"([^"]*+)", section "([^"]*+)"', re.M)


def groups(data: Span, allowance: Allowance) -> Groups:
    constants = _CONSTANT.findall(canonical(bytes(data), "its host code"))
    wanted = [
        (name, Span.of(string_bytes(text))) for text, name in constants if sections.is_wanted(name)
    ]
    yield from sections.groups(wanted, None, allowance)
