"""Which processor loads which code, against NVIDIA's tools and LLVM's documentation."""

import pytest

import abidsl
from abidsl import Error
from abidsl.formats.containers.processors import fit
from tests.binary.compilers import cubin
from tests.containers.builds import fat_binary, joined
from tests.tools import run

DEVICES = ["75", "80", "86", "87", "89", "90", "100", "103", "110", "120", "121"]
BUILDS = ["80", "86", "90", "90a", "100", "100a", "100f", "103f", "110f", "120f", "121"]


def source(build):
    return f".version 9.0\n.target sm_{build}\n.address_size 64\n.visible .entry k() {{ ret; }}\n"


def serves(kind, build):
    return [sm for sm in DEVICES if fit(kind, f"sm_{build}", f"sm_{sm}", abi_version=8)]


@pytest.mark.parametrize("build", BUILDS)
def test_ptx_serves_what_ptxas_compiles_it_for(build, tmp_path):
    (tmp_path / "k.ptx").write_text(source(build))

    def compiles(sm):
        widest = f"sm_{sm}a" if int(sm) >= 90 else f"sm_{sm}"
        return not run("ptxas", "-arch", widest, "k.ptx", cwd=tmp_path, check=False).returncode

    assert serves("ptx", build) == list(filter(compiles, DEVICES))


@pytest.mark.parametrize("build", [build for build in BUILDS if not build.endswith("a")])
def test_a_cubin_serves_what_nvlink_links_it_for(build, tmp_path):
    (tmp_path / "k.cubin").write_bytes(cubin(source(build).encode(), f"sm_{build}", "-c"))

    def links(sm):
        command = "nvlink", "-arch", f"sm_{sm}", "k.cubin", "-o", "out"
        return not run(*command, cwd=tmp_path, check=False).returncode

    assert serves("cubin", build) == list(filter(links, DEVICES))


def test_a_specific_cubin_serves_one_processor():
    assert serves("cubin", "100a") == ["100"]


def test_tegra_and_the_desktop_share_no_cubins_under_cuda_12():
    """CUDA 12's Programming Guide says so, under "Binary Compatibility"."""
    pairs = [(50, 53), (60, 62), (70, 72), (72, 75), (80, 87), (87, 89), (100, 101), (101, 103)]
    for built, asked in pairs:
        version = 8 if built >= 100 else 7
        assert not fit("cubin", f"sm_{built}", f"sm_{asked}", version)
    assert fit("ptx", "sm_80", "sm_87")
    assert fit("cubin", "sm_101a", "sm_110")


def test_a_container_tells_which_cuda_wrote_a_cubin():
    new = cubin(source("80").encode())
    old = bytearray(new)  # CUDA 12's header has another version, and other flags.
    old[7:9], old[48:52] = b"\x33\x07", b"\x50\x05\x50\x00"
    for wrap in (
        lambda data: fat_binary(("elf", 80, data)),
        lambda data: joined("ar rc out", data),
    ):
        assert abidsl.load(wrap(new), cpu="sm_87")["k"].cpu == "sm_80"
        assert abidsl.load(wrap(old), cpu="sm_86")
        with pytest.raises(Error, match="nothing in it runs on sm_87"):
            abidsl.load(wrap(old), cpu="sm_87")


@pytest.mark.parametrize(
    ("generic", "served"),
    [
        ("gfx9-generic", "900 902 904 906 909 90c"),
        ("gfx9-4-generic", "942 950"),
        ("gfx10-1-generic", "1010 1011 1012 1013"),
        ("gfx10-3-generic", "1030 1031 1032 1033 1034 1035 1036"),
        ("gfx11-generic", "1100 1101 1102 1103 1150 1151 1152 1153"),
        ("gfx12-generic", "1200 1201"),
    ],
)
def test_generic_processors(generic, served):
    """The rows of "AMDGPU Generic Processors" in LLVM 22's AMDGPUUsage."""
    listed = run("llc-22", "-mtriple=amdgcn", "-mcpu=help").stderr.split()
    names = {word for word in listed if word.startswith("gfx") and word[3:].isalnum()}
    assert {name[3:] for name in names if fit("amdgpu", generic, name)} == set(served.split())


def test_features_must_agree_for_generic_code_too():
    assert fit("amdgpu", "gfx9-4-generic:xnack-", "gfx950:sramecc+:xnack-")
    assert not fit("amdgpu", "gfx9-4-generic:xnack-", "gfx950:xnack+")
