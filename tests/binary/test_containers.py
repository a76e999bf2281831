"""Each command that a refusal suggests is run, and must make a file that can be read."""

import os
from pathlib import Path

import pytest

from abidsl import Error
from abidsl.readers.formats import identify, read
from tests.binary.compilers import case, code_object, cubin, cuda_ptx, llc_object, slots, zebin
from tests.tools import CASES, require, run

NAME = "it's a file"
HIP = ["clang-22", "-x", "hip", "--offload-arch=gfx900", "-nogpulib", "-nogpuinc", "-O1", "-c"]
LAUNCH = """struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct S *);
"""


def follow_advice(folder, *tools):
    """The files that the suggested command makes."""
    data = (folder / NAME).read_bytes()
    assert identify(data)
    with pytest.raises(Error) as error:
        read(data, NAME)
    _, command = str(error.value).split(" with:\n  ")
    before = set(folder.iterdir())
    # Debian keeps LLVM's tools, without their version suffixes, in a folder of their own.
    homes = [str(Path(require(tool)).resolve().parent) for tool in tools]
    path = os.pathsep.join([*homes, os.environ["PATH"]])
    run("sh", "-c", command, cwd=folder, env={**os.environ, "PATH": path})
    return [made.read_bytes() for made in set(folder.iterdir()) - before if made.stat().st_size]


@pytest.mark.parametrize(
    ("flags", "bitcode"),
    [
        ("--cuda-device-only", False),
        ("--cuda-device-only --offload-compress", False),
        ("", False),
        ("-fgpu-rdc --no-offload-new-driver", True),
        ("-fgpu-rdc --offload-new-driver", True),
    ],
)
def test_hip(flags, bitcode, tmp_path):
    require("clang-offload-bundler-22")
    (tmp_path / "k.hip").write_text(LAUNCH + case("03"))
    run(*HIP, *flags.split(), "k.hip", "-o", NAME, cwd=tmp_path)
    (made,) = follow_advice(tmp_path, "clang-22")
    assert made.startswith(b"BC") if bitcode else slots(read(made, "k")["a64"]) == "0+8 64+64 128+4"


def test_offload_package(tmp_path):
    (tmp_path / "k.o").write_bytes(code_object(case("13")))
    image = "--image=file=k.o,triple=amdgcn-amd-amdhsa,arch=gfx900"
    run("llvm-offload-binary-22", image, "-o", NAME, cwd=tmp_path)
    assert follow_advice(tmp_path, "clang-22") == [code_object(case("13"))]


def test_archive(tmp_path):
    (tmp_path / "k.o").write_bytes(code_object(case("13")))
    run("ar", "rc", NAME, "k.o", cwd=tmp_path)
    (tmp_path / "k.o").unlink()
    assert follow_advice(tmp_path) == [code_object(case("13"))]


def test_fat_binary(tmp_path):
    (tmp_path / "k.cubin").write_bytes(cubin(cuda_ptx(case("03"))))
    run("fatbinary", f"--create={NAME}", "--image3=kind=elf,sm=80,file=k.cubin", cwd=tmp_path)
    (made,) = follow_advice(tmp_path, "cuobjdump")
    assert slots(read(made, "k")["a64"]) == "0+8 32+64 96+4"


@pytest.mark.parametrize("version", [4, 6])
def test_amd_assembly(version, tmp_path):
    flags = "-mcpu=gfx90a:xnack+", f"-mcode-object-version={version}"
    (tmp_path / NAME).write_bytes(code_object(case("13"), *flags, "-S"))
    (made,) = follow_advice(tmp_path, "clang-22")
    assert read(made, "k").target == f"amdhsa-v{version}"
    assert dict(read(made, "k")) == dict(read(code_object(case("13"), *flags), "k"))


def test_patch_tokens():
    with pytest.raises(Error, match=r"patch-token binary.*\n.*--format zebin"):
        read(zebin(case("27"), format="patchtokens"), "k")


def test_a_host_object_with_nothing_in_it():
    with pytest.raises(Error, match=r"^k\.o: this ELF file holds no GPU code"):
        read(llc_object("", "x86_64-linux-gnu"), "k.o")


def test_other_input_is_left_to_the_ir_reader():
    samples = [path.read_bytes() for path in CASES.glob("*_*")]
    samples += [b"", b"; .version 8.1\n", b"/* .version", code_object(case("13"), "-emit-llvm")]
    assert not any(map(identify, samples))
