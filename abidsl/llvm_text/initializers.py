"""Writing an initialiser as bytes and relocations."""

import struct
from collections.abc import Iterable

from ..runtime import Target
from ..runtime.model.relocations import Relocation
from ..runtime.model.types import Array, Float, Integer, Struct, Type, i8
from .expressions import ZEROS, Address, Folder, Lane, element_of, known, signed
from .tokens import Cursor, string_bytes, unexpected
from .types import TypeReader

_PACK_CODES = {"i16": "h", "i32": "i", "i64": "q", "float": "f", "double": "d"}


class Initializer:
    """The image of one variable. Padding, undefined values and relocated bytes stay zero."""

    def __init__(self, type: Type, cursor: Cursor, types: TypeReader, target: Target) -> None:
        self._cursor = cursor
        self._types = types
        self._layout = target.data_layout
        self._folder = Folder(types, target)
        self.data = bytearray(self._layout.size(type))
        self.relocations: list[Relocation] = []
        self._write(type, 0)

    def _write(self, type: Type, offset: int) -> None:
        cursor = self._cursor
        if cursor.peek() in ZEROS:
            cursor.take()
        elif isinstance(type, Struct):
            members = zip(type.members, self._layout.offsets(type), strict=True)
            self._write_members(members, offset, *(("<{", "}>") if type.packed else "{}"))
        elif not isinstance(type, Array):
            self._write_lanes(type, offset)
        elif cursor.peek().startswith('c"') and type.element == i8:
            self._write_string(type.count, offset)
        elif not self._write_numbers(type, offset):
            stride = self._layout.size(type.element)
            elements = ((type.element, n * stride) for n in range(type.count))
            self._write_members(elements, offset, "[", "]")

    def _write_members(
        self, members: Iterable[tuple[Type, int]], start: int, opening: str, closing: str
    ) -> None:
        for bracket in opening:
            self._cursor.expect(bracket)
        for index, (type, offset) in enumerate(members):
            if index:
                self._cursor.expect(",")
            if self._cursor.peek() in ("{", "[", "<"):
                self._cursor.group()  # The type is known, and passing over it is quicker.
            else:
                self._types.read(self._cursor)
            self._write(type, start + offset)
        for bracket in closing:
            self._cursor.expect(bracket)

    def _write_string(self, size: int, offset: int) -> None:
        token = self._cursor.take()
        try:
            data = string_bytes(token[2:-1])
        except UnicodeError:
            raise unexpected("a string", token) from None
        if len(data) != size:
            raise unexpected(f"a string of {size} bytes", token)
        self._put(offset, data)

    def _write_numbers(self, type: Array, offset: int) -> bool:
        """The quick way for a table of plain numbers, which is what most large constants are."""
        cursor, element = self._cursor, type.element
        if not isinstance(element, Integer | Float) or str(element) not in _PACK_CODES:
            return False
        end = cursor.position + 3 * type.count
        if cursor.peek(3 * type.count) != "]" or self._layout.size(element) != element.bits // 8:
            return False
        words = cursor.tokens[cursor.position + 2 : end : 3]
        order = "<" if self._layout.byte_order == "little" else ">"
        try:
            values = map(int if isinstance(element, Integer) else _finite, words)
            data = struct.pack(f"{order}{type.count}{_PACK_CODES[str(element)]}", *values)
        except (ValueError, OverflowError, struct.error):
            return False
        self._put(offset, data)
        cursor.position = end + 1
        return True

    def _write_lanes(self, type: Type, offset: int) -> None:
        lanes = self._folder.fold(type, self._cursor)
        bits, order = self._layout.bits(element_of(type)), self._layout.byte_order
        # A short splat stands for many lanes, so each distinct value is looked at once.
        distinct = dict.fromkeys(lanes)
        if bits % 8:
            numbers = {lane: known(lane, "single bits") for lane in distinct}
            whole = self._folder.join(list(map(numbers.__getitem__, lanes)), bits)
            self._put(offset, whole.to_bytes(self._layout.store_size(type), order))
            return
        size = bits // 8
        data = {lane: self._bytes(lane, element_of(type), size) for lane in distinct}
        self._put(offset, b"".join(map(data.__getitem__, lanes)))
        if any(isinstance(lane, Address) for lane in distinct):
            for index, lane in enumerate(lanes):
                if isinstance(lane, Address):
                    self._relocate(lane, offset + index * size, size)

    def _bytes(self, lane: Lane, type: Type, size: int) -> bytes:
        order = self._layout.byte_order
        data = bytes(size) if isinstance(lane, Address) else lane.to_bytes(size, order)
        # A pair of doubles keeps its order in memory on either kind of machine.
        return data[8:] + data[:8] if order == "big" and str(type) == "ppc_fp128" else data

    def _relocate(self, address: Address, offset: int, room: int) -> None:
        if address.bits % 8:
            known(address, "single bits")
        size = address.bits // 8
        if self._layout.byte_order == "big":
            offset += room - size
        addend = signed(address.addend, address.bits)
        self.relocations.append(
            Relocation(offset, size, address.symbol, addend, address.address_space)
        )

    def _put(self, offset: int, data: bytes) -> None:
        self.data[offset : offset + len(data)] = data


def _finite(word: str) -> float:
    """NaNs are left to the slow way, which keeps their payloads."""
    value: float = struct.unpack(">d", bytes.fromhex(word[2:]))[0] if "x" in word else float(word)
    if value != value:
        raise ValueError(word)
    return value
