"""What each tool packs must equal the same source compiled to a bare module."""

import struct

import pytest
import zstandard

import abidsl
from abidsl import Error
from tests.binary.compilers import case, code_object, cubin, cuda_ptx, llc_object, slots, zebin
from tests.containers.builds import (
    OTHER,
    SOURCE,
    fat_binary,
    hip,
    joined,
    library,
    made,
    nvcc,
    pocl_binary,
    windows_library,
    zlib_bundle,
)
from tests.tools import CASES, require

AMD = "--offload-arch=gfx900,gfx90a:xnack+,gfx90a:xnack-"
NVIDIA = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=[sm_90,compute_90]"
ZSTD = b"\x28\xb5\x2f\xfd"


def kernels(data, **options):
    module = abidsl.load(data, **options).built()
    assert not module.errors
    assert not module.warnings
    return dict(module)


def contents(data):
    return sorted((module.kind, module.cpu) for module in abidsl.modules(data))


def bare_amd(cpu, flags=""):
    return kernels(hip(f"--offload-arch={cpu} --cuda-device-only --no-gpu-bundle-output {flags}"))


@pytest.mark.parametrize(
    ("flags", "method"),
    [
        ("--compress-mode=none", 0),
        ("--compress-mode=speed", 0x2000),
        ("--compress-mode=balance", 0x8000),
        ("--compress-mode=size", 0x8000),
    ],
)
def test_nvcc_in_each_mode(flags, method):
    data = nvcc(f"-fatbin -arch=sm_90 -Xfatbin=-compress-all {flags}")
    assert struct.unpack_from("<Q", data, 16 + 40)[0] & 0xA000 == method
    bare = nvcc("-cubin -arch=sm_90")
    assert contents(data) == [("cubin", "sm_90"), ("ptx", "sm_90")]
    assert abidsl.modules(data)[0].size - len(bare) in range(8)  # A plain one is padded.
    assert kernels(data) == kernels(bare)
    assert kernels(data, module=1, cpu="sm_90") == kernels(nvcc("-ptx -arch=sm_90"), cpu="sm_90")


@pytest.mark.parametrize("flags", ["--compress-mode=speed", "--compress-mode=size"])
def test_concatenated_entries(flags):
    text = cuda_ptx(case("03"))
    cubins = {sm: cubin(text, f"sm_{sm}") for sm in ("80", "90a", "100", "120")}
    images = [("elf", sm, data) for sm, data in cubins.items()]
    data = fat_binary(
        *images, ("ptx", 75, text), flags=f"--concat --compress-all --ident=k {flags}"
    )
    for sm, bare in cubins.items():
        assert kernels(data, cpu=f"sm_{sm}") == kernels(bare)


@pytest.mark.parametrize("form", ["object", "library", "archive"])
def test_nvcc_host_files(form):
    data = nvcc(f"-c -Xcompiler=-fPIC {NVIDIA}")
    data = {"object": bytes, "library": library, "archive": lambda o: joined("ar rc out", o)}[form](
        data
    )
    assert contents(data) == [("cubin", "sm_80"), ("cubin", "sm_90"), ("ptx", "sm_90")]
    assert kernels(data, cpu="sm_90") == kernels(nvcc("-cubin -arch=sm_90"))
    assert slots(kernels(data, cpu="sm_80")["wide"]) == "0+8 32+64"


def test_a_program_with_relocatable_code_gives_the_linked_kernels():
    source = 'extern "C" __global__ void k(int *p) { __shared__ int s[5]; *p = s[*p]++; }'
    data = nvcc("-rdc=true -gencode arch=compute_80,code=sm_80", source + "int main() {}")
    assert len(abidsl.modules(data)) > 1
    assert kernels(data)["k"].static_local_size == 20


def test_lto_ir_is_named_and_hides_nothing():
    lto = nvcc("-fatbin -rdc=true -gencode arch=compute_90,code=lto_90", OTHER)
    assert contents(lto) == [("lto_ir", "sm_90")]
    with pytest.raises(Error, match="module 0 cannot be read: this is NVIDIA's LTO IR"):
        abidsl.load(lto)
    module = abidsl.load(lto + fat_binary(("elf", 90, nvcc("-cubin -arch=sm_90"))))
    assert len(module) == 3
    assert "LTO IR" in module.warnings[0]


