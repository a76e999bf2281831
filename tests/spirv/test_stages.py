"""Every stage is a kernel, with the bytes that the graphics APIs want."""

import json
import struct

import pytest

import abidsl
from abidsl.runtime.model.shapes import target_of
from tests.compare.commands import command
from tests.spirv.compilers import assembled, glslang, slang
from tests.spirv.reflection import assert_equal_to_spirv_cross
from tests.tools import CASES, run

SHARED = """
layout(binding = 0) uniform Scene { vec3 sun; float gain; int count; } scene;
layout(push_constant) uniform Push { layout(offset = 16) float scale; } push;
"""
RAYS = """#extension GL_EXT_ray_tracing : require
layout(binding = 1) uniform accelerationStructureEXT world;
layout(shaderRecordEXT) buffer Record { uint material; vec3 tint; } record;
"""
MESHES = "#extension GL_EXT_mesh_shader : require\nlayout(local_size_x = 32) in;"
STAGES = {
    "vert": ("vertex", "VERTEX_BIT", ""),
    "tesc": ("tessellation_control", "TESSELLATION_CONTROL_BIT", "layout(vertices = 3) out;"),
    "tese": ("tessellation_evaluation", "TESSELLATION_EVALUATION_BIT", "layout(triangles) in;"),
    "geom": (
        "geometry",
        "GEOMETRY_BIT",
        "layout(points) in; layout(points, max_vertices = 1) out;",
    ),
    "frag": (
        "fragment",
        "FRAGMENT_BIT",
        "layout(binding = 2, input_attachment_index = 3) uniform usubpassInputMS before;",
    ),
    "comp": ("compute", "COMPUTE_BIT", ""),
    "task": ("task", "TASK_BIT_EXT", MESHES),
    "mesh": (
        "mesh",
        "MESH_BIT_EXT",
        MESHES + "layout(points, max_vertices=1, max_primitives=1) out;",
    ),
    "rgen": ("ray_generation", "RAYGEN_BIT_KHR", RAYS),
    "rahit": ("any_hit", "ANY_HIT_BIT_KHR", RAYS),
    "rchit": ("closest_hit", "CLOSEST_HIT_BIT_KHR", RAYS),
    "rmiss": ("miss", "MISS_BIT_KHR", RAYS),
    "rint": ("intersection", "INTERSECTION_BIT_KHR", RAYS),
    "rcall": ("callable", "CALLABLE_BIT_KHR", RAYS),
}
MAIN = "void main() { float x = scene.gain * push.scale; }"


def staged(suffix):
    return glslang(STAGES[suffix][2] + SHARED + MAIN, stage=suffix)


def case(name):
    return glslang((CASES / name).read_text())


@pytest.mark.parametrize("suffix", STAGES)
def test_each_stage(tmp_path, suffix):
    vulkan = pytest.importorskip("vulkan")
    stage, flag, _ = STAGES[suffix]
    kernel = abidsl.load(staged(suffix))["main"]
    assert (kernel.stage, kernel.stage.flag) == (stage, getattr(vulkan, f"VK_SHADER_STAGE_{flag}"))
    assert (kernel.push_range, kernel.warnings) == ((16, 4), ())
    assert assert_equal_to_spirv_cross(staged(suffix)) >= 2
    (tmp_path / "shader.spv").write_bytes(staged(suffix))
    saved = command("layout", tmp_path / "shader.spv", "--json").out
    assert abidsl.load(saved.encode())["main"] == kernel
    assert command("verify", tmp_path / "shader.spv").status == 0


def test_a_shader_record_is_a_block_and_not_part_of_the_push_constants():
    kernel = abidsl.load(staged("rchit"))["main"]
    assert kernel.block("Record").pack(7, (1, 2, 3)) == struct.pack("<I12x3f", 7, 1, 2, 3)
    assert kernel.pack({"scale": 2}) == struct.pack("<f", 2)


def test_stages_that_share_a_name(tmp_path):
    for suffix in ("vert", "frag"):
        (tmp_path / suffix).write_bytes(staged(suffix))
    run("spirv-link", tmp_path / "vert", tmp_path / "frag", "-o", tmp_path / "both.spv")
    module = abidsl.load(tmp_path / "both.spv")
    assert {name: (k.stage, k.entry_point, k.push_range) for name, k in module.items()} == {
        "main@vertex": ("vertex", "main", (16, 4)),
        "main@fragment": ("fragment", "main", (16, 4)),
    }


def test_another_stage_is_a_breaking_change(tmp_path):
    for suffix in ("vert", "tese"):
        (tmp_path / suffix).write_bytes(staged(suffix))
    done = command("diff", tmp_path / "vert", tmp_path / "tese")
    assert done.status == 1
    assert "its stage was vertex, now tessellation_evaluation" in done.out


