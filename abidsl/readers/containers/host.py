"""Host objects, libraries and programs, which keep GPU code in sections of their own."""

from ..elf.tables import NOBITS, Elf
from .parts import Allowance, Groups, Part
from .processors import of_bundle_id

_SECTIONS = {
    ".nv_fatbin": "fat_binary",
    "__nv_relfatbin": "fat_binary",
    ".hip_fatbin": "bundle",
    ".llvm.offloading": "package",
    ".llvm.offloading.relocatable": "package",
}
_BUNDLED = "__CLANG_OFFLOAD_BUNDLE__"
"""A relocatable object has a section for each entry of its bundle, named after the entry."""


def groups(data: memoryview, allowance: Allowance) -> Groups:
    elf, bundled = Elf(data), []
    for section in elf.sections:
        if section.type == NOBITS:  # As in a file of debug information.
            continue
        if section.name in _SECTIONS:
            yield [Part(elf.data(section), kind=_SECTIONS[section.name])]
        elif section.name.startswith(_BUNDLED) and not section.name.startswith(f"{_BUNDLED}host"):
            bundled.append(Part(elf.data(section), of_bundle_id(section.name)))
    yield bundled
