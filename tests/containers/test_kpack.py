"""ROCm's kpack archives, alone and through the library that names them."""

import msgpack
import pytest

import abidsl
from abidsl import Error
from tests.containers.builds import OTHER, SOURCE, hip, kpack, library, made, windows_library

PLACE = "../.kpack/blas_@GFXARCH@.kpack"


def code(cpu, source=SOURCE):
    return hip(f"--offload-arch={cpu} --cuda-device-only --no-gpu-bundle-output", source)


def host(section, triple):
    """What is left of its bundle is not one."""
    marker = msgpack.packb({"kpack_search_paths": [PLACE], "kernel_name": "lib/libblas.so"})
    source = f'.section {section}\n.incbin "0"\n.section .hip_fatbin\n.ascii "__CLANG_OFF"\n'
    command = ["clang-22", f"--target={triple}", "-c", "k.s", "-o", "out"]
    return made(command, {"k.s": source, "0": marker})


HOSTS = {
    "linux": lambda: library(host(".rocm_kpack_ref", "x86_64-linux-gnu")),
    "windows": lambda: windows_library(host(".kpackrf", "x86_64-windows-msvc")),
}


@pytest.fixture(params=HOSTS)
def path(request, tmp_path):
    for folder in ("lib", ".kpack"):
        (tmp_path / "rocm[7]" / folder).mkdir(parents=True)
    (tmp_path / "rocm[7]/lib/libblas.so").write_bytes(HOSTS[request.param]())
    return tmp_path / "rocm[7]/lib/libblas.so"


def install(path, cpu, units):
    archive = kpack({unit: {cpu: data} for unit, data in units.items()})
    (path.parent / PLACE.replace("@GFXARCH@", cpu)).write_bytes(archive)


@pytest.mark.parametrize("compressed", [True, False])
def test_an_archive_by_itself(compressed):
    builds = {cpu: code(cpu) for cpu in ("gfx900", "gfx942")}
    data = kpack({"a.so#0": builds, "b.so#0": {"gfx900": code("gfx900", OTHER)}}, compressed)
    assert [(entry.cpu, entry.member) for entry in abidsl.modules(data)] == [
        ("gfx900", "a.so#0"),
        ("gfx942", "a.so#0"),
        ("gfx900", "b.so#0"),
    ]
    assert dict(abidsl.load(data, cpu="gfx942")) == dict(abidsl.load(builds["gfx942"]))
    assert abidsl.extract(data, "gfx900", kernel="other") == code("gfx900", OTHER)


def test_a_library_gets_its_own_code_from_each_archive(path):
    foreign = {"lib/libblas.so.1#0": code("gfx942", OTHER)}
    install(path, "gfx942", {"lib/libblas.so#0": code("gfx942")} | foreign)
    units = {"lib/libblas.so#0": code("gfx900"), "lib/libblas.so#1": code("gfx900", OTHER)}
    install(path, "gfx900", units)
    assert dict(abidsl.load(path, cpu="gfx942")) == dict(abidsl.load(code("gfx942")))
    assert len(abidsl.load(path, cpu="gfx900")) == 4
    with pytest.raises(Error, match=r"each processor needs an archive like blas_gfx900\.kpack"):
        abidsl.load(path, cpu="gfx950")


def test_the_archive_for_a_feature_goes_first(path):
    for cpu in ("gfx90a", "gfx90a:xnack+"):
        install(path, cpu, {"lib/libblas.so#0": code(cpu)})
    assert abidsl.extract(path, "gfx90a:xnack+") == code("gfx90a:xnack+")
    assert abidsl.extract(path, "gfx90a:xnack-") == abidsl.extract(path) == code("gfx90a")


def test_a_missing_archive_is_named(path):
    with pytest.raises(Error, match=f"lies in the kpack archive {PLACE}, which is not there"):
        abidsl.load(path)
    with pytest.raises(Error, match="give that archive, or the library by its path"):
        abidsl.load(path.read_bytes())
    install(path, "gfx900", {"lib/libfft.so#0": code("gfx900")})
    with pytest.raises(Error, match=r"has no entry for lib/libblas\.so"):
        abidsl.load(path)
