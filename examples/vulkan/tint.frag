#version 450
layout(constant_id = 0) const uint BANDS = 2;
// The vertex stage has the first 64 bytes of the push constants.
layout(push_constant) uniform Paint { layout(offset = 64) vec3 tint; } paint;
layout(binding = 0) uniform Scene { vec2 shift; float alpha; } scene;
layout(binding = 1) uniform Bands { float gains[BANDS]; } bands;
layout(location = 0) out vec4 colour;

void main() { colour = vec4(paint.tint * bands.gains[uint(gl_FragCoord.y) % BANDS], scene.alpha); }
