"""A host's objects, libraries and programs in ELF."""

from ..elf.tables import NOBITS, Elf
from ..span import Span
from . import sections, sycl
from .parts import Allowance, Groups, contents


def groups(data: Span, allowance: Allowance) -> Groups:
    elf, listed = Elf(data), set()
    # A file of debug information has the sections, but not their contents.
    present = [section for section in elf.sections if section.type != NOBITS]
    if table := next((section for section in present if section.name == ".tgtimg"), None):
        for home, image in sycl.images(data, elf, table, allowance):
            listed.add(home)
            yield [image]
    wanted = [
        (section.name, contents(data, section))
        for section in present
        if sections.is_wanted(section.name) and section not in listed
    ]
    yield from sections.groups(wanted, data.path, allowance)
