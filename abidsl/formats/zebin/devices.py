"""The names that ocloc compiles for."""

# The product family that ocloc writes for each of its device names. Those after PVC are from
# IGC's igfxfmid.h and compute-runtime's table of acronyms, where arl-s and arl-u are MTL parts.
DEVICES = {
    16: ("bdw",),
    18: ("skl",),
    19: ("kbl", "aml"),
    20: ("cfl", "whl", "cml"),
    22: ("bxt", "apl"),
    23: ("glk",),
    26: ("icllp",),
    27: ("lkf",),
    28: ("ehl", "jsl"),
    29: ("tgllp", "tgl"),
    30: ("rkl",),
    31: ("adl-s", "rpl-s"),
    32: ("adl-p", "rpl-p"),
    33: ("adl-n",),
    1210: ("dg1",),
    1250: ("xe_hp_sdv",),
    1270: (
        "dg2",
        "acm-g10",
        "acm-g11",
        "acm-g12",
        "ats-m150",
        "ats-m75",
        "dg2-g10",
        "dg2-g11",
        "dg2-g12",
    ),
    1271: ("pvc", "pvc-sdv", "pvc-vg"),
    1272: ("mtl", "mtl-u", "mtl-s", "mtl-m", "mtl-h", "mtl-p", "arl-u", "arl-s"),
    1273: ("arl", "arl-h"),
    1274: ("bmg", "bmg-g21", "bmg-g31"),
    1275: ("lnl", "lnl-m"),
    1300: ("ptl", "ptl-h", "ptl-u", "wcl"),
    1340: ("nvl-s", "nvl-hx", "nvl-ul", "nvl-u", "nvl-h"),
    1380: ("cri",),
}


def first_name(cpu: str) -> str:
    """A zebin keeps only the family, which goes by its first device's name."""
    return next((names[0] for names in DEVICES.values() if cpu in names), cpu)