def test_blocks_have_their_tail_padding():
    kernel = abidsl.load(case("44_block_tails.comp"))["main"]
    tint, push = kernel.block("Tint"), kernel.block("Push")
    assert tint.pack((1, 2, 3, 4), 5) == struct.pack("<5f12x", 1, 2, 3, 4, 5)
    assert push.pack(1, 2) == kernel.pack((1, 2)) == struct.pack("<fH2x", 1, 2)
    assert (tint.dtype().itemsize, kernel.dtype("tint").itemsize, kernel.size) == (32, 32, 8)


def test_push_constants_are_packed_from_the_start_of_their_range(tmp_path):
    kernel = abidsl.load(case("45_push_range.comp"))["main"]
    data = struct.pack("<3f", 1, 2, 3)
    assert (kernel.push_range, kernel.size) == ((64, 12), 12)
    assert kernel.block("Push").pack(shift=(1, 2), gain=3) == data
    assert kernel.pack(push={"shift": (1, 2), "gain": 3}) == kernel.pack(data) == data
    assert kernel.dtype("push").itemsize == kernel.dtype().itemsize == 12
    (tmp_path / "bytes").write_bytes(data)
    (tmp_path / "shader.spv").write_bytes(case("45_push_range.comp"))
    done = command("decode", tmp_path / "bytes", "--layout", tmp_path / "shader.spv", "--json")
    assert json.loads(done.out)["values"] == {"push": {"shift": [1, 2], "gain": 3}}


def test_a_range_starts_and_ends_on_a_whole_word():
    source = """#extension GL_EXT_shader_16bit_storage : require
        layout(push_constant) uniform Push { layout(offset = 18) uint16_t a; uint16_t b; } push;
        void main() {}"""
    kernel = abidsl.load(glslang(source))["main"]
    assert (kernel.push_range, kernel.pack((1, 2))) == ((16, 8), struct.pack("<2x2H2x", 1, 2))
    assert abidsl.load(glslang("void main() {}"))["main"].push_range is None


@pytest.mark.parametrize("name", ["44_block_tails", "45_push_range"])
def test_a_layout_that_the_first_release_saved_gets_the_same_sizes(tmp_path, name):
    saved = CASES.parent / "spirv" / "saved" / f"{name}.json"
    (tmp_path / "shader.spv").write_bytes(case(f"{name}.comp"))
    assert abidsl.load(saved)["main"] == abidsl.load(tmp_path / "shader.spv")["main"]
    assert "no changes" in command("diff", saved, tmp_path / "shader.spv").out


def test_the_stride_of_an_address(tmp_path):
    text = (CASES / "47_address_stride.spvasm").read_text()
    old, new, saved = tmp_path / "old.spv", tmp_path / "new.spv", tmp_path / "old.json"
    old.write_bytes(assembled(text))
    new.write_bytes(assembled(text.replace("ArrayStride 32", "ArrayStride 28")))
    saved.write_text(command("layout", old, "--json").out)
    assert "Particle *, stride 32" in command("layout", old).out
    for before in (old, saved):
        assert len(abidsl.load(before)["main"].block("Particle").pack([0] * 7)) == 32
        done = command("diff", before, new)
        assert done.status == 1
        assert "the stride behind member first was 32, now 28" in done.out


def test_addresses_lead_to_their_targets():
    source = """struct Leaf { float3 at; double weight; };
        struct Node { Node *next; Leaf **leaves; float3 *points; };
        [shader("compute")] [numthreads(1, 1, 1)]
        void main(uniform Node *head) { head.next.leaves[1][2].at = head.points[3]; }"""
    kernel = abidsl.load(slang(source))["main"]
    node = target_of(kernel.block("entryPointParams").arguments[0].shape)
    following, leaves, points = (member.shape for member in node.members)
    assert target_of(following).members == node.members
    assert (target_of(points).name, points.stride) == ("vec3", 12)
    leaf = target_of(target_of(leaves))
    assert ([member.offset for member in leaf.members], leaf.size) == ([0, 16], 24)
    assert kernel.block("Leaf").size == 24


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("float weight", "int weight", "Leaf: member weight was float"),
        ("float3 *points", "int3 *points", "vec3"),
        ("Leaf *first; Twig *second", "Twig *first; Leaf *second", "pointee-changed"),
    ],
)
def test_a_change_behind_an_address(tmp_path, old, new, expected):
    source = """struct Leaf { float weight; }; struct Twig { uint length; };
        struct Node { Leaf *first; Twig *second; float3 *points; };
        [shader("compute")] [numthreads(1, 1, 1)]
        void main(uniform Node *head) { head[1] = *head; }"""
    (tmp_path / "old.spv").write_bytes(slang(source))
    (tmp_path / "new.spv").write_bytes(slang(source.replace(old, new)))
    done = command("diff", tmp_path / "old.spv", tmp_path / "new.spv")
    assert (done.status, expected in done.out) == (1, True)
