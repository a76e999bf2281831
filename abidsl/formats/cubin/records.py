"""The records in a cubin's `.nv.info` and `.nv.compat` sections."""

from collections.abc import Iterator

from ..elf.tables import Elf, Section, corrupt

_WITH_PAYLOAD = 4
"""The format of a record whose value is the length of what follows."""


def records(elf: Elf, section: Section | None) -> Iterator[tuple[int, bytes]]:
    """Each record's attribute and value."""
    if section is None:
        return
    data, at = bytes(elf.data(section)), 0
    while at < section.size:
        start, end = at + 2, at + 4
        if data[at] == _WITH_PAYLOAD and end <= section.size:
            start, end = end, end + (data[start] | data[start + 1] << 8)
        if end > section.size or not 1 <= data[at] <= _WITH_PAYLOAD:
            raise corrupt(f"section {section.name!r} has a broken record at byte {at}")
        yield data[at + 1], data[start:end]
        at = end


def number(value: bytes) -> int:
    return int.from_bytes(value, "little")
