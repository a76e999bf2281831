"""Shaders that use every kind of argument, in three languages."""

GLSL = """
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_ray_query : require
layout(local_size_x_id = 7, local_size_y = 2) in;
layout(constant_id = 1) const int LAYERS = -3;
layout(constant_id = 2) const float GAIN = 0.5;
layout(constant_id = 3) const bool FAST = true;

layout(buffer_reference) buffer Node;
layout(buffer_reference) readonly buffer Node { float value; Node next; };
layout(push_constant) uniform Push { layout(offset = 16) Node head; uvec2 size; } push;
layout(binding = 0) uniform Scene { layout(row_major) mat2x3 turn; bool on; };
layout(binding = 1) readonly buffer Input { vec3 points[]; } inputs[3];
layout(binding = 2) writeonly buffer Output { uint count; float values[]; } result;
layout(binding = 3) buffer Spare { int n; } spare;
layout(set = 1, binding = 0) uniform sampler2DArrayShadow shadows;
layout(set = 1, binding = 1) uniform itexture3D volumes[];
layout(set = 1, binding = 2) uniform sampler filters[2];
layout(set = 1, binding = 3, rgba8) writeonly uniform image2D canvas;
layout(set = 1, binding = 4, r32ui) uniform uimageBuffer counters;
layout(set = 1, binding = 5) uniform textureBuffer table;
layout(set = 1, binding = 6) uniform sampler2DMS samples;
layout(set = 2, binding = 0) uniform accelerationStructureEXT world;

float never_called() { return spare.n; }
float deepest() { return inputs[1].points.length(); }
float deep() { return deepest() + turn[1][2]; }
void main() {
  result.values[0] = deep() + push.head.next.value + (FAST ? GAIN : LAYERS);
  imageAtomicAdd(counters, 0, 1);
  imageStore(canvas, ivec2(0), vec4(1));
}
"""

HLSL = """
struct Light { float3 position; float power; float2x3 turn; };
struct Push { float3 origin; float scale; };
[[vk::binding(0)]] cbuffer Scene {
  float gain; float3 tint; float weights[3]; float after; Light lights[2];
  row_major float2x4 rows; column_major float2x4 columns; int2 grid[2][3]; double exact;
};
[[vk::binding(1)]] RWStructuredBuffer<Light> result;
[[vk::binding(2)]] StructuredBuffer<float3> points;
[[vk::binding(3)]] RWByteAddressBuffer raw;
[[vk::binding(0, 1)]] Texture2D<float4> picture;
[[vk::binding(1, 1)]] SamplerState nearest;
[[vk::binding(2, 1)]] RWTexture3D<uint> volumes[2];
[[vk::binding(3, 1)]] Buffer<float4> table;
[[vk::push_constant]] ConstantBuffer<Push> push;
[[vk::constant_id(3)]] const int LAYERS = 7;

[numthreads(8, 4, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  float4 texel = picture.SampleLevel(nearest, float2(0, 0), 0) + table[0];
  result[0].power = gain + push.scale + points[1].y + texel.x + LAYERS;
  volumes[1][id] = 1;
  raw.Store(0, 1);
}
"""
SLANG = HLSL.replace("[numthreads", '[shader("compute")] [numthreads')
