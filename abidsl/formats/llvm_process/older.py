"""Text from an older clang, mended where this LLVM would refuse it or change its meaning."""

import re

_RESPELLINGS = {
    b"cc: DW_CC_LLVM_OpenCLKernel": b"cc: 201",  # Under -g. The number has another name now.
    b", inrange i": b",         i",  # A hint on a vtable's index, which old bitcode loses too.
}
_OLD_SPELLING = re.compile(b"|".join([rb'"[^"]*+"|;[^\n]*+', *_RESPELLINGS]))

_AMD_TRIPLE = re.compile(r'^target triple = "amdg', re.MULTILINE)
_PTX_KERNEL = re.compile(r"^(define [\w ]*?)\bptx_kernel\b", re.MULTILINE)


def respelled(text: bytes) -> bytes:
    """Fixes what older clangs write and LLVM no longer reads. Lines and columns stay."""
    if not any(old in text for old in _RESPELLINGS):
        return text
    return _OLD_SPELLING.sub(lambda old: _RESPELLINGS.get(old[0], old[0]).ljust(len(old[0])), text)


def with_own_convention(text: str) -> str:
    """clang 19's OpenMP lists AMD's kernels in `!nvvm.annotations` too.

    LLVM 22 takes that for old NVIDIA IR, and replaces their calling convention.
    """
    is_changed = " ptx_kernel " in text and _AMD_TRIPLE.search(text)
    return _PTX_KERNEL.sub(r"\1amdgpu_kernel", text) if is_changed else text
