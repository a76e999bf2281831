#version 450
layout(push_constant) uniform Place { mat4 turn; } place;
layout(binding = 0) uniform Scene { vec2 shift; } scene;
layout(location = 0) in vec2 corner;

void main() { gl_Position = place.turn * vec4(corner + scene.shift, 0, 1); }
