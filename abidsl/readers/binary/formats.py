"""Telling a file's format from its first bytes."""

import re

_ELF = b"\x7fELF"
_MACHINES = {190: "cubin", 205: "zebin", 224: "amdgpu"}
_INTEL_OPENCL_PROGRAM = 0xFF04
"""The ELF type of what ocloc writes by default."""

_MAGIC = {
    b"__CLANG_OFFLOAD_BUNDLE__": "offload_bundle",
    b"CCOB": "offload_bundle",
    b"\x10\xff\x10\xad": "offload_package",
    b"\x50\xed\x55\xba": "fat_binary",
    b"!<arch>\n": "archive",
    b"!<thin>\n": "archive",
    b"CTNI": "patch_tokens",
    b"\x03\x02\x23\x07": "spirv",
}
_BLANK = rb"(?:\s+|(?://|[;#])[^\n]*|/\*(?s:.*?)\*/){1,1000}"
"""A repeat with no bound would keep backtracking state for every line."""
_PTX = rb"\.(version|target|address_size|visible|entry)\b"


def identify(data: bytes) -> str | None:
    """A reader's name, a key of `containers`' advice, or None for anything else."""
    if data.startswith(_ELF):
        if int.from_bytes(data[16:18], "little") == _INTEL_OPENCL_PROGRAM:
            return "patch_tokens"
        return _MACHINES.get(int.from_bytes(data[18:20], "little"), "host")
    for magic, format in _MAGIC.items():
        if data.startswith(magic):
            return format
    # Assembly starts with a directive, and LLVM IR never does.
    start = 3 if data.startswith(b"\xef\xbb\xbf") else 0
    blank = re.compile(_BLANK)
    while found := blank.match(data, start):
        start = found.end()
    if not data.startswith(b".", start):
        return None
    return "ptx" if re.compile(_PTX).match(data, start) else "assembly"
