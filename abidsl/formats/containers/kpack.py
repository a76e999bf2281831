"""ROCm's kpack archives, and the libraries whose code has been moved into them.

The format is that of shared/kpack in ROCm/rocm-systems.
"""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...runtime import Error
from ..elf.metadata import from_msgpack
from ..elf.tables import corrupt
from ..entry import Entry
from ..registry import naming
from ..source import open_file
from ..span import Span
from .compression import zstd_frame
from .parts import Allowance, Groups, Packed, Part, cut, fields

MAX_TABLE_BYTES = 64 << 20
MAX_SEARCH_PATHS = 256

_ANY_PROCESSOR = "@GFXARCH@"


class _Code(NamedTuple):
    unit: str
    """A library's path, and after `#` the number of one of its bundles."""
    cpu: str
    content: Span | Packed


def groups(data: Span, allowance: Allowance) -> Groups:
    units: dict[str, list[Part]] = {}
    for code in _contents(data, allowance):
        units.setdefault(code.unit, []).append(Part(code.content, code.cpu, origin=code.unit))
    yield from units.values()


def referred_to(marker: Span, library: Path | None, allowance: Allowance) -> Groups:
    """A library's marker says what the archives call it, and where they lie."""
    reference = _unpacked(marker, "the kpack marker")
    name, places = reference.text("kernel_name"), reference.optional_texts("kpack_search_paths")
    if not 0 < len(places) <= MAX_SEARCH_PATHS:
        raise corrupt(f"the kpack marker names {len(places)} archives")
    needed = f"its GPU code lies in the kpack archive {' or '.join(places[:3])}"
    if library is None:
        raise Error(f"{needed}; give that archive, or the library by its path")
    paths = dict.fromkeys(path for place in places for path in _archives(library.parent, place))
    units: dict[str, list[Part]] = {}
    for path in paths:
        with naming(path):
            archive = open_file(path)
            allowance.file_size += len(archive)
            for code in _contents(archive, allowance):
                if name in (code.unit, code.unit.rpartition("#")[0]):
                    part = Part(code.content, code.cpu, origin=path.name)
                    units.setdefault(code.unit, []).append(part)
    if not units:
        cause = f"has no entry for {name}" if paths else "is not there"
        raise Error(f"{needed}, which {cause}; install it for your processor, or give its path")
    yield from units.values()


def _archives(folder: Path, place: str) -> list[Path]:
    if "\0" in place or place.count(_ANY_PROCESSOR) > 1:
        raise corrupt(f"the kpack marker has the path {place!r}")
    pattern = glob.escape(place).replace(_ANY_PROCESSOR, "gfx*")
    found = (folder / path for path in sorted(glob.glob(pattern, root_dir=folder)))
    return [path.resolve() for path in found if path.is_file()]


def _unpacked(data: Span, what: str) -> Entry:
    if len(data) > MAX_TABLE_BYTES:
        raise Error(f"{what} is larger than the limit of {MAX_TABLE_BYTES >> 20} MiB")
    return from_msgpack(data[:], what)


def _contents(data: Span, allowance: Allowance) -> Iterator[_Code]:
    magic, version, start = fields("<4sIQ", data, 0, "the archive's header")
    if magic != b"KPAK":
        raise Error("this is no kpack archive; if it is a list of them, give one that it names")
    if version != 1:
        raise Error(f"this kpack archive has version {version}, and only 1 is read")
    table = _unpacked(data.narrowed(start), "the archive's table")
    modules = list(_modules(data, table, allowance))
    for unit, builds in table.optional_entry("toc").named_entries():
        for cpu, entry in builds.named_entries():
            ordinal = entry.number("ordinal")
            if ordinal >= len(modules):
                raise corrupt(f"the archive has no module {ordinal}")
            yield _Code(unit, cpu, modules[ordinal])


def _modules(data: Span, table: Entry, allowance: Allowance) -> Iterator[Span | Packed]:
    scheme, what = table.optional_text("compression_scheme") or "none", "a module of the archive"
    if scheme == "none":
        for blob in table.optional_entries("blobs"):
            yield cut(data, blob.offset("offset"), blob.offset("size"), what)
        return
    if scheme != "zstd-per-kernel":
        raise Error(f"this kpack archive is compressed by {scheme!r}, and only zstd is read")
    frames = cut(data, table.offset("zstd_offset"), table.offset("zstd_size"), what)
    (count,), at = fields("<I", frames, 0, what), 4
    for _ in range(count):
        (size,) = fields("<I", frames, at, what)
        packed = zstd_frame(cut(frames, at + 4, size, what), allowance)
        if packed is None:
            raise corrupt(f"{what} is no zstd frame")
        yield packed
        at += 4 + size
