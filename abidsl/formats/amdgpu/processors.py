"""The processor that a code object is for."""

import re

# EF_AMDGPU_MACH in LLVM 22's ELF.h, in rows from the given number. LLVM 19 still had 940 and 941.
_ROWS = {
    0x20: "600 601 700 701 702 703 704",
    0x28: "801 802 803 810 900 902 904 906",
    0x30: "908 909 90c 1010 1011 1012 1030 1031",
    0x38: "1032 1033 602 705 805 1035 1034 90a",
    0x40: "940 1100 1013 1150 1103 1036 1101 1102",
    0x48: "1200 1250 1151 941 942",
    0x4E: "1201 950",
    0x51: "9-generic 10-1-generic 10-3-generic 11-generic 1152",
    0x58: "1153 12-generic 1251",
    0x5F: "9-4-generic",
}
_MACHINES = {
    number: f"gfx{name}"
    for first, row in _ROWS.items()
    for number, name in enumerate(row.split(), first)
}
_OLDER_NAMES = {
    "gfx600": "tahiti generic",
    "gfx601": "pitcairn verde",
    "gfx602": "hainan oland",
    "gfx700": "kaveri generic-hsa",
    "gfx701": "hawaii",
    "gfx703": "kabini mullins",
    "gfx704": "bonaire",
    "gfx801": "carrizo",
    "gfx802": "iceland tonga",
    "gfx803": "fiji polaris10 polaris11",
    "gfx805": "tongapro",
    "gfx810": "stoney",
}


def gfx_name(cpu: str) -> str:
    """The processor that `-mcpu=cpu` compiles for, without features: gfx803 for fiji."""
    name = cpu.partition(":")[0].lower()
    return next((gfx for gfx, older in _OLDER_NAMES.items() if name in older.split()), name)


def processor(flags: int, target_id: str) -> str | None:
    """The loader goes by the ELF flags. The note's target ID names processors newer than the table.

    An ID is `amdgcn-amd-amdhsa--gfx90a:xnack+` or `amdgpu9.42-amd-amdhsa-unknown-gfx942`.
    """
    named = re.search(r"-(gfx[\w-]+)", target_id)
    return _MACHINES.get(flags & 0xFF, named[1] if named else None)
