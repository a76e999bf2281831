"""Damaged and oversized containers. ABIDSL_FUZZ_ROUNDS raises the number of damaged copies."""

import contextlib
import os
import random
import resource
import struct
import sys
from itertools import islice

import pytest
import zstandard

import abidsl
from abidsl import Error
from tests.binary.compilers import case, code_object, cubin, cuda_ptx, zebin
from tests.binary.damage import damage_bytes
from tests.containers.builds import (
    fat_binary,
    hip,
    joined,
    kpack,
    made,
    windows_library,
    zlib_bundle,
)
from tests.tools import run

ROUNDS = int(os.environ.get("ABIDSL_FUZZ_ROUNDS", "150"))
ID = b"hipv4-amdgcn-amd-amdhsa--gfx900"


def fat(flags):
    text = cuda_ptx(case("03"))
    images = ("elf", 80, cubin(text)), ("elf", 90, cubin(text, "sm_90")), ("ptx", 75, text)
    return fat_binary(*images, flags=f"--compress-all {flags}")


def package():
    command = ["llvm-offload-binary-22", "--image=file=a,triple=amdgcn,arch=gfx900", "-o", "out"]
    return made(command, {"a": code_object(case("13"))})


SAMPLES = {
    "plain fat binary": lambda: fat("--compress-mode=none"),
    "lz4": lambda: fat("--compress-mode=speed"),
    "zstd": lambda: fat(""),
    "concatenated": lambda: fat("--concat"),
    "bundle": lambda: hip("--offload-arch=gfx900 --cuda-device-only"),
    "zstd bundle": lambda: hip("--offload-arch=gfx900 --cuda-device-only --offload-compress"),
    "zlib bundle": lambda: zlib_bundle(hip("--offload-arch=gfx900 --cuda-device-only"), 1),
    "package": package,
    "host": lambda: hip("--offload-arch=gfx900"),
    "windows": lambda: windows_library(hip("--offload-arch=gfx900 --target=x86_64-windows-msvc")),
    "kpack": lambda: kpack({"lib#0": {"gfx900": code_object(case("13"))}}),
    "archive": lambda: joined("ar rc out", code_object(case("13")), fat("")),
    "intel": lambda: zebin(case("27"), "skl,kbl,tgllp"),
}


def damaged(data, chance):
    """The first eight bytes stay, so that the copy is still taken for a container."""
    while True:
        end = chance.choice((40, 160, 400, len(data)))
        copy = data[:8] + damage_bytes(chance, data[8:end])[: end - 8] + data[end:]
        yield copy[: chance.randrange(24, len(copy))] if chance.random() < 0.05 else copy


def read_in_every_way(data):
    for entry in abidsl.modules(data)[:4]:
        with contextlib.suppress(Error):
            abidsl.load(data, module=entry.index).built()
        abidsl.load(data, cpu=entry.cpu).built()


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_is_an_error_that_names_the_input(name):
    data, refused = SAMPLES[name](), 0
    read_in_every_way(data)
    for copy in islice(damaged(data, random.Random(f"{name}{ROUNDS}")), ROUNDS):
        try:
            read_in_every_way(copy)
        except Error as error:
            assert str(error).startswith("<bytes>:")
            refused += 1
    assert refused


@pytest.mark.parametrize("name", SAMPLES)
def test_a_truncated_container_is_never_read_in_part(name):
    data = SAMPLES[name]()
    # Windows' libraries end with sections of their own.
    for end in (len(data) // 2 + 1, len(data) - (5000 if name == "windows" else 20)):
        with pytest.raises(Error, match="truncated or corrupt"):
            read_in_every_way(data[:end])


def table(*places):
    rows = (struct.pack("<QQQ", *place, len(ID)) + ID for place in places)
    return b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(places)) + b"".join(rows)


def zeros_then(code, mebibytes):
    """A compressed bundle whose only module comes after so many zeros."""
    stream, start = zstandard.ZstdCompressor(1).compressobj(), mebibytes << 20
    head = table((start, len(code))).ljust(1 << 20, b"\0")
    chunks = [head, *[bytes(1 << 20)] * (mebibytes - 1), code]
    packed = b"".join(map(stream.compress, chunks)) + stream.flush()
    return struct.pack("<4sHHQQ8x", b"CCOB", 3, 1, 32 + len(packed), start + len(code)) + packed


def test_decompression_is_bounded_over_the_whole_file():
    data = zeros_then(code_object(case("13")), 100)
    assert len(abidsl.load(data))
    with pytest.raises(Error, match=r"decompresses to more than the limit of \d+ MiB"):
        abidsl.load(data * 10)


def test_a_promised_size_is_not_allocated():
    for flags, size, message in [
        ("", 1 << 40, "larger than the limit of 2048 MiB"),
        ("", 1 << 30, "does not decompress to"),
        ("--compress-mode=speed", 1 << 30, "bytes of LZ4 cannot hold"),
    ]:
        data = bytearray(fat(flags))
        struct.pack_into("<Q", data, 16 + 56, size)
        with pytest.raises(Error, match=f"module 0 .sm_80.: .*{message}"):
            abidsl.load(data, cpu="sm_80")


def test_nesting_and_overlap_are_bounded():
    data = code = code_object(case("13"))
    for _ in range(7):
        data = table((100, len(data))).ljust(100, b"\0") + data
    with pytest.raises(Error, match="nest deeper than the limit of 6"):
        abidsl.load(data)
    with pytest.raises(Error, match="overlap past the limit"):
        abidsl.load(table(*[(4096, len(code))] * 60).ljust(4096, b"\0") + code)


def test_a_large_library_is_not_read_whole(tmp_path):
    code, start = code_object(case("13")), 1_300_000_000
    with (tmp_path / "large").open("wb") as file:
        file.write(table((start, len(code))))
        file.seek(start)
        file.write(code)
    script = "import abidsl, sys; print(*abidsl.load(sys.argv[1]))"
    done = run(
        *(sys.executable, "-c", script, tmp_path / "large"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (400_000_000,) * 2),
    )
    assert done.stdout.split() == list(abidsl.load(code))
