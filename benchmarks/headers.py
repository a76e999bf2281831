"""Every struct of some installed headers, imported, generated and held against the original.

It needs what the tests need, and takes about a minute.
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from abidsl.formats.source_types.headers import Header
from tests.headers.drop_in import assert_same_layout, snippet

HEADERS = [
    "hsa/amd_hsa_queue.h",
    "hsa/hsa_ext_amd.h",
    "vulkan/vulkan_core.h",
    "level_zero/ze_api.h",
    "libdrm/amdgpu_drm.h",
    "libdrm/i915_drm.h",
]
RENAMED = {"drm_buf_map"}
"""It has a member called `virtual`, to which generated code adds a `_` for the sake of C++."""


def structs_of(header: Path, flags: list[str]) -> dict[str, str]:
    """By a record's name, its type in C."""
    flags = [*flags, "-include", "stdint.h"]
    dwarf = Header(str(header), ["uint8_t"], "gcc", flags).dwarf
    structs = {}
    for name, keys in dwarf.named_types.items():
        entry = dwarf.entry(keys[0])
        keyword = {"structure_type": "struct", "union_type": "union"}.get(entry.tag)
        if not keyword or not entry.size or name in RENAMED:
            continue
        if name.startswith("_ze"):  # Level Zero's typedefs lack the underscore.
            structs[name[1:]] = name[1:]
        elif name[:1].isalpha():
            structs[name] = f"{keyword} {name}"
    return structs


def main() -> None:
    for name in HEADERS:
        header = Path("/usr/include", name)
        flags = [f"-I{header.parent}"]
        structs = structs_of(header, flags)
        with tempfile.TemporaryDirectory() as folder:
            records = [f"{record}={type}" for record, type in structs.items()]
            made = snippet(Path(folder), header, records, flags=flags)
            facts = assert_same_layout(Path(folder), header, made, structs, flags)
        print(f"{name}: {len(structs)} structs, {facts} offsets, sizes and bit fields agree")


if __name__ == "__main__":
    main()
