import json
import re
import struct

import pytest

from abidsl import Error, Launch, Local
from abidsl.loading.compiled import read
from abidsl.loading.saved.reader import read_layout
from abidsl.report.document import module_document
from abidsl.runtime import Piece
from abidsl.runtime.model import types
from tests.binary.compilers import case, slots, zebin
from tests.binary.damage import section, sections, with_section

HANDLES = """__attribute__((reqd_work_group_size(8, 2, 1)))
kernel void null(local float4 *l, image2d_t im, sampler_t s, read_only pipe int p, global int *o) {
  volatile local int x[8];
  x[*o] = get_image_width(im) + l[1].x + get_work_dim() + get_local_size(2);
  *o = x[1];
  read_pipe(p, o);
}"""


def edited(data, name, old, new):
    assert old in section(data, name)
    return with_section(data, sections(data)[name][0], section(data, name).replace(old, new, 1))


def test_reordered():
    module = read(zebin(case("04")), "k")
    (kernel,) = module.values()
    assert (module.target, kernel.cpu) == ("intel-neo-v0", "tgllp")
    assert slots(kernel) == "40+4 48+16 64+4 68+4 32+8"
    assert [a.type for a in kernel.explicit[:2]] == [types.i8, types.vector(types.f32, 3)]


def test_split():
    kernel = read(zebin(case("27")), "k")["split"]
    assert slots(kernel) == "None+24 40+4 32+8"
    assert kernel.arguments[0].pieces == (Piece(44, 4, 0), Piece(48, 12, 8))
    assert [a.name for a in kernel.explicit] == ["m", "dead", "out"]
    launch = Launch((64, 2), (16, 2), (5, 6), supplied={"private_base_stateless": None})
    data = kernel.pack(bytes(range(24)), 7, 0x1000, launch=launch)
    assert struct.unpack_from("<6I8xQi", data) == (5, 6, 0, 16, 2, 1, 0x1000, 7)
    assert data[44:60] == bytes([*range(4), *range(8, 20)])
    assert len(data) == 96


def test_pieces_that_overlap_and_pass_the_values_end():
    source = """typedef union { int i; char b[7]; } U;
        kernel void k(U u, global int *o) { *o = u.i; }"""
    kernel = read(zebin(source), "k")["k"]
    pieces = kernel.arguments[0].pieces
    assert [(p.source_offset, p.size) for p in pieces] == [(0, 8), (5, 4), (6, 4), (7, 4)]
    launch = Launch((1,), (1,), supplied={"private_base_stateless": None})
    data = kernel.pack(bytes(range(1, 9)), 0, launch=launch)
    assert [data[piece.offset] for piece in pieces] == [1, 6, 7, 8]


def test_a_typedef_keeps_its_own_range_in_a_wider_slot():
    source = "typedef char tiny; kernel void k(tiny t, global int *o) { *o = t; }"
    kernel = read(zebin(source), "k")["k"]
    launch, at = Launch(1, 1), kernel.arguments[0].offset
    assert kernel.pack(-1, 0, launch=launch)[at : at + 4] == b"\xff\0\0\0"
    assert kernel.unpack(b"\1" * kernel.size)["t"] == 1
    with pytest.raises(Error, match="'t': 300 is outside the range of i8"):
        kernel.pack(300, 0, launch=launch)


def test_the_kernel_adds_its_static_local_size_to_a_blocks_offset(tmp_path, monkeypatch):
    monkeypatch.setenv("IGC_ShaderDumpEnable", "1")
    monkeypatch.setenv("IGC_DumpToCustomDir", str(tmp_path))
    kernel = read(zebin.__wrapped__(case("16")), "k")["lds"]
    (dump,) = tmp_path.glob("*_optimized.ll")
    added = 8 * int(re.search(r"\* %wide, i64 0, i64 (\d+)", dump.read_text())[1])
    values = Local(5), Local(64), 0, 0
    slots = kernel.unpack(kernel.pack(*values, launch=Launch(1, 1)))
    assert (slots["bytes"], slots["wide"], added) == (0, 64, kernel.static_local_size)
    assert kernel.local_memory(*values) == added + slots["wide"] + 64


