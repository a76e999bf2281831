#version 460
#extension GL_QCOM_image_processing : require
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform texture2DArray weights;
layout(binding = 2) uniform texture2D wanted;
layout(binding = 3) uniform texture2D searched;
layout(binding = 4) uniform sampler exact;
layout(location = 0) out vec4 colour;
void main() {
  colour = textureWeightedQCOM(sampler2D(picture, exact), vec2(0), sampler2DArray(weights, exact));
  colour += textureBlockMatchSADQCOM(
      sampler2D(wanted, exact), uvec2(0), sampler2D(searched, exact), uvec2(0), uvec2(4));
}
