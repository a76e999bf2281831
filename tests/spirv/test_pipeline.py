"""Several stages: what they share, and where they disagree."""

import json
import struct

import pytest

import abidsl
from abidsl.kernels.descriptors import DESCRIPTOR_TYPES
from abidsl.kernels.pipeline import Pipeline
from tests.compare.commands import command
from tests.spirv.compilers import glslang, slang

PREAMBLE = """#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
"""
UNIFORM, PUSH = "layout(binding = 0) uniform", "layout(push_constant) uniform"


def stage(suffix, declarations, use="u.a"):
    body = f"bool read = {use} == {use};" if use else ""
    return glslang(f"{PREAMBLE}{declarations} void main() {{ {body} }}", stage=suffix)


def pipeline(*codes):
    return Pipeline([abidsl.load(code)["main"] for code in codes])


def blocks(qualifier, *members):
    suffixes = ("vert", "frag", "vert")
    return [
        stage(s, f"{qualifier} U {{ {m} }} u;") for s, m in zip(suffixes, members, strict=False)
    ]


def verify(folder, *codes, flags=()):
    paths = [folder / f"{name}.spv" for name in "abc"[: len(codes)]]
    for path, code in zip(paths, codes, strict=True):
        path.write_bytes(code)
    return command("verify", *paths, *flags)


def test_descriptor_types_are_vulkans():
    vulkan = pytest.importorskip("vulkan")
    for rule, number in DESCRIPTOR_TYPES.items():
        stem = f"VK_DESCRIPTOR_TYPE_{rule.upper().replace('-', '_')}"
        known = {getattr(vulkan, stem + end, None) for end in ("", "_KHR", "_QCOM")}
        assert number in known or rule in (
            "tensor",
            "mutable",
        )  # The package lacks one, and miscounts the other.


def test_each_binding_is_listed_once_with_the_stages_that_use_it():
    common = """layout(binding = 0) uniform U { float a; } u;
        layout(set = 2, binding = 1) uniform sampler2D maps[4];
        layout(set = 2, binding = 3) buffer Spare { int n; } spare[];"""
    found = pipeline(
        stage("vert", common), stage("frag", common, "u.a * textureSize(maps[1], 0)")
    ).descriptors
    assert found == [(0, 0, 6, 1, 0x11, "u"), (2, 1, 1, 4, 0x10, "maps"), (2, 3, 7, 1, 0, "spare")]


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        (["mat4 a;", "layout(offset = 64) vec3 a;"], [(1, 0, 64, "u"), (16, 64, 12, "u_fragment")]),
        (["vec4 a;", "vec4 a; float b;"], [(17, 0, 20, "u")]),
        (["float a; layout(offset = 32) int c;", "layout(offset = 16) int a;"], [(17, 0, 36, "u")]),
        (["int a;", "layout(offset = 4) int a;", "layout(offset = 8) int a;"], [(17, 0, 12, "u")]),
    ],
    ids=["apart", "overlapping", "in a gap", "one stage twice"],
)
def test_push_ranges(tmp_path, members, expected):
    found = pipeline(*blocks(PUSH, *members))
    assert found.push_ranges == expected
    assert [found.block(each.name).size for each in found.push_ranges] == [r[2] for r in expected]
    assert verify(tmp_path, *blocks(PUSH, *members)).status == 0


def test_a_shared_block_has_the_members_of_every_stage():
    vertex = stage("vert", f"struct S {{ vec4 x; vec4 y; }}; {UNIFORM} U {{ S a; }} u;")
    fragment = stage("frag", f"{UNIFORM} U {{ vec4 x; layout(offset = 32) int a; }} u;")
    data = pipeline(fragment, vertex).block("u").pack({"x": [1] * 4, "y": [2] * 4}, 3)
    assert data == struct.pack("<8fi12x", *[1] * 4, *[2] * 4, 3)


@pytest.mark.parametrize("qualifier", [UNIFORM, PUSH])
@pytest.mark.parametrize(
    ("first", "second", "fault"),
    [
        (
            "mat4 a;",
            "vec4 a;",
            "byte 0: a.spv has a (mat4, stride 16) at 0, but b.spv has a (vec4) at 0",
        ),
        (
            "vec4 a; float b;",
            "vec4 a; int b;",
            "byte 16: a.spv has b (float) at 16, but b.spv has b (int)",
        ),
        (
            "vec4 a;",
            "layout(offset = 8) float a;",
            "byte 8: a.spv has a (vec4) at 0, but b.spv has a (fl",
        ),
        (
            "float a, b;",
            "float b, a;",
            "byte 0: a.spv has a (float) at 0, but b.spv has b (float) at 0",
        ),
        ("mat4 a;", "layout(row_major) mat4 a;", "b.spv has a (row_major mat4, stride 16)"),
        ("vec4 a[2];", "vec4 a[3];", "b.spv has a (vec4[3], stride 16) at 0"),
    ],
)
def test_a_byte_on_which_stages_disagree(tmp_path, qualifier, first, second, fault):
    codes = blocks(qualifier, first, second)
    done = verify(tmp_path, *codes)
    place = "push constants" if qualifier == PUSH else "set 0, binding 0"
    assert (done.status, f"\n{place}, byte " in done.out) == (1, True)
    assert fault in done.out.replace(f"{tmp_path}/", "")
    with pytest.raises(abidsl.Error, match=f"the stages disagree: {place}"):
        pipeline(*codes).block("u")


