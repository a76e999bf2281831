#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(descriptor_heap) uniform texture2D textures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap) uniform Scene { vec3 sun; float gain; float x;} scenes[];
layout(descriptor_heap) writeonly buffer Out { vec4 v[]; } outs[];
layout(push_constant) uniform Push { uint i; } push;
void main(){ outs[push.i].v[0] = textureLod(sampler2D(textures[1], samplers[0]), vec2(0), 0) * scenes[2].gain; }
