"""A kernel's metadata file, NAME.json, which lies beside NAME.cubin or NAME.hsaco."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...runtime import Error
from ...runtime.model.arguments import TensorMap
from ...runtime.model.dispatch import Dispatch
from ...system.files import read_input
from ..entry import Entry

_UNNUMBERED = "3.2"
"""Triton has written its version since 3.3. Those before it launch a kernel alike."""
_MARK = re.compile(rb'"num_warps"\s*:')
_DRIVER_TYPES = {8: 10, 9: 8, 10: 9}
"""Where the hardware's number for an element type is not that of CUtensorMapDataType."""


class Backend(NamedTuple):
    layer: str
    binary: str
    """The suffix of its file."""
    descriptor: str
    """The type of a tensor descriptor."""


_BACKENDS = {
    "cuda": Backend("triton-cuda", ".cubin", "CUtensorMap"),
    "hip": Backend("triton-hip", ".hsaco", "TDMDescriptor"),
}


class Metadata(NamedTuple):
    name: str
    version: str
    backend: Backend
    group_size: int
    cluster: tuple[int, ...] | None
    dispatch: Dispatch
    tensor_maps: tuple[TensorMap | None, ...]
    """One for each parameter that is a descriptor, if the version writes them."""


def is_metadata(data: bytes) -> bool:
    return _document(data) is not None


def version_beside(path: Path) -> str | None:
    """Of the Triton that wrote a file, if the file still lies beside its metadata."""
    beside = path.parent / f"{path.stem}.json"
    document = _document(read_input(beside)) if beside.is_file() else None
    return _version(document) if document else None


def read(data: bytes) -> Metadata:
    document = _document(data) or {}
    entry = Entry(document, "Triton's metadata")
    target = entry.optional_entry("target")
    backend = _BACKENDS.get(target.text("backend"))
    if not backend:
        known = " and ".join(_BACKENDS)
        raise Error(f"it is for Triton's {target.text('backend')!r:.40}, and only {known} are read")
    return Metadata(
        entry.text("name"),
        _version(document),
        backend,
        entry.number("num_warps") * target.number("warp_size"),
        _cluster(entry),
        Dispatch(
            dynamic_local_size=entry.number("shared"),
            cooperative=entry.optional_flag("launch_cooperative_grid"),
            overlaps_previous=entry.optional_flag("launch_pdl"),
            **_scratch(entry, "global_scratch"),
            **_scratch(entry, "profile_scratch"),
        ),
        tuple(map(_tensor_map, entry.optional_entries("tensordesc_meta"))),
    )


def _document(data: bytes) -> dict[str, Any] | None:
    """Saved layout JSON can be large, so it is not parsed to find that it is none."""
    if not _MARK.search(data, 0, 1 << 16):
        return None
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(document, dict) or not {"num_warps", "target"} <= document.keys():
        return None
    return {key: value for key, value in document.items() if value is not None}


def _version(document: Mapping[str, object]) -> str:
    written = document.get("triton_version", _UNNUMBERED)
    found = re.match(r"[0-9]{1,9}\.[0-9]{1,9}", written) if isinstance(written, str) else None
    if not found:
        raise Error(f"Triton's metadata has {written!r:.40} for its triton_version")
    return found[0]


def _cluster(entry: Entry) -> tuple[int, ...] | None:
    """From 3.6, a cluster always lies along the first dimension."""
    count = entry.optional_number("num_ctas") or 1
    if count == 1:
        return None
    cluster = entry.optional_numbers("cluster_dims") or (count, 1, 1)
    if len(cluster) != 3 or 0 in cluster:
        raise Error("Triton's metadata should have three positive numbers for its cluster_dims")
    return cluster


def _scratch(entry: Entry, name: str) -> dict[str, Any]:
    size = entry.optional_number(f"{name}_size") or 0
    align = entry.optional_number(f"{name}_align") if size else None
    return {f"{name}_size": size, f"{name}_align": align}


def _tensor_map(entry: Entry) -> TensorMap | None:
    """Only a tiled CUtensorMap can be made from these facts and the tensor's own."""
    if "swizzle" not in entry or entry.optional_flag("is_im2col"):
        return None
    type = entry.number("elem_type")
    box = entry.optional_numbers("block_size")[::-1]
    return TensorMap(_DRIVER_TYPES.get(type, type), box, entry.number("swizzle"))
