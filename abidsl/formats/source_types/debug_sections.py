"""An ELF file's debug sections, decompressed and relocated."""

import struct

from ...runtime import Error
from ..containers.compression import Stream, deflate, zstd
from ..containers.parts import Allowance, fields
from ..elf.tables import COMPRESSED, NOBITS, REL, RELA, Bytes, Elf, Section, corrupt
from ..span import Span

_READ = ("info", "types", "abbrev", "str", "str_offsets", "line_str")
_METHODS = {1: deflate, 2: zstd}

Sections = dict[str, list[bytes]]
"""By name without `.debug_`, as in `info` or `str.dwo`. An object can have many of one name."""


def debug_sections(data: Bytes | Span) -> Sections:
    elf, allowance = Elf(data), Allowance(len(data))
    if data[5:6] != b"\1":
        raise Error("the debug information of a big-endian target is not read")
    tables = {} if elf.linked else {table.info: table for table in elf.of_type(REL, RELA)}
    found: Sections = {}
    for section in elf.sections:
        prefix, _, name = section.name.partition("debug_")
        if prefix in (".", ".z") and name.removesuffix(".dwo") in _READ and section.type != NOBITS:
            content = _plain(elf, section, allowance)
            if section.number in tables:
                content = _relocated(content, elf, tables[section.number])
            found.setdefault(name, []).append(content)
    return found


def _plain(elf: Elf, section: Section, allowance: Allowance) -> bytes:
    data, what = Span.of(elf.data(section._replace(flags=0))), f"section {section.name!r}"
    if section.flags & COMPRESSED:
        header = "<I4xQ8x" if elf.bits == 64 else "<II4x"
        method, size = fields(header, data, 0, what)
    elif section.name.startswith(".z"):  # GNU's older form: `ZLIB`, then the size.
        header = ">4xQ"
        method, (size,) = 1, fields(header, data, 0, what)
    else:
        return bytes(data)
    if method not in _METHODS:
        raise Error(f"{what} is compressed by method {method}; only zlib and zstd are read")
    stream = Stream(_METHODS[method], data.narrowed(struct.calcsize(header)), size, allowance)
    return bytes(stream.read(0, size))


def _relocated(data: bytes, elf: Elf, table: Section) -> bytes:
    """Until an object is linked, its offsets into the other debug sections are relocations."""
    content = bytearray(data)
    for offset, _, symbol, addend in elf.relocations(table):
        if not symbol.section or "debug_" not in symbol.section.name:
            continue
        if offset + 4 > len(content):
            raise corrupt(f"a relocation of {table.name!r} lies outside its section")
        value = symbol.value + (addend or 0) + struct.unpack_from("<I", content, offset)[0]
        struct.pack_into("<I", content, offset, value % (1 << 32))
    return bytes(content)
