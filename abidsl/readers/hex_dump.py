"""Bytes from hexadecimal text: bare digits, a C initialiser, `xxd`, or gdb's `x/bx`."""

import re

from ..runtime.model.errors import Error

_ADDRESS = re.compile(r"\s*(?:0x)?([0-9a-f]{1,16})(?: <[^>]{0,999}>)?:\s*", re.IGNORECASE)
_BYTES = re.compile(r"0x[0-9a-f]{1,2}|(?:[0-9a-f]{2})++", re.IGNORECASE)


def parse(text: bytes, name: str) -> bytes:
    try:
        lines = text.decode("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise Error(f"{name}: not UTF-8 text; leave out --hex for raw bytes") from None
    data = bytearray()
    origin = None
    for number, line in enumerate(lines, 1):
        if address := _ADDRESS.match(line):
            start = int(address[1], 16) - len(data)
            if origin not in (None, start):
                raise Error(f"{name}:{number}: this address does not follow from the bytes above")
            origin = start
            line = line[address.end() :]
            if not line.startswith("0x"):
                line = line.partition("  ")[0]  # xxd's column of characters.
        for word in line.replace(",", " ").split():
            if not _BYTES.fullmatch(word):
                raise Error(
                    f"{name}:{number}: {word[:20]!r} is not hexadecimal bytes; give pairs of "
                    "digits in memory order, as xxd prints them, or one byte after each 0x"
                )
            is_prefixed = word[:2].lower() == "0x"
            data += bytes([int(word, 16)]) if is_prefixed else bytes.fromhex(word)
    return bytes(data)
