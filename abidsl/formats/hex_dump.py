"""Bytes from hexadecimal text: bare digits, a C initialiser, or what a dumping tool prints.

Many tools can print words of several bytes as numbers, which reverses each on a little-endian
machine. Such a dump is read only if it shows its order.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..runtime.model.errors import Error

_BYTES = re.compile(r"0x[0-9a-f]{1,2}|(?>[0-9a-f]{2})++", re.IGNORECASE)
_LABELLED = re.compile(r"\s*(?:0x)?([0-9a-f]{1,16})(?: <.{0,999}?>)?:", re.IGNORECASE)
_NUMBERED = re.compile(r"([0-9a-f]{6,8})((?> +[0-9a-f]++)*+)( +(?:\|.*\||>.*<))?\s*", re.IGNORECASE)
_SHOWN = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))
_ADVICE = "dump single bytes, with xxd -g1, od -v -tx1, hexdump -v -C or gdb's x/bx"


@dataclass(frozen=True)
class _Line:
    place: str
    text: str
    address: str = ""

    def fault(self, cause: str) -> Error:
        return Error(f"{self.place}: {cause}; {_ADVICE}")


def parse(text: bytes, name: str) -> bytes:
    try:
        texts = text.decode("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise Error(f"{name}: not UTF-8 text; leave out --hex for raw bytes") from None
    lines = [_Line(f"{name}:{n}", line) for n, line in enumerate(texts, 1) if line.strip()]
    for line in lines:
        if line.text.strip() == "*":
            raise line.fault("the * stands for lines that were left out")
    if _is_numbered(lines):
        if len(lines) == 1 and not lines[0].text.rstrip().endswith(("|", "<")):
            raise lines[0].fault("this looks like od or hexdump, without its last line")
        return _joined(list(map(_numbered, lines)))
    if lines and all(re.fullmatch(r"(?: [0-9a-f]{4,32})+", line.text) for line in lines):
        raise lines[0].fault("with a space before each line, these look like od's reversed words")
    return _joined(_in_order(list(map(_unlabelled, lines))))


def _joined(lines: Sequence[tuple[_Line, bytes]]) -> bytes:
    """Addresses must advance by the bytes between them. od counts in octal, and xxd -d in tens."""
    data, bases = bytearray(), [16, 10, 8]
    origins: dict[int, int] = {}
    for line, chunk in lines:
        for base in list(bases) if line.address else ():
            is_number = all(int(digit, 16) < base for digit in line.address)
            origin = int(line.address, base) - len(data) if is_number else None
            if origin is None or origins.setdefault(base, origin) != origin:
                bases.remove(base)
        if not bases:
            raise line.fault("this address does not follow from the bytes above")
        data += chunk
    return bytes(data)


def _bytes(line: _Line, words: str) -> Iterator[bytes]:
    for word in words.replace(",", " ").split():
        if not _BYTES.fullmatch(word):
            raise line.fault(f"{word[:20]!r} is not hexadecimal bytes in memory order")
        yield bytes([int(word, 16)]) if word[:2].lower() == "0x" else bytes.fromhex(word)


def _is_numbered(lines: Sequence[_Line]) -> bool:
    """od and hexdump put no colon after an address, so it looks like data but for its width."""
    if not lines or not (first := _NUMBERED.fullmatch(lines[0].text)):
        return False
    address, widths = first[1], set(map(len, first[2].split()))
    if first[3] or len(widths) != 1:
        return bool(first[3])
    after = int(address, 16) + len(bytes.fromhex(first[2])) if widths == {2} else -1
    follows = any(line.text.lower().startswith(f"{after:08x}") for line in lines[1:2])
    return follows if len(address) == 8 else widths != {len(address)} or len(lines[-1].text) < 8


def _numbered(line: _Line) -> tuple[_Line, bytes]:
    match = _NUMBERED.fullmatch(line.text)
    # Wider gaps mean decimal bytes, except in `hexdump -C`, which has a column of characters.
    if not match or not re.fullmatch(r"(?: +..)*" if match[3] else r"(?: \w\w)*", match[2]):
        raise line.fault("this looks like od or hexdump, but not of single hexadecimal bytes")
    return _Line(line.place, line.text, match[1]), b"".join(_bytes(line, match[2]))


def _unlabelled(line: _Line) -> _Line:
    label = _LABELLED.match(line.text)
    return _Line(line.place, line.text[label.end() :], label[1]) if label else line


def _in_order(lines: Sequence[_Line]) -> list[tuple[_Line, bytes]]:
    """Only xxd's column of characters tells `xxd -e` from `xxd -g4`."""
    backward = [_as_shown(line, reverse=True) for line in lines]
    forward = [_as_shown(line, reverse=False) for line in lines]
    if None in forward and None not in backward:
        return [(line, chunk or b"") for line, chunk in zip(lines, backward, strict=True)]
    chunks = [(line, _groups(line, shown)) for line, shown in zip(lines, forward, strict=True)]
    if None in forward or None not in backward:
        _check_one_reading(chunks)
    return [(line, b"".join(groups)) for line, groups in chunks]


def _check_one_reading(lines: Sequence[tuple[_Line, list[bytes]]]) -> None:
    """`xxd -e` gives each line an address, and takes only a power of two for a group's size."""
    labelled = [(line, group) for line, groups in lines if line.address for group in groups]
    if max((len(group) for _, group in labelled), default=0).bit_count() != 1:
        return
    for line, group in labelled:
        if group != group[::-1]:
            raise line.fault(
                "nothing shows whether these words are reversed, as xxd -e prints them"
            )


def _as_shown(line: _Line, reverse: bool) -> bytes | None:
    """The line's bytes in one order, if its characters agree. `xxd -e` pads a short word's left."""
    short_word = "(?: +[0-9a-f]++)?" if reverse else ""
    for last in dict.fromkeys(["", short_word]):
        match = re.fullmatch(f"((?> [0-9a-f]++)*+{last})  (.*)", f"{line.text}  ", re.IGNORECASE)
        if line.address and match and not any(len(word) % 2 for word in match[1].split()):
            words = list(_bytes(line, match[1]))
            data = b"".join(word[::-1] if reverse else word for word in words)
            if data and data.translate(_SHOWN).decode().strip() == match[2].strip():
                return data
    return None


def _groups(line: _Line, shown: bytes | None) -> list[bytes]:
    """`shown` is the line's bytes, if it has a column of characters that agrees with them."""
    words = line.text.strip()
    if not line.address or words.startswith("0x"):
        return list(_bytes(line, words))
    if line.text.startswith("\t"):
        raise line.fault("gdb prints 0x before a hexadecimal byte, and these have none")
    digits, _, characters = words.partition("  ")
    if characters and shown is None:
        raise line.fault("what follows the gap is not the characters of these bytes")
    return list(_bytes(line, digits))
