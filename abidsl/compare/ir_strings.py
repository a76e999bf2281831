"""Any text as a string or a name in LLVM IR."""

import re

_UNQUOTABLE = re.compile(rb'[^ -~]|["\\]')
_NOT_IN_NAME = re.compile(rb"[^A-Za-z._]")


def quoted(text: str) -> str:
    return f'"{_escaped(text, _UNQUOTABLE)}"'


def metadata_name(text: str) -> str:
    return f"!{_escaped(text, _NOT_IN_NAME)}"


def _escaped(text: str, special: re.Pattern[bytes]) -> str:
    return special.sub(lambda found: b"\\%02X" % found[0][0], text.encode()).decode()