def test_a_disagreement_behind_an_address(tmp_path):
    node = "layout(buffer_reference) buffer N; layout(buffer_reference) buffer N { N next; # x; };"
    codes = [
        stage(suffix, f"{node.replace('#', type)} {PUSH} U {{ {member} a; }} u;", "uint64_t(u.a)")
        for suffix, type, member in (
            ("vert", "int", "N"),
            ("frag", "float", "N"),
            ("frag", "int", "uint64_t"),
        )
    ]
    assert "has a[0].x (float) at 8" in verify(tmp_path, codes[0], codes[1]).out
    assert verify(tmp_path, codes[0], codes[2]).status == 0


SIZE = "textureSize(u, 0)"


@pytest.mark.parametrize(
    ("second", "use", "status"),
    [
        ("uniform sampler2D u;", SIZE, 0),
        ("uniform texture2D u;", SIZE, 0),
        ("uniform samplerCube u;", SIZE, 1),
        ("uniform sampler2D u[2];", "textureSize(u[1], 0)", 1),
        ("buffer U { int a; } u;", "u.a", 1),
        ("buffer U { int a; } u;", "", 0),
    ],
)
def test_a_binding_on_which_stages_disagree(tmp_path, second, use, status):
    codes = (
        stage("vert", f"{UNIFORM} sampler2D u;", SIZE),
        stage("frag", f"layout(binding = 0) {second}", use),
    )
    done = verify(tmp_path, *codes, flags=["--json"])
    places = [each["place"] for each in json.loads(done.out)["disagreements"]]
    assert (done.status, places) == (status, ["set 0, binding 0"] * status)
    assert ("does not use it, so it is left out" in done.err) == (not use)
    if not status:
        assert pipeline(*codes).descriptors[0].descriptor_type == 1


@pytest.mark.parametrize("qualifier", [UNIFORM, PUSH])
@pytest.mark.parametrize(
    ("name", "use", "status"), [("pad", "u.a", 0), ("pad", "u.pad", 1), ("tints", "u.a", 1)]
)
def test_padding_that_is_never_read_may_stand_for_anything(tmp_path, qualifier, name, use, status):
    codes = (
        stage("frag", f"{qualifier} U {{ ivec4 {name}[4]; float a; }} u;", use),
        stage("vert", f"{qualifier} U {{ mat4 turn; }} u;", "u.turn"),
    )
    assert verify(tmp_path, *codes).status == status
    if not status:
        assert [member.name for member in pipeline(*codes).block("u").arguments] == ["turn", "a"]


def test_a_member_that_moved_in_a_buffer(tmp_path):
    done = verify(tmp_path, *blocks(UNIFORM, "vec4 a;", "layout(offset = 16) vec4 a;"))
    assert (done.status, "b.spv has a (vec4) at 16" in done.out) == (1, True)


def test_a_module_is_no_stage():
    with pytest.raises(abidsl.Error, match="a pipeline takes kernels"):
        Pipeline([abidsl.load(stage("vert", "", ""))])


def test_other_names_are_a_warning(tmp_path):
    done = verify(tmp_path, *blocks(UNIFORM, "float a, gain;", "float a, scale;"))
    assert (done.status, "only the names differ" in done.err) == (0, True)


def test_views_of_one_binding_may_differ():
    views = f"{UNIFORM} sampler2D flat_[]; {UNIFORM} samplerCube cubes[];"
    found = pipeline(
        stage("vert", views, "textureSize(flat_[gl_VertexIndex], 0)"),
        stage("frag", views, "textureSize(cubes[int(gl_FragCoord.x)], 0)"),
    )
    assert [(d.count, d.stages) for d in found.descriptors] == [(0, 0x11)]


def test_a_module_is_a_pipeline_only_if_its_entry_points_must_run_together(tmp_path):
    source = """RWStructuredBuffer<float> result;
        [shader("vertex")] float4 first(uniform float4 at) : SV_Position { return at; }
        [shader("fragment")] float4 second(uniform int n) : SV_Target { return n; }"""
    assert "push constants, byte 0" in verify(tmp_path, slang(source)).out
    source = """RWStructuredBuffer<float> result;
        [shader("compute")] [numthreads(1, 1, 1)] void first(uniform float x) { result[0] = x; }
        [shader("compute")] [numthreads(1, 1, 1)] void second(uniform int n) { result[0] = n; }"""
    assert verify(tmp_path, slang(source)).status == 0


def test_only_shaders_are_stages(tmp_path):
    (tmp_path / "a.spv").write_bytes(stage("vert", "", ""))
    done = command("verify", tmp_path / "a.spv", "examples/saxpy.ll")
    assert (done.status, "is no shader" in done.err) == (1, True)
