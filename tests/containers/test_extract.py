"""`extract` gives the bytes that the vendor's own tools give."""

import pytest

import abidsl
from abidsl import Error
from tests.binary.compilers import cubin, ptx
from tests.compare.commands import command
from tests.containers.builds import OTHER, fat_binary, hip, library, made, nvcc
from tests.containers.test_formats import AMD, NVIDIA
from tests.tools import run


def cuda_library():
    return library(nvcc(f"-c -Xcompiler=-fPIC {NVIDIA}"))


def by_cuobjdump(flag, pattern, folder):
    (folder / "lib.so").write_bytes(cuda_library())
    run("cuobjdump", flag, "all", "lib.so", cwd=folder)
    (path,) = folder.glob(pattern)
    return path.read_bytes()


def test_a_cubin_for_a_later_processor(tmp_path):
    expected, out = by_cuobjdump("-xelf", "*.sm_80.cubin", tmp_path), tmp_path / "out"
    done = command("extract", tmp_path / "lib.so", "--cpu=sm_89", "--kernel=fill<float>", "-o", out)
    assert done.err == f"module 0 (cubin for sm_80), {len(expected)} bytes\n  _Z4fillIfEvPT_S0_i\n"
    assert out.read_bytes() == expected
    assert abidsl.extract(cuda_library(), "sm_89", kernel="fill<float>") == expected


def test_ptx_is_text_that_ptxas_takes():
    text = abidsl.extract(cuda_library(), "sm_120", kernel="wide")
    compiled = made(["ptxas", "-arch=sm_120", "k.ptx", "-o", "out"], {"k.ptx": text})
    assert (
        abidsl.load(compiled)["wide"].size == abidsl.load(cuda_library(), cpu="sm_120")["wide"].size
    )


def test_a_code_object_from_a_compressed_bundle():
    bundled = hip(f"{AMD} --cuda-device-only --offload-compress")
    words = "clang-offload-bundler-22 --type=o --unbundle --input=in --output=out"
    target = "--targets=hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"
    expected = made([*words.split(), target], {"in": bundled})
    assert abidsl.extract(bundled, "gfx90a:xnack-", kernel="wide") == expected
    with pytest.raises(Error, match=r"choose with --cpu: gfx90a:xnack\+, gfx90a:xnack-"):
        abidsl.extract(bundled, "gfx90a", kernel="fill<float>")


def test_the_kernel_chooses_the_module():
    data = library(hip(f"{AMD} --offload-compress"), hip("--offload-arch=gfx900", OTHER))
    for asked, held in [("other", "other"), ("wide", "wide"), ("fill*", "wide")]:
        assert held in abidsl.load(abidsl.extract(data, "gfx900", kernel=asked))
    for asked, message in [
        ("othr", "did you mean 'other'"),
        ("*", "matches 4 kernels, and no one module holds them all; they are in modules 0, 3"),
        (None, "choose with --kernel or --module among modules 0, 3"),
    ]:
        with pytest.raises(Error, match=message):
            abidsl.extract(data, "gfx900", kernel=asked)


def test_two_kernels_of_one_name_are_not_guessed_at():
    bodies = [ptx(f".visible .entry k() {{ {body}; }}") for body in ("ret", "trap")]
    first, second = (fat_binary(("elf", 80, cubin(body))) for body in bodies)
    with pytest.raises(Error, match="modules 0, 1 each have a kernel of this name"):
        abidsl.extract(first + second, kernel="k")
    assert abidsl.extract(first + second, kernel="k", module=1) == abidsl.extract(second)
    assert abidsl.extract(first + first, kernel="k") == abidsl.extract(first)
    with pytest.raises(Error, match="compiled for sm_80, not for sm_90"):
        abidsl.extract(first, "sm_90", module=0)


def test_linked_code_goes_before_relocatable(tmp_path):
    source = ptx(".visible .entry k() { ret; }")
    loose, linked = (fat_binary(("elf", 80, cubin(source, "sm_80", *f))) for f in (["-c"], []))
    assert abidsl.extract(loose + linked, kernel="k") == abidsl.extract(linked)
    (tmp_path / "lib").write_bytes(loose)
    assert "link it" in command("extract", tmp_path / "lib", "-o", tmp_path / "out").err


def test_only_a_module_of_the_library_is_replaced(tmp_path):
    path, out, notes = tmp_path / "lib.so", tmp_path / "out", tmp_path / "notes"
    path.write_bytes(cuda_library())
    notes.write_text("mine")
    for cpu in ("sm_120", "sm_80", "sm_90"):
        assert command("extract", path, "--cpu", cpu, "-o", out).status == 0
        assert out.read_bytes() == abidsl.extract(path, cpu)
    assert [command("extract", path, "--cpu=sm_80", "-o", to).status for to in (path, notes)] == [
        1,
        1,
    ]
    assert "use `-o - > FILE`" in command("extract", path, "--cpu=sm_80", "-o", notes).err
    assert "-o -" not in command("extract", path, "--cpu=sm_80", "-o", path).err
    assert (path.read_bytes(), notes.read_text()) == (cuda_library(), "mine")
