import itertools
import random
import struct
import tracemalloc

import pytest

from abidsl import Error
from abidsl.formats.registry import symbols
from abidsl.loading.compiled import read
from tests.binary.compilers import case, code_object, cubin, linked, llc_ptx, ptx, zebin
from tests.binary.damage import damaged, section, sections, survive, with_section

GOOD = {
    "object": lambda: code_object(case("20_")),
    "hsaco": lambda: linked(code_object(case("01"))),
    "cubin": lambda: cubin(llc_ptx(case("18") + case("21")).replace(b".samplerref", b".texref")),
    "ptx": lambda: llc_ptx(case("18") + case("21")),
    "zebin": lambda: zebin(case("27")),
}


def replaced(format, name, contents):
    data = GOOD[format]()
    return with_section(data, sections(data)[name][0], contents)


@pytest.mark.parametrize("format", GOOD)
def test_random_damage(format):
    copies = itertools.islice(damaged(GOOD[format](), random.Random(1)), 150)
    assert set(map(survive, copies)) == {True, False}


@pytest.mark.parametrize("format", ["object", "hsaco", "cubin", "zebin"])
def test_truncation(format):
    data = GOOD[format]()
    for size in range(20, len(data) * 3 // 4, 97):
        with pytest.raises(Error, match=r"^k: truncated or corrupt"):
            read(data[:size], "k")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"a: &a [x, x]\nb: [*a, *a]", "has a YAML alias"),
        (b"[" * 100, "nested deeper than the limit of 32"),
        (b"[" * 100_000, "nested deeper|not valid YAML"),  # libyaml may reach a limit of its own.
        (b"- " * 100_000, "nested deeper than the limit of 32"),
        (b"version: '1.2'\nversion: '1.3'", "a key that is repeated"),
        (b"version: '2.0'", "only 1 is read"),
        (b"a: 1\nb: ]", "not valid YAML, at line 2"),
        (b"", "is not a mapping"),
        (
            b"version: '1.2'\nkernels: [{name: k, payload_arguments:"
            b" [{arg_type: arg_byvalue, arg_index: 4000000000}]}]",
            "kernel 'k'.* says nothing of most before it",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_hard_yaml(text, message):
    with pytest.raises(Error, match=message):
        read(replaced("zebin", ".ze_info", text), "k")


@pytest.mark.parametrize(
    ("packed", "message"),
    [
        (b"\x91" * 100_000, "nested too deeply"),
        (b"\xdd\x00\x01\x00\x00" * 1000 + bytes(70_000), "not valid MessagePack"),
        (b"\x81\x90\x00", "not valid MessagePack"),
        (b"\x80", "no list of kernels"),
    ],
    ids=["deep", "long", "key", "empty"],
)
def test_hard_msgpack(packed, message):
    data = replaced("object", ".note", struct.pack("<3I8s", 7, len(packed), 32, b"AMDGPU") + packed)
    read(GOOD["object"](), "k")  # So that imports are not counted.
    tracemalloc.start()
    try:
        with pytest.raises(Error, match=message):
            read(data, "k")
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_names_that_share_their_bytes():
    data = replaced("cubin", ".strtab", b"x" * 100_000 + b"\0")
    with pytest.raises(Error, match="overlap past the limit"):
        read(with_section(data, sections(data)[".symtab"][0], bytes(24 * 1000)), "k")


def test_a_compressed_section():
    data = bytearray(GOOD["object"]())
    (table,) = struct.unpack_from("<Q", data, 40)
    data[table + 64 * sections(data)[".note"][0] + 9] |= 0x08
    with pytest.raises(Error, match=r"section '\.note' is compressed"):
        read(bytes(data), "k")


@pytest.mark.parametrize(
    ("offset", "size", "message"),
    [(0, 4, "overlaps another"), (8, 4, "lies outside"), (64, 0, "lies outside")],
)
def test_impossible_slots(offset, size, message):
    data = cubin(ptx(".entry k(.param .u32 a, .param .u32 b) { ret; }"))
    good, bad = (struct.pack("<HHI", 1, o, s << 18 | 0x1F000) for o, s in ((4, 4), (offset, size)))
    records = section(data, ".nv.info.k").replace(good, bad)
    with pytest.raises(Error, match=f"kernel 'k': corrupt: argument 'arg1' {message}"):
        read(with_section(data, sections(data)[".nv.info.k"][0], records), "k")


@pytest.mark.parametrize("filler", ["{", "/*", '"', "(", "9", "[1]", " .ptr"])
@pytest.mark.parametrize("start", [".global .u8 x", ".global .u8 x =", ".entry k(.param .u8 "])
def test_long_runs_in_ptx(start, filler):
    with pytest.raises(Error, match=r"^k: line 4: "):
        symbols(ptx(start + filler * 10_000), "k")
