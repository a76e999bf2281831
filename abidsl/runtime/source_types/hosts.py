"""The C types that device code takes over from its host, so that the two can share structs."""

from typing import NamedTuple

from ..model.shapes import Encoding

_SIGNED, _UNSIGNED, _EITHER = Encoding.SIGNED, Encoding.UNSIGNED, Encoding.SIGNLESS


class Host(NamedTuple):
    """A size of 0 and a signless integer stand for what is not known."""

    long_size: int = 0
    char: Encoding = _EITHER
    wchar_size: int = 0
    wchar: Encoding = _EITHER


HOSTS = {
    "linux": Host(8, _EITHER, 4, _EITHER),
    "x86_64-linux": Host(8, _SIGNED, 4, _SIGNED),
    "aarch64-linux": Host(8, _UNSIGNED, 4, _UNSIGNED),
    "powerpc64-linux": Host(8, _UNSIGNED, 4, _SIGNED),
    "riscv64-linux": Host(8, _UNSIGNED, 4, _SIGNED),
    "windows": Host(4, _SIGNED, 2, _UNSIGNED),
}
"""By `Module.host`. The facts are those that clang predefines for each."""

OPENCL = HOSTS["x86_64-linux"]
"""OpenCL C fixes its types, whatever the host. So does a declaration, if no host is known."""
