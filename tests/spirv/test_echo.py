"""A real driver runs shaders on blocks that abidsl packed, and every member comes back."""

import struct

import pytest

import abidsl
from abidsl.kernels.pipeline import Pipeline
from tests.spirv.compilers import glslang, slang
from tests.spirv.echo import echo_shader
from tests.spirv.lavapipe import dispatch, draw


def echoed(code, values, length):
    kernel = abidsl.load(code)["main"]
    contents = {name: kernel.block(name).pack(**members) for name, members in values.items()}
    result = kernel.block("result")
    contents["result"] = result.pack([-1.0] * length)
    (doubles,) = result.unpack(dispatch(code, kernel, contents)["result"]).values()
    return list(doubles)


@pytest.mark.parametrize("seed", range(18))
def test_seeded_shaders(seed):
    source, values, expected = echo_shader(seed)
    assert echoed(glslang(source), values, len(expected)) == expected


@pytest.mark.parametrize("flags", [(), ("-fvk-use-scalar-layout",), ("-fvk-use-dx-layout",)])
def test_slang_indexes_a_matrix_as_it_was_packed(flags):
    source = """
        struct Scene { float weights[2]; float after;
                       row_major float2x3 rows; column_major float2x3 columns; };
        ConstantBuffer<Scene> scene; RWStructuredBuffer<float> result;
        [shader("compute")] [numthreads(1, 1, 1)] void main(uniform int3 size) {
          result[0] = scene.weights[1]; result[1] = scene.after; result[2] = size.z;
          result[3] = scene.rows[1][0]; result[4] = scene.rows[0][2];
          result[5] = scene.columns[1][0]; result[6] = scene.columns[0][2];
        }"""
    matrices = {"rows": [(4, 5, 6), (7, 8, 9)], "columns": [(10, 11, 12), (13, 14, 15)]}
    values = {
        "scene": {"weights": (1, 2), "after": 3, **matrices},
        "entryPointParams": {"size": (0, 0, -16)},
    }
    # The validation layer is older than Slang's number as a source language, so it becomes 0.
    code = slang(source, *flags).replace(
        struct.pack("<2I", 0x30003, 11), struct.pack("<2I", 0x30003, 0)
    )
    assert echoed(code, values, 7) == [2, 3, -16, 7, 6, 13, 12]


TRIANGLE = """
layout(push_constant) uniform Push { mat4 turn; # } push;
layout(set = 1, binding = 2) uniform Scene { vec2 shift; } scene;
void main() {
  vec2 corner = vec2[](vec2(-1, -9), vec2(-1, 9), vec2(0, 0))[gl_VertexIndex];
  gl_Position = push.turn * vec4(corner + scene.shift, 0, 1);
}
"""
PAINT = """
layout(constant_id = 5) const bool IS_DOUBLED = false;
layout(push_constant) uniform Push { layout(offset = 64) vec2 tint; float gain; } push;
layout(set = 1, binding = 2) uniform Scene { layout(offset = 16) float alpha; } scene;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(push.tint, IS_DOUBLED ? 2 * push.gain : push.gain, scene.alpha); }
"""
MIRROR = [(-1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
PAINTED = [(0, 0, 0, 0), (1, 2, 6, 4), (1, 2, 6, 4), (0, 0, 0, 0)]
"""The triangle covers the left half. It moves one pixel to the right, and is then mirrored."""


def stages(vertex_members):
    vertex = glslang(TRIANGLE.replace("#", vertex_members), stage="vert")
    fragment = glslang(PAINT, stage="frag")
    kernels = abidsl.load(vertex)["main"], abidsl.load(fragment)["main"].specialize(IS_DOUBLED=True)
    return list(zip((vertex, fragment), kernels, strict=True)), Pipeline(kernels)


def test_a_draw_whose_stages_have_their_own_push_ranges():
    shaders, pipeline = stages("")
    contents = {
        "scene": pipeline.block("scene").pack(shift=(0.5, 0), alpha=4),
        "push": shaders[0][1].pack({"turn": MIRROR}),
        "push_fragment": shaders[1][1].block("Push").pack(tint=(1, 2), gain=3),
    }
    assert draw(shaders, contents, 4) == PAINTED


def test_a_draw_whose_stages_share_push_constants():
    shaders, pipeline = stages("vec2 tint;")
    contents = {
        "scene": pipeline.block("scene").pack(shift=(0.5, 0), alpha=4),
        "push": pipeline.block("push").pack(turn=MIRROR, tint=(1, 2), gain=3),
    }
    assert draw(shaders, contents, 4) == PAINTED


def test_a_specialised_dispatch():
    code = glslang("""
        layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const bool IS_NEGATED = false;
        layout(constant_id = 2) const uint TAPS = 2;
        layout(constant_id = 3) const double GAIN = 1;
        shared float tile[gl_WorkGroupSize.x];
        layout(binding = 0) uniform Filter { float taps[TAPS]; } weights;
        layout(binding = 1) buffer Result { float sums[gl_WorkGroupSize.x]; } result;
        layout(push_constant) uniform Push { layout(offset = 68) float bias; double scale; } push;
        void main() {
          uint i = gl_LocalInvocationID.x;
          tile[i] = weights.taps[i % TAPS] * float(GAIN * push.scale) + push.bias;
          barrier();
          result.sums[i] = tile[gl_WorkGroupSize.x - 1 - i] * (IS_NEGATED ? -1 : 1);
        }""")
    kernel = abidsl.load(code)["main"].specialize({0: 6}, IS_NEGATED=True, TAPS=5, GAIN=4)
    contents = {
        "weights": kernel.block("Filter").pack(taps=[1, 2, 3, 4, 5]),
        "result": kernel.block("Result").pack(sums=[0] * 6),
        "push": kernel.block("Push").pack(bias=0.25, scale=0.5),
    }
    found = kernel.block("Result").unpack(dispatch(code, kernel, contents)["result"])
    assert found == {"sums": (-2.25, -10.25, -8.25, -6.25, -4.25, -2.25)}


def test_the_validation_layer_is_listening():
    code = glslang("layout(push_constant) uniform P { int a, b; } p; void main() { int c = p.b; }")
    other = glslang("layout(push_constant) uniform P { int a; } p; void main() { int c = p.a; }")
    with pytest.raises(AssertionError, match="VUID-VkComputePipelineCreateInfo-layout"):
        dispatch(code, abidsl.load(other)["main"], {"p": bytes(4)})
