"""The processor that a code object is for."""

import re

# EF_AMDGPU_MACH in LLVM 23's ELF.h, in rows from the given number. LLVM 19 still had 940 and 941.
_ROWS = {
    0x20: "600 601 700 701 702 703 704",
    0x28: "801 802 803 810 900 902 904 906",
    0x30: "908 909 90c 1010 1011 1012 1030 1031",
    0x38: "1032 1033 602 705 805 1035 1034 90a",
    0x40: "940 1100 1013 1150 1103 1036 1101 1102",
    0x48: "1200 1250 1151 941 942",
    0x4E: "1201 950 1310",
    0x51: "9-generic 10-1-generic 10-3-generic 11-generic 1152",
    0x57: "1154 1153 12-generic 1251 12-5-generic 1172 1170 1171 9-4-generic",
    0x62: "11-7-generic 13-generic",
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
# The table "AMDGPU Generic Processors" in LLVM's AMDGPUUsage, with what clang 23 has added.
_GENERIC = {
    "gfx9-generic": "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c",
    "gfx9-4-generic": "gfx942 gfx950",
    "gfx10-1-generic": "gfx1010 gfx1011 gfx1012 gfx1013",
    "gfx10-3-generic": "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036",
    "gfx11-generic": "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1154",
    "gfx11-7-generic": "gfx1170 gfx1171 gfx1172",
    "gfx12-generic": "gfx1200 gfx1201",
    "gfx12-5-generic": "gfx1250 gfx1251",
    "gfx13-generic": "gfx1310",
}
_BY_OLDER_NAME = {name: gfx for gfx, names in _OLDER_NAMES.items() for name in names.split()}
_BY_MEMBER = {gfx: generic for generic, members in _GENERIC.items() for gfx in members.split()}


def generic_name(gfx: str) -> str | None:
    """The generic processor whose code runs on this one."""
    return _BY_MEMBER.get(gfx)


def gfx_name(cpu: str) -> str:
    """The processor that `-mcpu=cpu` compiles for, without features: gfx803 for fiji."""
    name = cpu.partition(":")[0].lower()
    return _BY_OLDER_NAME.get(name, name)


def processor(flags: int, target_id: str) -> str | None:
    """The loader goes by the ELF flags. The note's target ID names processors newer than the table.

    An ID is `amdgcn-amd-amdhsa--gfx90a:xnack+` or `amdgpu9.42-amd-amdhsa-unknown-gfx942`.
    """
    named = re.search(r"-(gfx[\w-]+)", target_id)
    return _MACHINES.get(flags & 0xFF, named[1] if named else None)
