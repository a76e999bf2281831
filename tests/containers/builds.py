"""Containers from the real tools. Each is built once, and returned as bytes."""

import os
import struct
import tempfile
import zlib
from functools import cache
from itertools import accumulate, count
from pathlib import Path

import msgpack
import zstandard

from tests.tools import missing, require, run

SOURCE = """
#define KERNEL __attribute__((global)) void
struct alignas(64) Wide { char bytes[64]; };
template <class T> KERNEL fill(T *out, T level, int n) { out[n] = level; }
template KERNEL fill<float>(float *, float, int);
template KERNEL fill<double>(double *, double, int);
extern "C" KERNEL wide(char *out, Wide w) { *out = w.bytes[7]; }
"""
OTHER = SOURCE.replace("wide(char *out, Wide w)", "other(char *out, short, Wide w)")
"""It shares both `fill` kernels with the first."""
_LAUNCH = """struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, struct S *);
"""


def made(command, inputs, **options):
    """The file `out`, from a command that runs beside these files."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in inputs.items():
            Path(folder, name).write_bytes(data.encode() if isinstance(data, str) else data)
        run(*command, cwd=folder, **options)
        return Path(folder, "out").read_bytes()


@cache
def nvcc(flags, source=SOURCE):
    return made(["nvcc", *flags.split(), "k.cu", "-o", "out"], {"k.cu": source})


@cache
def hip(flags, source=SOURCE, version=3):
    require("clang-offload-bundler-22")
    command = ["clang-22", "-nogpulib", "-nogpuinc", "-O1", "-c", *flags.split(), "k.hip"]
    if "windows" not in flags:
        command.append("-fPIC")
    environment = os.environ | {"COMPRESSED_BUNDLE_FORMAT_VERSION": str(version)}
    return made([*command, "-o", "out"], {"k.hip": _LAUNCH + source}, env=environment)


def fat_binary(*images, flags=""):
    """Each image is a kind, a processor's number and bytes."""
    words = [f"--image3=kind={kind},sm={sm},file={n}" for n, (kind, sm, _) in enumerate(images)]
    inputs = {str(n): image[2] for n, image in enumerate(images)}
    return made(["fatbinary", "--create=out", *flags.split(), *words], inputs)


def bundle(modules):
    """From each module's target to its bytes."""
    inputs = {str(n): data for n, data in enumerate([b"", *modules.values()])}
    targets = ",".join(["host-x86_64-unknown-linux-gnu-", *(f"hipv4-{each}" for each in modules)])
    words = ["--type=o", f"--targets={targets}", *(f"--input={n}" for n in inputs), "--output=out"]
    return made(["clang-offload-bundler-22", *words], inputs)


def joined(command, *objects):
    inputs = {f"a_name_of_over_16_letters_{n}.o": data for n, data in enumerate(objects)}
    return made([*command.split(), *inputs], inputs)


def library(*objects):
    return joined("ld.lld-22 -shared --allow-multiple-definition -o out", *objects)


def windows_library(*objects):
    return joined("lld-link-22 /dll /noentry /force /nodefaultlib /out:out", *objects)


def kpack(units, compressed=True):
    """From each unit's name to its modules by processor, as rocm_kpack/kpack.py lays them out."""
    modules = [data for builds in units.values() for data in builds.values()]
    ordinals = count()
    toc = {
        unit: {cpu: {"type": "hsaco", "ordinal": next(ordinals)} for cpu in builds}
        for unit, builds in units.items()
    }
    if compressed:
        frames = [zstandard.compress(data) for data in modules]
        body = struct.pack("<I", len(frames))
        body += b"".join(struct.pack("<I", len(frame)) + frame for frame in frames)
        table = {"compression_scheme": "zstd-per-kernel", "zstd_offset": 64, "zstd_size": len(body)}
    else:
        body, starts = b"".join(modules), accumulate(map(len, modules), initial=64)
        blobs = [{"offset": next(starts), "size": len(data)} for data in modules]
        table = {"compression_scheme": "none", "blobs": blobs}
    header = struct.pack("<4sIQ48x", b"KPAK", 1, 64 + len(body))
    return header + body + msgpack.packb({"format_version": 1, "toc": toc, **table})


def pocl_binary(source, cache):
    driver = Path("/etc/OpenCL/vendors/pocl.icd")
    if not driver.is_file():
        missing("PoCL")
    builder = cache / "builder"
    run("gcc", Path(__file__).with_name("pocl_binary.c"), "-l:libOpenCL.so.1", "-o", builder)
    settings = {"OCL_ICD_VENDORS": str(driver), "POCL_CACHE_DIR": str(cache)}
    return made([builder, source], {}, env=os.environ | settings)


def zlib_bundle(plain, version):
    """As clang 18 and 19 write one without zstd. The header is in ClangOffloadBundler's page."""
    packed = zlib.compress(plain)
    sizes = struct.pack("<II", 24 + len(packed), len(plain))
    return struct.pack("<4sHH", b"CCOB", version, 0) + sizes[8 - 4 * version :] + bytes(8) + packed
