"""How files name processors, and which code each processor loads."""

import re
from typing import NamedTuple

from ..amdgpu.processors import generic_name, gfx_name

_NVIDIA = re.compile(r"sm_([0-9]{2,3})([af]?)")
_IN_BUNDLE_ID = re.compile(r"-((?:gfx|sm_)[0-9].*)")

_RENAMED = {101: 110}
"""CUDA 13 gave Thor another number."""
_TEGRA = (32, 53, 62, 72, 87, 88, 110)
_CUDA_13 = 8
"""The ABI version of its cubins. Before sm_100, CUDA 12 wrote 7."""


class Fit(NamedTuple):
    """How well some code suits a processor. A driver loads the greatest."""

    is_compiled: bool
    nearness: int
    """0 for code that was built for this processor, and less for an earlier or a generic one."""
    specificity: int


def of_bundle_id(id: str) -> str | None:
    """From `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+`, or an older ID with fewer dashes."""
    found = _IN_BUNDLE_ID.search(id[:256])
    return found[1] if found else None


def device(cpu: str) -> str:
    """Without what only restricts where the code runs: `sm_90a` and `sm_90` are for one GPU."""
    found = _NVIDIA.fullmatch(cpu)
    return f"sm_{found[1]}" if found else cpu.partition(":")[0]


def vendor(cpu: str) -> str:
    if _NVIDIA.fullmatch(cpu):
        return "nvidia"
    return "amd" if gfx_name(cpu).startswith("gfx") else "other"


def is_built_for(built: str, asked: str) -> bool:
    """By any of its names."""
    return gfx_name(device(built)) == gfx_name(device(asked)) and _features_agree(built, asked)


def fit(kind: str, built: str, asked: str, abi_version: int | None = None) -> Fit | None:
    """None if the processor `asked` cannot load a module of this kind, made for `built`."""
    own, wanted = _NVIDIA.fullmatch(built), _NVIDIA.fullmatch(asked)
    if own and wanted:
        return _nvidia_fit(kind, _number(own[1]), own[2], _number(wanted[1]), abi_version)
    specificity = len(set(built.split(":")[1:]) & set(asked.split(":")[1:]))
    if is_built_for(built, asked):
        return Fit(True, 0, specificity)
    if device(built) == generic_name(gfx_name(asked)) and _features_agree(built, asked):
        return Fit(True, -1, specificity)
    return None


def order(cpu: str) -> tuple[str, int, str]:
    """`sm_90` before `sm_100`, and `gfx90a` before `gfx1030`."""
    name = device(cpu)
    return name[:2], len(name), cpu


def _features_agree(built: str, asked: str) -> bool:
    """A feature such as `xnack+` rules out only its opposite."""
    opposites = asked.translate(str.maketrans("+-", "-+")).split(":")[1:]
    return set(opposites).isdisjoint(built.split(":")[1:])


def _number(digits: str) -> int:
    return _RENAMED.get(int(digits), int(digits))


def _nvidia_fit(
    kind: str, built: int, suffix: str, asked: int, abi_version: int | None
) -> Fit | None:
    if built != asked and not _loads_later(kind, built, suffix, asked, abi_version):
        return None
    return Fit(kind != "ptx", built - asked, ("", "f", "a").index(suffix))


def _loads_later(kind: str, built: int, suffix: str, asked: int, abi_version: int | None) -> bool:
    """From the CUDA Programming Guide, on binary and PTX compatibility and on feature sets."""
    if built > asked or suffix == "a":
        return False
    is_same_major = built // 10 == asked // 10
    if kind == "ptx":
        return is_same_major or suffix != "f"
    if kind != "cubin" or not is_same_major or built in _TEGRA:
        return False
    # Under CUDA 12, a Tegra loads only its own cubins. Its drivers for CUDA 13 start at 13.2,
    # which takes the desktop's too.
    return asked not in _TEGRA or abi_version == _CUDA_13
