"""The images that Intel's SYCL compiler links into a host file, often thousands of them.

They lie end to end. The section `.tgtimg` gives the address and the size of each.
"""

from bisect import bisect_right
from collections.abc import Iterator

from ..elf.tables import ALLOCATED, NOBITS, RELA, Elf, ElfRelocation, Section, corrupt
from ..span import Span
from .compression import zstd_frame
from .parts import Allowance, Part, contents, cut, fields

_ROW_SIZE = 16
_WHAT = "an image that .tgtimg lists"


def images(
    data: Span, elf: Elf, table: Section, allowance: Allowance
) -> Iterator[tuple[Section, Part]]:
    """Each with the section that it lies in."""
    rows, patches = Span.of(elf.data(table)), _patches(elf, table)
    loaded = [s for s in elf.sections if s.flags & ALLOCATED and s.type != NOBITS and s.size]
    loaded.sort(key=lambda section: section.address)
    for at in range(0, len(rows), _ROW_SIZE):
        address, size = fields("<QQ", rows, at, "a row of .tgtimg")
        if not size:
            continue
        home = None
        if patch := patches.get(table.address + at):
            home, address = patch.symbol.section, patch.symbol.value + (patch.addend or 0)
        if elf.linked and (after := bisect_right(loaded, address, key=lambda s: s.address)):
            home = loaded[after - 1]
        if home is None or address < home.address:
            raise corrupt(f"{_WHAT} lies in no section")
        rest = contents(data, home).narrowed(address - home.address)
        # The table gives a compressed image's plain size, so only its frame says where it ends.
        yield home, Part(zstd_frame(rest, allowance) or cut(rest, 0, size, _WHAT))


def _patches(elf: Elf, table: Section) -> dict[int, ElfRelocation]:
    """In an object, and in a library that lld linked, only a relocation holds the address."""
    return {
        relocation.offset: relocation
        for section in elf.of_type(RELA)
        if (section.flags & ALLOCATED if elf.linked else section.info == table.number)
        for relocation in elf.relocations(section)
        if table.address <= relocation.offset < table.address + table.size
    }
