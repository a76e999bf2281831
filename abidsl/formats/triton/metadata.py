"""A kernel's metadata file, NAME.json, which lies beside NAME.cubin or NAME.hsaco."""

import json
import re
from pathlib import Path

from ...runtime import Error
from ...system.files import read_input

_UNNUMBERED = "3.2"
"""Triton has written its version since 3.3. Those before it launch a kernel alike."""


def version_beside(path: Path) -> str | None:
    """Of the Triton that wrote a file, if the file still lies beside its metadata."""
    beside = path.parent / f"{path.stem}.json"
    if not beside.is_file():
        return None
    try:
        metadata = json.loads(read_input(beside))
    except (ValueError, RecursionError):
        return None
    if not isinstance(metadata, dict) or not {"num_warps", "target"} <= metadata.keys():
        return None
    written = metadata.get("triton_version", _UNNUMBERED)
    if not (found := re.match(r"[0-9]{1,9}\.[0-9]{1,9}", str(written))):
        raise Error(f"{beside.name} has {written!r:.40} for its triton_version")
    return found[0]