def test_the_runtime_adds_the_static_local_size_in_the_other_mode():
    # No ocloc that Debian has writes the key. The second block is aligned to 64.
    def with_mode(mode):
        new = b"slm_alloc_mode: %d\n      slm_size:" % mode
        return read(edited(zebin(case("16")), ".ze_info", b"slm_size:", new), "k")

    for mode, offsets, total in ((0, (0, 64), 160), (1, (32, 128), 192)):
        kernel = with_mode(mode)["lds"]
        found = kernel.unpack(kernel.pack(Local(64), Local(64), 0, 0, launch=Launch(1, 1)))
        assert kernel.static_local_size == 32
        assert (found["bytes"], found["wide"]) == offsets
        assert kernel.local_memory(Local(64), Local(64), 0, 0) == total
    assert "slm_alloc_mode is 2" in with_mode(2).errors["lds"]


def test_the_wavefront_is_the_sub_group():
    source = "__attribute__((intel_reqd_sub_group_size(16))) kernel void k(global int *p) {}"
    assert read(zebin(source), "k")["k"].dispatch.wavefront_size == 16


def test_saved_json_keeps_where_local_blocks_start():
    module = read(zebin(case("16")), "k")
    assert read_layout(json.dumps(module_document(module)).encode(), "k")["lds"] == module["lds"]


def test_32_bits():
    out = read(zebin(case("27"), "tgllp", "-32"), "k")["split"].explicit[2]
    assert (out.offset, out.size, out.type) == (32, 4, types.pointer(1))


def test_handles():
    (kernel,) = read(zebin(HANDLES), "k").values()
    assert [(a.kind, a.offset, a.bound, a.access) for a in kernel.explicit] == [
        ("local_buffer", 32, False, None),
        ("image", None, True, "read_only"),
        ("sampler", None, True, None),
        ("pipe", 40, False, "read_only"),
        ("buffer", 48, False, None),
    ]
    assert (kernel.arguments[0].pointee_align, kernel.arguments[1].image) == (16, "image2d_t")
    assert (kernel.name, kernel.static_local_size) == ("null", 32)
    assert kernel.launch_bounds == {"required_threads": (8, 2, 1)}
    assert kernel.group.required == (8, 2, 1)
    sources = {a.name: (a.source, a.lane) for a in kernel.arguments[5:]}
    assert len(sources) == len(kernel.arguments) - 5
    assert sources["im_image_width"] == ("supplied", 0)
    assert sources["work_dimensions"] == ("dimensions", 0)
    assert sources["local_size_z"] == ("local_size", 2)


def test_without_names():
    data = edited(zebin(case("27")), ".ze_info", b"kernels_misc_info", b"other")
    kernel = read(data, "k")["split"]
    assert [(a.name, a.offset, a.size) for a in kernel.explicit] == [
        ("arg0", None, None),
        ("arg1", 40, 4),
        ("arg2", 32, 8),
    ]


def test_the_version_of_the_implicit_arguments():
    # The installed compiler predates this note.
    def with_version(version):
        note = struct.pack("<3I8sI", 8, 4, 8, b"IntelGT", version)
        return edited(zebin(case("27")), ".note.intelgt.compat", b"", note)

    assert read(with_version(2), "k").target == "intel-neo-v2"
    with pytest.raises(Error, match="version 9 of the implicit arguments"):
        read(with_version(9), "k")


@pytest.mark.parametrize("name", ["ats-m150", "ats-m75", "dg2-g12", "12.55.8", "0x56c0"])
def test_the_name_that_it_was_compiled_with(name):
    assert "k" in read(zebin("kernel void k() {}", name), "k", name)


def test_a_local_buffer_with_no_alignment():
    data = edited(zebin(case("16")), ".ze_info", b"slm_alignment", b"other")
    assert read(data, "k")["lds"].arguments[0].pointee_align == 16


def test_device():
    assert read(zebin(case("27"), "dg2"), "k", "ACM-G10")["split"].cpu == "acm-g10"
    with pytest.raises(Error, match=r"^k: it was compiled for tgllp or tgl, not for pvc$"):
        read(zebin(case("27")), "k", "pvc")
