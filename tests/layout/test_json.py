"""Layout JSON follows its schema, and reads back whole."""

import codecs
import contextlib
import json
from random import Random

import jsonschema
import pytest

import abidsl
from abidsl.emit.backend import BindOptions
from abidsl.emit.registry import BACKENDS
from abidsl.loading.saved.reader import read_layout
from abidsl.report.document import module_document
from abidsl.report.picture import module_svg
from abidsl.report.table import module_text
from abidsl.system import locations
from tests import tools
from tests.layout.slots import load_text
from tests.release.harness import assert_keeps

SCHEMA = json.loads((locations.PACKAGE / "loading/saved/schema.json").read_text())
SAVED = tools.CASES / "saved_format_1.json"

KERNEL = """
%Inner = type <{ i8, i32 }>
%Outer = type { i16, [3 x %Inner], <3 x float> }
define CONVENTION void @"k\\FF\\22"(i8 signext, %Outer %s, ptr addrspace(3) align 8 %l) { ret void }
"""


def written(module):
    return json.loads(json.dumps(module_document(module)))


@pytest.mark.parametrize("target", ["amdhsa-v5", "clover-r600-2016", "nvptx-cuda", "spir64"])
def test_round_trip(tmp_path, target):
    convention = "ptx_kernel" if "nvptx" in target else "spir_kernel"
    module = load_text(tmp_path, KERNEL.replace("CONVENTION", convention), target=target)
    document = written(module)
    jsonschema.validate(document, SCHEMA)
    path = tmp_path / "layout.json"
    path.write_bytes(codecs.BOM_UTF8 + b"\r\n" + json.dumps(document, indent=1).encode())
    again = abidsl.load(path)
    assert len(again) == 1
    assert (again, again.warnings) == (module, module.warnings)


def test_fields_nest(tmp_path):
    module = load_text(tmp_path, KERNEL.replace("CONVENTION", "spir_kernel"), target="amdhsa-v5")
    unnamed, outer = written(module)["kernels"][0]["arguments"][:2]
    assert unnamed["name"] == "arg0"
    assert [(f["offset"], f["size"]) for f in outer["fields"]] == [(16, 2), (18, 15), (48, 16)]
    (element,) = outer["fields"][1]["fields"]
    assert (element["count"], element["size"]) == (3, 5)
    assert [(f["offset"], f["relative_offset"]) for f in element["fields"]] == [(18, 0), (19, 1)]


def test_a_file_saved_in_format_1_still_opens_whole():
    saved = json.loads(SAVED.read_text())
    again = written(abidsl.load(SAVED))
    assert_keeps(again, saved)
    assert again["kernels"][0]["buffer_align"] == 16  # It comes from the target.
    assert "uniform_groups" in again["kernels"][0]["unknown_bounds"]
    assert "variables" not in again


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "layout format 2 is unknown"),
        ('"kernels"', '"other"', "no 'kernels'"),
        ('"offset": 8', '"offset": "8"', r"kernels\[0\].arguments\[1\].offset must be integer"),
        ('"offset": 8', '"offset": -8', "offset must be bigger than or equal to 0"),
        ('"offset": 8', '"offset": 8000', "past the size"),
        ('"kind": "buffer"', '"kind": "Buffer"', r"kind must be one of \['value', 'buffer'"),
        ('"type": "float"', '"type": "flaot"', "argument 'a': .*flaot"),
        ('"offset": 8', '"offset": 8.0', "offset must be integer"),
        ('"offset": 8', '"offset": ' + "9" * 5000, "more digits than the limit"),
        ('"index": 1', '"index": 2', "has index 2, not 1"),
        ('"target"', "target", r"layout.json:\d+:\d+: not JSON"),
        ('"warnings": []', '"warnings": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_file_names_the_place(tmp_path, old, new, message):
    path = tmp_path / "layout.json"
    path.write_text(SAVED.read_text().replace(old, new, 1))
    with pytest.raises(abidsl.Error, match=message):
        abidsl.load(path)


def test_a_saved_layout_cannot_be_retargeted():
    assert list(abidsl.load(SAVED, target="amdhsa-v5", cpu="gfx942")) == ["saxpy"]
    with pytest.raises(abidsl.Error, match="laid out for amdhsa-v5, not amdhsa-v4"):
        abidsl.load(SAVED, target="amdhsa-v4")
    with pytest.raises(abidsl.Error, match="laid out for gfx942, not gfx803"):
        abidsl.load(SAVED, cpu="gfx803")


ODD_VALUES = [None, -1, 0, 3, 2**40, 2**64, "", "ptr", "[9 x {}]", 'target("x")', [], {}, True, 1.5]


def damaged(node, random):
    """The document with one value replaced."""
    if isinstance(node, dict | list) and node and random.random() < 0.95:
        keys = list(node) if isinstance(node, dict) else range(len(node))
        nested = [key for key in keys if isinstance(node[key], dict | list) and node[key]]
        key = random.choice(nested if nested and random.random() < 0.8 else keys)
        copy = node.copy()
        copy[key] = damaged(node[key], random)
        return copy
    return random.choice(ODD_VALUES)


def test_whatever_still_opens_can_be_shown_packed_and_bound(rounds=500):
    original, random = json.loads(SAVED.read_text()), Random(0)
    launch = abidsl.Launch(global_size=8, local_size=4)
    uses = [
        module_text,
        module_svg,
        written,
        lambda module: [k.unpack(k.pack(2.0, 8, 16, 3, launch=launch)) for k in module.values()],
        lambda module: BACKENDS["c"].bind.write(list(module.values()), BindOptions("")),
    ]
    used = 0
    for _ in range(rounds):
        data = json.dumps(damaged(original, random)).encode()
        for use in uses:
            with contextlib.suppress(abidsl.Error):
                use(read_layout(data, "layout.json"))
                used += 1
    assert 0 < used < rounds * len(uses)


@pytest.mark.parametrize(
    ("saved", "same", "other"),
    [
        ("gfx803", "fiji", "tonga"),
        ("fiji", "GFX803", "gfx802"),
        ("sm_90a", "sm_90", "sm_80"),
        ("dg2", "ats-m150", "pvc"),
    ],
)
def test_saved_json_takes_every_name_of_its_processor(saved, same, other):
    document = json.loads(SAVED.read_text())
    for kernel in document["kernels"]:
        kernel["cpu"] = saved
    data = json.dumps(document).encode()
    assert {kernel.cpu for kernel in abidsl.load(data, cpu=same).values()} == {saved}
    with pytest.raises(abidsl.Error, match=f"laid out for {saved}, not {other}"):
        abidsl.load(data, cpu=other)
