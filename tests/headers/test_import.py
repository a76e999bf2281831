"""`import` and `verify HEADER`. The compiler lays each struct out."""

import json
import os

import pytest

from abidsl.cli import main
from abidsl.spec.load import load_spec
from abidsl.spec.records import record_shapes
from tests.tools import CASES, ROOT, require

RING = CASES / "55_ring.h"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """It runs in an empty folder, and returns the status and all that was printed."""
    require("cc")
    monkeypatch.chdir(tmp_path)

    def call(*words):
        status = main([str(word) for word in words])
        return status, "".join(capsys.readouterr())

    return call


def imported(command, header, *words):
    assert command("import", header, "-o", "made.yaml", *words) == (0, "")
    status, said = command("verify", header, "--target", "made.yaml", *words)
    assert status == 0, said
    return load_spec("made.yaml")


@pytest.mark.parametrize("compiler", ["gcc", "clang-14", "clang-22 -x c++"])
def test_case_55_is_imported_as_it_was_written_by_hand(command, compiler):
    spec = imported(command, RING, "--record", "ring=ring_t", "--compiler", compiler)
    written = load_spec(ROOT / "tests/records/ring.yaml")
    ring = spec.records[-1]
    assert (spec.name, ring.name, ring.size, ring.align) == ("made", "ring", 128, 64)
    assert {field.name: field.offset for field in ring.fields if not field.anonymous} == {
        "packets": 0,
        "kind": 16,
        "priority": 20,
        "paused": 20,
        "read_index": 32,
        "write_index": 40,
        "scratch": 48,
    }
    assert [f.name for f in ring.fields if f.volatile] == ["read_index", "write_index"]
    assert record_shapes(spec)["ring_span"] == record_shapes(written)["ring_span"]
    assert [(e.name, e.values) for e in spec.enums] == [(e.name, e.values) for e in written.enums]


def test_case_55_drift_is_reported(command):
    words = "verify", RING, "--target", ROOT / "tests/records/ring.yaml", "--record", "ring=ring_t"
    assert command(*words) == (0, "records: 1, differences: 0\n")
    status, said = command(*words, "--", "-DDRIFT")
    assert status == 1
    assert "ring_t.read_index: it is at byte 40 in the header, and byte 32 in the spec" in said
    assert not json.loads(command(*words, "--json", "--", "-DDRIFT")[1])["passed"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("uint32_t length", "int32_t length", "ring_span_t.length: it is int32_t in the header"),
        ("uint32_t length", "float length", "ring_span_t.length: it is float in the header"),
        ("uint32_t length", "uint32_t length, flags", "flags: it is only in the header"),
        ("uint32_t length", "uint32_t size", "length: it is only in the spec"),
        ("priority : 3", "priority : 4", "it is at bits 160 to 163 in the header"),
        ("scratch[2]", "scratch[3]", "ring_t.scratch: it is ring_span_t[3] in the header"),
        ("aligned(64)", "aligned(128)", "ring_t: it is aligned to 128 in the header, and 64"),
        ("RING_COPY = 2", "RING_COPY = 1", "RING_COPY: it is 1 in the header, and 2 in the spec"),
        ("RING_COPY = 2", "RING_COPY = 2, RING_DMA", "RING_DMA: it is only in the header"),
        ("uint32_t length", "uint32_t Length, reserved0", "differences: 0"),
    ],
)
def test_each_kind_of_drift_is_named(command, tmp_path, old, new, message):
    (tmp_path / "ring.h").write_text(RING.read_text().replace(old, new))
    spec = ROOT / "tests/records/ring.yaml"
    status, said = command("verify", "ring.h", "--target", spec, "--record", "ring=ring_t")
    assert message in said and status == (0 if message == "differences: 0" else 1)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("int m[3][2], a_b, ab;", "s.m: it is int[3][2] in the header, and i32[2][3] in the spec"),
        ("int m[2][3], ab, a_b;", "s.ab: it is at byte 24 in the header, and byte 28 in the spec"),
    ],
)
def test_a_change_that_keeps_every_scalar_in_place(command, tmp_path, members, message):
    (tmp_path / "s.h").write_text("struct s { int m[2][3], a_b, ab; };")
    imported(command, "s.h", "--record", "s")
    (tmp_path / "s.h").write_text(f"struct s {{ {members} }};")
    status, said = command("verify", "s.h", "--target", "made.yaml", "--record", "s")
    assert status == 1 and message in said


