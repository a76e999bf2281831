#version 460
#extension GL_NV_push_constant_bank : require
layout(push_constant, bank = 1, member_offset = 16) uniform Push { float gain; } push;
layout(binding = 0) buffer Out { float value; } result;
void main() { result.value = push.gain; }
