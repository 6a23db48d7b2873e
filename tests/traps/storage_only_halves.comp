// With only the storage capability, 16-bit values cannot be constants, composites or phis.
// env: vulkan1.2
// drops: OpPhi
// drops: OpCompositeConstruct
#version 460
#extension GL_EXT_shader_16bit_storage : require
layout(binding = 0) buffer Halves { f16vec2 pair; float x; };
void main() {
  if (x > 0.0) {
    pair.x = float16_t(x);
  } else {
    pair.x = float16_t(-x * 2.0);
  }
  float one = 1.0;
  pair.y = float16_t(one);
}