ODD = """\ufeff#include <stdbool.h>\r
#pragma pack(push, 1)
struct inner { int wide; };
#pragma pack(pop)
struct __attribute__((packed)) tight { char c; unsigned long long n; unsigned a : 20, b : 20; };
typedef float lanes __attribute__((vector_size(16)));
struct odd {
  char tag; struct inner inner; struct tight tight; long double huge; lanes lanes;
  bool on, off : 1; int : 3; signed char small : 2; short grid[2][3];
  const char *text; void (*call)(void); int _pad, pad, launch, null;
  struct { enum { NO = -1, YES } answer; } nested;
  int tail[];
};
#define inner something.else
"""


def test_what_real_headers_hold(command, tmp_path):
    (tmp_path / "odd.h").write_text(ODD)
    records = {r.name: r for r in imported(command, "odd.h", "--record", "odd").records}
    assert [(r.size, r.align, r.packed) for r in (records["inner"], records["tight"])] == [
        (4, 1, True),
        (14, 1, True),
    ]
    fields = {field.name: field for field in records["odd"].fields}
    assert (fields["huge"].type, fields["huge"].length, fields["lanes"].length) == ("u8", 16, 4)
    assert (fields["grid"].extents, fields["text"].pointer) == ((2, 3), "const")
    assert {"pad", "pad_2", "launch_2", "null"} <= fields.keys() and "tail" in records["odd"].doc


def test_a_cpp_header_whose_name_ends_in_h(command, tmp_path):
    (tmp_path / "a.h").write_text("""
        namespace gpu {
        enum class Mode : unsigned char { Fast, Slow };
        struct Base { short id, mode; };
        template <class T> class Holder : public Base {
          Holder(); static int count; struct Hidden { T a; } hidden; Mode mode; };
        }""")
    for compiler in ("g++", "clang-22"):
        words = "--record", "holder=gpu::Holder<double>", "--compiler", compiler
        spec = imported(command, "a.h", *words)
        places = [(field.name, field.offset) for field in spec.records[-1].fields]
        assert places == [("id", 0), ("Base_mode", 2), ("hidden", 8), ("mode", 16)]
        assert (spec.enums[0].scoped, spec.enums[0].type) == (True, "u8")


def test_flags_choose_the_target(command, tmp_path):
    (tmp_path / "a.h").write_text("struct a { int n; double d; void *p; long l; };")
    words = "--record", "a", "--compiler", "clang-22", "--", "--target=i386-linux-gnu"
    (record,) = imported(command, "a.h", *words).records
    assert [field.offset for field in record.fields] == [0, 4, 12, 16]
    assert (record.size, record.align) == (20, 4)


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        (
            "struct a { int n; };",
            ["--compiler", "no-such-cc"],
            "cannot run the compiler 'no-such-cc'",
        ),
        ("struct a { flaot n; };", [], "a.h:1:12: error: unknown type name"),
        ("struct b { int n; };", [], "it defines no struct or union 'a'"),
        ("struct a;", [], "it defines no struct or union 'a'"),
        (
            "#pragma scalar_storage_order big-endian\ntypedef unsigned u; struct a { u n[2]; };",
            ["--compiler", "gcc"],
            "is stored big-endian",
        ),
        ("typedef int a;", [], "'a' is not a struct or a union"),
        ("struct v {int n;}; struct a : virtual v {};", [], "has a virtual base"),
        ("struct a { char n[2000000]; };", [], "a spec cannot describe its structs"),
        ("struct a {int n;};", ["--compiler=clang-22", "--", "--target=arm64-macos"], "no ELF"),
        (None, [], "a.h: cannot read: No such file"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(command, tmp_path, text, words, message):
    if text:
        (tmp_path / "a.h").write_text(text)
    status, said = command("import", "a.h", "-o", "made.yaml", "--record", "a", *words)
    assert status == 1 and message in said
    assert set(os.listdir()) <= {"a.h"}


def test_an_edited_spec_is_not_replaced(command, tmp_path):
    words = "import", RING, "--record", "ring=ring_t", "-o", "made.yaml"
    assert command(*words) == command(*words) == (0, "")
    (tmp_path / "made.yaml").write_text(
        edited := (tmp_path / "made.yaml").read_text() + "# Mine.\n"
    )
    status, said = command(*words)
    assert status == 1 and "already exists" in said
    assert (tmp_path / "made.yaml").read_text() == edited
