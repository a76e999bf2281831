"""The reference pages, as a CommonMark renderer with GitHub's tables shows them."""

import re
from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from abidsl.display.columns import printable
from abidsl.emit.backend import MARK, Job
from abidsl.emit.docs import conditions as prose
from abidsl.emit.docs import files as pages
from abidsl.emit.docs import literals as markdown
from abidsl.emit.tables import Tables
from abidsl.spec import model
from abidsl.spec.conditions import Key, Not
from abidsl.spec.conditions import Test as Asks
from abidsl.spec.load import load_specs
from tests.pictures import assert_legible, boxes, texts
from tests.tools import ROOT

RENDERER = MarkdownIt().enable(["table", "strikethrough"])
BANNER = f"{MARK} from a-->b.yaml. Run `abidsl generate --package x`."
HOSTILE = "# a | b ` <script>&amp;</script> --> *c* __d__ [e](f) ~~g~~ \\| \x1b {{ h }} \\"


@cache
def specs():
    own = ROOT / "tests/codegen/orrery.yaml"
    return {s.name: s for s in load_specs([ROOT / "specs", own]) if not s.abstract}


def files_of(spec):
    made = pages.target_files(Tables(spec), Job(banner=BANNER))
    return {path: make() for path, make in made.items()}


@cache
def files():
    summaries = {name: pages.summary(spec) for name, spec in specs().items()}
    made = {"README.md": pages.comparison(summaries)}
    return made | {p: text for spec in specs().values() for p, text in files_of(spec).items()}


def rendered(text):
    return ElementTree.fromstring(f"<page>{RENDERER.render(re.sub('^<!--.*', '', text))}</page>")


def rows(name):
    table_rows = rendered(files()[f"{name}.md"]).iter("tr")
    return [["".join(cell.itertext()) for cell in row] for row in table_rows]


def test_every_file_has_its_banner_and_every_link_leads_somewhere():
    linked = set()
    for path, text in files().items():
        assert MARK.encode() in text.encode()[:400]
        assert text.endswith("\n") and "\n\n\n" not in text and " \n" not in text
        if path.endswith(".md"):
            assert text.count("-->") == 1
            page = rendered(text)
            linked |= {f"{e.get('href') or e.get('src')}" for e in page.iter() if e.attrib}
            assert not any("|" in "".join(paragraph.itertext()) for paragraph in page.iter("p"))
        else:
            assert_legible(text)
    assert linked == set(files())


def test_every_named_entry_is_on_its_page():
    for name, spec in specs().items():
        shown = {e.text for e in rendered(files()[f"{name}.md"]).iter("code")}
        blocks = (spec.placement.header, spec.implicit_arguments, *spec.records)
        entries = (
            *(*spec.address_spaces, *spec.images, *spec.arguments, *spec.placement.slots),
            *(*spec.annotations.keys, *spec.processors.families, *spec.companions),
            *(*spec.pipes.builtins, *spec.records, *(r for s in spec.records for r in s.routes)),
        )
        assert {entry.name for entry in entries} | {spec.data_layout} <= shown
        assert {n for block in blocks for f in block.fields for n in f.lane_names} <= shown


@pytest.mark.parametrize(
    ("page", "row"),
    [
        ("amdhsa-v5", ["3", "local", "32", "all ones"]),
        ("amdhsa-v5", ["0, 4, 8", "block_count_x, block_count_y, block_count_z", "u32"]),
        (
            "amdhsa-v5",
            [
                "96",
                "heap_v1",
                "u64",
                "supplied by the caller",
                "the kernel has no amdgpu-no-heap-ptr",
            ],
        ),
        ("nvptx-cuda", ["hopper", "sm_90, sm_90a", "0x210"]),
        ("nvptx-cuda", ["4352", "below +ptx81"]),
        ("nvptx-cuda", ["read_write_image", "parameter", "rdwrimage", "an index from 0"]),
        ("clover-r600-2016", ["wide-integer", "its type is integer and it has more than 64 bits"]),
        (
            "intel-vc",
            ["in_memory", "global_a32", "take llvm.genx.r0.i32(), then clear the low 6 bits"],
        ),
        ("README", ["clover-r600-2016", "source", "4", "fixed", "36", "16"]),
        ("README", ["spir64", "private", "global", "constant", "local", "generic"]),
    ],
)
def test_rows(page, row):
    assert row in [cells[: len(row)] for cells in rows(page)]


def test_byte_maps():
    v4 = files()["amdhsa-v4.implicit-arguments.svg"]
    assert boxes(v4)["printf_buffer"] == boxes(v4)["hostcall_buffer"] == (24, 32)
    assert {"printf_buffer or hostcall_buffer", "only in some kernels"} < set(texts(v4))
    v5 = boxes(files()["amdhsa-v5.implicit-arguments.svg"])
    assert (v5["remainder_y"], v5["queue_ptr"]) == ((20, 22), (200, 208))
    table = boxes(files()["intel-neo-v0.record.local_ids_simd32.svg"])
    assert table == {"ids_x": (0, 64), "ids_y": (64, 128), "ids_z": (128, 192)}


@pytest.mark.parametrize("key", Key)
def test_every_test_has_words_for_yes_and_for_no(key):
    yes, no = (prose.condition(when, str) for when in (Asks(key, (1,)), Not(Asks(key, (1,)))))
    assert yes != no and "{" not in yes + no


def with_hostile_text(value):
    if isinstance(value, tuple):
        return tuple(map(with_hostile_text, value))
    if type(value).__module__ != model.__name__:
        return value
    parts = {name: with_hostile_text(part) for name, part in vars(value).items()}
    parts |= {name: HOSTILE for name in ("doc", "refuse") if parts.get(name)}
    parts |= {"source": (HOSTILE,) * len(parts["source"])} if "source" in parts else {}
    return replace(value, **parts)


@pytest.mark.parametrize("name", ["amdhsa-v5", "clover-r600", "intel-vc", "nvptx-opencl"])
def test_a_specs_words_change_nothing_but_text(name):
    path = f"{name}.md"
    hostile = rendered(files_of(with_hostile_text(specs()[name]))[path])

    def structure(page):
        return [element.tag for element in page.iter() if element.tag != "code"]

    assert structure(hostile) == structure(rendered(files()[path]))
    shown = "".join(hostile.itertext())
    assert shown.count(printable(HOSTILE)) == shown.count("<script>") > 10


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("a1 .)-+=#>_*`|\\<&;[]()!~$:\n\0é", min_size=1).filter(str.strip))
@example("1. one")
@example("`a``b`")
@example("---")
def test_text_and_code_show_as_they_were_written(words):
    def alone(cell):
        page = rendered(f"{cell}\n\n{markdown.table(['h', 'i'], [[cell, 'end']])}")
        assert {e.tag for e in page.iter()} <= {
            "page",
            "p",
            "code",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        }
        paragraph, (first, last) = page[0], page.iter("td")
        assert last.text == "end"
        assert "".join(paragraph.itertext()) == "".join(first.itertext())
        return "".join(first.itertext())

    line = printable(" ".join(words.split()))
    assert alone(markdown.text(words)).replace("`", "") == line.replace("`", "")
    assert alone(markdown.code(words)).strip() == printable(words).strip()
