"""Windows' objects, libraries and programs, as Microsoft's page "PE Format" describes them.

Only the table of sections is needed. pefile cannot read objects, and it maps the whole file, which
is not safe while a build may rewrite it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...runtime import Error
from ..elf.tables import corrupt
from ..span import Span
from . import sections
from .parts import Allowance, Groups, cut, fields, text

_HEADER_SIZE, _BIG_HEADER_SIZE, _ROW_SIZE = 20, 56, 40
_SYMBOL_SIZE, _BIG_SYMBOL_SIZE = 18, 20
_LONGEST_NAME = 256
_SYCL_SECTION = "__CLANG_"


class _Header(NamedTuple):
    table: int
    rows: int
    strings: int
    """Where the names of more than eight characters lie."""
    is_linked: bool


def groups(data: Span, allowance: Allowance) -> Groups:
    wanted = []
    for name, start, size in _sections(data, _header(data)):
        if name == _SYCL_SECTION:
            raise Error("it holds SYCL images, which are read only from ELF files")
        if sections.is_wanted(name) and start:
            wanted.append((name, cut(data, start, size, f"section {name!r}")))
    yield from sections.groups(wanted, data.path, allowance)


def _header(data: Span) -> _Header:
    what = "the COFF header"
    if bytes(data[:4]) == b"\0\0\xff\xff":  # As `/bigobj` writes it.
        count, symbols, symbol_count = fields("<44xIII", data, 0, what)
        return _Header(_BIG_HEADER_SIZE, count, symbols + symbol_count * _BIG_SYMBOL_SIZE, False)
    at, is_linked = 0, bytes(data[:2]) == b"MZ"
    if is_linked:
        (signature,) = fields("<60xI", data, 0, "the DOS header")
        if fields("4s", data, signature, what) != (b"PE\0\0",):
            raise corrupt("its DOS header does not lead to a PE header")
        at = signature + 4
    count, symbols, symbol_count, optional = fields("<2xH4xIIH", data, at, what)
    strings = symbols + symbol_count * _SYMBOL_SIZE
    return _Header(at + _HEADER_SIZE + optional, count, strings, is_linked)


def _sections(data: Span, header: _Header) -> Iterator[tuple[str, int, int]]:
    what = "the section table"
    table = Span.of(cut(data, header.table, header.rows * _ROW_SIZE, what)[:])
    for at in range(0, len(table), _ROW_SIZE):
        label, loaded_size, size, start = fields("<8sI4xII", table, at, what)
        name = text(label)
        if label.startswith(b"/") and label[1:].rstrip(b"\0").isdigit():
            place = header.strings + int(label[1:].rstrip(b"\0"))
            name = text(data.narrowed(place, _LONGEST_NAME))
        if header.is_linked:  # The linker pads a section in the file.
            size = min(size, loaded_size)
        yield name.partition("\0")[0], start, size
