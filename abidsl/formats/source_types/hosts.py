"""Which host a file was built for. A module by itself does not say; what holds it can."""

import re

from ..span import Span

_HEAD = 128


def _elf64(machine: int) -> bytes:
    return rb"\x7fELF\x02\x01.{12}" + re.escape(machine.to_bytes(2, "little"))


def _fat_binary(system: int) -> bytes:
    """The lowest byte of its first entry's flags has the system, and in bit 0 the word size."""
    either = bytes(system | 1 | other for other in range(0, 16, 2))
    return rb"\x50\xed\x55\xba\x01\x00\x10\x00.{48}[" + re.escape(either) + b"]"


# clang's bundles are left out: it labels their host entry x86_64-unknown-linux on any host.
_STARTS = {
    _elf64(62): "x86_64-linux",
    _elf64(183): "aarch64-linux",
    _elf64(21): "powerpc64-linux",
    _elf64(243): "riscv64-linux",
    rb"MZ|\x64[\x86\xaa]|\0\0\xff\xff": "windows",  # A program, an object or a big one.
    _fat_binary(0x10): "linux",
    _fat_binary(0x40): "windows",
}


def host_of(data: Span) -> str | None:
    head = data[:_HEAD]
    for start, host in _STARTS.items():
        if re.match(start, head, re.DOTALL):
            return host
    return None
