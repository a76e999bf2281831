#version 460
#extension GL_ARM_tensors : require
layout(binding = 0) readonly uniform tensorARM<float, 2> weights;
layout(binding = 1) uniform tensorARM<int, 4> layers[3];
layout(binding = 2) buffer Out { float value; uint count; } result;
void main() {
  tensorReadARM(weights, uint[](0, 1), result.value);
  result.count = tensorSizeARM(layers[1], 0);
}