@pytest.mark.parametrize(
    ("flags", "version", "start"),
    [
        ("--cuda-device-only", 3, b"__CLANG"),
        ("--cuda-device-only --offload-compress", 2, b"CCOB\2"),
        ("--cuda-device-only --offload-compress", 3, b"CCOB\3"),
        ("", 3, b"\x7fELF"),
        ("--offload-compress", 3, b"\x7fELF"),
        ("--offload-new-driver", 3, b"\x7fELF"),
    ],
)
def test_hip(flags, version, start):
    data = hip(f"{AMD} {flags}", version=version)
    assert data.startswith(start)
    assert (ZSTD in data) == ("compress" in flags)
    assert contents(data) == [("amdgpu", cpu) for cpu in AMD.partition("=")[2].split(",")]
    assert kernels(data, cpu="gfx900") == bare_amd("gfx900")
    assert kernels(data, cpu="GFX90A") == bare_amd("gfx90a")


@pytest.mark.parametrize("version", [1, 2])
def test_zlib_bundles_in_a_row(version):
    plain = [
        hip(f"{AMD} --cuda-device-only"),
        hip("--offload-arch=gfx900 --cuda-device-only", OTHER),
    ]
    packed = [zlib_bundle(bundle, version) for bundle in plain]
    if version == 2:  # Today's bundler confirms the header, but no longer takes the first version.
        command = "clang-offload-bundler-22 --type=o --unbundle --input=in --output=out"
        device = made(
            [*command.split(), "--targets=hipv4-amdgcn-amd-amdhsa--gfx900"], {"in": packed[0]}
        )
        assert kernels(device) == bare_amd("gfx900")
    expected = kernels(b"".join(plain), cpu="gfx900")
    assert len(expected) == 4
    assert kernels(bytes(5).join(packed), cpu="gfx900") == expected


@pytest.mark.parametrize("flags", ["-c", "-shared", "-shared -fuse-ld=lld"])
def test_sycl_images_in_a_host_file(flags):
    """The sections are those of oneMKL's libraries. One image is plain, and one compressed."""
    require("ld.lld-22")
    first, second = nvcc("-cubin -arch=sm_80"), nvcc("-cubin -arch=sm_80", OTHER)
    source = f"""
        .section __CLANG_OFFLOAD_BUNDLE__sycl-spir64, "a"
        first: .incbin "0"
        second: .incbin "1"
        .section .tgtimg, "aw"
        .quad first, {len(first)}, second, {len(second)}
    """
    inputs = {"k.s": source, "0": first, "1": zstandard.compress(second)}
    data = made(["clang-22", "-nostdlib", *flags.split(), "k.s", "-o", "out"], inputs)
    assert kernels(data) == kernels(first) | kernels(second)


@pytest.mark.parametrize("link", [library, lambda *objects: joined("ar rc out", *objects)])
def test_a_hip_library_mixes_plain_and_compressed_bundles(link):
    data = link(hip(f"{AMD} --offload-compress"), hip("--offload-arch=gfx900", OTHER))
    found = kernels(data, cpu="gfx900")
    assert slots(found.pop("other")) == "0+8 8+2 64+64"
    assert found == bare_amd("gfx900")


@pytest.mark.parametrize("driver", ["--no-offload-new-driver", "--offload-new-driver"])
def test_relocatable_hip_holds_bitcode(driver):
    data = hip(f"--offload-arch=gfx900,gfx942 -fgpu-rdc {driver}")
    assert contents(data) == [("bitcode", "gfx900"), ("bitcode", "gfx942")]
    assert kernels(data, cpu="gfx942") == bare_amd("gfx942", "-fgpu-rdc")


@pytest.mark.parametrize("flags", ["-flto", "-flto=thin", "-flto -fgpu-rdc --offload-new-driver"])
def test_hip_with_link_time_optimisation(flags):
    data = hip(f"--offload-arch=gfx900,gfx942 {flags}")
    assert data.startswith(b"BC")
    expected = bare_amd("gfx942", "-fgpu-rdc" if "rdc" in flags else "")
    assert kernels(data, cpu="gfx942") == expected
    assert kernels(joined("ar rcS out", data), cpu="gfx942") == expected


@pytest.mark.parametrize("flags", ["", "--offload-compress", "-fgpu-rdc"])
def test_hip_for_windows(flags):
    flags = f"--target=x86_64-pc-windows-msvc {flags}"
    first, second = (hip(f"--offload-arch=gfx900 {flags}", each) for each in (SOURCE, OTHER))
    slots_of = {name: slots(kernel) for name, kernel in bare_amd("gfx900").items()}
    assert {name: slots(kernel) for name, kernel in kernels(first).items()} == slots_of
    both = kernels(first) | kernels(second)
    assert kernels(joined("llvm-lib-22 /out:out", first, second)) == both
    if "rdc" not in flags:
        assert kernels(windows_library(first, second)) == both


