"""Host objects, libraries and programs, which keep GPU code in sections of their own."""

from ..elf.tables import NOBITS, Elf
from ..span import Span
from . import sycl
from .parts import Allowance, Groups, Part, contents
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


def groups(data: Span, allowance: Allowance) -> Groups:
    elf, bundled, listed = Elf(data), [], set()
    # A file of debug information has the sections, but not their contents.
    sections = [section for section in elf.sections if section.type != NOBITS]
    if table := next((section for section in sections if section.name == ".tgtimg"), None):
        for home, image in sycl.images(data, elf, table, allowance):
            listed.add(home)
            yield [image]
    for section in sections:
        if section in listed:
            continue
        if section.name in _SECTIONS:
            yield [Part(contents(data, section), kind=_SECTIONS[section.name])]
        elif section.name.startswith(_BUNDLED) and not section.name.startswith(f"{_BUNDLED}host"):
            bundled.append(Part(contents(data, section), of_bundle_id(section.name)))
    yield bundled
