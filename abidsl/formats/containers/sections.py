"""The sections in which compilers keep GPU code, whatever the format of the host's file."""

from collections.abc import Sequence
from pathlib import Path

from ..span import Span
from .parts import Allowance, Groups, Part
from .processors import of_bundle_id

_KINDS = {
    ".nv_fatbin": "fat_binary",
    "__nv_relfatbin": "fat_binary",
    ".hip_fatbin": "bundle",
    ".llvm.offloading": "package",
    ".llvm.offloading.relocatable": "package",
}
_KINDS |= {name[:8]: kind for name, kind in _KINDS.items()}
"""Windows' linkers cut a name to eight characters."""
_BUNDLED = "__CLANG_OFFLOAD_BUNDLE__"
"""A relocatable object has a section for each entry of its bundle, named after the entry."""
_KPACK_MARKERS = (".rocm_kpack_ref", ".kpackrf")


def is_wanted(name: str) -> bool:
    is_bundled = name.startswith(_BUNDLED) and not name.startswith(f"{_BUNDLED}host")
    return is_bundled or name in _KINDS or name in _KPACK_MARKERS


def groups(sections: Sequence[tuple[str, Span]], path: Path | None, allowance: Allowance) -> Groups:
    """From the wanted sections of the file at `path`."""
    markers = [content for name, content in sections if name in _KPACK_MARKERS]
    if markers:
        from .kpack import referred_to  # Few files need it, and msgpack takes time to import.

        yield from referred_to(markers[0], path, allowance)
    for name, content in sections:
        # What is left of a bundle that went into an archive is mostly zeros.
        if name in _KINDS and not (markers and _KINDS[name] == "bundle"):
            yield [Part(content, kind=_KINDS[name])]
    yield [Part(data, of_bundle_id(name)) for name, data in sections if name.startswith(_BUNDLED)]