def test_a_windows_object_with_too_many_sections_for_the_plain_header():
    source = "".join(f".section .s{n}\n" for n in range(66_000))
    source += '.section .nv_fatbin, "dr"\n.incbin "0"\n'
    inputs = {"k.s": source, "0": nvcc("-fatbin -arch=sm_90")}
    data = made(["clang-22", "--target=x86_64-pc-windows-msvc", "-c", "k.s", "-o", "out"], inputs)
    assert data.startswith(b"\0\0\xff\xff")
    assert kernels(data) == kernels(windows_library(data)) == kernels(inputs["0"])


def test_a_pocl_binary(tmp_path):
    source = "kernel void k(global int *out, short n, local int *block) { *out = block[n]; }"
    data = pocl_binary(source, tmp_path)
    (cached,) = tmp_path.rglob("program.bc")
    assert abidsl.load(data).target == "pocl-cpu"
    assert kernels(data) == kernels(cached, target="pocl-cpu")
    foreign = hip("--offload-arch=gfx900 --cuda-device-only --no-gpu-bundle-output -emit-llvm")
    start = data[: data.index(b"BC\xc0\xde") - 4]
    with pytest.raises(Error, match="it is for amdgcn-amd-amdhsa, and pocl-cpu is for x86_64"):
        abidsl.load(start + struct.pack("<I", len(foreign)) + foreign)


def test_offload_packages():
    images = {
        "a": code_object(case("13")),
        "b": fat_binary(("elf", 90, nvcc("-cubin -arch=sm_90"))),
    }
    data = made(
        [
            "llvm-offload-binary-22",
            "--image=file=a,triple=amdgcn-amd-amdhsa,arch=gfx900",
            "--image=file=b,triple=nvptx64-nvidia-cuda,arch=sm_90",
            *("-o", "out"),
        ],
        images,
    )
    assert kernels(data, cpu="gfx900") == kernels(images["a"])
    assert kernels(data, cpu="sm_90") == kernels(images["b"])


@pytest.mark.parametrize("command", ["ar rc out", "llvm-ar-22 --format=bsd rc out"])
def test_an_archive_of_bare_modules_and_other_files(command):
    data = joined(command, b"odd", code_object(case("13")), llc_object("", "x86_64-linux-gnu"))
    (entry,) = abidsl.modules(data)
    assert (entry.cpu, entry.member) == ("gfx900", "a_name_of_over_16_letters_1.o")
    assert kernels(data) == kernels(code_object(case("13")))


def test_intels_archive():
    data = zebin(case("27"), "skl,kbl,tgllp")
    assert contents(data) == [("zebin", "kbl"), ("zebin", "skl"), ("zebin", "tgllp")]
    assert kernels(data, cpu="tgllp") == kernels(zebin(case("27")))
    assert {kernel.cpu for kernel in kernels(data, cpu="aml").values()} == {"aml"}


def test_an_x86_sycl_image_is_named():
    """Intel's compiler for processors writes the ELF type that patch tokens have too."""
    source = ".section .ocl.ir\n.section .ocl.obj\n.zero 200000\n"
    data = bytearray(made(["clang-22", "-c", "k.s", "-o", "out"], {"k.s": source}))
    data[16:18] = b"\x04\xff"
    with pytest.raises(Error, match="x86 code from Intel's OpenCL or SYCL compiler"):
        abidsl.load(data)
    assert [entry.kind for entry in abidsl.modules(joined("ar rc out", data))] == ["intel_cpu"]


@pytest.mark.parametrize("version", [4, 6])
def test_the_advice_for_amd_assembly_works(version, tmp_path, monkeypatch):
    flags, name = ("-mcpu=gfx90a:xnack+", f"-mcode-object-version={version}"), "it's a file"
    assembly = code_object(case("13"), *flags, "-S")
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(assembly)
    with pytest.raises(Error) as error:
        abidsl.load(name)
    command = str(error.value).split(" with:\n  ")[1].replace("clang", "clang-22")
    data = made(["sh", "-c", f"{command} && mv device.o out"], {name: assembly})
    assert kernels(data) == kernels(code_object(case("13"), *flags))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: zebin(case("27"), format="patchtokens"), r"patch-token.*\n.*--format zebin"),
        (lambda: llc_object("", "x86_64-linux-gnu"), "it holds no GPU code"),
        (lambda: joined("ar rcT out", b"x"), "a thin archive"),
        (lambda: llc_object("", "arm64-apple-macos"), "for macOS"),
    ],
)
def test_what_is_not_read_is_named(make, message):
    with pytest.raises(Error, match=message):
        abidsl.load(make())


def test_other_input_is_left_to_the_ir_reader():
    samples = [path.read_bytes() for path in CASES.glob("*.ll")]
    samples += [b"", b"; .version 8.1\n", b"/* .version", code_object(case("13"), "-emit-llvm")]
    assert not any(map(abidsl.formats.registry.identify, samples))
