#version 450
layout(local_size_x = 2) in;
layout(binding = 0) uniform Scene { float gain; vec3 lights[2]; mat3 turn; } scene;
layout(binding = 1) buffer Result { vec3 turned[]; } result;

void main() {
  uint i = gl_GlobalInvocationID.x;
  result.turned[i] = scene.gain * (scene.turn * scene.lights[i]);
}
