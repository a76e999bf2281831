"""The table, the picture, `decode` and `diff` on shaders."""

import json
import struct

import pytest

import abidsl
from abidsl.report.picture import module_svg
from tests.compare.commands import command
from tests.pictures import assert_legible, boxes
from tests.spirv.compilers import glslang
from tests.spirv.shaders import GLSL

SOURCE = """
struct Light { vec3 at; float power; };
layout(local_size_x = 8) in;
layout(constant_id = 1) const int STEPS = 3;
layout(binding = 0) uniform Scene { float gain; float bias; mat2 turn; } scene;
layout(binding = 1) buffer Lights { uint count; Light all[]; } lights;
layout(binding = 2) buffer Spare { int n; } spare;
layout(set = 1, binding = 0, rgba8) uniform image2D canvas;
void main() { lights.count = STEPS + int(scene.gain) + imageSize(canvas).x; }
"""


def compiled(folder, source=SOURCE, *flags, name="shader.spv"):
    (folder / name).write_bytes(glslang(source, *flags))
    return folder / name


def test_the_table_opens_each_block(tmp_path):
    lines = [
        " ".join(line.split()) for line in command("layout", compiled(tmp_path)).out.split("\n")
    ]
    assert lines[7:] == [
        "16+ lights Lights set 0, binding 1: storage-buffer, read_write",
        "0 4 .count uint",
        "4 12 (padding)",
        "16 - .all Light[], stride 16",
        "16 12 .all[0].at vec3",
        "28 4 .all[0].power float",
        "4 spare Spare set 0, binding 2: storage-buffer, read_write, unused",
        "0 4 .n int",
        "canvas image2D, rgba8 set 1, binding 0: storage-image, read_write",
        "4 STEPS int constant_id 1: specialization-constant, default 3",
        "",
    ]


def test_the_picture_draws_each_member(tmp_path):
    source = "layout(binding = 0) uniform U { float gain; vec3 at; mat2 turn; }; void main() {}"
    drawn = boxes(module_svg(abidsl.load(glslang(source))))
    assert [drawn[name] for name in (".gain", ".at", ".turn")] == [(0, 4), (16, 28), (32, 64)]
    assert_legible(module_svg(abidsl.load(glslang(GLSL))))


def test_decode_reads_a_block_to_the_end_of_the_capture(tmp_path):
    (tmp_path / "bytes").write_bytes(struct.pack("<2I8x8f", 2, 9, *range(8)))
    decode = ("decode", tmp_path / "bytes", "--layout", compiled(tmp_path))
    found = json.loads(command(*decode, "--block", "Lights", "--json").out)
    lights = [{"at": [0, 1, 2], "power": 3}, {"at": [4, 5, 6], "power": 7}]
    assert found["values"] == {"count": 2, "all": lights}
    assert found["nonzero_padding"] == [{"offset": 4, "size": 1, "bytes": "09"}]
    done = command(*decode)
    assert done.status == 2
    assert "it has no push constants; choose a block with --block: scene, lights" in done.err


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("binding = 1", "binding = 5", "breaks-binary argument-moved main: lights: it was at set"),
        ("set = 1", "set = 2", "breaks-binary argument-moved main: canvas"),
        ("constant_id = 1", "constant_id = 2", "breaks-binary argument-moved main: STEPS"),
        ("gain; float bias", "bias; float gain", "breaks-binary argument-retyped main: scene: mem"),
        ("mat2", "layout(row_major) mat2", "breaks-binary argument-retyped main: scene: member t"),
        ("float power;", "float power; int id;", "breaks-binary argument-retyped main: lights"),
        ("uniform Scene", "buffer Scene", "breaks-binary kind-changed main: scene"),
        ("rgba8", "r32f", "breaks-binary kind-changed main: canvas: its format"),
        ("} spare", "} spare[2]", "breaks-binary argument-resized main: spare: its number of"),
        ("STEPS +", "spare.n +", "breaks-binary argument-added main: spare: it was unused"),
        ("size_x = 8", "size_x = 4", "breaks-binary limit-tightened main: required_threads"),
        ("canvas", "picture", "breaks-names renamed main: picture: it was named canvas"),
        ("bias", "offset", "breaks-names renamed main: scene: member bias is now member offset"),
        ("STEPS = 3", "STEPS = 4", "compatible resources-changed main: STEPS: its default"),
        ("void", "layout(binding = 7) uniform sampler s; void", "compatible resources-changed"),
        ("STEPS +", "STEPS -", "vulkan, 1 kernel compared: no changes"),
    ],
)
def test_diff(tmp_path, old, new, expected):
    saved = tmp_path / "old.json"
    saved.write_text(command("layout", compiled(tmp_path), "--json").out)
    edited = compiled(tmp_path, SOURCE.replace(old, new), name="new.spv")
    for before in (tmp_path / "shader.spv", saved):
        done = command("diff", before, edited)
        assert " ".join(done.out.split()).startswith(expected)
        assert done.status == expected.startswith("breaks")


def test_stripping_the_names_moves_nothing(tmp_path):
    done = command("diff", compiled(tmp_path), compiled(tmp_path, SOURCE, "-g0", name="new.spv"))
    assert {line.split()[0] for line in done.out.splitlines()[:-1]} == {"breaks-names"}
