#version 460
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e4m3 : require
#extension GL_EXT_long_vector : require
#extension GL_EXT_scalar_block_layout : require
#pragma use_replicated_composites
layout(constant_id = 0) const int N = 3;
const ivec3 ALL = ivec3(N);
shared float tile[ALL.z];
layout(scalar, binding = 0) buffer Numbers {
  bfloat16_t brain; floate4m3_t tiny; vector<float, 6> six; int last;
} numbers;
void main() { tile[0] = numbers.six[5]; numbers.last = int(tile[1]); }
