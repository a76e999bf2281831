"""Target triples, which have several spellings."""

from collections.abc import Iterable

from ..runtime import matches

_UNKNOWN = "unknown"
_SYSTEMS = (
    *("amdhsa", "amdpal", "mesa3d", "cuda", "nvcl", "vulkan", "opencl", "chipstar"),
    *("linux", "windows", "darwin", "macos", "freebsd", "none"),
)
"""Those that may stand where the vendor belongs, as in `amdgcn-amdhsa`. A version can follow."""


def normalised(triple: str) -> str:
    """With its architecture, vendor and system in place, as clang writes it in a module."""
    parts = triple.strip().split("-")
    if parts == [""]:
        return ""
    if len(parts) > 1 and parts[1].startswith(_SYSTEMS):
        parts.insert(1, _UNKNOWN)
    if parts[-1] == "elf":  # It is a format of object files, and comes after the system.
        parts[-1:-1] = [_UNKNOWN] * (4 - len(parts))
    parts = [part or _UNKNOWN for part in parts]
    parts += [_UNKNOWN] * (3 - len(parts))
    while len(parts) > 3 and parts[-1] == _UNKNOWN:
        parts.pop()
    return "-".join(parts)


def fits(triple: str, patterns: Iterable[str]) -> bool:
    """However the triple is spelt, and a pattern too if it has no wildcard."""
    spelt = [each if "*" in each or "?" in each else normalised(each) for each in patterns]
    return matches(triple, *spelt) or matches(normalised(triple), *spelt)


def is_same_machine(one: str, other: str) -> bool:
    """Only the architecture and the system count: `x86_64-pc-linux` is `x86_64-conda-linux`."""
    ours, theirs = (normalised(triple).split("-") for triple in (one, other))
    return (ours[0], ours[2]) == (theirs[0], theirs[2])
