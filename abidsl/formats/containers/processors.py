"""How containers name processors, and which processor can run which module."""

import re

from ..amdgpu.processors import gfx_name

_NVIDIA = re.compile(r"sm_([0-9]{2,3})([af]?)")
_IN_BUNDLE_ID = re.compile(r"-((?:gfx|sm_)[0-9].*)")
_AMD_GENERIC = re.compile(r"gfx([0-9]+)-(?:([0-9])-)?generic")


def of_bundle_id(id: str) -> str | None:
    """From `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+`, or an older ID with fewer dashes."""
    found = _IN_BUNDLE_ID.search(id[:256])
    return found[1] if found else None


def device(cpu: str) -> str:
    """Without what only restricts where the code runs: `sm_90a` and `sm_90` are for one GPU."""
    found = _NVIDIA.fullmatch(cpu)
    return f"sm_{found[1]}" if found else cpu.partition(":")[0]


def is_built_for(built: str, asked: str) -> bool:
    """By any of its names. A feature such as `xnack+` rules out only its opposite."""
    opposites = {f[:-1] + "+-"[f.endswith("+")] for f in asked.split(":")[1:]}
    is_same = gfx_name(device(built)) == gfx_name(device(asked))
    return is_same and not opposites & {*built.split(":")[1:]}


def also_runs(kind: str, built: str | None, asked: str) -> bool:
    """Whether a driver could use this module on a processor that it was not built for."""
    if built is None:
        return kind == "spirv" and not _NVIDIA.fullmatch(asked)
    if generic := _AMD_GENERIC.match(built):
        return bool(re.fullmatch(f"gfx{generic[1]}{generic[2] or '.'}.", device(asked)))
    own, wanted = _NVIDIA.fullmatch(built), _NVIDIA.fullmatch(asked)
    if not own or not wanted or own[2] == "a" or int(own[1]) > int(wanted[1]):
        return False
    same_generation = own[1][:-1] == wanted[1][:-1]
    return kind in ("cubin", "ptx") if same_generation else kind == "ptx" and not own[2]


def order(cpu: str) -> tuple[str, int, str]:
    """`sm_90` before `sm_100`, and `gfx90a` before `gfx1030`."""
    name = device(cpu)
    return name[:2], len(name), cpu
