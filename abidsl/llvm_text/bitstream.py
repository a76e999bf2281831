"""The container of LLVM bitcode: nested blocks of records (LLVM's BitCodeFormat document)."""

from collections.abc import Iterator

from ..runtime.model.errors import Error

_WRAPPER_MAGIC = b"\xde\xc0\x17\x0b"
_END_BLOCK, _ENTER_BLOCK, _DEFINE_ABBREVIATION, _UNABBREVIATED = range(4)
_LITERAL, _FIXED, _VARIABLE, _ARRAY, _CHAR6, _BLOB = range(6)
_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
_MAX_WIDTH = 32
_DAMAGED = "the bitcode is damaged"

_Abbreviation = list[tuple[int, int]]


class _Bits:
    def __init__(self, data: bytes, position: int) -> None:
        self.data = data
        self.position = position
        self._budget = 8 * len(data)
        """Operands can take no bits, so they are counted as well."""

    def fixed(self, width: int) -> int:
        start, self.position = self.position, self.position + width
        if width > _MAX_WIDTH or self.position > 8 * len(self.data):
            raise Error(_DAMAGED)
        word = int.from_bytes(self.data[start >> 3 : (start >> 3) + 5], "little")
        return word >> (start & 7) & ((1 << width) - 1)

    def variable(self, width: int) -> int:
        if not width:
            return 0
        value, more = 0, 1 << (width - 1)
        for step in range(64):
            chunk = self.fixed(width)
            value |= (chunk & (more - 1)) << (step * (width - 1))
            if not chunk & more:
                return value
        raise Error(_DAMAGED)

    def align(self) -> None:
        self.position += -self.position % 32

    def spend(self, operands: int) -> range:
        self._budget -= operands
        if self._budget < 0:
            raise Error(_DAMAGED)
        return range(operands)


class Block:
    """A BLOCKINFO block's abbreviations are not applied: module and type blocks use none."""

    def __init__(self, id: int, data: bytes, start: int, width: int) -> None:
        self.id = id
        self._data = data
        self._start = start
        self._width = width

    def __iter__(self) -> Iterator["Block | list[int]"]:
        """Inner blocks, unread, and records, each a code and then its operands."""
        bits = _Bits(self._data, self._start)
        abbreviations: list[_Abbreviation] = []
        while (kind := bits.fixed(self._width)) != _END_BLOCK:
            if kind == _ENTER_BLOCK:
                id, width = bits.variable(8), bits.variable(4)
                bits.align()
                words = bits.fixed(32)
                yield Block(id, self._data, bits.position, width)
                bits.position += 32 * words
            elif kind == _DEFINE_ABBREVIATION:
                abbreviations.append([_encoding(bits) for _ in bits.spend(bits.variable(5))])
            elif kind == _UNABBREVIATED:
                code = bits.variable(6)
                yield [code, *(bits.variable(6) for _ in bits.spend(bits.variable(6)))]
            elif kind - 4 < len(abbreviations):
                yield _record(bits, abbreviations[kind - 4])
            else:
                raise Error(_DAMAGED)


def outermost_block(data: bytes) -> Block:
    if data.startswith(_WRAPPER_MAGIC):
        data = data[int.from_bytes(data[8:12], "little") :]
    return Block(-1, data, 32, 2)


def _encoding(bits: _Bits) -> tuple[int, int]:
    if bits.fixed(1):
        return _LITERAL, bits.variable(8)
    encoding = bits.fixed(3)
    return encoding, bits.variable(5) if encoding in (_FIXED, _VARIABLE) else 0


def _record(bits: _Bits, abbreviation: _Abbreviation) -> list[int]:
    record: list[int] = []
    for position in bits.spend(len(abbreviation)):
        encoding, value = abbreviation[position]
        if encoding == _ARRAY:
            record += (_scalar(bits, *abbreviation[-1]) for _ in bits.spend(bits.variable(6)))
            break
        if encoding == _BLOB:
            size = bits.variable(6)
            bits.align()
            record += (bits.fixed(8) for _ in bits.spend(size))
            bits.align()
        else:
            record.append(_scalar(bits, encoding, value))
    return record


def _scalar(bits: _Bits, encoding: int, value: int) -> int:
    if encoding == _FIXED:
        return bits.fixed(value)
    if encoding == _VARIABLE:
        return bits.variable(value)
    return _CHARACTERS[bits.fixed(6)] if encoding == _CHAR6 else value
