"""`ar` archives: static libraries, and what Intel's ocloc writes for several devices."""

import re
from collections.abc import Iterator

from ..elf.tables import corrupt
from ..span import Span
from .parts import Allowance, Groups, Part, cut, fields, text

_LONGEST_NAME = 4096
_INDEXES = ("", "/SYM64", "__.SYMDEF", "__.SYMDEF SORTED")
_INTEL_MEMBER = re.compile(r"(?:32|64)\.([\w.-]+)|generic_ir")


def groups(data: Span, allowance: Allowance) -> Groups:
    members = list(_members(data))
    if not any(name == "pad_0" for name, _ in members):
        yield from ([Part(content, origin=name)] for name, content in members)
        return
    named = ((_INTEL_MEMBER.fullmatch(name), content) for name, content in members)
    yield [Part(content, name[1], origin=name[0]) for name, content in named if name]


def _members(data: Span) -> Iterator[tuple[str, Span]]:
    at, long_names = 8, Span.of(b"")
    while at < len(data):
        what = f"the archive's member at byte {at}"
        label, size, end = fields("16s32x10s2s", data, at, what)
        if end != b"`\n" or not size.strip().isdigit():
            raise corrupt(f"{what} has no header")
        content, name = cut(data, at + 60, int(size), what), text(label).rstrip()
        at += 60 + len(content) + len(content) % 2
        if name == "//":
            long_names = content
            continue
        if found := re.fullmatch(r"/([0-9]+)", name):  # GNU's and Microsoft's long names.
            name = text(long_names.narrowed(int(found[1]), _LONGEST_NAME))
            name = re.split("[\n\0]", name)[0]
        elif found := re.fullmatch(r"#1/([0-9]+)", name):  # BSD's.
            length = int(found[1])
            name, content = text(content[:length]).rstrip("\0"), content.narrowed(length)
        if (name := name.removesuffix("/")) not in _INDEXES:
            yield name, content
